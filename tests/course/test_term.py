"""Grading again and again into one folder, as over a term."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from datetime import UTC, datetime
from urllib.request import urlopen

import psutil
import pytest
from dateutil import tz
from nbgrader.api import Gradebook
from nbgrader.utils import notebook_hash

from course import CourseError
from tests.course.lab import free_port, serving
from tests.course.sites import zipped
from tests.course.submissions import (
    LQR,
    MPPI,
    blank,
    can_confine,
    cell,
    course,
    feedback,
    full_marks,
    grade,
    hand_in,
    insert,
    solved,
    table,
    with_essay,
    with_weights,
)  # fmt: skip
from tests.course.term import Instructor, mark_by_hand, without_workers
from tests.lessons.support import ROOT


def test_regrading_does_only_what_changed_and_keeps_manual_marks(tmp_path):
    folder, out = tmp_path / "class", tmp_path / "out"
    hand_in(folder, "ada", with_essay("Because.", with_weights("costs = -costs")))
    hand_in(folder, "bo", solved())
    rows, printed = grade(folder, out)
    assert "2 in this run" in printed and "to mark: 1" in printed
    assert float(rows["ada"]["auto_score"]) == full_marks(without=["mppi_weights"])
    mark_by_hand(out, "ada", 2.5, "Say <b>why</b>.")

    hand_in(folder, "ada", with_essay("Because."))
    rows, printed = grade(folder, out)
    assert "1 in this run" in printed
    assert (float(rows["ada"]["auto_score"]), rows["ada"]["manual_score"]) == (full_marks(), "2.5")
    assert rows["ada"]["note"] == ""
    assert "Say &lt;b&gt;why" in feedback(out, "ada")

    hand_in(folder, "ada", with_essay("A better reason."))
    hand_in(folder, "bo", b'{"cells": [')
    rows, _ = grade(folder, out)
    assert rows["ada"]["manual_score"] == "" and "has changed" in rows["ada"]["note"]
    mark_by_hand(out, "ada", 2.5)
    assert float(rows["bo"]["auto_score"]) == full_marks() and "cut off" in rows["bo"]["note"]

    hand_in(tmp_path / "next", "ada", blank(LQR), LQR)
    grade(tmp_path / "next", out, "--no-written")
    rows = table(out / "grades.csv")
    assert [(r["student"], r["lesson"]) for r in rows] == [
        ("ada", MPPI),
        ("ada", LQR),
        ("bo", MPPI),
    ]
    assert {(r["manual_score"], r["manual_max"]) for r in rows} == {("0", "0")}
    grade(tmp_path / "next", out, "--written")
    assert table(out / "grades.csv")[0]["manual_score"] == "2.5"


@pytest.fixture
def instructor(tmp_path, monkeypatch):
    without_workers(monkeypatch)
    return Instructor(tmp_path)


def send(instructor, notebook):
    """Ada hands in this notebook, and it is graded. Returns her row of grades.csv."""
    hand_in(instructor.folder / "class", "ada", notebook)
    return instructor.run(instructor.folder / "class")["ada", MPPI]


def test_a_mark_on_code_belongs_to_the_answer_that_it_was_given_for(instructor):
    def lost(notebook):
        return full_marks() - float(send(instructor, notebook)["auto_score"])

    wrong = with_weights("costs = -costs")
    send(instructor, wrong)
    mark_by_hand(instructor.out, "ada", 1, "Only the sign.", cell="mppi_weights-check")
    assert lost(with_essay("", insert(wrong, "x = 1", after="mppi-setup"))) == 1

    row = send(instructor, solved())
    assert float(row["auto_score"]) == full_marks() and "set aside" in row["note"]
    assert "Only the sign" not in feedback(instructor.out, "ada")
    assert lost(solved(mppi_weights="")) == 2
    assert lost(with_weights("costs = -costs")) == 2  # a file seen before
    assert lost(with_essay("New.", with_weights("costs = -costs"))) == 1
    assert "Only the sign" in feedback(instructor.out, "ada")


def test_a_marked_answer_that_is_deleted_waits_until_a_marker_confirms(instructor):
    send(instructor, with_essay("Because."))
    mark_by_hand(instructor.out, "ada", 3, "Good.")
    for _ in range(2):
        assert send(instructor, solved())["manual_score"] == ""
        assert "to mark: 1" in instructor.printed and "Good." not in feedback(instructor.out, "ada")
    mark_by_hand(instructor.out, "ada", 3)
    assert send(instructor, solved())["manual_score"] == "3"
    assert (
        "to mark" not in instructor.printed
        and "its written answer was marked" in instructor.printed
    )


def appended(cell_id, text):
    notebook = solved()
    cell(notebook, cell_id)["source"] += text
    return notebook


@pytest.mark.parametrize(
    "notebook",
    [
        *(
            insert(solved(), source, after=after, kind=kind)
            for after in ("mppi-question", "mppi-answer", "mppi-rubric", "mppi-summary")
            for source, kind in (("My reason.", "markdown"), ("My reason.", "code"))
        ),
        insert(solved(), "My reason.", after="mppi-mended", kind="raw"),
        insert(solved(), "# My reason.", after="mppi-rubric"),
        appended("mppi-question", "\n\nMy reason."),
        appended("mppi-rubric", " My reason."),
        insert(solved(), "My reason. " * 8, after="mppi_clip", kind="markdown"),
        appended("mppi-answer", ": My reason."),
    ],
)
def test_text_added_near_the_question_goes_to_the_marker(instructor, notebook):
    assert send(instructor, notebook)["manual_score"] == ""
    page = feedback(instructor.out, "ada")
    assert "My reason." in page and "A colleague" not in page and "One point for" not in page


def test_scratch_code_and_notes_elsewhere_are_no_written_answer(instructor):
    notebook = insert(solved(), "x = 1", after="mppi-rubric")
    insert(notebook, "Remember the baseline.", after="mppi_weights", kind="markdown")
    assert send(instructor, notebook)["manual_score"] == "0"


def test_any_damaged_record_has_advice_that_works(instructor):
    send(instructor, with_essay("Because."))
    mark_by_hand(instructor.out, "ada", 2)
    expected = send(instructor, with_essay("Because."))
    shutil.copytree(instructor.out, whole := instructor.folder / "whole")
    for path in sorted(instructor.out.glob("records/**/*.json")):
        path.write_text('{"format": 2, "se')
        with pytest.raises(CourseError, match=f"{path.name} is damaged.*delete it"):
            send(instructor, with_essay("Because."))
        path.unlink()
        assert send(instructor, with_essay("Because.")) == expected, path
        shutil.rmtree(instructor.out)
        shutil.copytree(whole, instructor.out)


def test_grading_again_adds_nothing_to_the_ledger_and_rewrites_no_entry(instructor):
    def entries():
        return {path: path.read_bytes() for path in instructor.out.glob("records/[ln]*/**/*.json")}

    send(instructor, solved())
    first = entries()
    send(instructor, solved())
    assert entries() == first
    send(instructor, with_essay("Because."))
    assert entries().items() > first.items()


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_class_data_stays_out_of_git(instructor):
    folder = instructor.folder
    shutil.copy(ROOT / ".gitignore", folder)
    instructor.out = folder / "autumn"
    instructor.run(zipped({"doe_11_501_a.ipynb": solved()}), b"id,name\n11,Ada Doe")
    for command in ("init", "add -A", "ls-files"):
        listed = subprocess.check_output(["git", *command.split()], cwd=folder)
    assert listed.split() == [b".gitignore"]


@pytest.mark.parametrize(
    "zone", ["America/Sao_Paulo", "America/Los_Angeles", "Europe/Berlin", "UTC"]
)
def test_the_exchange_returns_feedback_on_a_renamed_notebook_in_any_zone(instructor, zone):
    folder, lesson = instructor.folder, LQR
    settings = (
        f"c.CourseDirectory.course_id = 'control'\nc.Exchange.timezone = {zone!r}\n"
        f"c.Exchange.root = {str(folder / 'exchange')!r}\n"
    )
    instructor.out = folder
    (folder / "nbgrader_config.py").write_text(settings)
    (folder / "exchange").mkdir()
    sent = datetime(2027, 7, 1, 9, tzinfo=UTC)
    files = {"ada": ("my copy", solved(LQR)), "bo": ("cut", b"{"), "cy": ("old", solved())}
    for student, (name, content) in files.items():
        path = hand_in(folder / "submitted", student, content, lesson, f"{name}.ipynb")
        stamp = sent.astimezone(tz.gettz(zone)).strftime("%Y-%m-%d %H:%M:%S.%f %Z")
        path.with_name("timestamp.txt").write_text(stamp)
        path.with_name("submission_secret.txt").write_text(student)
    hand_in(folder / "submitted", "by-email", solved(LQR), lesson)
    rows = instructor.run(folder / "submitted")
    assert ("cy", MPPI) not in rows

    nbgrader = [sys.executable, "-m", "nbgrader", "release_feedback", lesson]
    subprocess.run(nbgrader, cwd=folder, check=True)
    score = f"{full_marks(LQR):g} / {full_marks(LQR) + 3:g}"
    for student, words in (("ada", score), ("bo", "cut off"), ("cy", "the wrong lesson")):
        fetched = notebook_hash(secret=student, notebook_id=files[student][0])
        assert words in (folder / f"exchange/control/feedback/{fetched}.html").read_text("utf-8")
    with Gradebook(f"sqlite:///{folder / 'gradebook.db'}") as gradebook:
        assert gradebook.find_submission(lesson, "ada").timestamp == sent.replace(tzinfo=None)


def test_changed_points_and_checks_regrade_without_the_solutions(tmp_path):
    copy = tmp_path / "copy"
    for name in ("lib", "course", "notebooks", "keys", "assets"):
        shutil.copytree(ROOT / name, copy / name)
    hand_in(tmp_path / "class", "ada", with_weights("if len(costs) == 77: return costs"))
    rows, _ = grade(tmp_path / "class", tmp_path / "out", PYTHONPATH=str(copy), PYTHONSAFEPATH="1")
    assert float(rows["ada"]["auto_score"]) == full_marks()

    notebook = blank()
    cell(notebook, "mppi_clip-check")["metadata"]["nbgrader"]["points"] += 10
    (copy / "notebooks" / MPPI / f"{MPPI}.ipynb").write_text(json.dumps(notebook))
    checks = copy / "course/lessons/mppi/checks.py"
    checks.write_text(checks.read_text("utf-8").replace("(500, 512,", "(77, 512,"), "utf-8")
    rows, _ = grade(tmp_path / "class", tmp_path / "out", PYTHONPATH=str(copy), PYTHONSAFEPATH="1")
    assert float(rows["ada"]["auto_score"]) == full_marks(without=["mppi_weights"]) + 10


@pytest.mark.parametrize("how", ["kill", "interrupt"])
def test_a_stopped_run_leaves_no_worker_and_the_next_does_what_is_left(tmp_path, how):
    if how == "interrupt" and sys.platform == "win32":
        pytest.skip("needs POSIX signals")
    folder, out = tmp_path / "class", tmp_path / "out"
    for student in "abc":
        hand_in(folder, student, with_weights(f"# by {student}"))
    hand_in(folder, "z", with_weights("while True: pass"))
    command = [sys.executable, "-m", "course", "grade", folder, "--out", out]
    command += [] if can_confine() else ["--unconfined"]
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job passes on "ignore"
    run = psutil.Popen(
        command, env=os.environ | {"COURSE_TIME_LIMIT": "600"}, stderr=subprocess.DEVNULL,
        start_new_session=True,
    )  # fmt: skip
    while len(list(out.glob("records/verdicts/*/*.json"))) < 3:
        assert run.poll() is None
        time.sleep(0.1)
    family = [run, *run.children(recursive=True)]
    run.kill() if how == "kill" else os.killpg(run.pid, signal.SIGINT)
    _, alive = psutil.wait_procs(family, timeout=20)
    assert [p for p in alive if p.status() != psutil.STATUS_ZOMBIE] == []

    rows, printed = grade(folder, out, COURSE_TIME_LIMIT="3")
    assert "4 graded (1 in this run)" in printed
    assert "after 3 s" in feedback(out, "z")
    assert [float(rows[student]["auto_score"]) for student in "abc"] == [full_marks()] * 3


def test_nbgraders_late_plugin_applies_and_formgrader_opens_on_the_folder(tmp_path):
    folder, out = tmp_path / "class", tmp_path / "out"
    for student, day in (("early", "01"), ("late", "03")):
        stamp = hand_in(folder, student, solved(LQR), LQR).with_name("timestamp.txt")
        stamp.write_text(f"2027-03-{day} 09:00:00.000000 UTC")
    grade(folder, out)
    with Gradebook(f"sqlite:///{out / 'gradebook.db'}") as gradebook:
        gradebook.update_or_create_assignment(LQR, duedate="2027-03-02 12:00:00 UTC")
        copy = gradebook.find_submission_notebook(LQR, LQR, "late").id
    with (out / "nbgrader_config.py").open("a") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    rows, _ = grade(folder, out)
    full = f"{full_marks(LQR):g}"
    marks = [(row["auto_score"], row["late"], row["late_penalty"]) for row in rows.values()]
    assert marks == [(full, "", ""), (full, "yes", full)]

    url = f"http://127.0.0.1:{(port := free_port())}"
    command = [sys.executable, "-m", "course", "mark", out, "--", "--no-browser", f"--port={port}"]
    command += ["--ip=127.0.0.1", "--IdentityProvider.token="]
    with serving(command, f"{url}/api", tmp_path / "log"):
        assert "Manual Grading" in urlopen(url).read().decode()
        (listed,) = json.load(urlopen(f"{url}/formgrader/api/assignments"))
        submissions = json.load(urlopen(f"{url}/formgrader/api/submitted_notebooks/{LQR}/{LQR}"))
        assert (listed["name"], len(submissions)) == (LQR, 2)
        page = urlopen(f"{url}/formgrader/submissions/{copy}/").read().decode()
        assert "✓ passes" in page and "<details open" in page


def test_spawned_workers_give_the_same_marks(tmp_path):
    """As on Windows and macOS, where there is no fork."""
    hand_in(tmp_path / "class", "right", solved())
    hand_in(tmp_path / "class", "endless", with_weights("while True: pass"))
    options = {"COURSE_SPAWN": "1", "COURSE_TIME_LIMIT": "3"}
    rows, _ = grade(tmp_path / "class", tmp_path / "out", "--unconfined", **options)
    assert float(rows["right"]["auto_score"]) == full_marks()
    assert float(rows["endless"]["auto_score"]) == full_marks(without=["mppi_weights"])
    assert (
        course("check", tmp_path / "class/right" / MPPI / f"{MPPI}.ipynb", **options).returncode
        == 0
    )


def test_mistaken_arguments_get_one_clear_line(tmp_path):
    hand_in(tmp_path / "class", "ada", solved())
    (tmp_path / "empty").mkdir()
    (tmp_path / "text.zip").write_text("not a zip")
    for source, out, words in (
        ("nowhere", "out", "There is no folder"),
        ("empty", "out", "holds no notebooks"),
        ("text.zip", "out", "neither a folder nor a whole zip"),
        ("class", "class/out", "must lie outside"),
        (f"class/ada/{MPPI}", "out", "Whose is"),
    ):
        done = course("grade", tmp_path / source, "--out", tmp_path / out, "--unconfined")
        assert done.returncode == 2 and words in done.stderr and done.stderr.count("\n") == 1
    assert not (tmp_path / "out").exists()
