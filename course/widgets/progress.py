"""The lessons' progress bar."""

from collections.abc import Iterable
from typing import Any

from lib._support.progress import ProgressBar


def progress(iterable: Iterable[Any], label: str = "", total: int | None = None) -> ProgressBar:
    """Loop over this in place of `iterable`. Give `total` if that has no length."""
    if not isinstance(iterable, Iterable):
        raise TypeError(
            f"progress needs something to loop over, such as range(9): got {iterable!r}"
        )
    return ProgressBar(iterable, label, total=total)
