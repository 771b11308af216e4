"""Refuse to grade by a build that is older than its lesson. Only a checkout can have one."""

from collections.abc import Collection, Iterable

from course import CourseError
from course.authoring.build import buildable
from course.authoring.stamp import is_built
from course.grading.intake.reading import Reading
from course.grading.template import FOREIGN, templates
from lib._support import resources


def require_built(readings: Collection[Reading], graded_before: Iterable[str]) -> None:
    """A lesson that is still being written stops nothing, until a hand-in may be of it."""
    root = resources.find("notebooks").parent
    concerned = {*graded_before, *(reading.lesson for reading in readings)}
    names = " ".join(reading.arrival.origin.name.lower() for reading in readings)
    has_stranger = any(reading.problem == FOREIGN for reading in readings)
    stale = [
        lesson
        for lesson in buildable(root)
        if lesson in concerned or lesson in names or (has_stranger and lesson not in templates())
        if not is_built(root, lesson, diagrams_too=False)
    ]
    if stale:
        raise CourseError(
            f"The last build is older than the source of {', '.join(stale)}, so nothing was "
            f"graded. Run `course build {' '.join(stale)}` first."
        )
