"""The lessons' sources and their made-up answers, for tests to share."""

import functools
import importlib
import json
import os
from pathlib import Path

from course.authoring.recording import graded, mistakes
from course.syllabus import shipped, topic_of

ROOT = Path(__file__).parents[2]
# COURSE_LESSONS="06 08" tests those alone, and never imports the others.
WANTED = os.environ.get("COURSE_LESSONS", "").split()


def is_tested(lesson):
    """An instructor's private lesson has no made-up answers, and need not meet the standard."""
    if WANTED:
        return lesson.partition("_")[0] in WANTED
    return (ROOT / "tests/lessons/answers" / f"{topic_of(lesson)}.py").is_file()


LESSONS = [each.name for each in shipped() if is_tested(each.name)]
ANSWERS = list(
    dict.fromkeys((lesson, e.functions[0]) for lesson in LESSONS for e in graded(lesson).values())
)


def read(lesson, folder="solutions"):
    notebook = json.loads((ROOT / folder / lesson / f"{lesson}.ipynb").read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


@functools.cache
def sources(lesson):
    """Each cell of the worked lesson, by id."""
    return {cell["id"]: cell["source"] for cell in read(lesson)["cells"]}


def answers(lesson):
    return importlib.import_module(f"tests.lessons.answers.{topic_of(lesson)}")


def wrong_edits(lesson, name):
    """Each is a text of the worked answer, what replaces it, and words of the diagnosis."""
    return [*answers(lesson).WRONG.get(name, []), *mistakes(ROOT, lesson).get(name, [])]


def edited(lesson, cell, old, new):
    source = sources(lesson)[cell]
    assert old in source, f"{old!r} is not in the cell {cell}"
    return source.replace(old, new)


def define(lesson, name, source=None):
    """The function that this source, or the worked answer, defines after the lesson's set-up."""
    namespace = {"__name__": "__main__"}
    exec(sources(lesson)[f"{topic_of(lesson)}-setup"], namespace)
    exec(source or sources(lesson)[name], namespace)
    return namespace[name]
