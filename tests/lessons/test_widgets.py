"""Jupyter hides an exception in a widget's callback, so each is called here."""

import contextlib
import importlib
import inspect
import io
import itertools
import sys

import ipywidgets
import pytest
from IPython.display import DisplayHandle

from course.syllabus import topic_of
from course.widgets.explorer import Explorer
from course.widgets.live import HOW_TO_WAKE
from course.widgets.progress import progress
from lib.plots.style import use_style
from tests.lessons.support import LESSONS

MODULES = [
    importlib.import_module(f"course.lessons.{topic_of(lesson)}.widgets") for lesson in LESSONS
]
EXPLORERS = [
    pytest.param(function, id=f"{module.__name__}.{name}")
    for module in MODULES
    for name, function in inspect.getmembers(module, inspect.isfunction)
    if function.__annotations__.get("return") is Explorer
    and all(p.default is not p.empty for p in inspect.signature(function).parameters.values())
]


def ends(control):
    if isinstance(control, ipywidgets.FloatLogSlider):
        return control.base**control.min, control.base**control.max
    if hasattr(control, "options"):
        options = control.options
        return [option[1] if isinstance(option, tuple) else option for option in options]
    return (control.min, control.max) if hasattr(control, "min") else (False, True)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("make", EXPLORERS)
def test_each_control_changes_the_picture_and_works_at_both_ends(make):
    use_style()
    explorer = make()
    first = bytes(explorer.image.value)
    for name, control in explorer.controls.items():
        default, pictures = control.value, set()
        for value in ends(control):
            control.value = value
            pictures.add(bytes(explorer.image.value))
        assert len(pictures) > 1, name
        control.value = default
    assert bytes(explorer.image.value) == first

    controls = list(explorer.controls.values())
    for corner in itertools.islice(itertools.product(*map(ends, controls)), 16):
        for control, value in zip(controls, corner, strict=True):
            control.value = value
        assert "nan" not in explorer.caption.value.split()


@pytest.fixture
def outputs(monkeypatch):
    """What a notebook would hold: each display, as its last update left it."""
    shown = []

    def display(data, **_):
        shown.append(data)
        return DisplayHandle(len(shown) - 1)

    def update(handle, data, **_):
        shown[handle.display_id] = data

    monkeypatch.setattr("course.widgets.live.display", display)
    monkeypatch.setattr("IPython.display.display", display)
    monkeypatch.setattr(DisplayHandle, "update", update)
    return shown


@pytest.mark.parametrize("make", EXPLORERS)
def test_the_saved_still_is_small_and_follows_the_controls(make, outputs):
    use_style()
    explorer = make()
    explorer._ipython_display_()
    first = outputs[1]["text/html"]
    control = next(iter(explorer.controls.values()))
    control.value = next(value for value in ends(control) if value != control.value)
    last = outputs[1]["text/html"]
    assert last != first and explorer.still() in last and HOW_TO_WAKE in last
    assert len(outputs) == 2 and len(last) < 150_000


@pytest.mark.parametrize("ending", ["finished", "left", "interrupted"])
def test_a_notebooks_bar_shows_and_then_leaves_nothing(ending, outputs, monkeypatch, capsys):
    monkeypatch.setattr("lib._support.progress.in_kernel", lambda: True)
    with contextlib.suppress(KeyboardInterrupt):
        for _ in progress(range(3), "a < b {n}"):
            during = outputs[0]["text/html"]
            if ending == "interrupted":
                raise KeyboardInterrupt
            if ending == "left":
                break
    assert "<progress" in during and "a &lt; b {n}: " in during and " of 3" in during
    assert outputs == [{"text/plain": "", "text/html": ""}]
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("is_terminal", [True, False])
def test_without_a_kernel_the_bar_shows_only_on_a_terminal(is_terminal, monkeypatch):
    stream = type("Stream", (io.StringIO,), {"isatty": lambda _: is_terminal})()
    monkeypatch.setattr(sys, "stderr", stream)
    assert list(progress("abc", "Letters")) == ["a", "b", "c"]
    assert ("Letters" in stream.getvalue()) == is_terminal
