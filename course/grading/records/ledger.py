"""The ledger: a numbered file for each step that learned something. None is ever rewritten.

Reading the entries in order fills a few tables. Every grade is a function of those tables and of
the stored notebooks, so a run that is stopped anywhere leaves nothing half done.
"""

import dataclasses
import secrets
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Generic, TypeVar

from course.grading.people import Identity
from course.grading.platforms.base import Origin
from course.grading.records.facts import Assignment, Exercises, Handin, HandMark, Place, Reported
from course.grading.records.notebooks import Notebooks
from course.grading.records.storage import FORMAT, load, save

Key = TypeVar("Key")
Fact = TypeVar("Fact")

TERM_REMEDY = "and grade again: the hidden cases are then drawn anew, and no mark is lost"


class Table(dict[Key, Fact], Generic[Key, Fact]):
    """Facts by key, the latest last. It remembers which of them are not yet in an entry."""

    def __init__(self, decode: Callable[..., Fact]) -> None:
        self.decode = decode
        self.unsaved: dict[Key, Fact] = {}

    def put(self, key: Key, fact: Fact) -> None:
        if self.get(key) != fact:
            for table in (self, self.unsaved):
                table.pop(key, None)
                table[key] = fact


class Ledger:
    def __init__(self, out: Path) -> None:
        self.folder = out / "records"
        self.notebooks = Notebooks(self.folder)
        self._term = self.folder / "term.json"
        self._settings = load(self._term, TERM_REMEDY) if self._term.exists() else {}
        self.seed: int = self._settings.get("seed", secrets.randbits(32))
        self.written_counts: bool = True

        self.people: Table[str, Identity] = Table(Identity)  # by label
        self.handins: Table[str, Handin] = Table(_handin)  # by a number of its own
        self.assignments: Table[str, Assignment] = Table(Assignment)  # by each of its lessons
        self.exercises: Table[str, Exercises] = Table(Exercises)  # by lesson
        self.places: Table[tuple[str, str], Place] = Table(Place)  # by lesson and person
        # By lesson, sender, exercise, and the digest of the hand-in that the marker saw.
        self.marks: Table[tuple[str, str, str, str], HandMark] = Table(HandMark)
        self.reported: Table[tuple[str, str], Reported] = Table(Reported)  # by lesson and sender
        # By lesson and person: each grade that an upload has held, as a share of full marks.
        self.uploaded: Table[tuple[str, str], tuple[float, ...]] = Table(tuple)

        self.run = 1  # the number of the next entry
        for path in sorted((self.folder / "ledger").glob("[0-9]*.json")):
            self._read(load(path, "and grade that run's hand-ins again"))
            self.run = int(path.stem) + 1
        self._saved_choice = self.written_counts

    def commit(self, source: str) -> None:
        """Write an entry with all that has been learned since the last, if anything has."""
        learned = {
            name: [[key, _encoded(fact)] for key, fact in table.unsaved.items()]
            for name, table in self._tables.items()
            if table.unsaved
        }
        if learned or self.written_counts != self._saved_choice:
            when = datetime.now(UTC).isoformat(timespec="seconds")
            entry = {"time": when, "source": source, "written_counts": self.written_counts}
            save(self.folder / "ledger" / f"{self.run:06}.json", entry | learned)
            self.run, self._saved_choice = self.run + 1, self.written_counts
            for table in self._tables.values():
                table.unsaved.clear()
        if self._settings != (settings := {"format": FORMAT, "seed": self.seed}):
            save(self._term, settings)
            self._settings = settings

    def add(self, handin: Handin) -> None:
        self.handins.put(f"{self.run}.{len(self.handins.unsaved)}", handin)

    def by_sender(self) -> dict[str, dict[str, Handin]]:
        grouped: dict[str, dict[str, Handin]] = defaultdict(dict)
        for number, handin in self.handins.items():
            grouped[handin.sender][number] = handin
        return grouped

    def assignment(self, lesson: str) -> Assignment:
        return self.assignments.get(lesson, Assignment((lesson,)))

    def maximum(self, lesson: str) -> float:
        return sum(self.exercises[lesson].points(self.written_counts).values())

    def name(self, label: str) -> str:
        return self.people[label].name if label in self.people else ""

    def describe(self, label: str) -> str:
        """A person as people know them, and as the gradebook does."""
        name = self.name(label)
        return label if not name or label.startswith(name) else f"{name} ({label})"

    @property
    def _tables(self) -> dict[str, Table]:
        return {name: table for name, table in vars(self).items() if isinstance(table, Table)}

    def _read(self, entry: dict[str, Any]) -> None:
        self.written_counts = entry["written_counts"]
        for name, table in self._tables.items():
            for key, stored in entry.get(name, []):
                if isinstance(stored, dict):
                    fact = table.decode(**{field: _frozen(v) for field, v in stored.items()})
                else:
                    fact = table.decode(stored)
                table.put(_frozen(key), fact)
            table.unsaved.clear()


def _handin(origin: dict[str, Any], **fields: Any) -> Handin:
    return Handin(origin=Origin(**origin), **fields)


def _encoded(fact: Any) -> Any:
    return fact if isinstance(fact, tuple) else dataclasses.asdict(fact)


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value
