"""Judge a notebook: an answer that passes its check when run from the top earns its points.

There are three attempts, each from a fresh start, and an answer needs to pass in only one.

1. The answers alone. This is quick, and settles most notebooks.
2. From the top, as the student ran it. Each answer is probed at its check, and again at the end.
3. Forgivingly, for a notebook that no longer runs in order, but that once did.

Ordinary nbgrader tests are judged apart, by `assertions`.
"""

import contextlib
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from course import CourseError
from course.checks import exercises
from course.checks.exercise import Report
from course.checks.independence import earlier_exercises, judge_alone
from course.checks.probe import NOT_WRITTEN, failure
from course.grading.cells import printable
from course.grading.python import inspect_code
from course.grading.running.assertions import judge_tests
from course.grading.running.demonstrations import demonstrations_for
from course.grading.running.pool import Pool, Stopped
from course.grading.running.session import (
    BRIEF,
    MAX_STOPS,
    PATIENT,
    WHOLE_NOTEBOOK,
    Budget,
    OutOfTime,
    Session,
)
from course.grading.verdicts import NOT_TRIED, UNDEFINED, Verdicts
from course.grading.work import Work

MAX_DIAGNOSIS_CHARACTERS = 4000
MAX_PROBES = 12  # of one exercise


def judge(pool: Pool, work: Work, checks: Collection[str]) -> Verdicts:
    judging = _Judging(pool, work, checks)
    with contextlib.suppress(OutOfTime):
        judging.answers_alone()
        judging.from_the_top()
        judging.forgivingly()
    diagnoses = judging.final_diagnoses()
    if tests := [name for name in work.template.tests if name in checks]:
        diagnoses |= judge_tests(pool, work, tests, judging.budget)
    failed = {name: _kept(diagnosis) for name, diagnosis in diagnoses.items() if diagnosis}
    doubts = [doubt for name, told in failed.items() for doubt in judging.doubts(name, told)]
    if failed and judging.budget.seconds < 0:
        doubts.insert(0, f"its cells ran for more than {WHOLE_NOTEBOOK * pool.seconds:g} s")
    in_order = {name: failed.get(name) for name in work.template.points if name in diagnoses}
    return Verdicts(in_order, list(dict.fromkeys(doubts)))


@dataclass(frozen=True)
class _Step:
    source: str  # of a cell to run; may be empty
    patient: bool = False
    probe: str | None = None  # the exercise to probe after it


class _Judging:
    def __init__(self, pool: Pool, work: Work, checks: Collection[str]) -> None:
        self.pool, self.work = pool, work
        self.known = exercises(work.template.lesson)
        self.checks = [name for name in work.template.calls if name in checks]
        if unknown := [name for name in self.checks if name not in self.known]:
            raise CourseError(
                f"The checks of {work.template.lesson} have no exercise {unknown[0]}: "
                "run `course build`."
            )
        self.seeds = {name: self.known[name].seed_for(pool.seed) for name in self.checks}
        self.budget = Budget(WHOLE_NOTEBOOK * pool.seconds)
        self.passed: set[str] = set()
        self.diagnoses: dict[str, str] = {}
        self.errors: dict[str, str] = {}  # by cell: why a statement of it did not finish
        self.too_slow: dict[tuple[str, int], float] = {}  # by statement: the time that it was given
        self.probes: Counter[str] = Counter()
        self.stops: Counter[str] = Counter()

    # The attempts

    def answers_alone(self) -> None:
        with self._session() as session:
            for answer, index in self.work.homes.items():
                if answer not in self.work.template.plain_answers:
                    self._run(session, _Step(self.work.source(index)))
                for name in self._checks_of(answer):
                    if self._probe(session, name):
                        session.close()  # an answer that raised may have left it in any state
            self._probe_pending(session, joint_only=True)

    def from_the_top(self) -> None:
        if not self.pending or not self.work.own_code:
            return
        with self._session() as session:
            for step in self._steps(self.work.own_code):
                self._run(session, step)
                if step.probe in self.pending or step.probe in self._passed_but_needed():
                    self._probe(session, step.probe, as_the_student_saw_it=True)
                if not self.pending:
                    return
            self._probe_pending(session)

    def forgivingly(self) -> None:
        """An error costs only its statement, and an answer's own cell has the last word."""
        work = self.work
        begun = [name for name in self.pending if self._answer(name) in work.homes]
        if not begun or set(work.own_code) <= set(work.homes.values()) and not self.errors:
            return
        with self._session() as session:
            too_early = []
            for step in self._steps({*work.own_code, *work.homes.values()}):
                too_early += self._run(session, step, past_errors=True)
                if step.probe in begun:
                    self._probe_own_cell(session, step.probe)
            # Where cells were moved about, a statement may have come before what it needs.
            while too_early:
                waiting = [each for each in too_early if self._lacks_a_name(session, *each)]
                too_early = waiting if len(waiting) < len(too_early) else []
            for name in begun:
                self._probe_own_cell(session, name)
            self._probe_pending(session, joint_only=True)

    # What is left to do

    @property
    def pending(self) -> list[str]:
        """The checks that have not passed. A joint one waits until its parts have."""
        left = [name for name in self.checks if name not in self.passed]
        failing = set(map(self._answer, left))
        return [name for name in left if failing.isdisjoint(self.known[name].uses)]

    def _answer(self, name: str) -> str:
        """The function that a check judges. A joint check has only its own name."""
        return self.known[name].part_of or name

    def _checks_of(self, answer: str) -> list[str]:
        return [name for name in self.checks if self._answer(name) == answer]

    def _needed_cells(self) -> set[int]:
        functions = {function for name in self.pending for function in self.known[name].functions}
        return set().union(*map(self.work.bearing_on, functions))

    def _passed_but_needed(self) -> list[str]:
        """Checking these may set a global variable that a pending answer reads."""
        needed = self._needed_cells()
        return [name for name in self.passed if self.work.homes.get(self._answer(name)) in needed]

    def _steps(self, own: Collection[int]) -> Iterator[_Step]:
        """These cells of the student's, the demonstrations that they need, and the checks."""
        work, needed = self.work, self._needed_cells()
        deleted, present = demonstrations_for(work, needed)
        yield from (_Step(source, patient=True) for source in deleted)
        for index in range(len(work.cells)):
            source = work.source(index) if index in own or index in present else ""
            check = work.check_at(index)
            if source or check:
                yield _Step(source, index in needed or index in present, check)

    # Running and probing

    def _session(self) -> contextlib.closing[Session]:
        return contextlib.closing(Session(self.pool, self.work.template.lesson, self.budget))

    def _run(
        self, session: Session, step: _Step, *, past_errors: bool = False
    ) -> list[tuple[_Step, int]]:
        """Run a cell. Returns its statements that failed for want of a name."""
        too_early = []
        for index in range(len(inspect_code(step.source).imports)):
            error = self._run_statement(session, step, index)
            if error and not past_errors:
                break
            if _is_name_error(error):
                too_early.append((step, index))
        return too_early

    def _lacks_a_name(self, session: Session, step: _Step, index: int) -> bool:
        return _is_name_error(self._run_statement(session, step, index))

    def _run_statement(self, session: Session, step: _Step, index: int) -> str | None:
        """Returns its error. Being stopped is none: on the student's machine, the cell went on."""
        is_import = inspect_code(step.source).imports[index]
        seconds = self.pool.seconds * (PATIENT if step.patient or is_import else BRIEF)
        if self.too_slow.get((step.source, index), 0) >= seconds:
            return None
        try:
            outcome = session.run(step.source, index, seconds)
        except Stopped as stopped:
            self.too_slow[step.source, index] = seconds
            self.errors[step.source] = str(stopped)
            return None
        for call, name in enumerate(outcome.checks):
            if name in self.pending:
                self._probe(session, name, call, as_the_student_saw_it=True)
        if outcome.error:
            self.errors[step.source] = outcome.error
        return outcome.error

    def _probe_own_cell(self, session: Session, name: str) -> None:
        if name in self.pending:
            home = self.work.homes[self._answer(name)]
            self._run(session, _Step(self.work.source(home)), past_errors=True)
            self._probe(session, name)

    def _probe_pending(self, session: Session, *, joint_only: bool = False) -> None:
        for name in self.checks:
            if name in self.pending and (self.known[name].uses or not joint_only):
                self._probe(session, name)

    def _probe(
        self,
        session: Session,
        name: str,
        call: int | None = None,
        *,
        as_the_student_saw_it: bool = False,
    ) -> bool:
        """Probe and judge one exercise. Returns whether the answer raised an error."""
        self.probes[name] += call is not None
        if self.stops[name] >= MAX_STOPS or (call is not None and self.probes[name] > MAX_PROBES):
            return False
        if name in session.failed:
            session.close()  # what its failure left behind must not help it to pass
        problems = []

        def attempt(replaced: Sequence[str]) -> Report:
            try:
                report = session.probe(name, call, self.seeds[name], replaced)
            except Stopped as stopped:
                self.stops[name] += 1
                report = failure(str(stopped), self._failing_exercises_called_by(name))
            problems.append(report["problem"])
            return report

        diagnosis, _ = judge_alone(attempt, partial(self._diagnose, name))
        if diagnosis is None:
            self.passed.add(name)
        else:
            session.failed.add(name)
            gain = _helpfulness(diagnosis) - _helpfulness(self.diagnoses.get(name))
            if gain > 0 or (gain == 0 and as_the_student_saw_it):
                self.diagnoses[name] = _kept(diagnosis)
        return any(problems)

    def _diagnose(self, name: str, report: Report) -> str | None:
        try:
            return self.known[name].diagnose(report, self.seeds[name])
        except CourseError:  # our own files are at fault, and must not cost anybody a mark
            raise
        except Exception:  # whatever a worker sends, it can only lose this one check
            return "What it returned is not of the kind that the exercise asks for."

    def _failing_exercises_called_by(self, name: str) -> list[str]:
        """By its text, since a probe that was stopped cannot say."""
        cells = self.work.bearing_on(self._answer(name))
        used = set().union(*(self.work.code(index).uses for index in cells))
        return [each for each in earlier_exercises(self.known, name) if each in used - self.passed]

    # The outcome

    def final_diagnoses(self) -> dict[str, str | None]:
        return {
            name: None if name in self.passed else self._final_diagnosis(name)
            for name in self.checks
        }

    def _final_diagnosis(self, name: str) -> str:
        if name not in self.pending:
            return NOT_TRIED
        answer = self._answer(name)
        diagnosis, home = self.diagnoses.get(name, UNDEFINED), self.work.homes.get(answer)
        cells = sorted(self.work.bearing_on(answer))
        errors = (self.errors.get(self.work.source(index)) for index in cells)
        if _is_name_error(diagnosis) and (cause := next(filter(None, errors), None)):
            return f"A cell that it needs does not run. {cause}"
        if _helpfulness(diagnosis) > 1:
            return diagnosis
        if home is not None and (error := self.work.code(home).error):
            return f"The cell is not valid Python: {error}"
        if home is not None and (error := self.errors.get(self.work.source(home), "")):
            return f"Its cell does not run. {error}"
        return diagnosis

    def doubts(self, name: str, diagnosis: str) -> Iterator[str]:
        """Signs that this answer failed only because our Python is not the student's."""
        work, ours = self.work, "{}.{}".format(*sys.version_info)
        begun = [answer for answer in work.template.answers_to(name) if answer in work.homes]
        if not begun:
            return
        version = work.python.split(".")[1:2]
        is_newer = version and version[0].isdecimal() and int(version[0]) > sys.version_info[1]
        for error in (work.code(index).error for index in work.own_code):
            if error and (is_newer or "f-string" in error):
                yield f"{name} fails, and a cell may need a newer Python than {ours}"
        cells = set().union(*map(work.bearing_on, begun))
        for error in [diagnosis, *(self.errors.get(work.source(index), "") for index in cells)]:
            if re.search("It raises (Module|File)NotFoundError", error):
                yield f"{name} fails, and needs a module or a file that grading does not have"


def _kept(diagnosis: str) -> str:
    return printable(diagnosis[:MAX_DIAGNOSIS_CHARACTERS]) or "?"


def _is_name_error(error: str | None) -> bool:
    return (error or "").startswith("It raises NameError")


def _helpfulness(diagnosis: str | None) -> int:
    """Of several attempts, the student hears of the one in which the answer got furthest."""
    if diagnosis is None:
        return 0
    if diagnosis in (UNDEFINED, NOT_WRITTEN):
        return 1
    return 2 if _is_name_error(diagnosis) else 3
