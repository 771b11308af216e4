"""The machinery that all lessons' checks share. Each lesson's own are in `course.lessons`."""

from collections.abc import Callable
from typing import Any

from course.checks.catalogue import exercises
from course.checks.exercise import Exercise
from course.checks.in_notebook import CheckFailed, checker
from course.checks.probe import probe

__all__ = ["CheckFailed", "checker", "diagnose", "exercises"]


def diagnose(exercise: Exercise, *functions: Callable[..., Any], seed: int | None) -> str | None:
    """Both halves of a check in one process. None is a pass."""
    seed = seed and exercise.seed_for(seed)
    return exercise.diagnose(probe(exercise, functions, seed), seed)
