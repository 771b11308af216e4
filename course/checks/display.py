"""Inputs and results as a few readable lines."""

import inspect
import textwrap
from typing import Any

import numpy as np

from lib._support.arrays import is_tensor, to_numpy


def show_case(case: dict[str, Any]) -> str:
    lines = [show(f"{name} =", value) for name, value in case.items()]
    return "\n".join(["With", *lines]) if lines else ""


def show(label: str, value: Any) -> str:
    """An indented line, or several that line up after the label."""
    prefix = f"    {label} "
    return prefix + textwrap.indent(_text(value), " " * len(prefix)).lstrip()


def _text(value: Any) -> str:
    if is_tensor(value) or isinstance(value, np.ndarray | np.generic):
        array = to_numpy(value)
        if array.size > 30:
            return f"{_digits(array.ravel()[:4])[:-1]}, ...] of shape {array.shape}"
        nested = _digits(array)
        if len(nested) < 70 or array.ndim < 2:
            return nested
        return "[" + ",\n ".join(map(_digits, array)) + "]"
    if isinstance(value, float):
        return _digits(np.array(value))
    if callable(value):
        return f"<{(inspect.getdoc(value) or 'a function').splitlines()[0].rstrip('.')}>"
    return textwrap.shorten(repr(value), 200)


def _digits(array: np.ndarray) -> str:
    if array.ndim:
        return f"[{', '.join(map(_digits, array))}]"
    return f"{array.item():.6g}" if array.dtype.kind == "f" else str(array.item())
