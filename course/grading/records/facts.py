"""The kinds of fact that the ledger holds."""

from dataclasses import dataclass

from course.grading.platforms.base import Origin


@dataclass(frozen=True)
class Handin:
    """One file, as one sender handed it in."""

    sender: str  # the label of a student, of a group, or of someone who is not yet known
    asked: tuple[str, ...]  # the lessons of the assignment that it was handed in for
    lesson: str  # the one that it holds; empty if nothing tells
    digest: str  # of its content, under which its cells are stored
    origin: Origin
    run: int  # the entry of the ledger that first had it, which says when and from which zip
    problem: str = ""  # why it cannot be read
    is_blank: bool = False

    @property
    def is_stray(self) -> bool:
        """Whether it holds another lesson than those asked for, and so changes no grade."""
        return bool(self.lesson) and self.lesson not in self.asked


@dataclass(frozen=True)
class Assignment:
    """The lessons that are handed in together, and graded into one column of the platform."""

    lessons: tuple[str, ...]
    is_named: bool = False  # the instructor gave the lessons, so no zip can change them
    column: str = ""  # the title that the instructor gave


@dataclass(frozen=True)
class Exercises:
    """What counts in a lesson, with its points. It is fixed when the lesson is first graded."""

    checks: dict[str, float]
    written: dict[str, float]

    def points(self, written_counts: bool) -> dict[str, float]:
        return self.checks | {name: value * written_counts for name, value in self.written.items()}


@dataclass(frozen=True)
class Place:
    """A person's part in one lesson."""

    sender: str  # whose hand-in gives them their grade: their own label, or their group's
    is_listed: bool = False  # on a roster
    is_excused: bool = False
    participant: str = ""  # Moodle's id for them, in this assignment
    remark: str = ""  # for the instructor


@dataclass(frozen=True)
class HandMark:
    """What a marker has entered for one answer."""

    score: float | None = None
    extra: float | None = None
    comment: str = ""
    is_confirmed: bool = True  # False while it is only carried over from an earlier text

    @property
    def is_empty(self) -> bool:
        return self.score is None and not self.extra and not self.comment


@dataclass(frozen=True)
class Reported:
    """A grade as the last run reported it, so that the next can say what has changed."""

    digest: str
    auto: float
    total: float | None  # None while it waits for a marker
    maximum: float
    penalty: float = 0.0
