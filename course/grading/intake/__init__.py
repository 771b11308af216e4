"""From the files of one zip or folder to entries of the ledger: what, for which lessons, whose."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from course import CourseError
from course.grading.intake import assignments, senders
from course.grading.intake.reading import Reading
from course.grading.platforms.base import Column, Roster
from course.grading.records.facts import Assignment, Exercises, Handin
from course.grading.records.ledger import Ledger
from course.grading.template import template_of


@dataclass(frozen=True)
class Request:
    """What the instructor's options ask for."""

    roster: Roster | None = None
    lessons: tuple[str, ...] = ()
    column: str | None = None
    regrade: bool = False


@dataclass(frozen=True)
class Delivery:
    """What one run took in."""

    assignments: list[Assignment]
    handins: list[Handin]  # those seen before, too
    columns: list[Column]  # of the roster
    labels: dict[int, str]  # by row of the roster

    @property
    def lessons(self) -> list[str]:
        return [lesson for assignment in self.assignments for lesson in assignment.lessons]

    @functools.cached_property
    def people(self) -> set[str]:
        """Those in the zip or on the roster. Another section's are not this run's concern."""
        return {*self.labels.values(), *(handin.sender for handin in self.handins)}


def take_in(readings: list[Reading], request: Request, ledger: Ledger) -> Delivery:
    """Nothing is committed, so an error leaves the ledger as it was."""
    roster = request.roster
    found, asked = assignments.choose(readings, request.lessons, request.column, roster, ledger)
    if not found:
        raise CourseError("No notebook holds a lesson of this course. Name it with --lessons.")
    columns = [column for each in found for column in _columns(each, request)]
    for assignment in found:
        assignments.record(assignment, ledger)
    lessons = [lesson for assignment in found for lesson in assignment.lessons]
    fix_exercises(ledger, afresh=lessons if request.regrade else [])

    owners, labels = senders.identify(readings, asked, lessons, roster, columns, ledger)
    together = defaultdict(list)
    for reading, wanted in zip(readings, asked, strict=True):
        handin = reading.as_handin(owners[reading.arrival.sender], wanted, ledger.run)
        together[handin.sender, handin.asked, handin.lesson].append(handin)
        if reading.work:
            ledger.notebooks.store(reading.digest, reading.work)
    known = ledger.by_sender()
    for (sender, *_), handins in together.items():
        _enter(handins, known[sender], ledger)
    return Delivery(found, [h for group in together.values() for h in group], columns, labels)


def fix_exercises(ledger: Ledger, afresh: Sequence[str]) -> None:
    """A lesson keeps the exercises that it was first graded with. Their points may change."""
    asked = {lesson for handin in ledger.handins.values() for lesson in handin.asked}
    for lesson in sorted({*ledger.assignments, *ledger.exercises, *asked}):
        template = template_of(lesson)
        now = Exercises(template.points, template.written)
        fixed = now if lesson in afresh else ledger.exercises.get(lesson, now)
        checks = {name: now.checks.get(name, points) for name, points in fixed.checks.items()}
        written = {name: now.written.get(name, points) for name, points in fixed.written.items()}
        ledger.exercises.put(lesson, Exercises(checks, written))


def _columns(assignment: Assignment, request: Request) -> list[Column]:
    if not (roster := request.roster):
        return []
    # Another section's roster need not have the column that was named for this one's.
    remembered = (
        assignment.column if assignment.column and roster.titled(assignment.column) else None
    )
    return roster.columns(assignment.lessons, request.column or remembered)


def _enter(handins: list[Handin], known: dict[str, Handin], ledger: Ledger) -> None:
    """One sender's files for one lesson are a new hand-in only if one of them is new."""
    earlier = [
        next((n for n, old in reversed(known.items()) if _is_the_same(old, new)), None)
        for new in handins
    ]
    for number, new in zip(earlier, handins, strict=True):
        if number is None or (new.origin.stamp is None and None in earlier):
            ledger.add(new)
        elif len(handins) == len(set(earlier)):
            # Its time stays. Canvas drops LATE from its name once an extension is granted.
            old = known[number]
            origin = replace(new.origin, order=old.origin.order)
            ledger.handins.put(number, replace(new, run=old.run, origin=origin))


def _is_the_same(old: Handin, new: Handin) -> bool:
    same_file = (old.digest, old.origin.stamp) == (new.digest, new.origin.stamp)
    return same_file and bool(set(old.asked) & set(new.asked))
