"""Find a lesson's exercises."""

import importlib
from dataclasses import replace

from course import CourseError
from course.checks.exercise import Exercise
from course.syllabus import topic_of


def checks_module(lesson: str) -> str:
    return f"course.lessons.{topic_of(lesson)}.checks"


def exercises(lesson: str) -> dict[str, Exercise]:
    """By name, in the lesson's order. A lesson whose tests are plain cells needs no checks.py."""
    name = checks_module(lesson)
    try:
        listed = importlib.import_module(name).EXERCISES
    except ModuleNotFoundError as error:
        if error.name not in (name, name.rpartition(".")[0]):
            raise
        return {}
    found: dict[str, Exercise] = {}
    for exercise in listed:
        if exercise.name in found:
            raise CourseError(f"{name} has two exercises called {exercise.name}.")
        found[exercise.name] = replace(exercise, lesson=lesson)
    return found
