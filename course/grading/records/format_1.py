"""Bring records of format 1 into the ledger. Their own files are left as they are.

Format 1 has term.json, with the people, and <lesson>/<student>.json, with that student's latest
hand-in and its verdicts. Markers' marks were in the gradebook alone.
"""

import csv
import hashlib
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from course.grading.cells import Cell, Notebook, read_notebook
from course.grading.gradebook import Gradebook, Shown
from course.grading.people import Identity
from course.grading.platforms import canvas, folders
from course.grading.platforms.base import Origin
from course.grading.platforms.files import File
from course.grading.records.facts import Exercises, Handin, Place, Reported
from course.grading.records.ledger import TERM_REMEDY, Ledger
from course.grading.records.notebooks import digest_of
from course.grading.records.storage import load
from course.grading.template import template_of, with_origins
from course.grading.verdicts import Verdicts
from course.grading.work import Work

Record = dict[str, Any]


def migrate(ledger: Ledger, gradebook: Gradebook) -> None:
    """Does nothing unless the folder has such records and no ledger. It is one entry, or none."""
    term = ledger.folder / "term.json"
    paths = sorted(ledger.folder.glob("[0-9]*/*.json")) + sorted(
        ledger.folder.glob("unknown/*.json")
    )
    if ledger.run > 1 or not paths:
        return
    settings = load(term, TERM_REMEDY) if term.exists() else {}
    ledger.written_counts = settings.get("written_counts", True)
    for label, name, keys in settings.get("people", []):
        ledger.people.put(label, Identity(label, name, tuple(keys)))

    by_lesson = defaultdict(list)
    for path in paths:
        record = load(path, "and grade that student's hand-in again")
        by_lesson[record["lesson"]].append(record)
    for lesson, records in by_lesson.items():
        handed_out = _handed_out(ledger.folder.parent, lesson)
        digests = {record["student"]: _admit(record, handed_out, ledger) for record in records}
        if lesson:
            _take_marks(lesson, records, digests, ledger, gradebook)
    _take_last_report(ledger)
    ledger.commit("records of format 1")


def _handed_out(out: Path, lesson: str) -> set[str]:
    """The lesson's cells as they were then, from the copy that was kept for formgrader."""
    path = out / "lessons" / lesson / f"{lesson}.ipynb"
    cells = read_notebook(path.read_bytes()).cells if path.is_file() else []
    return {cell.source.strip() for cell in cells}


def _admit(record: Record, handed_out: set[str], ledger: Ledger) -> str:
    """Returns the hand-in's digest."""
    student, lesson, origin = record["student"], record["lesson"], _origin(record)
    if student not in ledger.people:  # term.json was deleted
        is_canvas = origin.platform == "canvas"
        who = Identity(student, student, (f"canvas:{student}",))
        ledger.people.put(student, who if is_canvas else Identity.of_folder(student))
    if record["cells"] is None:
        digest = hashlib.sha256(record["note"].encode()).hexdigest()[:32]
        name, _, problem = record["note"].partition(": ")
        origin = replace(origin, name=name.rpartition("/")[2])
        asked = (lesson,) if lesson else ()
        ledger.add(Handin(student, asked, lesson, digest, origin, ledger.run, problem or name))
        return digest
    notebook = with_origins(Notebook([Cell(*cell) for cell in record["cells"]]), handed_out)
    work, digest = Work(notebook, template_of(lesson)), digest_of(notebook.cells)
    ledger.notebooks.store(digest, work)
    ledger.notebooks.keep(lesson, digest, "", Verdicts(record["verdicts"]))
    ledger.add(Handin(student, (lesson,), lesson, digest, origin, ledger.run, "", work.is_blank))
    return digest


def _origin(record: Record) -> Origin:
    prefix, receipts, name = record["reply_prefix"], record["exchange"], f"{record['lesson']}.ipynb"
    if "_assignsubmission_" in prefix:
        return Origin("moodle", prefix, name)
    if prefix and (found := canvas.arrival(File("", 0, bytes), prefix + name, [record["student"]])):
        return found.origin
    timestamp = receipts.get(folders.TIMESTAMP)
    stamp = folders.handed_in_at(timestamp).timestamp() if timestamp else None
    return Origin("folder", f"{record['student']}/", name, stamp, 0, record["late"], receipts)


def _take_marks(
    lesson: str,
    records: list[Record],
    digests: dict[str, str],
    ledger: Ledger,
    gradebook: Gradebook,
) -> None:
    template = template_of(lesson)
    with gradebook.lesson(template) as sheet:
        entered, recorded = sheet.entered(), sheet.exercises()
        judged = {name: None for record in records for name in record["verdicts"]}
        points = recorded.checks | template.points
        checks = {name: points.get(name, 0.0) for name in judged} or template.points
        ledger.exercises.put(lesson, Exercises(checks, recorded.written or template.written))
        for record in records:
            student = record["student"]
            for name, mark in entered.get(student, {}).items():
                if record["rewritten"] and name in recorded.written and mark.score is not None:
                    mark = replace(mark, is_confirmed=False)
                if not mark.is_empty:
                    ledger.marks.put((lesson, student, name, digests[student]), mark)
        sheet.remember(
            {s: Shown(digests[s], marks) for s, marks in entered.items() if s in digests}
        )


def _take_last_report(ledger: Ledger) -> None:
    """Who was missing; and the grades, so that the first run can say which it changes."""
    path = ledger.folder.parent / "grades.csv"
    digests = {(handin.lesson, handin.sender): handin.digest for handin in ledger.handins.values()}
    lines = path.read_text("utf-8", errors="replace").splitlines() if path.is_file() else []
    for row in csv.DictReader(lines):
        if row.get("status") == "missing" and (student := row.get("student", "")) in ledger.people:
            ledger.places.put((row["lesson"], student), Place(student, is_listed=True))
        try:
            key = row["lesson"], row["student"]
            auto, penalty = float(row["auto_score"]), float(row["late_penalty"] or 0)
            maximum = float(row["auto_max"]) + float(row["manual_max"])
            total = auto + float(row["manual_score"]) - penalty if row["manual_score"] else None
            ledger.reported.put(key, Reported(digests[key], auto, total, maximum, penalty))
        except (KeyError, TypeError, ValueError):
            continue  # it has no grade, or a spreadsheet has saved the file in its own way
        if total is not None and maximum:
            ledger.uploaded.put(key, (total / maximum,))
