"""`course bundle`: a zip for students, made from an allow-list so that no answer can slip in."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from course import CourseError
from course.authoring.build import build
from course.syllabus import shipped
from lib._support.files import write_atomically

_FILES = (
    "start.py", "pyproject.toml", "constraints.txt", "environment.yml", "LICENSE",
    "docs/install.md", "docs/study.md", "docs/notation.md",
)  # fmt: skip
_FOLDERS = {
    "lib": {".py", ".typed"},
    "course": {".py", ".js", ".css", ".html", ".toml", ".json"},
    "assets": {".xml", ".txt", ".npz", ".json", ".csv"},
}
_README = """\
# Control with reinforcement learning

You need Python 3.11 to 3.14. In this folder, run:

    python start.py

The first start installs the course, which takes a few minutes. Then JupyterLab opens on your
lessons. Your answers are kept in `work/`. To add a later bundle's lessons, unpack it over this
folder and start again: your work stays. If the start fails, see docs/install.md.
"""


def bundle(root: Path, target: Path, lessons: Sequence[str]) -> list[str]:
    """Write the zip, with these lessons or else all. Returns their names."""
    if not (root / "start.py").is_file():
        raise CourseError(
            "A bundle is made from a checkout of the course, not from an installed wheel."
        )
    if target.suffix.lower() != ".zip":
        raise CourseError(f"The bundle's name must end in .zip, got {target}.")
    # This also proves that the notebooks are nbgrader's, with nobody's answers typed into them.
    if stale := build(root, lessons, check=True):
        raise CourseError(f"notebooks/{stale[0]} is out of date: run `course build` first.")
    names = list(dict.fromkeys(lessons)) or [lesson.name for lesson in shipped()]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr("control-with-rl/README.md", _README)
        for path in _allowed(root, names):
            archive.write(path, f"control-with-rl/{path.relative_to(root).as_posix()}")
    write_atomically(target, packed.getvalue())
    return names


def _allowed(root: Path, lessons: Sequence[str]) -> Iterator[Path]:
    yield from (root / name for name in _FILES)
    yield from (root / "notebooks" / lesson / f"{lesson}.ipynb" for lesson in lessons)
    for folder, suffixes in _FOLDERS.items():
        for path in sorted((root / folder).rglob("*")):
            hidden = any(part.startswith(".") for part in path.relative_to(root).parts)
            if path.suffix in suffixes and not hidden and not path.is_symlink():
                yield path
