"""Judges that compare a result with the right one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from course.checks.display import show
from course.checks.plain import to_plain
from course.checks.wrong import Mismatch, Parts, Wrong

Case = dict[str, Any]  # a function's arguments, in order
Judge = Callable[[Case, Any], None]

TOLERANCE = 2e-4  # of the largest entry: room for float32, and none for a missing term


def matches(
    reference: Callable[..., Any],
    mistakes: Mapping[str, Callable[..., Any]] | None = None,
    *,
    otherwise: str = "",
    parts: Sequence[str] = ("the result",),
    order: Sequence[str] = (),
) -> Judge:
    """The judge of a guided exercise: it wants what `reference(**case)` returns.

    Args:
        mistakes: maps a diagnosis to a function with that mistake. It is named if that function
            gives the learner's results. General slips, such as a sign, need not be listed.
        otherwise: what is worth checking, if no mistake is recognised.
        parts: the names of the items of a returned tuple.
        order: those names in the order in which they are computed, if that is another.
    """
    comparison = recorded(otherwise=otherwise, parts=parts, order=order)

    def judge(case: Case, result: Any) -> None:
        made = {words: partial(mistake, **case) for words, mistake in (mistakes or {}).items()}
        comparison.compare(result, reference(**case), made)

    return judge


@dataclass(frozen=True, kw_only=True)
class recorded:
    """The judge of an own exercise: it wants the worked answer's values, which the build stores.

    The arguments are those of `matches`. `tolerance` is a share of each part's largest entry.
    """

    otherwise: str = ""
    parts: Sequence[str] = ("the result",)
    order: Sequence[str] = ()
    tolerance: float = TOLERANCE

    def compare(
        self, result: Any, right: Any, mistakes: Mapping[str, Callable[[], Any]] | None = None
    ) -> None:
        names = self.order or self.parts

        def in_order(value: Any) -> Parts:
            arrays = as_arrays(to_plain(value), self.parts)
            return [arrays[self.parts.index(name)] for name in names]

        def outcome(mistake: Callable[[], Any]) -> Parts:
            return in_order(mistake())

        got, expected = in_order(result), in_order(right)
        wrong = [i for i in range(len(names)) if not close(got[i], expected[i], self.tolerance)]
        if wrong:
            known = {words: partial(outcome, made) for words, made in (mistakes or {}).items()}
            raise Mismatch(names, got, expected, wrong, known, self.otherwise)


def as_arrays(result: Any, parts: Sequence[str] = ("the result",)) -> list[np.ndarray]:
    """One float array for each name in `parts`, or `Wrong` if the result is nothing of the kind."""
    if result is None:
        raise Wrong("It returns None: is the `return` missing?")
    if len(parts) > 1 and not (isinstance(result, list) and len(result) == len(parts)):
        raise Wrong(
            f"It must return {len(parts)} things: {', '.join(parts)}.", show("got:", result)
        )
    arrays = []
    for name, item in zip(parts, result if len(parts) > 1 else [result], strict=True):
        try:
            arrays.append(np.asarray(item).astype(float, casting="same_kind"))
        except (ValueError, TypeError):
            problem = f"It must return an array of numbers as {name}."
            raise Wrong(problem, show("got:", item)) from None
    return arrays


def need_shape(name: str, array: np.ndarray, shape: tuple[int, ...]) -> None:
    if array.shape != shape:
        raise Wrong(f"The shape of {name} is {array.shape}, but should be {shape}.")


def close(got: np.ndarray, expected: Any, tolerance: float = TOLERANCE) -> bool:
    expected = np.asarray(expected)
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=0.0)
    return got.shape == expected.shape and np.allclose(
        got, expected, rtol=0, atol=tolerance * scale + 1e-12, equal_nan=True
    )
