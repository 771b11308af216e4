"""Run All in JupyterLab on every lesson, untouched and half done, and again after a restart."""

import contextlib
import re
from dataclasses import dataclass

import nbformat
import pytest
from playwright.sync_api import Error

from course.checks import exercises
from course.syllabus import topic_of
from tests.course.lab import Notebook, running_lab
from tests.lessons.support import LESSONS, read, sources

pytestmark = [
    pytest.mark.parametrize("state", ["untouched", "half_done"]),
    pytest.mark.parametrize("lesson", LESSONS),
]

FAULTS = "Traceback|Error displaying widget|model not found|Javascript Error|Error in callback"
RED_BARS = ".progress-bar-danger"


@dataclass
class Sight:
    outputs: dict[str, str]
    red_bars: int

    @classmethod
    def of(cls, notebook):
        return cls(notebook.outputs(), notebook.page.locator(RED_BARS).count())

    @property
    def faults(self):
        return {cell: text for cell, text in self.outputs.items() if re.search(FAULTS, text)}


def answers_in(lesson, state):
    """The first half of the answers, of which the last that can be borrowed is."""
    checks = [exercise for exercise in exercises(lesson).values() if not exercise.uses]
    names = list(dict.fromkeys(exercise.functions[0] for exercise in checks))
    half = names[: (len(names) + 1) // 2] if state == "half_done" else []
    guided = [each.functions[0] for each in checks if each.reference and each.functions[0] in half]
    written = {name: sources(lesson)[name] for name in half}
    return written | {name: f'{name} = check.reference("{name}")' for name in guided[-1:]}


@pytest.fixture(scope="module")
def first_sitting(request, browser, tmp_path_factory):
    """One server runs and saves all the notebooks whose tests were chosen."""
    folder = tmp_path_factory.mktemp("lab")
    chosen = [item.callspec.params for item in request.session.items if item.path == request.path]
    sights = {}
    with running_lab(folder) as url:
        for lesson, state in dict.fromkeys((each["lesson"], each["state"]) for each in chosen):
            content, answers = (
                nbformat.from_dict(read(lesson, "notebooks")),
                answers_in(lesson, state),
            )
            for cell in content.cells:
                cell.source = answers.get(cell.id, cell.source)
            nbformat.write(content, folder / "work" / lesson / f"{state}.ipynb")
            with contextlib.suppress(Error):  # that lesson's tests fail, and the others go on
                notebook = Notebook.open(browser, url, lesson, state)
                notebook.run_all()
                sights[lesson, state] = Sight.of(notebook)
                notebook.save_and_close()
    return folder, sights


@pytest.fixture(scope="module")
def restarted(first_sitting):
    with running_lab(first_sitting[0]) as url:
        yield url


def test_run_all_reaches_the_end(first_sitting, lesson, state):
    sight = first_sitting[1][lesson, state]
    assert (sight.faults, sight.red_bars) == ({}, 0)

    written = [name for name, text in answers_in(lesson, state).items() if "reference(" not in text]
    passing = [each.name for each in exercises(lesson).values() if each.functions[0] in written]
    marks = {cell["id"]: cell["metadata"].get("nbgrader") for cell in read(lesson)["cells"]}
    points = sum(marks[f"{name}-check"]["points"] for name in passing)
    assert f"Your code earns {points:g} / " in sight.outputs[f"{topic_of(lesson)}-points"]


def test_it_reopens_after_a_restart(browser, first_sitting, restarted, lesson, state):
    notebook = Notebook.open(browser, restarted, lesson, state)
    sight, points = Sight.of(notebook), f"{topic_of(lesson)}-points"
    notebook.save_and_close()
    assert (sight.faults, sight.red_bars) == ({}, 0)
    assert sight.outputs[points] == first_sitting[1][lesson, state].outputs[points]
