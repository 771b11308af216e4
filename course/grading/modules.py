"""Python files that a student keeps beside a notebook, and imports in it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from course.grading.cells import (
    MAX_CODE_CHARACTERS,
    Cell,
    Notebook,
    Unreadable,
    read_file,
    read_notebook,
)

MAX_MODULES = 20


def read_saved(path: Path) -> Notebook:
    """A notebook in a learner's folder, with its modules."""
    notebook = read_notebook(read_file(path))
    beside = {file.name: partial(read_file, file) for file in path.parent.glob("*.py")}
    return with_modules(notebook, beside)


def with_modules(notebook: Notebook, files: Mapping[str, Callable[[], bytes]]) -> Notebook:
    """The notebook, after a cell that writes each of these files that it imports.

    They are then stored, run and confined as the rest of the student's code is.
    """
    # Canvas numbers a file that is handed in again: tools-1.py.
    named = (re.fullmatch(r"(?:.*/)?(\w+)(-\d+)?\.py", name) for name in files)
    unused = {match[1]: files[match[0]] for match in named if match}
    code = "\n".join(cell.source for cell in notebook.cells if cell.is_code)
    cells: list[Cell] = []
    while len(cells) < MAX_MODULES and (wanted := unused.keys() & _imported(code)):
        text = unused.pop(module := min(wanted))().decode("utf-8-sig", errors="replace")
        code += f"\n{text}"
        if len(code) > MAX_CODE_CHARACTERS:
            raise Unreadable(
                f"with {module}.py, it has over {MAX_CODE_CHARACTERS:,} characters of code"
            )
        cells.append(Cell(f"%%writefile {module}.py\n{text}\n", is_code=True))
    return replace(notebook, cells=[*cells, *notebook.cells])


def _imported(code: str) -> set[str]:
    lines = re.findall(r"^[ \t]*(?:from|import|%run)[ \t].*", code, re.MULTILINE)
    return set(re.findall(r"\w+", "\n".join(lines)))
