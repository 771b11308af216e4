"""Find the mistake behind failed cases. Nothing is named unless the numbers bear it out.

One small case can fit a mistake by chance, so an explanation must fit most of the failed cases.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from course.checks.compare import close
from course.checks.display import show
from course.checks.recordings import Slip
from course.checks.slips import SLIPS
from course.checks.wrong import Mismatch, Wrong

Locate = Callable[[int], str | None]  # from a failed case to the place in the code, if one is found

_ENOUGH = 2 / 3  # of the failed cases: on the hardest, rounding may part two equal mistakes
_UNRECOGNISED = "The check does not recognise the mistake in {}."


def explain(
    failures: dict[int, Wrong], slips: Sequence[Slip], locate: Locate | None
) -> tuple[int, str, list[str]]:
    """The case to show, what is wrong, and the lines of evidence to put after that case.

    `failures` are by the case's position. `slips` are the recorded ones that give these results.
    """
    known = [slip.words for slip in slips if not slip.is_general]
    index, first = next(iter(failures.items()))

    def place() -> list[str]:
        return [found] if locate and (found := locate(index)) else []

    if not isinstance(first, Mismatch):
        headline, *details = map(str, first.args)
        return index, "\n".join([known[0], headline] if known else [headline, *place()]), details

    mismatches = {i: each for i, each in failures.items() if isinstance(each, Mismatch)}
    part = min(each.wrong[0] for each in mismatches.values())
    mismatches = {i: each for i, each in mismatches.items() if part in each.wrong}
    index, shown = next(iter(mismatches.items()))
    evidence = list(mismatches.values())

    def explanations() -> Iterator[str]:
        yield from _listed_mistakes(evidence, len(shown.names))
        yield from known
        yield from _listed_mistakes(evidence, part + 1)
        yield from _swapped(shown)
        cause = place() or _as_if([slip.words for slip in slips])
        headlines = [*itertools.islice(_slips_in_the_numbers(evidence, part), 1), *cause]
        cases_passed = index - sum(i < index for i in failures)
        yield "\n".join(_with_what_is_known(headlines, shown, part, cases_passed))

    name, got, expected = shown.names[part], shown.got[part], shown.expected[part]
    return index, next(explanations()), [name, show("should be", expected), show("   but is", got)]


def _as_if(slips: Sequence[str]) -> list[str]:
    """Several slips can have one effect, and then we cannot tell which was made."""
    either = ", or if ".join(slips[:2])
    return [f"A right answer gives exactly these results if {either}."] if slips else []


def _listed_mistakes(evidence: Sequence[Mismatch], parts: int) -> Iterator[str]:
    """Those that give the learner's first so many parts."""

    def fits(words: str, mismatch: Mismatch) -> bool | None:
        try:
            return all(map(close, mismatch.got[:parts], mismatch.mistakes[words]()))
        except (
            ValueError,
            RuntimeError,
            IndexError,
            KeyError,
            Wrong,
        ):  # it cannot run on this case
            return None

    return (words for words in evidence[0].mistakes if _borne_out(evidence, partial(fits, words)))


def _swapped(shown: Mismatch) -> Iterator[str]:
    if len(shown.wrong) == 2:
        one, other = shown.wrong
        got, expected = shown.got, shown.expected
        if close(got[one], expected[other]) and close(got[other], expected[one]):
            yield f"The results are swapped: {shown.names[one]} and {shown.names[other]}."


def _slips_in_the_numbers(evidence: Sequence[Mismatch], part: int) -> Iterator[str]:
    def found(slip: Callable[..., str | None], mismatch: Mismatch) -> str:
        return slip(mismatch.got[part], mismatch.expected[part]) or ""

    def fits(slip: Callable[..., str | None], words: str, mismatch: Mismatch) -> bool:
        # Any one number is some multiple of another, so there the multiple must be the same.
        if mismatch.expected[part].size == 1:
            return found(slip, mismatch) == words
        return found(slip, mismatch).partition("\n")[0] == words.partition("\n")[0]

    shown = evidence[0]
    is_lone_number = len(evidence) == 1 and shown.expected[part].size == 1
    for slip in SLIPS:
        words = found(slip, shown)
        if is_lone_number and "constant" in words:
            continue
        if words and _borne_out(evidence, partial(fits, slip, words)):
            yield _about(shown.names[part], words)


def _borne_out(evidence: Sequence[Mismatch], fits: Callable[[Mismatch], bool | None]) -> bool:
    """Cases that have overflowed are no evidence, and nor are those of which `fits` says None."""
    first, *others = evidence
    if not fits(first):
        return False
    finite = (each for each in others if all(np.isfinite(part).all() for part in each.got))
    votes = [True, *(vote for vote in map(fits, finite) if vote is not None)]
    return sum(votes) >= _ENOUGH * len(votes)


def _with_what_is_known(
    headlines: list[str], shown: Mismatch, part: int, cases_passed: int
) -> list[str]:
    name, got, expected = shown.names[part], shown.got[part], shown.expected[part]
    lines = list(headlines)
    if got.shape != expected.shape:
        lines.append(f"The shape of {name} is {got.shape}, but should be {expected.shape}.")
    elif not headlines:
        lines += [_about(name, _UNRECOGNISED), *_first_difference(got, expected)]
    right = list(shown.names[:part])
    if cases_passed:
        right.append(f"the {cases_passed} cases before this one".replace(" 1 cases", " case"))
    if right:
        lines.append(f"Right so far: {', '.join(right)}.")
    if shown.advice and len(headlines) < 2:
        lines.append(f"Worth checking: {shown.advice}")
    return lines


def _first_difference(got: np.ndarray, expected: np.ndarray) -> list[str]:
    differs = ~np.isclose(got, expected, rtol=1e-4, atol=1e-12, equal_nan=True)
    if got.ndim == 0 or not differs.any():
        return []
    at = [int(i) for i in np.argwhere(differs)[0]]
    return [
        f"{differs.sum()} of its {differs.size} entries differ. The first is at {at}: "
        f"it is {got[*at]:.6g}, and should be {expected[*at]:.6g}."
    ]


def _about(name: str, words: str) -> str:
    """A name may be plural, as "the gains" is, so it is never the subject of a sentence."""
    is_subject = words.startswith("{}")
    if is_subject and name != "the result":
        return words.format(f"The result for {name}")
    return words.format("The result" if is_subject else name)
