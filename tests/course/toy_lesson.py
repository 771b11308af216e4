"""A small lesson with one cell of each kind, which a kernel can be made to take for a real one."""

import sys
from types import SimpleNamespace

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell

from course.checks.exercise import Exercise, Wrong

NAME = "99_toy"
CALLS = []  # the checks that have judged a result


def exercise(name, x, expected, **options):
    def judge(case, result):
        CALLS.append(name)
        if result != expected:
            raise Wrong("The value is wrong.")

    return Exercise(name, lambda: [{"x": x}], lambda rng: [], judge, **options)


EXERCISES = [
    exercise("double", 2, 4, reference=lambda x: 2 * x),
    exercise("size_of_positive", 3, 3, part_of="size"),
    exercise("size_of_negative", -3, 3, part_of="size"),
    exercise("together", -1, 2, uses=("double", "size"), call=lambda f, g, x: f(g(x))),
]
RIGHT = {
    "double": "def double(x):\n    return 2 * x",
    "size": "def size(x):\n    return abs(x)",
    "halve": "def halve(x):\n    return x / 2",
}


def marked(cell, **mark):
    cell.metadata.nbgrader = {"grade_id": cell.id, "grade": False, "solution": False} | mark
    return cell


def answer(name):
    source = f"def {name}(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
    return marked(new_code_cell(source, id=name), solution=True)


def graded(name, source, points):
    return marked(new_code_cell(source, id=f"{name}-check"), grade=True, points=points)


def notebook():
    setup = f"import matplotlib.pyplot as plt\nfrom course.checks import checker\ncheck = checker('{NAME}')"  # noqa: E501
    table = (
        "LIMIT = 3\ndef clipped(x):\n    return min(x, LIMIT)\n"
        "def twice(x):\n    return double(x)\n"
        "_, ax = plt.subplots()\ntable = [twice(x) + 0 for x in range(LIMIT)]\nax.plot(table);"
    )
    cells = [
        new_code_cell(setup, id="toy-setup"),
        new_markdown_cell("## Numbers", id="numbers"),
        new_code_cell("table = ['old']\nstart = len(table)\nprint('free', start)", id="free"),
        new_markdown_cell("### Exercise 1: double", id="one"),
        answer("double"),
        graded("double", 'check("double", double)', 2),
        new_code_cell(table, id="table"),
        new_code_cell("print('the last entry of the table is', table[-1])", id="last"),
        new_markdown_cell("### Exercise 2: size", id="two"),
        answer("size"),
        graded("size_of_positive", 'check("size_of_positive", size)', 1),
        graded("size_of_negative", 'check("size_of_negative", size)', 3),
        graded("together", 'check("together", double, size)', 0),
        new_markdown_cell("## Distance"),
        new_code_cell("print('its distance from zero is', size(-start))", id="distance"),
        new_markdown_cell("### Exercise 3: halve"),
        answer("halve"),
        graded("halve", "assert halve(4) == 2", 4),
        new_markdown_cell("### In your own words", id="words"),
        marked(new_markdown_cell("", id="toy-answer"), solution=True, grade=True, points=5),
        new_code_cell("check.summary()", id="toy-points"),
    ]
    return nbformat.v4.new_notebook(cells=cells)


def install(path):
    """Make it the course's only lesson, in this process. Its notebook is at `path`."""
    from course import syllabus
    from course.grading import template

    class Toy(syllabus.Lesson):
        notebook = path

    template.shipped = lambda: [Toy(NAME, "Toy", "")]
    sys.modules["course.lessons.toy.checks"] = SimpleNamespace(EXERCISES=EXERCISES)
