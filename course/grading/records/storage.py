"""JSON files that carry their format's number, and are written whole or not at all."""

import json
from pathlib import Path
from typing import Any

from course import CourseError
from lib._support.files import write_atomically

FORMAT = 2


def save(path: Path, data: dict[str, Any]) -> None:
    write_atomically(path, json.dumps({"format": FORMAT} | data).encode())


def load(path: Path, remedy: str) -> dict[str, Any]:
    """`remedy` says what follows from deleting the file, should it be damaged."""
    try:
        data = json.loads(path.read_bytes())
        is_newer = data["format"] > FORMAT
    except (ValueError, KeyError, TypeError):
        raise CourseError(
            f"{path} is damaged. Restore it from a backup, or else delete it {remedy}."
        ) from None
    if is_newer:
        raise CourseError(f"{path} was written by a newer version of the course: update this one.")
    return data
