"""Grading again and again into one folder, as over a term."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from urllib.request import urlopen

import psutil
import pytest
from nbgrader.api import Gradebook

from tests.course.lab import free_port, serving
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
    solved,
    table,
    with_essay,
    with_weights,
)  # fmt: skip
from tests.lessons.support import ROOT


def mark_essay(url, student, score, comment):
    with Gradebook(url) as gradebook:
        mark = gradebook.find_grade("mppi-answer", MPPI, MPPI, student)
        mark.manual_score, mark.needs_manual_grade = score, False
        gradebook.find_comment("mppi-answer", MPPI, MPPI, student).manual_comment = comment
        gradebook.db.commit()


def test_regrading_does_only_what_changed_and_keeps_manual_marks(tmp_path):
    folder, out = tmp_path / "class", tmp_path / "out"
    hand_in(folder, "ada", with_essay("Because.", with_weights("costs = -costs")))
    hand_in(folder, "bo", solved())
    rows, printed = grade(folder, out)
    assert "2 in this run" in printed and "to mark: 1" in printed
    assert float(rows["ada"]["auto_score"]) == full_marks(without=["mppi_weights"])
    mark_essay(f"sqlite:///{out / 'gradebook.db'}", "ada", 2.5, "Say <b>why</b>.")

    hand_in(folder, "ada", with_essay("Because."))
    rows, printed = grade(folder, out)
    assert "1 in this run" in printed
    assert (float(rows["ada"]["auto_score"]), rows["ada"]["manual_score"]) == (full_marks(), "2.5")
    assert rows["ada"]["note"] == ""
    assert "Say &lt;b&gt;why" in feedback(out, "ada")

    hand_in(folder, "ada", with_essay("A better reason."))
    hand_in(folder, "bo", b'{"cells": [')
    rows, _ = grade(folder, out)
    assert rows["ada"]["manual_score"] == "2.5" and "has changed" in rows["ada"]["note"]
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


def test_changed_points_and_checks_regrade_without_the_solutions(tmp_path):
    copy = tmp_path / "copy"
    for name in ("lib", "course", "notebooks", "assets"):
        shutil.copytree(ROOT / name, copy / name)
    hand_in(tmp_path / "class", "ada", with_weights("if len(costs) == 77: return costs"))
    rows, _ = grade(tmp_path / "class", tmp_path / "out", PYTHONPATH=str(copy), PYTHONSAFEPATH="1")
    assert float(rows["ada"]["auto_score"]) == full_marks()

    notebook = blank()
    cell(notebook, "mppi_clip-check")["metadata"]["nbgrader"]["points"] += 10
    (copy / "notebooks" / MPPI / f"{MPPI}.ipynb").write_text(json.dumps(notebook))
    checks = copy / "course/checks/mppi.py"
    checks.write_text(checks.read_text("utf-8").replace("(500, 512,", "(77, 512,"), "utf-8")
    rows, _ = grade(tmp_path / "class", tmp_path / "out", PYTHONPATH=str(copy), PYTHONSAFEPATH="1")
    assert float(rows["ada"]["auto_score"]) == full_marks(without=["mppi_weights"]) + 10


@pytest.mark.parametrize("how", ["kill", "interrupt"])
def test_a_stopped_run_leaves_no_worker_and_the_next_does_what_is_left(tmp_path, how):
    if how == "interrupt" and sys.platform == "win32":
        pytest.skip("needs POSIX signals")
    folder, out = tmp_path / "class", tmp_path / "out"
    for student in "abc":
        hand_in(folder, student, solved())
    hand_in(folder, "z", with_weights("while True: pass"))
    command = [sys.executable, "-m", "course", "grade", folder, "--out", out]
    command += [] if can_confine() else ["--unconfined"]
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job passes on "ignore"
    run = psutil.Popen(
        command, env=os.environ | {"COURSE_TIME_LIMIT": "600"}, stderr=subprocess.DEVNULL,
        start_new_session=True,
    )  # fmt: skip
    records = [out / "records" / MPPI / f"{student}.json" for student in "abc"]
    while not all(path.exists() and json.loads(path.read_bytes())["verdicts"] for path in records):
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
