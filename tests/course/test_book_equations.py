"""The book's page of equations and code follows the lessons and `lib`."""

import inspect
import pkgutil
import re
import textwrap

import nbformat
import pytest

from course import CourseError
from course.book import equations, lessons
from course.book.pairs import METHODS
from course.syllabus import LESSONS
from tests.lessons.support import ROOT


@pytest.fixture(scope="module")
def page():
    worked = {lesson: lessons.read(ROOT, lesson) for lesson in LESSONS}
    return equations.pages(ROOT, worked)["equations.md"].decode()


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def test_each_method_shows_its_formulas_and_the_functions_that_run(page, method):
    section = page.split(f"\n## {method.name}\n")[1].split("\n## ")[0]
    for pair in method.pairs:
        assert all(f"$$\n{beginning}" in section for beginning in pair.formulas)
        for name in pair.functions:
            function = pkgutil.resolve_name(name)
            typed = textwrap.dedent(inspect.getsource(getattr(function, "py_func", function)))
            assert typed[typed.index("def ") :].rstrip() in section


def test_the_code_is_folded_like_any_answer(page):
    assert "def " not in re.sub(r"<details>.*?</details>", "", page, flags=re.S)


def test_a_book_without_these_lessons_has_no_such_page():
    assert equations.pages(ROOT, {LESSONS[0]: lessons.read(ROOT, LESSONS[0])}) == {}


def test_a_pair_that_no_longer_fits_is_named():
    cell = nbformat.v4.new_markdown_cell("$$a = 1$$ and $$a = 2$$")
    notebook = nbformat.v4.new_notebook(cells=[cell])
    assert equations.formula(notebook, "a = 2", "08_lqr") == "a = 2"
    for beginning, count in ("a =", 2), ("b =", 0):
        with pytest.raises(CourseError, match=f"08_lqr that begins {beginning}, .* are {count}"):
            equations.formula(notebook, beginning, "08_lqr")
    for name in "lib.cem:CEM.gone", "lib.gone:f":
        with pytest.raises(CourseError, match=f"names {name}"):
            equations.source(ROOT, name)
