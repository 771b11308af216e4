"""Read the cells of a notebook, whichever editor saved it."""

import hashlib
import json
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

MAX_FILE_BYTES = 100 * 2**20
MAX_CODE_CHARACTERS = 1_000_000
MAX_CELLS = 5000

# In a learner's copy, this metadata lists "id digest" for each cell as it was handed out.
STAMP = "course_cells"


class Unreadable(Exception):
    """This file cannot be graded. The message says why."""


@dataclass(frozen=True, slots=True)
class Cell:
    source: str
    is_code: bool
    id: str = ""
    grade_id: str = ""
    handed_out: bool = False  # its text is the course's, of this release or of an earlier one


@dataclass(frozen=True)
class Notebook:
    cells: list[Cell]
    python: str = ""  # the version of the kernel that it last ran in
    stamp: dict[str, str] = field(default_factory=dict)  # see STAMP


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def read_file(path: Path) -> bytes:
    """No more of it than `read_notebook` needs in order to refuse one that is too large."""
    try:
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size, MAX_FILE_BYTES) + 1)
    except OSError as error:
        raise Unreadable(f"it cannot be opened ({error.strerror})") from None


def read_notebook(content: bytes) -> Notebook:
    """Outputs are left behind, and the schema is not enforced: only the source is wanted."""
    if len(content) > MAX_FILE_BYTES:
        raise Unreadable(f"it is larger than {MAX_FILE_BYTES >> 20} MB: clear its outputs")
    if not content.strip():
        raise Unreadable("the file is empty")
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is cut off, or is not a notebook's JSON ({error})") from None
    raw = _get(notebook, "cells")
    if isinstance(sheets := _get(notebook, "worksheets"), list) and sheets:  # format 3
        raw = _get(sheets[0], "cells")
    if not isinstance(raw, list):
        raise Unreadable("it is JSON, but has no list of cells")
    if len(raw) > MAX_CELLS:
        raise Unreadable(f"it has more than {MAX_CELLS:,} cells")
    cells = [
        Cell(
            source=_text(_get(cell, "source") or _get(cell, "input")),
            is_code=_get(cell, "cell_type") == "code",
            id=_text(_get(cell, "id") or _get(cell, "metadata", "id")),  # the second is Colab's
            grade_id=_text(_get(cell, "metadata", "nbgrader", "grade_id")),
        )
        for cell in raw
    ]
    if sum(len(cell.source) for cell in cells if cell.is_code) > MAX_CODE_CHARACTERS:
        raise Unreadable(f"it has more than {MAX_CODE_CHARACTERS:,} characters of code")
    python = _text(_get(notebook, "metadata", "language_info", "version"))[:20]
    return Notebook(cells, python, _stamp(_get(notebook, "metadata", STAMP)))


def _stamp(entries: Any) -> dict[str, str]:
    try:
        return dict(entry.split() for entry in entries)
    except (TypeError, ValueError, AttributeError):  # another editor has dropped it
        return {}


def printable(text: str) -> str:
    """Without the lone surrogates that JSON and file names may hold, and UTF-8 may not."""
    return text.encode(errors="replace").decode()


def _get(item: Any, *keys: str) -> Any:
    for key in keys:
        item = item.get(key) if isinstance(item, dict) else None
    return item


def _text(value: Any) -> str:
    lines = value if isinstance(value, list) else [value]
    text = "".join(line for line in lines if isinstance(line, str)).replace("\r\n", "\n")
    return sys.intern(printable(text))  # most cells are the same for the whole class
