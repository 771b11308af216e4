"""One run of a notebook from a fresh start, which outlives a worker that crashes or hangs."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from course.checks.exercise import Report
from course.grading.running.pool import Pool, Stopped, Worker

# Time limits, as multiples of a check's.
BRIEF = 0.1  # for a statement that no failing answer shares a name with
PATIENT = 6  # for one that a failing answer may be waiting for
WHOLE_NOTEBOOK = 30
MAX_STOPS = 2  # of one check

_OVERHEAD = 0.002  # the seconds charged for any request, so that their number is bounded too


class OutOfTime(Exception):
    """The notebook as a whole has used up its time."""


@dataclass
class Budget:
    seconds: float


@dataclass(frozen=True)
class Outcome:
    """Of running one statement."""

    error: str | None
    checks: list[str]  # the exercises that it called `check` for


class Session:
    """When a worker is stopped, the next one first repeats the statements that had finished."""

    def __init__(self, pool: Pool, lesson: str, budget: Budget) -> None:
        self._pool, self._lesson, self._budget = pool, lesson, budget
        self._worker: Worker | None = None
        self._finished: list[tuple[str, int, float]] = []
        self.failed: set[str] = set()  # the exercises that have failed in the present worker

    def run(self, source: str, index: int, seconds: float) -> Outcome:
        """Run one statement of a cell. Raises `Stopped`, and then it counts as never run."""
        reply = self._ask("run", source, index, seconds=seconds)
        try:
            outcome = Outcome(reply["error"] and str(reply["error"]), [*map(str, reply["checks"])])
        except (KeyError, TypeError, IndexError, ValueError):
            raise self._nonsense() from None
        self._finished.append((source, index, seconds))
        return outcome

    def probe(self, name: str, call: int | None, seed: int, replaced: Sequence[str]) -> Report:
        """Raises `Stopped`."""
        report = self._ask("probe", name, call, seed, replaced, seconds=self._pool.seconds)
        match report:
            case {"results": list(), "problem": str() | None, "calls": list(calls)} if all(
                isinstance(each, str) for each in calls
            ):
                return report
        raise self._nonsense()

    def close(self) -> None:
        """End the worker. A later request starts another, in the same state."""
        if self._worker:
            self._worker.close()
        self._worker = None
        self.failed.clear()

    def _nonsense(self) -> Stopped:
        self.close()
        return Stopped("It interfered with the process that was running it.")

    def _ask(self, method: str, *arguments: Any, seconds: float) -> Any:
        while self._worker is None:
            self._worker = Worker(self._pool, self._lesson)
            self._catch_up()
        if self._budget.seconds < 0:
            raise OutOfTime
        worker = self._worker
        try:
            return worker.ask(method, *arguments, seconds=seconds)
        except Stopped:
            self.close()
            raise
        finally:
            self._budget.seconds -= worker.spent + _OVERHEAD

    def _catch_up(self) -> None:
        for position, (source, index, seconds) in enumerate(self._finished):
            with contextlib.suppress(Stopped):
                self._ask("run", source, index, seconds=2 * seconds)
                continue
            del self._finished[position]
            return
