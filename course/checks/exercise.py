"""An exercise: the cases that it is tried on, and the judge of what comes back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from course import PRACTICE_SEED
from course.checks.display import show_case

Case = dict[str, Any]  # a function's arguments, in order
Report = dict[str, Any]  # what a probe saw, as plain data
Judge = Callable[[Case, Any], None]


class Wrong(Exception):
    """Raised by a judge. It names the likely mistake, and never shows the answer's code."""


@dataclass(frozen=True)
class Exercise:
    """A check has two halves, which grading runs in different processes.

    `course.checks.probe` calls the learner's function on each case and keeps plain data.
    `diagnose` rebuilds the same cases and hands each result to `judge`.

    Attributes:
        name: the learner's function, and the grade id of its answer cell.
        visible: small fixed cases.
        hidden: harder cases of the same contract, drawn from a generator. Smallest first.
        judge: (case, result) -> raises `Wrong`. Tensors in the result have become NumPy arrays.
        library: modules that hold the answer. Calling them earns nothing.
        call: (*functions, **case) -> result, where a plain call of the function will not do.
        uses: the functions of a check that runs several together. Such a check has no points.
        may_change: arguments that a right answer may modify in place.
        reference: a right answer, which a learner who is stuck may borrow to go on with the lesson.
            An exercise that has one is *guided*. One that has none is the learner's *own*.
        part_of: the function that this checks, where several checks share the points of one answer.
    """

    name: str
    visible: Callable[[], Iterable[Case]]
    hidden: Callable[[np.random.Generator], Iterable[Case]]
    judge: Judge
    library: tuple[str, ...] = ()
    call: Callable[..., Any] | None = None
    uses: tuple[str, ...] = ()
    may_change: tuple[str, ...] = ()
    reference: Callable[..., Any] | None = None
    part_of: str | None = None

    @property
    def is_own(self) -> bool:
        return self.reference is None and not self.uses

    @property
    def functions(self) -> tuple[str, ...]:
        return self.uses or (self.part_of or self.name,)

    def cases(self, seed: int | None) -> list[Case]:
        """Those of the notebook's check and, for any seed but that one, more of the same kind."""
        seeds = [PRACTICE_SEED] if seed in (None, PRACTICE_SEED) else [PRACTICE_SEED, seed]
        drawn = [case for each in seeds for case in self.hidden(np.random.default_rng(each))]
        return [*self.visible(), *drawn]

    def diagnose(self, report: Report, seed: int | None) -> str | None:
        """What is wrong with a probe's report, or None if every case passed."""
        results = report["results"]
        for index, case in enumerate(self.cases(seed)):
            if index >= len(results):
                problem = str(report["problem"])
                return f"{problem}\n{show_case(case)}" if report["show_case"] else problem
            try:
                with np.errstate(all="ignore"):
                    self.judge(case, results[index])
            except Wrong as wrong:
                headline, *details = map(str, wrong.args)
                return "\n".join([headline, show_case(case), *details])
        return None
