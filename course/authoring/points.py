"""Which of a lesson's points a student can get by pasting from what they receive."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from course import CourseError
from course.authoring.stamp import read_stamp
from course.checks.exercise import Exercise
from course.grading.template import Template

HEADINGS = {
    "guided": "Guided: can be pasted",
    "own": "Own: cannot",
    "tests": "Plain tests",
    "written": "Written",
}


def points_by_kind(template: Template, exercises: Mapping[str, Exercise]) -> dict[str, float]:
    """An answer that one of its checks can lend is guided in all of them."""
    lent = {each.functions for each in exercises.values() if each.reference}
    points = dict.fromkeys(HEADINGS, 0.0) | {"written": sum(template.written.values(), 0.0)}
    for name, value in template.points.items():
        is_guided = template.calls.get(name) in lent
        points["tests" if name in template.tests else "guided" if is_guided else "own"] += value
    return points


def points_table(root: Path, lessons: Sequence[str]) -> str:
    """In Markdown, from the last build."""
    points = {}
    for lesson in lessons:
        if not (stamp := read_stamp(root, lesson)):
            raise CourseError(f"{lesson} has not been built here: run `course build` first.")
        points[lesson] = stamp.points
    totals = {kind: sum(each[kind] for each in points.values()) for kind in HEADINGS}
    kinds = [kind for kind in HEADINGS if kind != "tests" or totals[kind]]
    rows = [["Lesson", *(HEADINGS[kind] for kind in kinds)]]
    for name, each in (points | ({"All": totals} if len(points) > 1 else {})).items():
        rows.append([name, *(f"{each[kind]:g}" for kind in kinds)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
