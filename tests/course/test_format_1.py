"""A grading folder that the first release made opens whole, and outlives changes to the lessons."""

import gzip
import json
import shutil
import tarfile
from pathlib import Path

import pytest
from nbgrader.api import Gradebook

from course.cli import main
from tests.course.submissions import LQR, MPPI, cell, feedback, full_marks, grade, table
from tests.course.term import mark_by_hand
from tests.lessons.support import ROOT

DATA = Path(__file__).with_name("data")


@pytest.fixture
def term(tmp_path):
    """data/make_format_1.py tells what happened in this term."""
    with tarfile.open(DATA / "format_1.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def scores(term):
    columns = ("status", "auto_score", "auto_max", "manual_score", "manual_max", "late", "name")
    rows = table(term / "grades/grades.csv")
    return {(row["student"], row["lesson"]): [row[c] for c in columns] for row in rows}


def regrade(term, archive="second.zip", *options, **environment):
    roster = ("--roster", term / "roster.csv")
    return grade(term / archive, term / "grades", *roster, *options, **environment)[1]


def test_every_score_mark_and_comment_is_kept(term):
    before, out = scores(term), term / "grades"
    printed = regrade(term, "first.zip")  # an older zip, too
    # Cy rewrote an answer after it was marked. That mark now waits to be confirmed.
    assert before["13", MPPI][3] == "2"
    before["13", MPPI][3] = ""
    assert scores(term) == before
    assert printed.count("→") == 1 and "15 / 16 → 13 + unmarked" in printed
    assert "Well put." in feedback(out, "11")
    assert "By how much?" in feedback(out, "12") and "Only the sign." in feedback(out, "12")
    assert (out / "feedback/12" / LQR / "submission_secret.txt").read_text() == "secretbo"
    with Gradebook(f"sqlite:///{out / 'gradebook.db'}") as gradebook:
        waiting = gradebook.find_grade("mppi-answer", MPPI, MPPI, "13")
        assert (waiting.manual_score, waiting.needs_manual_grade) == (2, True)

    mark_by_hand(out, "13", 2)
    regrade(term)
    (out / "gradebook.db").unlink()  # the ledger now holds the marks too
    regrade(term)
    assert [scores(term)[s, MPPI][3] for s in ("11", "12", "13")] == ["3.5", "1.5", "2"]
    assert "Go on." in feedback(out, "13")


@pytest.fixture
def later_release(tmp_path):
    """Lesson 06 has gained an exercise, lost one, and had its demonstrations reworded."""
    copy = tmp_path / "release"
    for name in ("lib", "course", "notebooks", "keys", "assets"):
        shutil.copytree(ROOT / name, copy / name)
    path = copy / "notebooks" / MPPI / f"{MPPI}.ipynb"
    notebook = json.loads(path.read_text("utf-8").replace("mppi_temperature", "mppi_heat"))
    cell(notebook, "mppi-fan")["source"] += ["\n# reworded"]
    path.write_text(json.dumps(notebook))
    (checks,) = (
        p for p in (copy / "course").rglob("*.py") if '"mppi_temperature"' in p.read_text("utf-8")
    )
    checks.write_text(
        checks.read_text("utf-8").replace('"mppi_temperature"', '"mppi_heat"'), "utf-8"
    )
    return {"PYTHONPATH": str(copy), "PYTHONSAFEPATH": "1"}


@pytest.mark.parametrize("migrated_first", [False, True])
def test_scores_stay_when_the_lesson_gains_and_loses_exercises(term, later_release, migrated_first):
    before = scores(term)
    if migrated_first:
        regrade(term)
    regrade(term, **later_release)
    assert all(scores(term)[s, MPPI] == before[s, MPPI] for s in ("11", "12"))
    assert "✓ mppi_temperature" in feedback(term / "grades", "11")
    shown = (term / "grades/autograded/11" / MPPI / f"{MPPI}.ipynb").read_text()
    assert '"mppi_temperature-check"' in shown and '"mppi_heat-check"' not in shown

    printed = regrade(term, "second.zip", "--regrade", **later_release)
    assert scores(term)["11", MPPI][1:4] == ["11", f"{full_marks():g}", "3.5"]
    assert f"16.5 / 16 → 14.5 / {full_marks() + 3:g}" in printed
    assert "it lacks mppi_heat" in printed


def test_a_damaged_term_file_can_be_deleted_as_the_message_advises(term):
    (term / "grades/records/term.json").unlink()
    regrade(term)
    assert scores(term)["12", MPPI][:4] == ["graded", "12", "13", "1.5"]


def test_a_learners_notebook_keeps_its_work_and_runs_after_an_update(tmp_path):
    path = tmp_path / "13_capstone/13_capstone.ipynb"
    path.parent.mkdir()
    path.write_bytes(gzip.decompress((DATA / "notebook_1.ipynb.gz").read_bytes()))
    assert main(["update", str(tmp_path)]) == 0
    notebook = json.loads(path.read_bytes())
    texts = [(each["cell_type"], "".join(each["source"])) for each in notebook["cells"]]
    assert "my first try" in "".join(cell(notebook, "capstone_trial")["source"])
    assert any("SEED = 7" in text for _, text in texts)
    for kind, text in texts:
        if kind == "code":
            exec("\n".join(line for line in text.splitlines() if line.startswith("from ")), {})
