"""Our own copy of a lesson. Exercises and points come from it, never from a hand-in."""

import functools
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from course.grading.cells import Cell, Notebook, Unreadable, digest, read_notebook
from course.syllabus import shipped, topic_of

CHECK_SUFFIX = "-check"
FOREIGN = "it holds no exercise of this course"


@dataclass(frozen=True)
class Template:
    lesson: str
    content: bytes
    cells: list[Cell]
    answers: list[str]  # the functions that a student writes
    points: dict[str, float]  # by check
    written: dict[str, float]  # by written answer

    def notebook(self) -> dict[str, Any]:
        return json.loads(self.content)

    @functools.cached_property
    def by_id(self) -> dict[str, Cell]:
        return {cell.id: cell for cell in self.cells}

    @functools.cached_property
    def sources(self) -> frozenset[str]:
        return frozenset(cell.source.strip() for cell in self.cells)

    @property
    def setup(self) -> str:
        """The code that imports what the answers need."""
        return self.by_id.get(f"{topic_of(self.lesson)}-setup", Cell("", True)).source


@functools.cache
def templates() -> dict[str, Template]:
    return {lesson.name: _read(lesson.name, lesson.notebook.read_bytes()) for lesson in shipped()}


def template_of(lesson: str) -> Template:
    """A lesson that has left the course is one with no exercises left."""
    empty = {"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return templates().get(lesson) or _read(lesson, json.dumps(empty).encode())


def identify(notebook: Notebook) -> Template:
    """The lesson that a notebook has the most cell ids and exercise names in common with."""
    cells = notebook.cells
    clues = {name for cell in cells for name in (cell.id, cell.grade_id) if name}
    clues.update(re.findall(r"\w+", "\n".join(cell.source for cell in cells if cell.is_code)))

    def likeness(template: Template) -> int:
        return sum(cell.id in clues for cell in template.cells)

    best = max(templates().values(), key=likeness)
    if not likeness(best):
        raise Unreadable(FOREIGN)
    return best


def with_origins(notebook: Notebook, handed_out: Iterable[str]) -> Notebook:
    """Flag the cells whose text is ours: it is among `handed_out`, or in the notebook's stamp."""
    sources, stamped = set(handed_out), set(notebook.stamp.values())

    def is_ours(cell: Cell) -> bool:
        return cell.handed_out or cell.source.strip() in sources or digest(cell.source) in stamped

    cells = [replace(cell, handed_out=is_ours(cell)) for cell in notebook.cells]
    return Notebook(cells, notebook.python)


def _read(lesson: str, content: bytes) -> Template:
    template = Template(lesson, content, read_notebook(content).cells, [], {}, {})
    for cell in template.notebook()["cells"]:
        mark = cell["metadata"].get("nbgrader", {})
        if mark.get("grade") and mark.get("solution"):
            template.written[mark["grade_id"]] = float(mark["points"])
        elif mark.get("grade"):
            template.points[mark["grade_id"].removesuffix(CHECK_SUFFIX)] = float(mark["points"])
        elif mark.get("solution"):
            template.answers.append(mark["grade_id"])
    return template
