"""A digest of all that a verdict depends on, so that only what has changed is judged again."""

import functools
import hashlib
import sys
from collections.abc import Iterable
from pathlib import Path

import course
import lib
from course.grading.work import Work


def fingerprint(work: Work, checks: Iterable[str], seed: int) -> str:
    ours = [cell.source for cell in work.template.cells if cell.is_code]
    theirs = [
        (cell.source, cell.id, cell.grade_id)
        for index, cell in enumerate(work.cells)
        if cell.is_code or index in work.homes.values()
    ]
    parts = (seed, sys.version_info[:2], _code_digest(), list(checks), ours, theirs)
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@functools.cache
def _code_digest() -> str:
    digest, ours = hashlib.sha256(), Path(course.__path__[0])
    for folder in (Path(lib.__path__[0]), ours / "checks", ours / "lessons", ours / "grading"):
        for path in sorted(folder.rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()
