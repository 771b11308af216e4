"""`course build`: make the students' notebooks from solutions/ with nbgrader."""

import logging
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import SaveCells
from traitlets.config import Config

from course import CourseError
from course.nbgrader_setup import configure
from lib._support.files import write_atomically


def build(root: Path, lessons: Sequence[str] = (), *, check: bool = False) -> list[str]:
    """Bring root/notebooks up to date, or only look. Returns the files that were out of date."""
    sources = sorted(path.parent.name for path in root.glob("solutions/*/*.ipynb"))
    if not sources:
        raise CourseError(f"There are no lessons in {root / 'solutions'} to build from.")
    if unknown := set(lessons) - set(sources):
        raise CourseError(f"No lesson is called {min(unknown)}. There are: {', '.join(sources)}.")
    made = _generate(root, lessons or sources)
    released = root / "notebooks"
    present = {
        name: content
        for name, content in _contents(released).items()
        if not lessons or name.split("/")[0] in lessons
    }
    stale = sorted(name for name in made | present if made.get(name) != present.get(name))
    for name in [] if check else stale:
        if name in made:
            write_atomically(released / name, made[name])
        else:
            (released / name).unlink()
    return stale


def _generate(root: Path, lessons: Sequence[str]) -> dict[str, bytes]:
    """In a scratch folder, since nbgrader deletes its target first and leaves it so on an error."""
    with tempfile.TemporaryDirectory() as scratch:
        for lesson in lessons:
            shutil.copytree(root / "solutions" / lesson, Path(scratch, "solutions", lesson))
        config = configure(Config())
        config.CourseDirectory.root = scratch
        config.CourseDirectory.assignment_id = "*"
        config.GenerateAssignment.no_database = True
        generator = GenerateAssignment(
            CourseDirectory(config=config), config=config, log=logging.Logger("nbgrader", "ERROR")
        )
        generator.preprocessors = [p for p in generator.preprocessors if p is not SaveCells]
        try:
            generator.start()
        except NbGraderException as error:
            raise CourseError(
                "nbgrader could not build the lessons: see its error above."
            ) from error
        made = _contents(Path(scratch, "notebooks"))
    return {
        name: content.replace(b"\r\n", b"\n") if name.endswith(".ipynb") else content
        for name, content in made.items()
    }


def _contents(folder: Path) -> dict[str, bytes]:
    files = {path.relative_to(folder).as_posix(): path for path in folder.glob("*/**/*")}
    return {
        name: path.read_bytes()
        for name, path in files.items()
        if path.is_file() and "/." not in f"/{name}"
    }
