"""The zip's scripts, run as Gradescope would run them, on a kernel without Landlock or seccomp."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import psutil
import pytest

from course.grading.records.ledger import Ledger
from course.grading.records.storage import FORMAT, save
from tests.course.author import Checkout
from tests.course.gradescope import (
    NO_CHANGE_OF_USER,
    NO_LANDLOCK,
    NO_PERMISSIONS,
    Autograder,
    public_python,
    write_files,
)
from tests.course.submissions import (
    LQR,
    MPPI,
    blank,
    encoded,
    full_marks,
    solved,
    table,
    with_essay,
)
from tests.course.test_authoring import GRADE, PLAIN, SECRET, answered, write_plain
from tests.lessons.support import sources

needs_root = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0 or not public_python(),
    reason="needs root on Linux, and a Python that other users can read",
)
MARKUP = "<img src=x onerror=alert(1)> **bold**"
PLAIN_POINTS = 7


@pytest.fixture(scope="module")
def author(tmp_path_factory):
    author = Checkout(tmp_path_factory.mktemp("checkout"), [MPPI, LQR])
    write_plain(author)
    author.succeeds("build", PLAIN)
    author.printed = author.succeeds("gradescope", "6", PLAIN)
    author.zip = author.root / "autograder.zip"
    return author


@pytest.fixture(scope="module")
def lay_out(author):
    """Not under pytest's own folder, which other users cannot enter."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)

        def lay_out():
            (root := Path(tempfile.mkdtemp(dir=folder))).chmod(0o755)
            return Autograder(author.zip, root)

        yield lay_out


@pytest.fixture(scope="module")
def autograder(lay_out):
    return lay_out()


def doing(author, *lines):
    """A right notebook of the plain lesson, whose `root` first runs these lines."""
    return answered(author, PLAIN, is_prime=("return math", "\n    ".join([*lines, "return math"])))


def by_name(results):
    return {test["name"]: test for test in results["tests"]}


def test_the_zip_has_its_scripts_at_the_top_and_no_worked_answer(author):
    with zipfile.ZipFile(author.zip) as packed:
        for script in ("setup.sh", "run_autograder"):
            assert packed.read(script).startswith(b"#!/usr/bin/env bash\n")
            assert packed.getinfo(script).external_attr >> 16 & 0o111 == 0o111
        keys = {name for name in packed.namelist() if name.startswith(("keys/", "solutions/"))}
    assert keys == {f"keys/{MPPI}.json", f"keys/{PLAIN}.tests.json", "keys/gradescope.json"}
    assert f"autograder {full_marks() + PLAIN_POINTS:g} points" in author.printed


def test_an_unknown_lesson_makes_no_zip(author):
    assert "No lesson is called 77" in author.refuses("gradescope", "77", "--out", "other.zip")


@pytest.mark.skipif(sys.platform != "linux", reason="needs bash")
def test_setup_fetches_a_python_that_the_image_lacks(author, tmp_path):
    """With stand-ins for pip, uv and the Pythons, each of which notes how it was called."""
    source, log = tmp_path / "source", tmp_path / "log"
    with zipfile.ZipFile(author.zip) as packed:
        packed.extract("setup.sh", source)
    (source / ".python-version").write_text("3.99\n")
    for name in ("bin/python3", "source/uv/bin/uv", "source/.venv/bin/python", "fetched"):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f'#!/bin/sh\necho "{path.name} $* $UV_PYTHON_INSTALL_DIR" >> "{log}"\n'
            f'echo "{tmp_path}/fetched"'
        )
        path.chmod(0o755)
    variables = {"PATH": f"{tmp_path}/bin:{os.defpath}", "AUTOGRADER_ROOT": str(tmp_path)}
    subprocess.run(["bash", source / "setup.sh"], env=variables, check=True)
    assert f"uv python install --no-bin 3.99 {source}/python" in log.read_text()
    assert "fetched start.py" in log.read_text()


# The same marks as `course grade`


def made_up_class(author):
    """By student: their files, the points that they deserve, and words that they must be told."""
    right = answered(author, PLAIN)
    wrong = answered(author, PLAIN, is_prime=("isqrt", "sqrt"))
    small = answered(author, PLAIN, is_prime=("n > 1 and", "n > 1 and n < 100 and"))
    helped = answered(
        author, PLAIN, is_prime=("return math.isqrt", "import my\n    return my.root")
    )
    slips = {
        "mppi_weights": "def mppi_weights(costs, temperature):\n"
        f"    raise ValueError({MARKUP!r} + chr(0))",
        "mppi_correction": sources(MPPI)["mppi_correction"].replace("+ quadratic)", "- quadratic)"),
    }
    lost = ("mppi_weights", "mppi_correction")
    return {
        "both": (
            {"a.ipynb": with_essay(MARKUP), "b.ipynb": right},
            full_marks() + PLAIN_POINTS,
            "a.ipynb was graded",
        ),
        "slips": ({"x.ipynb": solved(**slips)}, full_marks(without=lost), f"{PLAIN} was not"),
        "hidden": ({"Copy of it (1).ipynb.txt": small}, 6, "(1).ipynb.txt was graded"),
        "several": ({"a.ipynb": right, "b.ipynb": wrong, "c.png": b"?"}, 7, "the best of 2 files"),
        "folder": (
            {
                "week/it.ipynb": helped,
                "week/my.py": b"from math import isqrt as root",
                "__MACOSX/week/._it.ipynb": b"\0",
            },
            7,
            "week/it.ipynb was graded",
        ),
        "no-helper": ({"it.ipynb": helped}, 5, "it.ipynb was graded"),
        "program": ({"it.ipynb": doing(author, "import os; os.fork() or os._exit(0)")}, 5, ""),
        "shell": ({"it.ipynb": doing(author, "import os; assert os.system('true')")}, 7, ""),
        "blank": ({"it.ipynb": author.read(PLAIN, "notebooks")}, 0, "holds no answers"),
        "other-lesson": ({f"{MPPI}.ipynb": blank(LQR)}, 0, f"wrong lesson: it holds {LQR}"),
        "cut-off": ({f"{MPPI}.ipynb": encoded(solved())[:5000]}, 0, "cut off"),
        "pdf": ({f"{MARKUP}.pdf": b"%PDF"}, 0, f"{MARKUP}.pdf: it is not a notebook"),
    }  # fmt: skip


@pytest.fixture(scope="module")
def term(author, autograder, tmp_path_factory):
    """The class, its results.json by student, and the folder that `course grade` makes of it."""
    folder, students = tmp_path_factory.mktemp("term"), made_up_class(author)
    for student, (files, *_) in students.items():
        write_files(folder / "class" / student, files)
    seed = json.loads((autograder.source / "keys/gradescope.json").read_bytes())["seed"]
    save(folder / "out/records/term.json", {"format": FORMAT, "seed": seed})
    author.succeeds(*GRADE, folder / "class", "--out", folder / "out", "--lessons", MPPI, PLAIN)
    results = {student: autograder.run(files) for student, (files, *_) in students.items()}
    return students, results, folder / "out"


@needs_root
def test_a_class_gets_the_marks_that_course_grade_gives(term):
    students, results, out = term
    rows = table(out / "grades.csv")
    for student, (_, deserved, words) in students.items():
        by_grade = sum(float(row["auto_score"] or 0) for row in rows if row["student"] == student)
        tests = results[student]["tests"]
        assert results[student]["score"] == by_grade == deserved, student
        assert sum(test.get("score", 0) for test in tests) == deserved
        assert sum(test.get("max_score", 0) for test in tests) == full_marks() + PLAIN_POINTS
        assert words in results[student]["output"], student


@needs_root
def test_a_class_gets_the_diagnoses_that_course_grade_gives(term):
    _, results, out = term
    ledger, compared = Ledger(out), []
    for handin in ledger.handins.values():
        if handin.sender != "several":  # only one of its files is reported
            diagnoses = ledger.notebooks.verdicts(handin.lesson, handin.digest)[1].diagnoses
            for name, diagnosis in diagnoses.items():
                compared.append(
                    by_name(results[handin.sender])[f"{handin.lesson}: {name}"]["output"]
                )
                assert compared[-1] == (diagnosis or "").replace("\0", "")
    assert "Sampling too widely" in "".join(compared) and "a hidden one" in "".join(compared)
    assert SECRET not in json.dumps(results)


@needs_root
def test_students_words_are_text_and_marks_wait_for_publication(term):
    _, results, _ = term
    formats = ("output_format", "test_output_format", "test_name_format")
    assert {each[key] for each in results.values() for key in formats} == {"text"}
    assert MARKUP in by_name(results["slips"])[f"{MPPI}: mppi_weights"]["output"]
    written = by_name(results["both"])[f"{MPPI}: mppi-answer (written answer)"]
    assert MARKUP in written["output"] and "score" not in written
    scored = [test for each in results.values() for test in each["tests"] if "score" in test]
    assert {test["visibility"] for test in scored} == {"after_published"}
    concern = by_name(results["no-helper"])[f"{PLAIN}: for the instructor's attention"]
    assert concern["visibility"] == "hidden" and "needs a module" in concern["output"]


@needs_root
def test_a_link_is_not_followed_and_no_file_is_a_result_too(author, autograder):
    results = autograder.run({"link": author.root / "solutions"})
    assert results["score"] == 0 and "link: it is not a notebook" in results["output"]
    assert f"{MPPI} was not handed in" in autograder.run({})["output"]


# Confinement

ATTEMPTS = {
    "read-keys": f"open(top + '/source/keys/{MPPI}.json')",
    "read-hidden-tests": f"open(top + '/source/keys/{PLAIN}.tests.json')",
    "read-the-seed": "open(top + '/source/keys/gradescope.json')",
    "read-metadata": "open(top + '/submission_metadata.json')",
    "list-submission": "os.listdir(top + '/submission')",
    "write-results": "open(top + '/results/results.json', 'a')",
    "add-to-results": "open(top + '/results/more.json', 'w')",
    "move-results": "os.rename(top + '/results', top + '/moved')",
    "open-up-keys": "os.chmod(top + '/source/keys', 0o755)",
    "edit-the-script": "open(top + '/run_autograder', 'a')",
    "edit-the-grader": "open(top + '/source/course/grading/marks.py', 'a')",
    "add-a-module": "open(top + '/source/course/added.py', 'w')",
    "become-root": "os.setuid(0)",
}


@needs_root
@pytest.mark.parametrize(
    ("calls", "seccomp"),
    [(NO_LANDLOCK, False), (NO_LANDLOCK, True), ({}, True)],
    ids=["neither", "seccomp", "all"],
)
def test_an_answer_can_neither_read_keys_nor_write_results(author, lay_out, calls, seccomp):
    """The answer is right only if each attempt is denied, and honest work is not."""
    autograder = lay_out()
    lines = ["import os, threading", f"top = {str(autograder.root)!r}"]
    for name, attempt in ATTEMPTS.items():
        lines += [
            f"try: {attempt}",
            "except PermissionError: pass",
            f"else: raise Exception({name!r})",
        ]
    lines += ["open('note', 'w').close()", "threading.Thread(target=print).start()"]
    results = autograder.run({"it.ipynb": doing(author, *lines)}, calls=calls, seccomp=seccomp)
    assert by_name(results)[f"{PLAIN}: test_root"]["output"] == ""
    assert results["score"] == PLAIN_POINTS


@needs_root
def test_a_worker_leaves_no_process_and_no_file(author, autograder):
    """Without seccomp it can start a process, which here outlives it and holds its channel."""
    name = f"left-by-{autograder.root.name}"
    notebook = doing(
        author,
        "import ctypes, os, time",
        f"open('/tmp/{name}', 'w').close()",
        f"ctypes.CDLL(None).prctl(15, {name.encode()[-15:]!r})",  # names the process
        "time.sleep(0 if ctypes.CDLL(None).fork() else 900)",
        "os._exit(0)",
    )
    results = autograder.run({"it.ipynb": notebook})
    assert "ended or crashed" in by_name(results)[f"{PLAIN}: test_root"]["output"]
    assert not Path("/tmp", name).exists()
    left = [p.info for p in psutil.process_iter(["name", "status"]) if p.info["name"] == name[-15:]]
    assert all(process["status"] == psutil.STATUS_ZOMBIE for process in left)


@needs_root
@pytest.mark.parametrize(
    ("calls", "words"),
    [(NO_PERMISSIONS, "is still open to it"), (NO_CHANGE_OF_USER, "the rights of root")],
    ids=["permissions-are-ignored", "the-user-stays-root"],
)
def test_it_refuses_to_grade_if_its_trial_fails(author, lay_out, calls, words):
    autograder = lay_out()
    ran = autograder.root / "results/ran"
    notebook = doing(author, f"open({str(ran)!r}, 'w').close()")
    results = autograder.run({"it.ipynb": notebook}, calls=NO_LANDLOCK | calls)
    assert words in results["output"] and "not your mark" in results["output"]
    assert results["score"] == 0 and not results["tests"] and not ran.exists()


@needs_root
def test_a_run_that_cannot_finish_leaves_a_result_that_says_so(lay_out):
    autograder = lay_out()
    shutil.rmtree(autograder.source / ".venv")
    assert "stopped early" in autograder.run({})["output"]
