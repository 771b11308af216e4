"""A folder for each student, as nbgrader's exchange collects them, and a plain class list."""

import contextlib
import re
from collections.abc import Mapping
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from dateutil import parser, tz

from course.grading.cells import Unreadable
from course.grading.people import Identity
from course.grading.platforms.base import Arrival, Origin, Roster
from course.grading.platforms.files import File
from course.grading.platforms.spreadsheet import Rows, key, whole_number
from course.grading.template import templates

TIMESTAMP, SECRET = "timestamp.txt", "submission_secret.txt"

_HEADINGS = {
    "login": ("sisloginid", "username", "login", "loginid", "netid", "user"),
    "id": ("id", "studentid", "userid", "idnumber", "studentnumber", "sisuserid"),
    "email": ("email", "emailaddress", "mail"),
    "name": ("student", "name", "fullname", "studentname"),
    "first": ("firstname", "givenname", "first"),
    "last": ("lastname", "surname", "familyname", "last"),
}


def arrival(file: File, path: str, files: Mapping[str, File]) -> Arrival | None:
    """None for a file that is in no student's folder, or that is one of the exchange's receipts."""
    student, _, name = path.partition("/")
    folder, _, filename = path.rpartition("/")
    if not name or filename in (TIMESTAMP, SECRET):
        return None
    receipts = _receipts(files, folder)
    stamp = handed_in_at(receipts[TIMESTAMP]).timestamp() if TIMESTAMP in receipts else None
    origin = Origin("folder", f"{student}/", name, stamp, file.modified, receipts=receipts)
    lessons = {key(lesson): lesson for lesson in templates()}
    named = [lessons[key(part)] for part in name.split("/")[:-1] if key(part) in lessons]
    return Arrival(Identity.of_folder(student), origin, file, named[0] if named else "")


def handed_in_at(timestamp: str, zone: tzinfo | None = None) -> datetime:
    """The exchange writes its zone as an offset (-03) or an abbreviation, which `zone` explains."""

    def zone_of(name: str | None, offset: int | None) -> tzinfo:
        return tz.tzoffset(None, offset) if offset is not None else zone or tz.gettz(name) or UTC

    return parser.parse(timestamp, tzinfos=zone_of).astimezone(UTC)


def _receipts(files: Mapping[str, File], folder: str) -> dict[str, str]:
    """What nbgrader's exchange put beside a notebook, if it is well formed."""
    found = {}
    for name in (TIMESTAMP, SECRET):
        with contextlib.suppress(KeyError, Unreadable, ValueError, OverflowError):
            text = files[f"{folder}/{name}"].read()[:200].decode()
            if name == TIMESTAMP and handed_in_at(text) or re.fullmatch(r"\w+", text.strip()):
                found[name] = text
    return found


def read_roster(path: Path, table: Rows, separator: str) -> Roster | None:
    top = max(range(len(table[:20])), key=lambda i: len(_columns(table[i])), default=0)
    if not table or not (columns := _columns(table[top])):
        return None
    rows = table[top:]
    found = {i: _student(row, columns) for i, row in enumerate(rows) if row != rows[0]}
    students = {i: who for i, who in found.items() if who}
    identifying = sorted(index for indices in columns.values() for index in indices)
    return Roster(path, rows, separator, students, tuple(identifying))


def _columns(header: list[str]) -> dict[str, list[int]]:
    keys = list(map(key, header))
    found = {role: [keys.index(k) for k in known if k in keys] for role, known in _HEADINGS.items()}
    return {role: indices for role, indices in found.items() if indices}


def _student(row: list[str], columns: dict[str, list[int]]) -> Identity | None:
    cells = {role: [row[i] for i in columns.get(role, []) if row[i]] for role in _HEADINGS}
    name = " ".join(cells["first"][:1] + cells["last"][:1]) or "".join(cells["name"][:1])
    ids, emails = cells["login"] + list(map(whole_number, cells["id"])), cells["email"]
    if not (ids or emails or name):
        return None
    keys = [f"id:{value.casefold()}" for value in ids + emails or [name]]
    keys += [f"email:{email.casefold()}" for email in emails]
    return Identity((ids + emails + [name])[0], name, tuple(keys), is_listed=True)
