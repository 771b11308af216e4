"""The text of each notebook that was handed in, stored once by content, and its verdicts."""

import dataclasses
import hashlib
import json
import sys
from pathlib import Path

from course.grading.cells import Cell, Notebook
from course.grading.records.storage import load, save
from course.grading.template import template_of
from course.grading.verdicts import Verdicts
from course.grading.work import Work


def digest_of(cells: list[Cell]) -> str:
    """Outputs are no part of it, so a notebook that is only run again is the same notebook."""
    text = json.dumps([(cell.source, cell.is_code, cell.id, cell.grade_id) for cell in cells])
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class Notebooks:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._works: dict[tuple[str, str], Work] = {}
        self._verdicts: dict[tuple[str, str], tuple[str, Verdicts]] = {}

    def store(self, digest: str, work: Work) -> None:
        path = self._path("notebooks", work.template.lesson, digest)
        if not path.exists():
            fields = [field.name for field in dataclasses.fields(Cell)]
            cells = [[getattr(cell, field) for field in fields] for cell in work.cells]
            save(path, {"python": work.python, "cells": cells})
            self._works[work.template.lesson, digest] = work

    def work(self, lesson: str, digest: str) -> Work | None:
        """None if its file has been deleted."""
        if (lesson, digest) not in self._works:
            if not (path := self._path("notebooks", lesson, digest)).exists():
                return None
            stored = load(path, "and grade its zip again")
            cells = [Cell(sys.intern(text), *rest) for text, *rest in stored["cells"]]
            self._works[lesson, digest] = Work(
                Notebook(cells, stored["python"]), template_of(lesson)
            )
        return self._works[lesson, digest]

    def verdicts(self, lesson: str, digest: str) -> tuple[str, Verdicts]:
        """The fingerprint under which it was last judged, and the verdicts. Both may be empty."""
        if (lesson, digest) not in self._verdicts:
            if not (path := self._path("verdicts", lesson, digest)).exists():
                return "", Verdicts({})
            stored = load(path, "and grade again")
            verdicts = Verdicts(stored["diagnoses"], stored["doubts"])
            self._verdicts[lesson, digest] = stored["fingerprint"], verdicts
        return self._verdicts[lesson, digest]

    def keep(self, lesson: str, digest: str, fingerprint: str, verdicts: Verdicts) -> None:
        """An exercise that was not judged this time, having left the lesson, keeps its verdict."""
        diagnoses = self.verdicts(lesson, digest)[1].diagnoses | verdicts.diagnoses
        stored = {"fingerprint": fingerprint, "diagnoses": diagnoses, "doubts": verdicts.doubts}
        save(self._path("verdicts", lesson, digest), stored)
        self._verdicts[lesson, digest] = fingerprint, Verdicts(diagnoses, verdicts.doubts)

    def _path(self, kind: str, lesson: str, digest: str) -> Path:
        return self._folder / kind / lesson / f"{digest}.json"
