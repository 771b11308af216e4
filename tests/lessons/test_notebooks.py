"""The lessons run in a real kernel, and keep to the pattern in docs/add-a-lesson.md."""

import ast
import json
import re
import sys

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from course.checks import exercises
from course.syllabus import LESSONS as SYLLABUS
from tests.lessons.support import LESSONS, ROOT, answers, edited, read, sources

pytestmark = pytest.mark.parametrize("lesson", LESSONS)

PEAK_MEGABYTES = """
import sys
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0][:-3] if sys.platform == "linux" else 0)
"""  # noqa: E501


@pytest.fixture
def execute(tmp_path, monkeypatch):
    """Runs a notebook in an empty folder with no display, and wants that folder left empty."""
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "MPLBACKEND"):
        monkeypatch.delenv(name, raising=False)
    resources = {"metadata": {"path": str(tmp_path)}}
    yield lambda notebook: NotebookClient(notebook, timeout=900, resources=resources).execute()
    assert list(tmp_path.iterdir()) == []


def printed(cell):
    return "".join(output.text for output in cell.outputs if output.get("name") == "stdout")


def test_worked_lesson_runs_and_its_finale_depends_on_the_learner(lesson, execute):
    notebook = nbformat.from_dict(read(lesson))
    lesson_cells = len(notebook.cells)
    finale, name, old, new = answers(lesson).FINALE
    again, wrong = sources(lesson)[finale], edited(lesson, name, old, new)
    extra = [nbformat.v4.new_code_cell(source) for source in (PEAK_MEGABYTES, again, wrong, again)]
    notebook.cells += extra
    execute(notebook)

    first = printed(next(cell for cell in notebook.cells if cell.id == finale))
    assert first and printed(extra[1]) == first
    assert printed(extra[3]) != first
    if sys.platform == "linux":
        assert int(printed(extra[0])) < getattr(answers(lesson), "MEGABYTES", 1000)
    outputs = [o for cell in notebook.cells[:lesson_cells] for o in cell.get("outputs", [])]
    assert [o.text for o in outputs if o.get("name") == "stderr"] == []
    assert len(json.dumps(notebook.cells[:lesson_cells])) < 3e6


def test_student_version_stops_at_its_first_exercise_with_a_plain_message(lesson, execute):
    notebook = nbformat.from_dict(read(lesson, "notebooks"))
    with pytest.raises(CellExecutionError):
        execute(notebook)
    stopped = [cell for cell in notebook.cells if cell.get("execution_count")][-1]
    first = next(iter(exercises(lesson)))
    assert stopped.id == f"{first}-check"
    (error,) = stopped.outputs
    assert error.traceback[0].startswith(f"✗ {first}: ")
    assert "Traceback" not in "".join(error.traceback)


def test_no_answer_or_hidden_test_is_released(lesson):
    released = "\n".join(cell["source"] for cell in read(lesson, "notebooks")["cells"])
    assert not re.search("BEGIN |END SOLUTION|hidden=True", released)
    assert [path.name for path in (ROOT / "notebooks" / lesson).glob("[!.]*")] == [
        f"{lesson}.ipynb"
    ]
    for cell in read(lesson)["cells"]:
        if cell["metadata"].get("nbgrader", {}).get("solution"):
            regions = re.findall("BEGIN SOLUTION\n(.*?)### END", cell["source"], flags=re.DOTALL)
            assert regions or cell["cell_type"] == "markdown"
            for answer in regions or [cell["source"]]:
                assert answer.strip() not in released


def test_source_follows_the_pattern(lesson):
    assert {path.name for path in (ROOT / "solutions").glob("[!.]*")} <= {s.name for s in SYLLABUS}
    cells = {cell["id"]: cell for cell in read(lesson)["cells"]}
    marks = {
        key: c["metadata"]["nbgrader"] for key, c in cells.items() if "nbgrader" in c["metadata"]
    }
    assert all(not cell.get("outputs") for cell in cells.values())
    assert all(mark["grade_id"] == key for key, mark in marks.items())

    for name, exercise in exercises(lesson).items():
        call = f'check("{name}", {", ".join(exercise.functions)}'
        calls = f"{call})"
        assert ast.dump(ast.parse(cells[f"{name}-check"]["source"])) == ast.dump(ast.parse(calls))
        assert (marks.pop(f"{name}-check")["points"] == 0) == bool(exercise.uses)
        assert exercise.uses or marks.pop(name)["solution"]
        if not exercise.uses:
            hints = cells[f"{name}-hints"]["source"]
            assert hints.count("<details>") == hints.count("</details>") >= 2
            assert re.search(r"(?<!#)# \S", cells[name]["source"]), f"{name} explains nothing"
    (written,) = marks.values()
    assert written["solution"] and written["points"] > 0

    # Grading finds lessons and answers by these names.
    others = {key for other in LESSONS if other != lesson for key in sources(other)}
    assert not others & set(cells)
