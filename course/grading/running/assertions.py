"""Judge ordinary nbgrader test cells: one earns its points if it runs without an error.

The tests are always ours, never the hand-in's. There are two attempts, each from a fresh start:
the answers in the lesson's order, and then all of the student's cells in their own.
"""

import contextlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from course.checks.probe import NOT_WRITTEN
from course.grading.keys import whole_tests
from course.grading.python import inspect_code
from course.grading.running.pool import Pool, Stopped
from course.grading.running.session import BRIEF, MAX_STOPS, PATIENT, Budget, OutOfTime, Session
from course.grading.verdicts import FAILS_HIDDEN, OUT_OF_TIME, UNDEFINED
from course.grading.work import Work


@dataclass(frozen=True)
class _Step:
    kind: Literal["given", "own", "test"]
    source: str
    test: str = ""


def judge_tests(
    pool: Pool, work: Work, names: Collection[str], budget: Budget
) -> dict[str, str | None]:
    """A diagnosis for each of these tests; None is a pass."""
    testing, whole = _Testing(pool, work, budget), whole_tests(work.template)
    failures = testing.failures(names, whole)
    if failures and whole != work.template.tests:
        # An error may quote a hidden line, so students hear only of a run that held none.
        visible = testing.failures(failures, work.template.tests)
        failures = {name: visible.get(name, FAILS_HIDDEN) for name in failures}
    return {
        name: testing.cause(name, failures[name]) if name in failures else None for name in names
    }


class _Testing:
    def __init__(self, pool: Pool, work: Work, budget: Budget) -> None:
        self.pool, self.work, self.budget = pool, work, budget
        self.errors: dict[str, str] = {}  # by cell, in the latest attempt
        self.stops: Counter[tuple[str, int]] = Counter()  # by statement
        self.stopped_for: dict[tuple[str, int], str] = {}

    def failures(self, names: Collection[str], tests: Mapping[str, str]) -> dict[str, str]:
        """The error of each test that passes in neither attempt."""
        failures = dict.fromkeys(names, OUT_OF_TIME)
        self.errors.clear()
        with contextlib.suppress(OutOfTime):
            self._attempt(list(self._in_our_order(tests)), failures)
            if failures and self.work.own_code:
                self._attempt(list(self._in_their_order(tests)), failures)
        return failures

    def cause(self, name: str, error: str) -> str:
        """What to tell the student: a test often fails only because an answer's cell did."""
        work, answers = self.work, self.work.template.answers_to(name)
        homes = [work.homes[answer] for answer in answers if answer in work.homes]
        if error.startswith("It raises NotImplementedError"):
            return NOT_WRITTEN
        for home in homes:
            if problem := work.code(home).error:
                return f"The cell is not valid Python: {problem}"
            if problem := self.errors.get(work.source(home), ""):
                is_blank = problem.startswith("It raises NotImplementedError")
                return NOT_WRITTEN if is_blank else f"Its cell does not run. {problem}"
        return UNDEFINED if answers and not homes else error

    def _in_our_order(self, tests: Mapping[str, str]) -> Iterator[_Step]:
        work = self.work
        for cell in work.template.cells:
            if name := work.template.test_in(cell):
                yield _Step("test", tests[name], name)
            elif cell.id in work.homes:
                yield _Step("own", work.source(work.homes[cell.id]))
            elif work.template.is_given(cell):
                yield _Step("given", cell.source)

    def _in_their_order(self, tests: Mapping[str, str]) -> Iterator[_Step]:
        work, template = self.work, self.work.template
        kept = {key for cell in work.cells for key in (cell.id, cell.grade_id, cell.source)}
        for cell in template.cells:
            is_deleted = not kept & {cell.id, cell.source}
            if is_deleted and template.is_given(cell) and not template.test_in(cell):
                yield _Step("given", cell.source)
        for index, cell in enumerate(work.cells):
            if name := template.test_in(cell):
                yield _Step("test", tests[name], name)
            elif labels := {cell.id, cell.grade_id} & template.read_only:
                if template.is_given(ours := template.by_id[min(labels)]):
                    yield _Step("given", ours.source)
            elif index in work.own_code or index in work.homes.values():
                yield _Step("own", work.source(index))
            elif template.is_given(cell):
                yield _Step("given", cell.source)
        # A test may have been deleted, or have come before a helper that its answer calls.
        yield from (_Step("test", tests[name], name) for name in template.tests)

    def _attempt(self, steps: list[_Step], failures: dict[str, str]) -> None:
        """Take the tests that pass out of `failures`."""
        needed, unheard = self._needed(steps, failures), set(failures)
        session = Session(self.pool, self.work.template.lesson, self.budget)
        with contextlib.closing(session):
            for position, step in enumerate(steps):
                if not any(later.test in failures for later in steps[position:]):
                    return
                if step.kind == "own":
                    patience = PATIENT if position in needed else BRIEF
                    if error := self._run(session, step.source, patience):
                        self.errors[step.source] = error
                elif position in needed:
                    error = self._run(session, step.source, 1 if step.test else PATIENT)
                    if not error:
                        failures.pop(step.test, None)
                    elif step.test in unheard:
                        unheard.remove(step.test)
                        failures[step.test] = error

    def _needed(self, steps: list[_Step], pending: Collection[str]) -> set[int]:
        """The positions of the steps that these tests draw on.

        A lesson with checks has slow demonstrations, so there a cell of ours runs only for a name
        that it makes. In any other, all of ours run, as they do in nbgrader.
        """
        template, needed = self.work.template, set()
        homes = {self.work.source(index) for index in self.work.homes.values()}
        imported, wanted = inspect_code(template.setup).imported, set[str]()
        for position, step in reversed(list(enumerate(steps))):
            code = inspect_code(step.source)
            always = step.source in homes if step.kind == "own" else not template.calls
            if always or step.test in pending or code.binds & wanted:
                needed.add(position)
                wanted |= code.uses - imported - (set() if step.kind == "own" else code.binds)
        return needed

    def _run(self, session: Session, source: str, patience: float) -> str | None:
        """Run a cell up to its first error, and return that."""
        code = inspect_code(source)
        for index, is_import in enumerate(code.imports):
            if self.stops[source, index] >= MAX_STOPS:
                return self.stopped_for[source, index]
            seconds = self.pool.seconds * (PATIENT if is_import else patience)
            try:
                error = session.run(source, index, seconds).error
            except Stopped as stopped:
                self.stops[source, index] += 1
                error = self.stopped_for[source, index] = str(stopped)
            if error:
                return error
        return code.error and f"The cell is not valid Python: {code.error}"
