"""Notebooks made from a grammar of students' habits, and the ticks that a real kernel gives them.

notebook = the lesson, less its slow demonstrations, with each exercise written in some habit,
           with scratch cells anywhere, and saved by some editor
habit    = how a body (right, wrong, borrowed or blank) comes to bear the exercise's name
"""

import functools
import random
import re
import tempfile
import textwrap
from dataclasses import dataclass, field

import nbformat
from nbclient import NotebookClient

from course.checks import exercises
from course.grading.template import templates
from course.syllabus import topic_of
from tests.course.submissions import blank, cell, encoded
from tests.lessons.support import answers, edited, sources, wrong_edits

# For each lesson: a quick demonstration, and something true of a name that it makes.
DEMONSTRATIONS = {
    "02_gridworlds": ("gridworlds-world", "world is not None"),
    "06_mppi": ("mppi-underflow", "len(naive) == 3"),
    "08_lqr": ("lqr-puck", "A.shape == (2, 2)"),
}


@dataclass
class Written:
    """An exercise's cells. In them F is its name, G a helper's, and BODY defines the helper."""

    answer: str
    above: list[str] = field(default_factory=list)
    between: list[str] = field(default_factory=list)  # the answer and its check
    check: str = 'check("F", F)'
    below: list[str] = field(default_factory=list)


CALL = "def F(*a, **k):\n    return {}(*a, **k)"
GUARDED = "def F(*a, **k):\n    assert {}\n    return G(*a, **k)"
FIRST_TRY = "def F(*a, **k):\n    return 0"

HABITS = {
    "plain": Written("OWN"),
    "helper above": Written(CALL.format("G"), ["BODY"]),
    "helper below the answer": Written(CALL.format("G"), between=["BODY"]),
    "helper's name used again": Written(CALL.format("G"), ["BODY"], below=["G = None"]),
    "helper deleted": Written("F = G", ["BODY"], below=["del G"]),
    "second try in a new cell": Written(FIRST_TRY, between=["OWN"]),
    "second try, first one broken": Written("def F(:", between=["OWN"]),
    "second try in the same cell": Written(FIRST_TRY + "\n\nOWN"),
    "outline left, answer below it": Written("OUTLINE", between=["OWN"]),
    "experiment after the check": Written(FIRST_TRY, between=["OWN"], below=[FIRST_TRY]),
    "answer in the check's cell": Written("OUTLINE", check='OWN\ncheck("F", F)\nF = None'),
    "checked under another name": Written("BODY", check='check("F", G)'),
    "checked in a loop": Written("BODY", check='for _ in range(3):\n    check("F", G)'),
    "checked in a cell of its own": Written('OWN\ncheck("F", F)', check="", below=[FIRST_TRY]),
    "counts its calls": Written(
        "def F(*a, **k):\n    global G_calls\n    G_calls += 1\n    return G(*a, **k)",
        ["BODY", "G_calls = 0"],
    ),
    "table filled by a helper": Written(
        CALL.format("G_table['f']"),
        ["G_table = {}", "BODY", "def G_fill(t):\n    t['f'] = G", "G_fill(G_table)"],
    ),
    "global set by a call": Written(
        CALL.format("G_set"), ["BODY\ndef G_prepare():\n    global G_set\n    G_set = G", "G_prepare()"]
    ),
    "attribute of an object": Written(
        CALL.format("G_box.f"), ["import types\nG_box = types.SimpleNamespace()", "BODY\nG_box.f = G"]
    ),
    "list built in a loop": Written(
        CALL.format("G_all[-1]"), ["BODY\nG_all = []", "for i in range(2):\n    G_all.append(G)"]
    ),
    "method": Written("class G_Class:\n    f = staticmethod(G)\n\nF = G_Class().f", ["BODY"]),
    "callable dataclass": Written(
        "@dataclass\nclass G_Class:\n    n: int = 0\n    def __call__(self, *a, **k):\n"
        "        return G(*a, **k)\nF = G_Class()",
        ["from dataclasses import dataclass\nBODY"],
    ),
    "decorated": Written(
        "@G_logged\nOWN",
        ["import functools\ndef G_logged(f):\n    @functools.wraps(f)\n    def g(*a, **k):\n"
         "        print('called')\n        return f(*a, **k)\n    return g"],
    ),
    "partial": Written("from functools import partial\nF = partial(G)", ["BODY"]),
    "lambda": Written("F = lambda *a, **k: G(*a, **k)", ["BODY"]),
    "closure": Written("def G_make():\n    BODY\n    return G\n\nF = G_make()"),
    "under an if": Written("if __name__ == '__main__':\n    OWN"),
    "after a failed import": Written("try:\n    import no_such\nexcept ImportError:\n    OWN"),
    "through globals": Written("globals()['F'] = G", ["BODY"]),
    "timed": Written("%%time\nOWN"),
    "captured": Written("%%capture\nOWN"),
    "after shell commands": Written("!echo hi\n%matplotlib inline\n%load_ext autoreload\nOWN"),
    "in a module": Written("from G_module import G as F", ["%%writefile G_module.py\nSETUP\nBODY"]),
    "error after it": Written("OWN\n\nprint(F(undefined))"),
    "error hides a later line": Written(CALL.format("G"), ["BODY\n1 / 0\nG = None"]),
    "slow line before it": Written("import time\ntime.sleep(0.5)\nOWN"),
    "needs a slow cell": Written(
        GUARDED.format("G_ready"), ["BODY", "import time\nG_ready = time.sleep(0.5) is None"]
    ),
    "needs a demonstration": Written(GUARDED.format("FACT"), ["BODY"]),
    "its cell needs a demonstration": Written("assert FACT\nOWN"),
    "its helper's cell needs one": Written(CALL.format("G"), ["assert FACT\nBODY"]),
    "looks up an earlier answer": Written(GUARDED.format("EARLIER is not None"), ["BODY"]),
}  # fmt: skip

SCRATCH = (
    "sum = 0", "max, min, range, len = 1, 2, 3, 4", "from numpy import *", "from math import *",
    "from torch import *", "np = torch = None", "x = states = K = 3", "1 / 0", "1 +* 2", "input()",
    "print(undefined)", "plt.plot([1, 2]);", "%pwd", "%who", "%timeit -n 1 -r 1 1 + 1", "!ls",
    "import time; time.sleep(0.5)", "raise SystemExit", "import sys; print('x', file=sys.stderr)",
    "import warnings; warnings.simplefilter('ignore')", "check = None", "open('notes', 'w').close()",
    "import numpy; numpy.seterr(all='ignore')", "print?", "SEED = 7", "# a note", "%reset -f",
)  # fmt: skip


@dataclass(frozen=True)
class Made:
    lesson: str
    notebook: dict
    right: set[str]  # the exercises that have a right body somewhere
    story: list[str]


def make(seed):
    rng = random.Random(seed)
    lesson = rng.choice(sorted(DEMONSTRATIONS))
    notebook, template = blank(lesson), templates()[lesson]
    demonstration, fact = DEMONSTRATIONS[lesson]
    setup = f"{topic_of(lesson)}-setup"
    names = [name for name in template.answers if name in template.points]  # those with one check
    kept = (setup, demonstration, *names)
    cells = notebook["cells"] = [
        c for c in notebook["cells"] if c["id"].removesuffix("-check") in kept
    ]
    cells.insert(1, cells.pop(cells.index(cell(notebook, demonstration))))

    right, story = set(), []
    for position, name in enumerate(names):
        (kind,) = rng.choices(["right", "wrong", "borrowed", "blank"], [75, 13, 6, 6])
        habit = rng.choice(sorted(HABITS))
        story.append(f"{name}: {kind}, {habit}")
        if kind == "borrowed" and exercises(lesson)[name].reference:
            cell(notebook, name)["source"] = f'{name} = check.reference("{name}")'
        elif kind in ("right", "wrong"):
            own = rng.choice(_bodies(lesson, name)[kind])
            words = {
                "OWN": own,
                "BODY": re.sub(rf"\b{name}\b", f"my_{name}", own),
                "OUTLINE": cell(notebook, name)["source"],
                "SETUP": "\n".join(re.findall(r"^import .*", template.setup, re.MULTILINE)),
                "EARLIER": names[position - 1] if position else "print",
                "FACT": fact, "F": name, "G": f"my_{name}",
            }  # fmt: skip
            _write(notebook, name, HABITS[habit], words)
            right |= {name} if kind == "right" else set()

    for source in rng.sample(SCRATCH, rng.randint(0, 4)):
        index = rng.choice([len(cells), rng.randint(1, len(cells))])
        cells.insert(index, _code(source))
        story.append(f"cell {index}: {source}")
    for index, each in enumerate(cells):
        each.setdefault("id", f"own{index}")
    if rng.random() < 0.3:  # as an editor saves it that keeps no metadata
        for index, each in enumerate(cells):
            each |= {"id": f"x{index}", "metadata": {}}
    return Made(lesson, notebook, right, story)


def ticks(notebook):
    """The exercises that get a tick when every cell is run, in order, in a new kernel."""
    node = nbformat.reads(encoded(notebook).decode(), 4)
    with tempfile.TemporaryDirectory() as folder:
        resources = {"metadata": {"path": folder}}
        NotebookClient(node, allow_errors=True, resources=resources, timeout=120).execute()
    printed = "".join(o.get("text", "") for c in node.cells for o in c.get("outputs", []))
    return set(re.findall(r"✓ (\w+) passes", printed))


@functools.cache
def _bodies(lesson, name):
    edits = wrong_edits(lesson, name)
    wrong = [edited(lesson, name, old, new) for old, new, _ in edits[:4]]
    right = [sources(lesson)[name], *answers(lesson).RIGHT[name]]
    return {
        "right": [source for source in right if source.startswith(f"def {name}")],
        "wrong": wrong,
    }


def _write(notebook, name, habit, words):
    def spelt(text):
        def word(match):
            indent, replacement = match[1] or "", words[match[2]]
            return textwrap.indent(replacement, indent) if indent else replacement

        return re.sub(rf"(^ +)?\b({'|'.join(words)})(?![A-Za-z])", word, text, flags=re.MULTILINE)

    cells, answer, check = notebook["cells"], cell(notebook, name), cell(notebook, f"{name}-check")
    answer["source"], check["source"] = spelt(habit.answer), spelt(habit.check)
    for anchor, after, added in (
        (answer, 0, habit.above),
        (check, 0, habit.between),
        (check, 1, habit.below),
    ):
        index = cells.index(anchor) + after
        cells[index:index] = [_code(spelt(source)) for source in added]


def _code(source):
    return {
        "cell_type": "code",
        "metadata": {},
        "source": source,
        "outputs": [],
        "execution_count": None,
    }
