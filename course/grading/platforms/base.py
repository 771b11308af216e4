"""What every platform gives to grading: files with their senders, and a table for the grades."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from course import CourseError
from course.grading.people import Identity, People
from course.grading.platforms.files import File
from course.grading.platforms.spreadsheet import Rows, key, number, write_table

Platform = Literal["canvas", "moodle", "folder", "gradescope"]


@dataclass(frozen=True)
class Origin:
    """Where a file came from, and what that says about when."""

    platform: Platform
    address: str  # the part of its path that the platform made
    name: str  # the part that the student chose
    stamp: float | None = None  # the platform's own measure of time, which holds between zips
    order: float = 0.0  # among the files that came together, higher is later
    late: bool = False
    receipts: dict[str, str] = field(default_factory=dict)  # of nbgrader's exchange, by file name


@dataclass(frozen=True)
class Arrival:
    sender: Identity
    origin: Origin
    file: File
    filed_under: str = ""  # the lesson that its folder is named after


@dataclass(frozen=True)
class Match:
    """Whom a sender is, or stands for, on a roster."""

    sender: Identity
    rows: tuple[int, ...] = ()
    is_group: bool = False
    remark: str = ""  # for the instructor


@dataclass(frozen=True)
class Column:
    lessons: tuple[str, ...]  # whose sum it takes
    title: str
    index: int | None  # None if the upload is to add it


@dataclass(frozen=True)
class Roster:
    """A class list. Each platform's module refines this for its own export."""

    path: Path
    rows: Rows  # from the header on, all of one width
    separator: str
    students: dict[int, Identity]  # by row
    identifying: tuple[int, ...]  # the columns that the upload keeps

    def match(self, senders: Iterable[Identity], namesakes: set[Identity]) -> dict[Identity, Match]:
        listed = People(replace(who, label=str(row)) for row, who in self.students.items())
        matches = {}
        for sender in senders:
            # A plain list may give Canvas's user ids as its ids.
            keys = sender.keys + tuple(f"id:{value}" for value in sender.values("canvas"))
            asked = replace(sender, name="" if sender in namesakes else sender.name)
            found = listed.find(asked) or listed.find(replace(asked, keys=keys))
            matches[sender] = Match(sender, (int(found.label),) if found else ())
        return matches

    def columns(self, lessons: tuple[str, ...], title: str | None) -> list[Column]:
        """The column of this title, or else those that name the lessons, or else a new one."""
        if title:
            return [self._only(self.titled(title), lessons, title)]
        naming = {lesson: self.titled(lesson) or self._mentioning(lesson) for lesson in lessons}
        found = sorted({index for indices in naming.values() for index in indices})
        if not found:
            return [Column(lessons, " + ".join(lessons), None)]
        if all(len(indices) == 1 for indices in naming.values()) and len(found) == len(lessons):
            return [self._only(naming[lesson], (lesson,), lesson) for lesson in lessons]
        return [self._only(found, lessons, " + ".join(lessons))]

    def titled(self, title: str) -> list[int]:
        """Canvas ends each title with the assignment's id, which may be given or left out."""
        header = self.rows[0]
        exact = [i for i, heading in enumerate(header) if key(heading) == key(title)]
        return exact or [i for i, heading in enumerate(header) if _title(heading) == _title(title)]

    def held(self, row: int, column: Column) -> str:
        """What the platform had for this student when the roster was downloaded."""
        return "" if column.index is None else self.rows[row][column.index]

    def out_of(self, row: int, column: Column) -> str:
        """The platform's own maximum, as it writes it. Empty if it has none."""
        return ""

    def scaled(self, share: float, maximum: float, row: int, column: Column) -> float:
        return round(share * (number(self.out_of(row, column)) or maximum), 2)

    def upload(
        self, grades: Mapping[Column, Mapping[int, float]], maxima: Mapping[Column, float]
    ) -> bytes:
        """The file that takes these grades, by column and row, back to the platform."""
        body = (self._line(row, grades) for row in self.students)
        return write_table([self._header(grades), *body], self.separator)

    def _header(self, columns: Iterable[Column]) -> list[str]:
        return [*(self.rows[0][i] for i in self.identifying), *(each.title for each in columns)]

    def _line(self, row: int, grades: Mapping[Column, Mapping[int, float]]) -> list[str]:
        return [self.rows[row][i] for i in self.identifying] + [
            self._written(values[row], row, column) if row in values else self.held(row, column)
            for column, values in grades.items()
        ]

    def _written(self, grade: float, row: int, column: Column) -> str:
        has_decimal_comma = re.search(r",\d*$", self.out_of(row, column))
        return f"{grade:g}".replace(".", "," if has_decimal_comma else ".")

    def _mentioning(self, lesson: str) -> list[int]:
        return [i for i, heading in enumerate(self.rows[0]) if key(lesson) in _title(heading)]

    def _only(self, found: Sequence[int], lessons: tuple[str, ...], wanted: str) -> Column:
        if len(found) != 1:
            raise CourseError(
                f"{self.path} has {len(found)} columns for {wanted!r}: name the right one with "
                f"--column. Its columns are {', '.join(self.rows[0])}."
            )
        return Column(lessons, self.rows[0][found[0]], found[0])


def _title(heading: str) -> str:
    return key(re.sub(r"\(\d+\)$", "", heading))
