"""`course status`: how far a learner is in each lesson. Verdicts are kept until answers change."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from course import PRACTICE_SEED
from course.grading.cells import Unreadable
from course.grading.fingerprint import fingerprint
from course.grading.modules import read_saved
from course.grading.template import templates
from course.grading.work import Work
from course.study.finding import copies_in, copy_in_use
from course.study.merge import BORROWING
from course.syllabus import shipped
from lib._support.files import write_atomically

_KEPT = ".progress.json"


def survey(folder: Path, *, run_checks: bool = False) -> dict[str, str]:
    """A few words on each lesson in this folder, by name."""
    words: dict[str, str] = {}
    begun: dict[str, Work] = {}
    copies = copies_in(folder)
    for lesson in shipped():
        if lesson.name not in copies:
            words[lesson.name] = "not copied yet"
            continue
        try:
            saved = read_saved(copy_in_use(lesson.name, copies[lesson.name]))
            work = Work(saved, templates()[lesson.name])
        except Unreadable as problem:
            words[lesson.name] = f"unreadable: {problem}"
            continue
        words[lesson.name] = "not started"
        if not work.is_blank:
            begun[lesson.name] = work

    keys = {
        lesson: fingerprint(work, work.template.points, PRACTICE_SEED)
        for lesson, work in begun.items()
    }
    passed = {key: names for key, names in _kept(folder).items() if key in keys.values()}
    due = {lesson: work for lesson, work in begun.items() if keys[lesson] not in passed}
    if run_checks and due:
        passed |= {keys[lesson]: names for lesson, names in _passes(due).items()}
        write_atomically(folder / _KEPT, json.dumps(passed).encode())
    return words | {
        lesson: _describe(work, passed.get(keys[lesson])) for lesson, work in begun.items()
    }


def _kept(folder: Path) -> dict[str, list[str]]:
    try:
        return dict(json.loads((folder / _KEPT).read_bytes()))
    except (OSError, ValueError, TypeError):  # the checks will make it again
        return {}


def _passes(works: dict[str, Work]) -> dict[str, list[str]]:
    # These are slow to import, and a start does without them.
    from course.grading.running.attempts import judge
    from course.grading.running.pool import cores
    from course.study.self_check import practice_pool

    def passes(work: Work) -> list[str]:
        diagnoses = judge(pool, work, work.template.points).diagnoses
        return [name for name, diagnosis in diagnoses.items() if diagnosis is None]

    with practice_pool(works) as pool:
        return dict(
            zip(works, ThreadPoolExecutor(cores()).map(passes, works.values()), strict=True)
        )


def _describe(work: Work, passed: list[str] | None) -> str:
    template = work.template
    if passed is None:
        written = sum(
            name not in BORROWING.findall(work.source(home)) for name, home in work.homes.items()
        )
        return f"{written} of {len(template.answers)} exercises written"
    points, left = template.points, [name for name in template.points if name not in passed]
    earned = sum(points[name] for name in passed)
    words = (
        f"{len(passed)} of {len(points)} checks pass, {earned:g} of {sum(points.values()):g} points"
    )
    if left:
        return f"{words}; next is {left[0]}"
    is_answered = all(map(work.written, template.written))
    return words if is_answered else f"{words}; the written question is left"
