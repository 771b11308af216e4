"""A copy of the course with no lessons in it, and cells as JupyterLab makes them."""

import json
import shutil
import uuid

from tests.course.submissions import course
from tests.lessons.support import ROOT

KINDS = {  # the choices of the Create Assignment tab: (solution, grade, locked)
    "answer": (True, False, False),
    "tests": (False, True, True),
    "written": (True, True, False),
    "read-only": (False, False, True),
}


class Checkout:
    def __init__(self, root, lessons=()):
        self.root = root
        topics = {"__init__.py", *(lesson.partition("_")[2] for lesson in lessons)}

        def others(folder, names):
            return set(names) - topics if folder == str(ROOT / "course/lessons") else []

        for name in ("course", "lib", "assets", "docs"):
            shutil.copytree(ROOT / name, root / name, ignore=others)
        for name in ("solutions", "notebooks", "keys"):
            (root / name).mkdir()
        for path in ROOT.glob("[!.]*"):
            if path.is_file():
                shutil.copy(path, root)
        for lesson in lessons:
            for folder in ("solutions", "notebooks"):
                shutil.copytree(ROOT / folder / lesson, root / folder / lesson)
            for path in ROOT.glob(f"keys/{lesson}.*"):
                shutil.copy(path, root / "keys")

    def run(self, *arguments):
        return course(*arguments, cwd=self.root, PYTHONPATH=str(self.root))

    def succeeds(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def refuses(self, *arguments):
        before, done = self.files(), self.run(*arguments)
        assert done.returncode == 2 and "Traceback" not in done.stderr, done.stdout + done.stderr
        assert self.files() == before
        return done.stderr

    def files(self):
        paths = (path for path in self.root.rglob("*") if "__pycache__" not in path.parts)
        return {path: path.read_bytes() for path in paths if path.is_file()}

    def path(self, lesson, folder="solutions"):
        return self.root / folder / lesson / f"{lesson}.ipynb"

    def read(self, lesson, folder="solutions"):
        notebook = json.loads(self.path(lesson, folder).read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell["source"])
        return notebook

    def save(self, lesson, cells):
        kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
        notebook = {"cells": cells, "metadata": {"kernelspec": kernel}}
        self.path(lesson).parent.mkdir(exist_ok=True)
        self.path(lesson).write_text(json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 5}))


def lab_cell(source, kind=None, points=None, *, markdown=False, grade_id=None):
    cell = {"cell_type": "markdown", "id": str(uuid.uuid4()), "metadata": {}, "source": source}
    if not markdown:
        cell |= {"cell_type": "code", "outputs": [], "execution_count": None}
    if kind:
        mark = dict(zip(("solution", "grade", "locked"), KINDS[kind], strict=True))
        mark |= {"grade_id": grade_id or f"cell-{uuid.uuid4().hex[:16]}", "task": False}
        mark |= {"schema_version": 3} | ({} if points is None else {"points": points})
        cell["metadata"]["nbgrader"] = mark
    return cell


def solution(before, *lines):
    """A cell's text: `before`, then these lines between nbgrader's markers."""
    indent = "    " * before.endswith(":")
    body = [indent + line for line in ("### BEGIN SOLUTION", *lines, "### END SOLUTION")]
    return "\n".join([before, *body]).strip()


def hidden(*lines):
    return "\n".join(["", "### BEGIN HIDDEN TESTS", *lines, "### END HIDDEN TESTS"])
