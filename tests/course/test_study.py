"""A learner's folder: starting, checking, progress, getting unstuck and updates."""

import json
import subprocess
import sys

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course.checks import CheckFailed, checker
from course.cli import main
from course.grading.cells import read_notebook
from course.grading.template import templates
from course.grading.work import Work
from course.study import update, workspace
from course.syllabus import shipped
from lib._support import resources
from tests.course.submissions import LQR, MPPI, cell, course, encoded, insert, solved, with_essay
from tests.lessons.support import sources

PLACE = f"{MPPI}/{MPPI}.ipynb"


def test_start_copies_what_is_missing_and_overwrites_nothing(tmp_path):
    assert workspace.fill(tmp_path) == shipped()
    nbformat.validate(nbformat.read(tmp_path / "welcome.ipynb", 4))
    (tmp_path / PLACE).write_text("mine")
    (tmp_path / LQR / f"{LQR}.ipynb").unlink()
    assert [lesson.name for lesson in workspace.fill(tmp_path)] == [LQR]
    assert (tmp_path / PLACE).read_text() == "mine"

    welcome = (tmp_path / "welcome.ipynb").read_text()
    assert "unreadable" in welcome
    (tmp_path / "welcome.ipynb").write_text(noted := welcome.replace("in order", "on Mondays"))
    workspace.fill(tmp_path)
    assert (tmp_path / "welcome.ipynb").read_text() == noted


def test_check_and_status_agree_and_the_welcome_page_remembers(tmp_path):
    workspace.fill(tmp_path)
    borrowed = 'mppi_clip = check.reference("mppi_clip")'
    (tmp_path / PLACE).write_bytes(encoded(solved(mppi_clip=borrowed)))
    (tmp_path / LQR / f"{LQR}.ipynb").write_bytes(encoded(solved(LQR)))
    workspace.fill(tmp_path)
    assert "7 of 7 exercises written" in (tmp_path / "welcome.ipynb").read_text()

    done = course("check", PLACE, cwd=tmp_path)
    assert done.returncode == 1 and "uses the reference, which earns nothing" in done.stdout
    assert done.stdout.split("total")[1].split()[:3] == ["12", "/", "13"]
    status = course("status", cwd=tmp_path / LQR).stdout
    assert "6 of 7 exercises pass; next is mppi_clip" in status
    assert "all 5 exercises pass; the written question is left" in status
    workspace.fill(tmp_path)
    assert "6 of 7 exercises pass" in (tmp_path / "welcome.ipynb").read_text()


def test_worked_answers_come_from_the_solutions_and_from_nowhere_else(monkeypatch, tmp_path):
    shown = []
    monkeypatch.setattr("IPython.display.display", shown.append)
    check = checker(MPPI)
    check.worked("mppi_weights")
    check.worked("written")
    assert "costs.min()" in shown[0].data and "SOLUTION" not in shown[0].data
    assert shown[1].data == sources(MPPI)["mppi-answer"]
    with pytest.raises(CheckFailed, match="skip it"):
        check.reference("mppi_temperature")
    monkeypatch.setattr(resources, "find", lambda folder: tmp_path / folder)
    with pytest.raises(CheckFailed, match="no worked answers"):
        check.worked("mppi_weights")


def older_version():
    """Since then, cells have been added, removed, moved and reworded, and an exercise renamed."""
    text = json.dumps(update.fresh_copy(MPPI)).replace("mppi_clip", "mppi_limit")
    notebook = json.loads(text)
    for each in notebook["cells"]:
        each["source"] = "".join(each["source"])
    notebook["cells"].remove(cell(notebook, "mppi-fan-text"))
    insert(notebook, "print('since removed')", after="mppi-setup")
    notebook["cells"].append(notebook["cells"].pop(2))
    cell(notebook, "mppi-underflow")["source"] = "print('since reworded')"
    stamp = [f"{c['id']} {update.digest(c['source'])}" for c in notebook["cells"]]
    notebook["metadata"]["course_cells"] = stamp
    return notebook


def updated(folder, notebook):
    (folder / MPPI).mkdir(exist_ok=True)
    (folder / PLACE).write_bytes(content := encoded(notebook))
    assert update.out_of_date(folder) == [MPPI]
    assert main(["update", str(folder)]) == 0
    assert content in [path.read_bytes() for path in (folder / "old").iterdir()]
    assert update.out_of_date(folder) == []
    new = nbformat.read(folder / PLACE, 4)
    nbformat.validate(new)
    ours = [each.id for each in templates()[MPPI].cells]
    assert [each.id for each in new.cells if each.id in ours] == ours
    return new


def test_an_update_puts_each_piece_of_work_in_its_place(tmp_path):
    old = with_essay("Because λ.", older_version())
    cell(old, "mppi_weights")["source"] = sources(MPPI)["mppi_weights"]
    cell(old, "mppi_update")["source"] = "def mppi_update(plan, unfinished"
    cell(old, "mppi_limit")["source"] = "def mppi_limit(*a):\n    return 'renamed'"
    cell(old, "mppi-setup")["source"] += "\nimport scipy"
    cell(old, "mppi-underflow")["source"] += "  # my remark"
    insert(old, sources(MPPI)["mppi_loop"], after="mppi-summary")
    insert(old, "![](attachment:a.png)", after="mppi_weights", kind="markdown")
    picture = {"a.png": {"image/png": "AAAA"}}
    old["cells"][old["cells"].index(cell(old, "mppi_weights")) + 1]["attachments"] = picture

    new = updated(tmp_path, old)
    work = Work(read_notebook(encoded(new)), templates()[MPPI])
    for name in ("mppi_weights", "mppi_loop"):
        assert cell(new, name).source == work.shown(name) == sources(MPPI)[name]
    assert cell(new, "mppi_update").source == "def mppi_update(plan, unfinished"
    assert work.written("mppi-answer") == "Because λ."
    assert cell(new, "mppi-setup").source.endswith("import scipy")
    assert new.cells[new.cells.index(cell(new, "mppi_weights")) + 1].attachments == picture
    text = "\n".join(each.source for each in new.cells)
    assert "return 'renamed'" in text and "# my remark" in text and "naive.sum()" in text
    assert "since removed" not in text


@given(
    edits=st.lists(st.tuples(st.integers(0, 99), st.booleans(), st.text(min_size=1)), max_size=8),
    stripped=st.booleans(),
)
def test_an_update_loses_no_character(tmp_path_factory, edits, stripped):
    old, touched = older_version(), []
    for position, is_copy, text in edits:
        index = position % len(old["cells"])
        if is_copy:
            old["cells"].insert(index, dict(old["cells"][index]))
        old["cells"][index]["source"] += f"\n# {text}!"
        touched.append(old["cells"][index])
    if stripped:  # as Colab saves it
        old["metadata"] = {}
        for each in old["cells"]:
            each["metadata"] = {}
            del each["id"]
    kept = [each.source for each in updated(tmp_path_factory.mktemp("work"), old).cells]
    assert all(each["source"] in kept for each in touched)


def test_an_update_leaves_current_and_unreadable_files_alone(tmp_path, capsys):
    workspace.fill(tmp_path)
    (tmp_path / PLACE).write_text('{"cells": [')
    assert main(["update", str(tmp_path)]) == 1
    assert "cut off" in capsys.readouterr().out and not (tmp_path / "old").exists()


@pytest.mark.parametrize(
    "code", ["import lib", "from course.cli import make_parser; make_parser()"]
)
def test_the_package_and_the_help_load_nothing_heavy(code):
    listed = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    )
    assert not {b"torch", b"mujoco", b"matplotlib", b"numpy", b"nbgrader"} & set(listed.split())
