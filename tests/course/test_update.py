"""`course update`: all that a learner wrote survives, and no old code gets in the lesson's way."""

import functools
import json
import lzma
import os
import random
from pathlib import Path

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat.sign import NotebookNotary

from course.cli import main
from course.grading import template as template_module
from course.grading.cells import digest, read_notebook
from course.grading.python import inspect_code
from course.grading.template import templates
from course.grading.work import Work
from course.study import update, workspace
from course.study.versions import fresh_copy
from course.syllabus import topic_of
from lib._support import resources
from tests.course.submissions import MPPI, cell, encoded, insert

PICTURE = {"a.png": {"image/png": "AAAA"}}
OUTPUT = {"output_type": "stream", "name": "stdout", "text": "what it printed\n"}
WEIGHTS = "def mppi_weights(costs, temperature):\n    return 'mine'"
BORROW = 'mppi_weights = check.reference("mppi_weights")'


@functools.cache
def _released():
    return lzma.decompress((Path(__file__).parent / "data/lessons_1.json.xz").read_bytes())


RELEASED = list(json.loads(_released()))


def released(lesson=MPPI):
    """As commit 6df6ad6 handed it out."""
    notebook = json.loads(_released())[lesson]
    for each in notebook["cells"]:
        each["source"] = "".join(each["source"])
    return notebook


def answer_cells(notebook):
    return [c for c in notebook["cells"] if c["metadata"].get("nbgrader", {}).get("solution")]


def install(monkeypatch, lesson, notebook):
    monkeypatch.setitem(templates(), lesson, template_module._read(lesson, encoded(notebook)))


@pytest.fixture(params=["as it is", "rewritten"])
def rewrite(request, monkeypatch):
    """Besides today's lesson, one whose cells are renamed, reworded, shuffled and dropped."""

    def apply(lesson):
        notebook, chance = templates()[lesson].notebook(), random.Random(lesson)
        dropped = templates()[lesson].answers[0]
        cells = [c for c in notebook["cells"] if c["id"] not in (dropped, f"{dropped}-check")]
        setup = cell(notebook, f"{topic_of(lesson)}-setup")
        for number, each in enumerate(cells):
            each["source"] = "".join(each["source"]) + "\n# reworded"
            if each is not setup and "nbgrader" not in each["metadata"]:
                each["id"] = f"{topic_of(lesson)}-new-{number}"
        rest = cells[cells.index(setup) + 1 :]
        cells[cells.index(setup) + 1 :] = chance.sample(rest, len(rest))
        install(monkeypatch, lesson, notebook | {"cells": cells})

    return apply if request.param == "rewritten" else lambda lesson: None


def save(folder, notebook, lesson=MPPI, name=None):
    path = folder / (name or f"{lesson}/{lesson}.ipynb")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(encoded(notebook))
    return path


def updated(folder, notebook, lesson=MPPI):
    path = save(folder, notebook, lesson)
    assert update.out_of_date(folder) == [lesson]
    assert main(["update", str(folder)]) == 0
    assert encoded(notebook) in [each.read_bytes() for each in (folder / "old").iterdir()]
    assert update.out_of_date(folder) == []
    nbformat.validator.validate(json.loads(path.read_bytes()))
    new, ours = nbformat.read(path, 4), [each.id for each in templates()[lesson].cells]
    assert [each.id for each in new.cells if each.id in ours] == ours
    return new


def text_of(notebook):
    return "\n".join(each.source for each in notebook.cells)


def run_their_code(notebook, lesson=MPPI):
    """The set-up, the answers and the learner's cells, from the top. Demonstrations are slow."""
    template, names = templates()[lesson], {}
    for each in notebook.cells:
        is_demonstration = each.id in template.by_id and each.source in template.sources
        is_needed = each.id in template.answers or each.id.endswith("-setup")
        if each.cell_type == "code" and (is_needed or not is_demonstration):
            exec(each.source, names)
    return names


@pytest.mark.parametrize("lesson", RELEASED)
def test_every_released_lesson_moves_with_all_its_work(tmp_path, lesson, rewrite):
    rewrite(lesson)
    old, template = released(lesson), templates()[lesson]
    setup = cell(old, f"{topic_of(lesson)}-setup")
    imported = sorted(inspect_code(setup["source"]).imported & {"like", "math", "np", "torch"})
    setup["source"] += "\nimport fractions\nMINE = 7"
    answers, notes = {}, []
    for number, each in enumerate(list(old["cells"])):
        name = each["id"]
        if each in answer_cells(old) and each["cell_type"] == "code":
            uses = ", ".join([*imported, "fractions", "MINE"])
            each["source"] = answers[name] = f"def {name}():\n    return {name!r}, {uses}"
            each["outputs"] = [OUTPUT]
        elif each in answer_cells(old):
            each["source"] = "Because λ."
        elif each["cell_type"] == "code" and not name.endswith(("-check", "-setup")):
            # Scratch work with the names of the old lesson, and with none of them.
            for source in (f"{min(inspect_code(each['source']).binds, default='1')}", "1 + 1"):
                notes.append(f"{source}  # scratch {number}")
                insert(old, notes[-1], after=name)
        elif number % 3 == 0:
            notes.append(f"Note {number}: ![](attachment:a.png)")
            insert(old, notes[-1], after=name, kind="markdown")
            cell(old, f"new{len(old['cells']) - 1}")["attachments"] = PICTURE

    new = updated(tmp_path, old, lesson)
    text = text_of(new)
    assert [each for each in [*notes, *answers.values(), "MINE = 7"] if each not in text] == []
    assert all(c.attachments == PICTURE for c in new.cells if c.source.startswith("Note "))
    assert (
        Work(read_notebook(encoded(new)), template)
        .written(*list(template.written)[:1])
        .count("Because λ.")
    )
    live = [each for each in new.cells if each.cell_type == "code"]
    assert all(note in [each.source for each in live] for note in notes if "1 + 1" in note)

    # The lesson's demonstrations are not run, so stand in for the names that they bind.
    names = {"_": None}  # IPython always has it
    for each in live:
        is_ours = each.id in template.by_id and each.source == template.by_id[each.id].source
        if is_ours and not each.id.endswith("-setup"):
            names |= dict.fromkeys(inspect_code(each.source).binds)
        else:
            exec(each.source, names)
    for name, source in answers.items():
        if name in template.answers:
            assert (cell(new, name).source, cell(new, name).outputs) == (source, [OUTPUT])
            assert names[name]()[0] == name and names[name]()[-1] == 7
        else:
            (kept,) = [each for each in new.cells if source in each.source]
            assert kept.cell_type == "markdown" and "no longer in the lesson" in kept.source
            assert OUTPUT["text"] in kept.source


@pytest.mark.parametrize("stripped", [False, True], ids=["stamped", "as from a hub"])
@pytest.mark.parametrize("lesson", RELEASED)
def test_an_untouched_released_lesson_becomes_the_new_one(tmp_path, lesson, rewrite, stripped):
    rewrite(lesson)
    old = released(lesson)
    if stripped:
        del old["metadata"]["course_cells"]
    new = updated(tmp_path, old, lesson)
    assert [each.source for each in new.cells] == [c.source for c in templates()[lesson].cells]


def test_a_comment_in_a_changed_outline_cannot_override_the_answer(tmp_path, rewrite):
    rewrite(MPPI)
    old = released()
    cell(old, "mppi_weights")["source"] += "\n    # softmax?"
    new = updated(tmp_path, old)
    assert "# softmax?" in text_of(new)
    cell(new, "mppi_weights").source = WEIGHTS
    assert run_their_code(new)["mppi_weights"](0, 0) == "mine"


@pytest.mark.parametrize("place", ["in its cell", "in a new cell"])
def test_a_borrowed_exercise_keeps_its_outline_and_stays_borrowed(tmp_path, rewrite, place):
    rewrite(MPPI)
    old = released()
    if place == "in its cell":
        cell(old, "mppi_weights")["source"] = BORROW
    else:
        insert(old, BORROW, after="mppi_weights-check")
    new = updated(tmp_path, old)
    assert cell(new, "mppi_weights").source == templates()[MPPI].by_id["mppi_weights"].source
    live = [each.source for each in new.cells if each.cell_type == "code"]
    assert live.index(BORROW) > live.index(cell(new, "mppi_weights").source)


def test_borrowing_does_not_override_an_answer(tmp_path):
    old = insert(released(), BORROW, after="mppi_weights")
    cell(old, "mppi_weights")["source"] = WEIGHTS
    new = updated(tmp_path, old)
    assert BORROW in text_of(new) and run_their_code(new)["mppi_weights"](0, 0) == "mine"


@pytest.mark.parametrize(
    ("after", "winner"), [("mppi-setup", "mine"), ("mppi_weights", "2nd"), ("mppi-summary", "2nd")]
)
def test_of_two_versions_of_an_answer_the_same_one_wins(tmp_path, rewrite, after, winner):
    rewrite(MPPI)
    old = insert(released(), WEIGHTS.replace("mine", "2nd"), after=after)
    cell(old, "mppi_weights")["source"] = WEIGHTS
    assert run_their_code(updated(tmp_path, old))["mppi_weights"](0, 0) == winner


def test_answers_in_one_cell_each_reach_their_own(tmp_path, rewrite):
    rewrite(MPPI)
    names = [
        each["id"] for each in answer_cells(released()) if each["id"] in templates()[MPPI].answers
    ]
    together = "\n\n".join(f"def {name}():\n    return {name!r}" for name in names)
    new = updated(tmp_path, insert(released(), together, after="mppi-summary"))
    defined = run_their_code(new)
    assert [defined[name]() for name in names] == names


def test_an_answer_keeps_the_dropped_exercise_and_the_moved_module_that_it_uses(tmp_path, rewrite):
    rewrite(MPPI)
    old = released()
    cell(old, "mppi_rollout")["source"] = "def mppi_rollout():\n    return 3"
    cell(old, "mppi_weights")["source"] = (
        "from lib.arrays import like\n"
        "def mppi_weights():\n    return like(mppi_rollout(), torch.zeros(1))\n"
        "print(a_name_that_is_gone)"
    )
    insert(old, "from course.widgets.mppi import no_such_widget", after="mppi_weights")
    new = updated(tmp_path, old)
    assert run_their_code(new)["mppi_weights"]() == 3
    assert cell(old, "mppi_weights")["source"] in text_of(new) and "no_such_widget" in text_of(new)


@pytest.mark.parametrize("scratch", ["gone += 1", "gone = gone + 1", "uses_gone()"])
def test_scratch_code_that_needs_a_name_that_is_gone_becomes_text(tmp_path, scratch):
    old = insert(released(), scratch, after="mppi-setup")
    cell(old, "mppi-setup")["source"] += "\ngone = check.x\ndef uses_gone():\n    return gone"
    new = updated(tmp_path, old)
    assert scratch in text_of(new) and "gone" not in run_their_code(new)


def test_scratch_code_may_not_take_a_name_that_the_lesson_now_needs(tmp_path, monkeypatch):
    lesson = insert(templates()[MPPI].notebook(), "budget = 5", after="mppi-setup")
    install(monkeypatch, MPPI, insert(lesson, "print(budget)", after="mppi_weights-check"))
    new = updated(tmp_path, insert(released(), "budget = 'mine'", after="mppi_weights"))
    assert "budget = 'mine'" in text_of(new) and run_their_code(new).get("budget") != "mine"


def test_notes_of_an_update_are_no_written_answer_and_survive_the_next(tmp_path, monkeypatch):
    old = released()
    cell(old, "mppi-setup")["source"] += "\nSEED = 7  # " + "word " * 20
    first = updated(tmp_path, old)
    assert Work(read_notebook(encoded(first)), templates()[MPPI]).is_blank
    install(monkeypatch, MPPI, insert(templates()[MPPI].notebook(), "1", after="mppi-setup"))
    second = updated(tmp_path, json.loads(encoded(first)))
    assert "SEED = 7" in text_of(second)
    assert Work(read_notebook(encoded(second)), templates()[MPPI]).is_blank


def test_a_changed_question_is_quoted_and_a_changed_diagram_is_an_update(tmp_path, monkeypatch):
    old = released()
    question = cell(old, "mppi-question")
    question["source"] = "What was asked?"
    old["metadata"]["course_cells"].append(f"mppi-question {digest(question['source'])}")
    cell(old, "mppi-answer")["source"] = "Because λ."
    new = updated(tmp_path, old)
    assert "> What was asked?" in text_of(new)
    lesson = templates()[MPPI].notebook()
    lesson["cells"][0]["attachments"] = PICTURE
    install(monkeypatch, MPPI, lesson)
    assert updated(tmp_path, json.loads(encoded(new))).cells[0].attachments == PICTURE


def test_outputs_modes_links_and_renamed_copies_are_kept(tmp_path, monkeypatch):
    old = fresh_copy(MPPI)
    cell(old, "mppi-setup")["outputs"] = [OUTPUT]
    old["metadata"]["widgets"] = {"state": 1}
    install(monkeypatch, MPPI, insert(templates()[MPPI].notebook(), "1", after="mppi-setup"))
    (folder := tmp_path / "work").mkdir()
    workspace.fill(folder)
    renamed = save(folder, old, name=f"{MPPI}/my notes.ipynb")
    renamed.chmod(0o600)
    mode = renamed.stat().st_mode
    scratch = save(folder, {"cells": [{"cell_type": "code", "source": WEIGHTS}]}, name="a.ipynb")
    before = scratch.read_bytes()
    copies = [renamed]
    if os.name != "nt":
        copies.append(save(tmp_path, old, name="synced.ipynb"))
        (folder / "link.ipynb").symlink_to(copies[-1])
    workspace.fill(folder)
    assert "new version" in (folder / "welcome.ipynb").read_text()

    assert main(["update", str(folder)]) == 0
    for path in copies:
        new = json.loads(path.read_bytes())
        assert len(new["cells"]) == len(old["cells"]) + 1 and new["metadata"]["widgets"]
        assert cell(new, "mppi-setup")["outputs"] == [OUTPUT]
    assert renamed.stat().st_mode == (folder / "old/my notes-1.ipynb").stat().st_mode == mode
    assert scratch.read_bytes() == before
    assert "new version" not in (folder / "welcome.ipynb").read_text()


@given(
    edits=st.lists(st.tuples(st.integers(0, 99), st.booleans(), st.text(min_size=1)), max_size=8),
    stripped=st.booleans(),
)
def test_an_update_loses_no_character(tmp_path_factory, edits, stripped):
    old, touched = released(), []
    for position, is_copy, text in edits:
        index = position % len(old["cells"])
        if is_copy:
            old["cells"].insert(index, dict(old["cells"][index]))
        old["cells"][index]["source"] += f"\n# {text}!"
        touched.append(old["cells"][index])
    if stripped:  # as other editors save it
        old["metadata"] = None
        for each in old["cells"]:
            each["metadata"] = None
            del each["id"]
    kept = text_of(updated(tmp_path_factory.mktemp("work"), old))
    assert all(each["source"].replace("\r\n", "\n") in kept for each in touched)


def test_an_update_leaves_current_unreadable_and_the_courses_own_files_alone(tmp_path, capsys):
    workspace.fill(tmp_path)
    save(tmp_path, b'{"cells": [')
    assert main(["update", str(tmp_path)]) == 1
    assert "cut off" in capsys.readouterr().out and not (tmp_path / "old").exists()
    assert main(["update", str(resources.find("notebooks"))]) == 2


@pytest.mark.parametrize("trusted", [True, False])
def test_jupyter_trusts_the_new_file_as_it_did_the_old(tmp_path, monkeypatch, trusted):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    path = tmp_path / "work" / MPPI / f"{MPPI}.ipynb"
    path.parent.mkdir(parents=True)
    path.write_bytes(before := encoded(released()))
    with NotebookNotary() as notary:
        if trusted:
            notary.sign(nbformat.read(path, 4))
        assert update.update_all(tmp_path / "work") and path.read_bytes() != before
        assert notary.check_signature(nbformat.read(path, 4)) == trusted
