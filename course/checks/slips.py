"""General slips that show in the numbers themselves, whatever the exercise.

Each function takes one part of a result and the right one. It returns a statement that is true of
them, with `{}` for the part's name, or None.
"""

import itertools

import numpy as np
from numpy import ndarray

from course.checks.compare import close


def sign(got: ndarray, right: ndarray) -> str | None:
    return "{} has the right size, but the wrong sign." if close(-got, right) else None


def factor(got: ndarray, right: ndarray) -> str | None:
    if got.shape != right.shape or not right.any() or not got.any():
        return None
    ratio = (got * right).sum() / (right * right).sum()
    if not close(got / ratio, right):
        return None
    return f"{{}} is the right one times a constant factor.\nHere the factor is {ratio:.4g}."


def offset(got: ndarray, right: ndarray) -> str | None:
    if got.shape != right.shape or not close(got - (shift := (got - right).mean()), right):
        return None
    return f"{{}} is the right one plus a constant.\nHere the constant is {shift:.4g}."


def transpose(got: ndarray, right: ndarray) -> str | None:
    for first, second in itertools.combinations(range(got.ndim), 2):
        if close(got.swapaxes(first, second), right):
            return f"{{}} is transposed.\nIts axes {first} and {second} have changed places."
    return None


def reversal(got: ndarray, right: ndarray) -> str | None:
    for axis in range(got.ndim):
        if close(np.flip(got, axis), right):
            return f"{{}} has the right numbers in reverse order.\nThat is along axis {axis}."
    return None


def spare_axis(got: ndarray, right: ndarray) -> str | None:
    if got.shape == right.shape or got.size != right.size:
        return None
    is_right = close(got.reshape(right.shape), right)
    return "{} has the right numbers, but in the wrong shape." if is_right else None


def off_by_one(got: ndarray, right: ndarray) -> str | None:
    for axis in range(got.ndim if got.ndim == right.ndim else 0):
        ours, theirs = np.moveaxis(got, axis, 0), np.moveaxis(right, axis, 0)
        overlaps = {
            "has one entry too many at its start": (ours[1:], theirs),
            "has one entry too many at its end": (ours[:-1], theirs),
            "lacks its first entry": (ours, theirs[1:]),
            "lacks its last entry": (ours, theirs[:-1]),
        }
        if len(theirs) > 2:  # one shared entry would prove nothing
            overlaps["is one place early: each entry belongs one later"] = ours[:-1], theirs[1:]
            overlaps["is one place late: each entry belongs one earlier"] = ours[1:], theirs[:-1]
        for words, (some, others) in overlaps.items():
            if some.size and close(some, others):
                return f"{{}} {words}.\nThat is along axis {axis}. Is an index off by one?"
    return None


def overwritten(got: ndarray, right: ndarray) -> str | None:
    if got.shape != right.shape or got.ndim < 2 or len(got) < 2:
        return None
    repeated = got[1:] if len(got) > 2 else got  # the first row is often a copy of the start
    if not close(repeated, np.broadcast_to(right[-1], repeated.shape)):
        return None
    return (
        "{} holds its last row again and again.\nThat happens when a list keeps one array, which "
        "`+=` or `x[...] =` then changes. Store a copy, or make a new array in each step."
    )


def wrong_axis(got: ndarray, right: ndarray) -> str | None:
    if not got.size:
        return None
    for axis in range(got.ndim if got.ndim == right.ndim + 1 else 0):
        if close(got.sum(axis), right) or close(got.mean(axis), right):
            return f"{{}} still has an axis that should be summed or averaged.\nIt is axis {axis}."
    if got.ndim == 0 < right.ndim and (close(got, right.sum()) or close(got, right.mean())):
        return "{} is summed or averaged over all of its axes. Name the axis that you mean."
    return None


def not_finite(got: ndarray, right: ndarray) -> str | None:
    if np.isfinite(got).all() or not np.isfinite(right).all():
        return None
    return (
        "{} holds nan or inf.\nThose come from 0/0, an overflow, or the log or root of a negative."
    )


SLIPS = (
    not_finite, sign, spare_axis, transpose, reversal, overwritten, off_by_one, wrong_axis, factor,
    offset,
)  # fmt: skip
