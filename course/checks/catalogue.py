"""Find a lesson's exercises."""

import importlib

from course.checks.exercise import Exercise
from course.syllabus import topic_of


def exercises(lesson: str) -> dict[str, Exercise]:
    """By name, in the lesson's order."""
    module = importlib.import_module(f"course.lessons.{topic_of(lesson)}.checks")
    return {exercise.name: exercise for exercise in module.EXERCISES}
