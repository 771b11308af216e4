"""Where the course's files are."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).resolve().parents[1]


def find(folder: Literal["assets", "notebooks", "keys"], *parts: str) -> Path:
    """The path of a shipped file: inside the package in a wheel, beside it in a checkout."""
    packaged = _PACKAGE / "_data"
    return (packaged if packaged.is_dir() else _PACKAGE.parent).joinpath(folder, *parts)
