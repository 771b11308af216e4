"""Jupyter hides an exception in a widget's callback, so each is called here."""

import importlib
import inspect
import itertools

import ipywidgets
import pytest

from course.syllabus import topic_of
from course.widgets.explorer import Explorer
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
