"""Small stand-ins for Canvas and Moodle: what each exports, and what it does with an import.

The rules are written from the source files that `course.grading.platforms` names. Nothing here
uses that package.
"""

import csv
import io
import itertools
import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass

from tests.course.submissions import encoded


@dataclass(frozen=True)
class Student:
    id: int
    first: str
    last: str
    section: str = "A"
    group: str = ""


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, encoded(content))
    return packed.getvalue()


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def from_csv(path):
    return list(csv.reader(io.StringIO(path.read_text("utf-8-sig"))))


class Site:
    def __init__(self, students, assignments, *, anonymous=False, groups=False):
        """`assignments` gives the maximum of each, by title."""
        self.students, self.assignments = students, dict(assignments)
        self.anonymous, self.groups = anonymous, groups
        self.files = {}  # by title and student: the latest submission
        self.grades = {}  # by title and student
        self.feedback = defaultdict(dict)  # by title and student, then by the name that they see

    def team(self, student):
        return [s for s in self.students if self.groups and s.group == student.group] or [student]

    def in_section(self, section):
        return [student for student in self.students if section in (None, student.section)]


class Canvas(Site):
    _attachments = itertools.count(500_001)

    def team(self, student):
        return super().team(student) if student.group else [student]

    def submit(self, title, student, files):
        attached = {next(self._attachments): item for item in files.items()}
        for member in self.team(student):
            self.files[title, member] = attached

    def download(self, title, section=None):
        files = {}
        for student in self.in_section(section):
            if student != min(self.team(student), key=lambda s: (s.last, s.first)):
                continue  # one member represents the group
            name = student.group if self.groups and student.group else student.last + student.first
            prefix = re.sub(r"\W", "", f"{name.lower()}_{student.id}")
            for number, (filename, content) in self.files.get((title, student), {}).items():
                who = f"anon_{self._anonymous_id(student)}" if self.anonymous else prefix
                files[f"{who}_{number}_{filename}"] = content
        return zipped(files)

    def roster(self, title=None, section=None, split_names=False):
        names = ["LastName", "FirstName"] if split_names else ["Student"]
        header = [*names, "ID", "SIS User ID", "SIS Login ID", "Section"]
        blanks = [""] * (len(header) - 1)
        columns = [f"{name} ({900 + i})" for i, name in enumerate(self.assignments)]
        rows = [
            [*header, *columns, "Current Score"],
            ["", *blanks, *["Manual Posting"] * len(columns), ""],
            [
                "    Points Possible",
                *blanks,
                *(f"{p:.2f}" for p in self.assignments.values()),
                "(read only)",
            ],
        ]
        for s in self.in_section(section):
            held = (self.grades.get((name, s), "") for name in self.assignments)
            cells = [
                "N/A" if self.anonymous else g if isinstance(g, str) else f"{g:.2f}" for g in held
            ]
            name = [s.last, s.first] if split_names else [f"{s.last}, {s.first}"]
            rows.append([*name, s.id, f"sis{s.id}", f"u{s.id}", s.section, *cells, "0.00"])
        return as_csv(rows)

    def import_grades(self, title, path):
        """Every cell that differs is a change, and an empty one erases the grade."""
        header, *rows = from_csv(path)
        names = 2 if header[:2] == ["LastName", "FirstName"] else 1
        assert len(header) > names + 2 and (names == 2 or "Student" in header[0])
        assert "ID" in header[names]
        first = names + 2
        if header[names + 1 : names + 3] == ["SIS User ID", "SIS Login ID"]:
            first += 2
        elif header[names + 1] == "SIS Login ID":
            first += 1
        assert "Section" in header[first - 1], "Invalid header row"
        by_id = {f"{900 + i}": name for i, name in enumerate(self.assignments)}
        for column in range(first, len(header)):
            if "Current Score" in header[column]:
                continue
            number = re.search(r"\((\d+)\)$", header[column])
            name = by_id[number[1]] if number else header[column]
            for row in rows:
                if "Points Possible" in row[0]:
                    self.assignments[name] = float(row[column])
                elif row[names] and not self.anonymous:
                    (student,) = (s for s in self.students if s.id == int(row[names]))
                    self._grade(name, student, row[column])

    def _grade(self, title, student, cell):
        grade = cell if cell in ("", "EX") else float(cell)
        for member in self.team(student):
            if member == student or self.grades.get((title, member)) != "EX":
                self.grades[title, member] = grade

    def import_feedback(self, title, path):
        """A file must name an attachment of the submission, and takes that attachment's name."""
        for name, content in unzipped(path).items():
            parts = [part for part in name.split("_") if part != "LATE"]
            if parts[0] == "anon":
                found = [s for s in self.students if self._anonymous_id(s) == parts[1]]
                attachment = parts[2]
            else:
                user, attachment = [part for part in parts if part.isdecimal()][:2]
                found = [s for s in self.students if s.id == int(user)]
            for student in found:
                if attached := self.files.get((title, student), {}).get(int(attachment)):
                    for member in self.team(student):
                        self.feedback[title, member][attached[0]] = content

    @staticmethod
    def _anonymous_id(student):
        return f"q{student.id:x}Z"


class Moodle(Site):
    ENGLISH = (
        "Participant ", "Identifier", "Full name", "Email address", "Status", "Group", "Grade",
        "Maximum Grade", "Grade can be changed", "Last modified (submission)",
        "Last modified (grade)", "Feedback comments",
    )  # fmt: skip
    GERMAN = (
        "Teilnehmer/in", "ID", "Vollständiger Name", "E-Mail-Adresse", "Status", "Gruppe",
        "Bewertung", "Bestwertung", "Bewertung kann geändert werden", "Zuletzt geändert (Abgabe)",
        "Zuletzt geändert (Bewertung)", "Feedback als Kommentar",
    )  # fmt: skip

    def __init__(self, *arguments, words=ENGLISH, old=False, emails=True, **options):
        """`old` is a site from before version 4.1."""
        super().__init__(*arguments, **options)
        self.words, self.old, self.emails, self.comments = words, old, emails, {}

    def participant(self, title, student):
        return 100 * list(self.assignments).index(title) + self.students.index(student) + 1

    def group_id(self, student):
        """These overlap with the participants' ids, as they may on a real site."""
        return sorted({s.group for s in self.students if s.group}).index(student.group) + 1

    def submit(self, title, student, files):
        for member in self.team(student):
            self.files[title, member] = files

    def download(self, title, section=None):
        files = {}
        for s in self.in_section(section):
            name = self.words[0].strip() if self.anonymous else f"{s.first} {s.last}"
            prefix = f"{name}_{self.participant(title, s)}"
            if self.groups and self.old:
                prefix = f"{s.group or 'Default group'}-{prefix}"
            elif self.groups:
                prefix = f"{s.group}_{self.group_id(s)}" if s.group else "Default group"
            folder = f"{prefix}_assignsubmission_file{'_' * self.old}".replace("/", "")
            for filename, content in self.files.get((title, s), {}).items():
                files[f"{folder}/{filename}"] = content
        return zipped(files)

    def roster(self, title, section=None):
        hidden = {1, 2} if self.anonymous else set() if self.emails else {2}
        hidden |= set() if self.groups else {4}
        rows = [self.words[1:]]
        for s in self.in_section(section):
            grade = self.grades.get((title, s), "")
            day = "Monday, 1 March 2027, 9:00 AM"
            rows.append([
                f"{self.words[0]}{self.participant(title, s)}", f"{s.first} {s.last}",
                f"u{s.id}@example.org", "Submitted for grading", s.group or "Default group",
                grade if grade == "" else f"{grade:.2f}", f"{self.assignments[title]:.2f}", "Yes",
                day if (title, s) in self.files else "-", "-" if grade == "" else day,
                self.comments.get((title, s), ""),
            ])  # fmt: skip
        return as_csv([cell for i, cell in enumerate(row) if i not in hidden] for row in rows)

    def import_grades(self, title, path):
        """It needs three columns, skips empty and excessive grades, and takes any comment."""
        header, *rows = from_csv(path)
        identifier, grade, _ = (header.index(self.words[i]) for i in (1, 6, 10))
        by_id = {str(self.participant(title, s)): s for s in self.students}
        for row in rows:
            if student := by_id.get(row[identifier][len(self.words[0]) :]):
                if row[grade] and 0 <= float(row[grade]) <= self.assignments[title]:
                    self.grades[title, student] = float(row[grade])
                if self.words[11] in header:
                    self.comments[title, student] = row[header.index(self.words[11])]

    def import_feedback(self, title, path):
        for name, content in unzipped(path).items():
            folder, _, filename = name.partition("/")
            _, number, subtype, *_ = folder.split("_", 4)
            for s in self.students if subtype == "assignsubmission" else []:
                by_group = self.groups and not self.old
                own = (s.group and self.group_id(s)) if by_group else self.participant(title, s)
                if str(own) == number:
                    self.feedback[title, s][filename] = content
