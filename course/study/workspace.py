"""`course start`: the folder in which a student works."""

import json
import os
from pathlib import Path

from course.study.versions import fresh_copy
from course.study.welcome import write_welcome
from course.syllabus import Lesson, shipped
from lib._support.files import write_atomically


def fill(folder: Path) -> list[Lesson]:
    """Copy in the lessons that are missing, and return them."""
    missing = [lesson for lesson in shipped() if not os.path.lexists(folder / lesson.place)]
    for lesson in missing:
        content = json.dumps(fresh_copy(lesson.name), indent=1).encode()
        write_atomically(folder / lesson.place, content)
    write_welcome(folder)
    return missing
