"""Lessons for Colab. docs/colab.md says how to run them on Colab's own versions of the packages."""

import ast
import base64
import copy
import io
import json
import lzma
import os
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from course.authoring.colab import bundle_for_colab, for_colab
from course.checks.notebook.notes import WAITS
from course.grading.cells import read_notebook
from course.grading.template import identify, templates
from course.grading.work import Work
from course.syllabus import topic_of
from tests.course.indexes import serving_index
from tests.course.submissions import (
    MPPI,
    cell,
    course,
    encoded,
    feedback,
    grade,
    hand_in,
    solved,
)
from tests.lessons.support import LESSONS, ROOT, sources


@pytest.fixture(scope="module")
def mppi(tmp_path_factory):
    target = tmp_path_factory.mktemp("colab") / "colab.zip"
    assert bundle_for_colab(ROOT, target, [MPPI]) == [MPPI]
    with zipfile.ZipFile(target) as archive:
        assert archive.namelist() == ["README.txt", f"{MPPI}.ipynb"]
        return json.loads(archive.read(f"{MPPI}.ipynb"))


def answered(notebook, lesson, worked):
    notebook = copy.deepcopy(notebook)
    for name in templates()[lesson].answers:
        cell(notebook, name)["source"] = cell(worked, name)["source"]
    return notebook


def without_metadata(notebook):
    """The worst that an editor may do: nothing then says which cells are the course's."""
    cells = [{"cell_type": c["cell_type"], "source": c["source"]} for c in notebook["cells"]]
    return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 0}


def test_a_lesson_carries_no_answers_and_no_other_lesson(mppi):
    nbformat.validate(mppi)
    packed = ast.parse(mppi["cells"][0]["source"]).body[-1].value.args[0].value
    archive = zipfile.ZipFile(io.BytesIO(lzma.decompress(base64.b64decode(packed))))
    places = [Path(name).parts for name in archive.namelist()]
    assert not {"solutions", "keys", "tests"} & {place[0] for place in places}
    checks = [place[2] for place in places if place[1:2] + place[3:] == ("lessons", "checks.py")]
    assert checks == ["mppi"]
    assert b"BEGIN SOLUTION" not in archive.read(f"notebooks/{MPPI}/{MPPI}.ipynb")


def test_the_first_cell_is_all_that_a_lesson_needs(mppi, tmp_path):
    worked = sources(MPPI)
    program = [
        "import os, sys; sys.path[:] = [p for p in sys.path if not os.path.isdir(p + '/course')]",
        *[mppi["cells"][0]["source"]] * 2,
        worked["mppi-setup"],
        worked["mppi_weights"],
        worked["mppi_weights-check"],
        "import lib; print(lib.__file__)",
    ]
    (tmp_path / "lesson.py").write_text("\n".join(program), "utf-8")
    variables = {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path), "PIP_NO_INDEX": "1"}
    printed = subprocess.check_output(
        [sys.executable, "-Xutf8", tmp_path / "lesson.py"],
        env=os.environ | variables,
        encoding="utf-8",
    )
    assert printed.count("The lesson is ready") == 1 and "✓ mppi_weights" in printed
    assert Path(printed.splitlines()[-1]).is_relative_to(tmp_path)


def test_a_missing_package_is_added_and_none_is_replaced(tmp_path):
    venv.create(tmp_path / "env", with_pip=True, symlinks=sys.platform != "win32")
    python = tmp_path / "env" / ("Scripts/python" if sys.platform == "win32" else "bin/python")
    with serving_index(tmp_path / "index") as index:
        variables = {k: v for k, v in os.environ.items() if not k.startswith("PIP_")}
        variables |= {"PIP_CONFIG_FILE": os.devnull, "PIP_INDEX_URL": index.url}
        variables["PYTHONPATH"] = str(ROOT)

        def prepare(**requirements):
            code = (
                "import pathlib; from course.install.colab import prepare;"
                f"prepare(pathlib.Path({str(tmp_path)!a}), {requirements})"
            )
            command = [python, "-c", code]
            return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)

        index.add("widgets", "7")
        assert prepare(widgets="widgets").returncode == 0
        index.add("widgets", "8")
        index.add("physics", "1", "widgets")
        index.add("physics", "2", "widgets>=8")
        assert "could not add physics==2" in prepare(physics="physics==2").stderr
        assert prepare(widgets="widgets==8", physics="physics").returncode == 0
    installed = {path.stem for path in tmp_path.glob("env/**/*.dist-info")}
    assert installed & {"widgets-7", "widgets-8", "physics-1", "physics-2"} == {
        "widgets-7",
        "physics-1",
    }


def test_a_lesson_done_in_colab_earns_the_usual_marks(mppi, tmp_path):
    # A wrong answer makes grading run the notebook from its top, with the added cell.
    usual = solved(mppi_weights="def mppi_weights(costs, temperature):\n    return costs")
    in_colab = answered(mppi, MPPI, usual)
    notebooks = {"ada": usual, "ben": in_colab, "cy": without_metadata(in_colab)}
    paths = {name: hand_in(tmp_path / "class", name, each) for name, each in notebooks.items()}
    rows, _ = grade(tmp_path / "class", tmp_path / "out")
    for row in rows.values():
        assert 0 < float(row["auto_score"]) == float(rows["ada"]["auto_score"])
    assert rows.keys() == notebooks.keys()
    assert "_set_up_for_colab" not in feedback(tmp_path / "out", "cy")
    usually, from_colab = (course("check", paths[name]).stdout for name in ("ada", "cy"))
    assert "total" in usually and from_colab.splitlines()[1:] == usually.splitlines()[1:]


@pytest.mark.parametrize("lesson", LESSONS)
def test_nothing_added_is_taken_for_the_students_work(lesson, monkeypatch):
    monkeypatch.setattr("course.authoring.colab._packed", lambda *_: b"files")  # which is slow
    notebook = for_colab(ROOT, lesson)
    assert "attachment:" not in json.dumps(notebook)
    for saved in (notebook, without_metadata(notebook)):
        read = read_notebook(encoded(saved))
        assert identify(read).lesson == lesson and Work(read, identify(read)).is_blank


@pytest.fixture(scope="module")
def colab_kernel(tmp_path_factory):
    """What the first cell installs goes into an environment on top of the one that is given."""
    if not (python := os.environ.get("COURSE_COLAB_PYTHON")):
        pytest.skip("needs COURSE_COLAB_PYTHON, a Python with Colab's packages: see docs/colab.md")
    folder = tmp_path_factory.mktemp("runtime")
    subprocess.check_call([python, "-m", "venv", "--system-site-packages", "--without-pip", folder])
    subprocess.check_call(
        [folder / "bin/python", "-m", "ipykernel", "install", "--name=colab", "--sys-prefix"]
    )
    yield folder / "share/jupyter"
    theirs = subprocess.check_output([python, "-m", "pip", "list", "--format=json"])
    added = {path.name.split("-")[0].lower() for path in folder.glob("lib/*/*/*.dist-info")}
    assert not added & {each["name"].lower().replace("-", "_") for each in json.loads(theirs)}


@pytest.mark.parametrize("is_answered", [False, True], ids=["untouched", "answered"])
@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_runs_on_colabs_packages(lesson, is_answered, colab_kernel, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_PATH", str(colab_kernel))
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("MPLBACKEND", "PYTHONPATH"):
        monkeypatch.delenv(name, raising=False)
    notebook = for_colab(ROOT, lesson)
    if is_answered:
        notebook = answered(notebook, lesson, solved(lesson))
    done = NotebookClient(nbformat.from_dict(notebook), kernel_name="colab").execute(cwd=tmp_path)
    nbformat.write(done, tmp_path / f"{lesson}.ipynb")
    outputs = [(each.id, output) for each in done.cells for output in each.get("outputs", [])]
    errors = [(at, out.ename, out.evalue) for at, out in outputs if out.output_type == "error"]
    assert [error for error in errors if is_answered or error[1] != "CheckFailed"] == []
    waiting = [at for at, output in outputs if WAITS in output.get("metadata", {})]
    assert bool(waiting) != is_answered, waiting
    assert f"{topic_of(lesson)}-points" in dict(outputs)
