"""Compile a loop that cannot be batched."""

from collections.abc import Callable
from typing import Any

import numba


def compiled(function: Callable[..., Any]) -> Any:
    """The same function, compiled by Numba on its first call. `.py_func` is the original."""
    try:
        return numba.njit(cache=True)(function)
    except RuntimeError:  # no folder can be written, so each process compiles for itself
        return numba.njit(function)
