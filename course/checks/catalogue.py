"""Find a lesson's exercises."""

import importlib
from dataclasses import replace

from course.checks.exercise import Exercise
from course.syllabus import topic_of


def exercises(lesson: str) -> dict[str, Exercise]:
    """By name, in the lesson's order."""
    module = importlib.import_module(f"course.lessons.{topic_of(lesson)}.checks")
    return {each.name: replace(each, lesson=lesson) for each in module.EXERCISES}
