"""Canvas: its zip of submissions, its gradebook export, and what it accepts back.

The rules are those of canvas-lms: lib/content_zipper.rb, lib/gradebook_exporter.rb,
lib/gradebook_importer.rb and app/models/abstract_assignment.rb.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from course.grading.people import Identity, letters, words
from course.grading.platforms.base import Arrival, Column, Match, Origin, Roster
from course.grading.platforms.files import File
from course.grading.platforms.spreadsheet import Rows, key, whole_number, write_table

EXCUSED = "EX"

# A file is called name[_LATE]_user_attachment_filename, or [LATE_]anon_id_attachment_filename.
_IDS = re.compile(r"(?=(_(?P<id>[1-9]\d*)_(?:(?P<file>[1-9]\d*)_|(?:text|link)\.html$)))")
_ANONYMOUS = re.compile(r"(LATE_)?anon_(?P<id>[A-Za-z0-9]+)_(?:(?P<file>\d+)_|(?=text\.|link\.))")

# The importer wants these first, in this order and spelling, and tolerates no other among them.
_STUDENT_COLUMNS = (
    "Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID", "Integration ID",
    "Root Account", "Section",
)  # fmt: skip
_SPELLING = {key(heading): heading for heading in _STUDENT_COLUMNS}
_TOTAL = re.compile(r"(current|final|override)\s+(score|points|grade)", re.IGNORECASE)
_TEST_STUDENT = ("Student, Test", "Test Student")


def arrival(file: File, path: str, known_ids: Collection[str]) -> Arrival | None:
    """None unless Canvas named this file. `known_ids` settle names that split in two ways."""
    if "/" in path:
        return None
    if match := _ANONYMOUS.match(path):
        user, name, end = f"anon_{match['id']}", "", match.end()
    elif splits := list(_IDS.finditer(path)):
        match = max(splits, key=lambda split: _plausibility(split, known_ids))
        user, name, end = match["id"], path[: match.start()].removesuffix("_LATE"), match.end(1)
    else:
        return None
    address = path[:end] if match["file"] else ""
    attachment = float(match["file"] or 0)  # these grow with time, across all of a site
    origin = Origin("canvas", address, path[len(address) :], attachment, late="LATE_" in path[:end])
    return Arrival(Identity(user, name, (f"canvas:{user}",)), origin, file)


def _plausibility(split: re.Match[str], known_ids: Collection[str]) -> tuple[bool, bool, bool, int]:
    """Digits in the student's name or in the file's can pass for ids. Real ones are longer."""
    path = split.string
    after_late = path[: split.start()].endswith("_LATE")
    before_lesson = bool(re.match(r"\d\d[a-z]?_[a-z]", path[split.end(1) :]))
    digits = min(len(split["id"]), len(split["file"] or split["id"]))
    return after_late, split["id"] in known_ids, before_lesson, digits


def replies(origins: Iterable[Origin], feedback: Mapping[str, bytes]) -> dict[str, bytes]:
    """One student's feedback, by its name in the zip. `feedback` has it in several formats.

    Canvas gives a returned file the name of the student's own, so it must be of the same type.
    """
    returnable = [o for o in origins if o.address and Path(o.name).suffix.lower() in feedback]
    if not returnable:
        return {}
    latest = max(returnable, key=lambda origin: origin.stamp or 0)
    return {latest.address + latest.name: feedback[Path(latest.name).suffix.lower()]}


def read_roster(path: Path, table: Rows, separator: str) -> "Export | None":
    top = next((i for i, row in enumerate(table[:20]) if _is_header(row)), None)
    if top is None:
        return None
    rows = table[top:]
    at = {
        _SPELLING[key(h)]: i for i, h in reversed(list(enumerate(rows[0]))) if key(h) in _SPELLING
    }
    students = {}
    for index, row in enumerate(rows):
        cells = {heading: whole_number(row[i]) for heading, i in at.items()}
        name = cells.get("Student") or f"{cells.get('LastName')}, {cells.get('FirstName')}"
        if cells["ID"].isdecimal() and name not in _TEST_STUDENT:
            ids = [cells.get(heading) for heading in ("SIS Login ID", "ID", "SIS User ID")]
            known_as = [value for value in ids if value]
            keys = (f"canvas:{cells['ID']}", *(f"id:{value.casefold()}" for value in known_as))
            students[index] = Identity(known_as[0], name.strip(", "), keys, is_listed=True)
    identifying = tuple(at[heading] for heading in _STUDENT_COLUMNS if heading in at)
    return Export(path, rows, separator, students, identifying)


def _is_header(row: list[str]) -> bool:
    headings = set(map(key, row))
    has_names = "student" in headings or {"lastname", "firstname"} <= headings
    return has_names and {"id", "section"} <= headings


@dataclass(frozen=True)
class Export(Roster):
    """The file of Gradebook ▸ Export."""

    def match(self, senders: Iterable[Identity], namesakes: set[Identity]) -> dict[Identity, Match]:
        return {
            sender: self._noting_a_group(match) if sender.values("canvas") else match
            for sender, match in super().match(senders, namesakes).items()
        }

    def _noting_a_group(self, match: Match) -> Match:
        """A group's file has the group's name and one member's id. No export lists the others."""
        sent_as = letters(match.sender.name)
        if not match.rows or any(w in sent_as for w in words(self.students[match.rows[0]].name)):
            return match
        remark = (
            f"handed in for the group {match.sender.name}: Canvas gives the other members the "
            "same grade and feedback, though they are listed here as missing"
        )
        return replace(match, remark=remark)

    @property
    def assignments(self) -> list[str]:
        """Their titles, each of which ends in its id."""
        return [heading for heading in self.rows[0] if re.search(r"\(\d+\)$", heading)]

    def out_of(self, row: int, column: Column) -> str:
        possible = (line for line in self.rows[:4] if "pointspossible" in map(key, line))
        line = next(possible, None)
        return "" if line is None or column.index is None else line[column.index]

    def upload(
        self, grades: Mapping[Column, Mapping[int, float]], maxima: Mapping[Column, float]
    ) -> bytes:
        """An empty cell would erase what Canvas holds, so a student with no grade has no row."""
        blanks = [""] * (len(self.identifying) - 1)
        points = [self.out_of(0, column) or f"{maxima[column]:g}" for column in grades]
        graded = [row for row in self.students if any(row in values for values in grades.values())]
        table = [
            [_SPELLING.get(key(heading), heading) for heading in self._header(grades)],
            ["    Points Possible", *blanks, *points],
            *([whole_number(cell) for cell in self._line(row, grades)] for row in graded),
        ]
        return write_table(table, ";" if self.separator == ";" else ",")  # it reads no other

    def _mentioning(self, lesson: str) -> list[int]:
        return [i for i in super()._mentioning(lesson) if not _TOTAL.search(self.rows[0][i])]
