"""`course start`: the folder in which a student works, and its welcome page."""

import json
import os
from pathlib import Path

from course.grading.cells import digest
from course.study.progress import survey
from course.study.update import fresh_copy
from course.syllabus import Lesson, shipped
from lib._support.files import write_atomically

WELCOME = "welcome.ipynb"

_TEXT = """\
# Control with reinforcement learning

Take the lessons in order. Each builds one method, and ends with your own code in control.

| Lesson | You will | When you last started |
|:--|:--|:--|
{rows}

## How a lesson works

- Run each cell with **Shift+Enter**. In an exercise, replace `raise NotImplementedError()` with
  your code. The cell after it checks your answer, and says what is probably wrong.
- Stuck? Open the hints above the exercise, one at a time. To go on without it, run
  `name = check.reference("name")` with the exercise's name, which earns no marks.
- When you have finished, save the notebook, open File ▸ New ▸ Terminal, and run
  `course check {example}`. It adds harder cases, of the kind that grading uses.
- To hand a lesson in, send that one `.ipynb` file.
- These files are yours. For a fresh copy of a lesson, rename its folder and start the course again.

The cell below checks all that you have saved, and shows your progress now.
"""


def fill(folder: Path) -> list[Lesson]:
    """Copy in the lessons that are missing, and return them."""
    missing = [lesson for lesson in shipped() if not os.path.lexists(folder / lesson.place)]
    for lesson in missing:
        write_atomically(folder / lesson.place, _encoded(fresh_copy(lesson.name)))
    _write_welcome(folder)
    return missing


def _write_welcome(folder: Path) -> None:
    """The page is remade for as long as the student has written nothing on it."""
    path, lessons, progress = folder / WELCOME, shipped(), survey(folder)
    if os.path.lexists(path) and not _is_untouched(path):
        return
    rows = "\n".join(
        f"| [{int(lesson.name[:2])}. {lesson.title}]({lesson.place}) | {lesson.summary} "
        f"| {progress[lesson.name]} |"
        for lesson in lessons
    )
    text = _TEXT.format(rows=rows, example=lessons[0].place)
    code: dict = {"source": "!course status .", "outputs": [], "execution_count": None}
    notebook = {
        "cells": [
            {"cell_type": "markdown", "id": "welcome", "metadata": {}, "source": text},
            {"cell_type": "code", "id": "status", "metadata": {}} | code,
        ],
        "metadata": {
            "course_checksum": digest(f"{text}{code['source']}"),
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    write_atomically(path, _encoded(notebook))


def _is_untouched(path: Path) -> bool:
    try:
        notebook = json.loads(path.read_bytes())
        written = "".join("".join(cell["source"]) for cell in notebook["cells"])
        return notebook["metadata"]["course_checksum"] == digest(written)
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _encoded(notebook: dict) -> bytes:
    return json.dumps(notebook, indent=1).encode()
