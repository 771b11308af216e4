"""`course start`: the folder in which a student works."""

import json
import os
from pathlib import Path

from course.study.versions import fresh_copy
from course.study.welcome import write_welcome
from course.syllabus import Lesson, data_files, shipped
from lib._support.files import write_atomically


def fill(folder: Path) -> list[Lesson]:
    """Copy in the lessons and their data files that are missing. Returns those lessons."""
    missing = [lesson for lesson in shipped() if not os.path.lexists(folder / lesson.place)]
    for lesson in missing:
        content = json.dumps(fresh_copy(lesson.name), indent=1).encode()
        write_atomically(folder / lesson.place, content)
    for lesson in shipped():
        for name, path in data_files(lesson.notebook.parent).items():
            if not os.path.lexists(copy := folder / lesson.name / name):
                write_atomically(copy, path.read_bytes())
    write_welcome(folder)
    return missing
