"""What a judge raises, and the kind by which a class's diagnoses are counted."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

Parts = list[np.ndarray]  # a result, as one array for each thing that it returns

_PARTICULARS = re.compile(
    r"'[^' ]*'|\([\d, ]*\)|(?<![\w.])[-+]?\d[\d,]*\.?\d*(e[-+]?\d+)?|\b(nan|inf)\b"
)


class Wrong(Exception):
    """Raised by a judge: a headline, then lines of evidence. It never shows the answer's code."""


@dataclass(eq=False)
class Mismatch(Wrong):
    """A result that is not the expected one. Its cause is sought once all cases are judged.

    Attributes:
        names: of the result's parts, in the order in which an answer computes them.
        wrong: the positions of the parts that differ.
        mistakes: for each known diagnosis, a function that gives the parts with that mistake.
        advice: what is worth checking, if no mistake is recognised.
    """

    names: Sequence[str]
    got: Parts
    expected: Parts
    wrong: list[int]
    mistakes: Mapping[str, Callable[[], Parts]]
    advice: str


def kind_of(diagnosis: str) -> str:
    """The same text for all who made one mistake: the headline, less its numbers and names."""
    headline = diagnosis.partition("\n")[0]
    if headline.startswith(("It raises", "The cell is not valid Python")):
        return headline.partition(":")[0]
    return _PARTICULARS.sub("#", headline)
