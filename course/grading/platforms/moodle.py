"""Moodle: its zip of submissions, its grading worksheet, and what it accepts back.

The rules are those of Moodle's mod/assign: classes/downloader.php, gradingtable.php, and the
feedback plugins `offline` and `file`. Headers are in the site's language, so the worksheet's
columns are known by their order and content:

    identifier, [name, other identity fields], status, [group], [marker], grade, maximum,
    [workflow], can be changed, last modified (submission), [online text],
    last modified (grade), [feedback comments]
"""

import functools
import html
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from course import CourseError
from course.grading.people import Identity, letters
from course.grading.platforms.base import Arrival, Column, Match, Origin, Roster
from course.grading.platforms.files import File
from course.grading.platforms.spreadsheet import Rows, key, number, write_table

# The id is a participant's or a group's. The default group has none.
_PREFIX = re.compile(r"(?P<name>[^/]+?)(_(?P<id>\d+))?_+assignsubmission_(file|onlinetext)_?/?")
_PARTICIPANT = re.compile(r"(?P<word>\D+?)\s*(?P<id>\d+)")  # "Participant 123", in any language
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
_DATE = re.compile(r"-|.*\d{1,2}:\d\d.*")
_STATUS = re.compile(r"e?sta[tdn]|status")  # Status, Statut, Stato, Estado, Stan
_LIST_HEADINGS = ("name", "fullname", "student", "firstname", "lastname", "username", "login")


def arrival(file: File, path: str) -> Arrival | None:
    """None unless Moodle named this file. Its time in the zip is that of the download."""
    if not (match := _PREFIX.match(path)):
        return None
    origin = Origin("moodle", match[0], path[match.end() :])
    return Arrival(_identity(match["name"], match["id"] or ""), origin, file)


def anonymised(arrivals: list[Arrival]) -> list[Arrival]:
    """Under anonymous marking, everyone's name is the site's word for "Participant"."""
    names = Counter(sender.name for sender in {each.sender for each in arrivals})
    is_hidden = len(names) == 1 and (names.total() > 2 or "Participant" in names)
    return [replace(a, sender=_hidden(a.sender)) for a in arrivals] if is_hidden else arrivals


def participant(who: Identity) -> str:
    """Its id in this assignment. Moodle gives each student a new one for every assignment."""
    return next((key.split(":")[1] for key in who.keys if key.startswith("moodle:")), "")


def _identity(name: str, participant_id: str) -> Identity:
    return Identity(name, name, (f"moodle:{participant_id}:{letters(name)}",))


def _hidden(who: Identity) -> Identity:
    return Identity(f"{who.name} {participant(who)}", "", who.keys) if who.name else who


def replies(origins: Iterable[Origin], feedback: Mapping[str, bytes]) -> dict[str, bytes]:
    """One sender's feedback, by its name in the zip. Moodle goes by the id in the prefix."""
    prefixes = (_PREFIX.match(origin.address) for origin in origins)
    return {f"{p[0]}feedback.html": feedback[".html"] for p in prefixes if p and p["id"]}


def read_roster(path: Path, table: Rows, separator: str) -> "Worksheet | None":
    first = next((i for i, row in enumerate(table) if _is_participant(row)), 0)
    if not first:
        return None
    rows = table[first - 1 :]
    body = {i: row for i, row in enumerate(rows) if i and _is_participant(row)}
    grade = _grade_column(list(body.values()))
    if not _is_worksheet(rows[0], list(body.values()), grade):
        return None
    if grade is None:
        raise CourseError(f"{path} has no maximum grade: give the assignment points, not a scale.")
    statuses = {row[1] for row in body.values()}
    is_anonymous = grade == 2 or _STATUS.match(key(rows[0][1])) or len(statuses) * 3 <= len(body)
    students = {i: _student(row[:grade], bool(is_anonymous)) for i, row in body.items()}
    kept = {0, grade, grade + 1, *_date_columns(rows[0], list(body.values()), grade)}
    identifying = sorted(kept if is_anonymous else kept | {1})
    return Worksheet(path, rows, separator, students, tuple(identifying), grade)


def _is_participant(row: list[str]) -> bool:
    return len(row) >= 5 and bool(_PARTICIPANT.fullmatch(row[0])) and bool(row[1])


def _is_worksheet(header: list[str], body: Rows, grade: int | None) -> bool:
    """A plain class list may also begin with ids such as s123, under the heading "ID"."""
    if key(header[0]) == "identifier" or all(row[0].startswith("Participant ") for row in body):
        return True
    return grade is not None and not {key(header[0]), key(header[1])} & set(_LIST_HEADINGS)


def _grade_column(body: Rows) -> int | None:
    """The grade stands just before its maximum, which is the same in every row."""
    for column in reversed(range(2, len(body[0]) - 2)):
        maxima = {number(row[column + 1]) for row in body}
        grades = all(not row[column] or number(row[column]) is not None for row in body)
        if grades and len(maxima) == 1 and all(maxima):
            return column
    return None


def _date_columns(header: list[str], body: Rows, grade: int) -> list[int]:
    """The import needs the grade's time, by which it spares a grade that has since been changed."""
    after = range(grade + 2, len(header))
    dates = [i for i in after if all(_DATE.fullmatch(row[i]) for row in body)]
    return dates if len(dates) > 1 else list(after[:3])


def _student(cells: list[str], is_anonymous: bool) -> Identity:
    identifier = _PARTICIPANT.fullmatch(cells[0])
    assert identifier
    if is_anonymous:
        return _hidden(_identity(identifier["word"], identifier["id"]))
    who = _identity(cells[1], identifier["id"])
    emails = [cell.casefold() for cell in cells[2:] if _EMAIL.fullmatch(cell)][:1]
    keys = tuple(f"{kind}:{email}" for email in emails for kind in ("email", "id"))
    return Identity(who.label, who.name, who.keys + keys, is_listed=True)


@dataclass(frozen=True)
class Worksheet(Roster):
    """The file of Download grading worksheet."""

    grade: int  # its column

    def match(self, senders: Iterable[Identity], namesakes: set[Identity]) -> dict[Identity, Match]:
        senders = list(senders)
        matches = super().match(senders, namesakes)
        rows = {participant(who): row for row, who in self.students.items()}
        exact = {
            sender: self._by_id_or_group(sender, rows.get(participant(sender)), namesakes)
            for sender in senders
            if sender.values("moodle")
        }
        if exact and not any(match.rows for match in exact.values()):
            raise CourseError(
                f"{self.path} has none of this zip's participants or groups, so it is another "
                "assignment's worksheet, or another section's. Download the zip's own."
            )
        return matches | exact

    def _by_id_or_group(self, sender: Identity, row: int | None, namesakes: set[Identity]) -> Match:
        """A group's id can equal a participant's, so the names must agree too."""
        sent_as = min(sender.values("moodle")).partition(":")[2]
        names: set[str] = set()
        if row is not None:
            word = letters(self.rows[row][0]).removesuffix(participant(sender))
            names = self.students[row].spellings | {word}
            if sent_as in names:
                return Match(_hidden(sender) if sent_as == word else sender, (row,))
        if members := self._members(sent_as):
            if sender in namesakes:
                return Match(sender, remark="another group has this name, so neither is uploaded")
            return Match(sender, members, is_group=True)
        # Before version 4.1, each member has a copy of the files, under "Group-Member_id".
        for name in names:
            group = sent_as.removesuffix(name)
            if row in (members := self._members(group)):
                whole_group = _identity(self._middles[members[0]][group], "group")
                return Match(whole_group, members, is_group=True)
        return Match(sender)

    def _members(self, group: str) -> tuple[int, ...]:
        return tuple(row for row, cells in self._middles.items() if group in cells)

    @functools.cached_property
    def _middles(self) -> dict[int, dict[str, str]]:
        """By row: the cells among which its group is, each under the letters of a folder's name."""
        return {
            row: {
                spelling: cell
                for cell in self.rows[row][2 : self.grade]
                for spelling in (letters(cell), letters(html.escape(cell, quote=False)))
                if spelling
            }
            for row in self.students
        }

    def columns(self, lessons: tuple[str, ...], title: str | None) -> list[Column]:
        return [Column(lessons, self.rows[0][self.grade], self.grade)]

    def out_of(self, row: int, column: Column) -> str:
        return self.rows[row][self.grade + 1]

    def scaled(self, share: float, maximum: float, row: int, column: Column) -> float:
        """Moodle skips a grade above the maximum, which extra credit could make."""
        return super().scaled(min(share, 1.0), maximum, row, column)

    def upload(
        self, grades: Mapping[Column, Mapping[int, float]], maxima: Mapping[Column, float]
    ) -> bytes:
        """Moodle skips an empty grade. It would take a stale comment, so those are left out."""
        ((column, values),) = grades.items()
        table = [[self.rows[0][i] for i in self.identifying]]
        for row in self.students:
            line = list(self.rows[row])
            line[self.grade] = self._written(values[row], row, column) if row in values else ""
            table.append([line[i] for i in self.identifying])
        return write_table(table, self.separator)
