"""`course bundle --colab`: lessons that each carry the course's code, and so open alone."""

import base64
import hashlib
import io
import json
import lzma
import re
import tomllib
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from course import CourseError
from course.authoring.bundle import chosen_lessons, student_files
from course.grading.cells import MAX_CODE_CHARACTERS, STAMP, digest
from course.install.machine import tested_versions
from course.syllabus import topic_of
from lib._support.files import write_atomically

Json = dict[str, Any]

_CARRIED = ("lib/", "course/", "assets/", "notebooks/", "LICENSE")
_FOR_AUTHORS = ("course/authoring/", "course/book/", "course/diagrams/")
_NOT_FOR_A_KERNEL = ("jupyterlab", "latex2mathml", "nbgrader", "sqlalchemy")
_ROOM_FOR_ANSWERS = 200_000  # characters, within what grading accepts

# Grading may run this as the student's own code, so it must do nothing there, and bind no name
# that an answer could share. Its first line has Colab show the title in place of the code.
_SET_UP = """\
# @title Run this cell first. It sets the lesson up. {{ display-mode: "form" }}
def _set_up_for_colab(packed):
    import base64, importlib.util, io, lzma, pathlib, runpy, zipfile

    found = importlib.util.find_spec("course")
    if found and found.origin:  # this cell has run, or the course is installed
        return
    folder = pathlib.Path.home() / ".cache" / "control-with-rl" / "{name}"
    zipfile.ZipFile(io.BytesIO(lzma.decompress(base64.b64decode(packed)))).extractall(folder)
    prepare = runpy.run_path(str(folder / "course/install/colab.py"))["prepare"]
    prepare(folder, {requirements})


# The course's library, checks and models, compressed.
_set_up_for_colab("{packed}")"""

_README = """\
Each notebook is one lesson, and needs no other file.

1. At https://colab.research.google.com choose File > Upload notebook.
2. Run the first cell, which sets the lesson up. No GPU is needed.
3. To hand the lesson in, choose File > Download > Download .ipynb, and send that file.
"""


def bundle_for_colab(root: Path, target: Path, lessons: Sequence[str]) -> list[str]:
    """Write a zip of one notebook for each of these lessons, or else all. Returns their names."""
    names = chosen_lessons(root, target, lessons)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", _README)
        for name in names:
            archive.writestr(f"{name}.ipynb", json.dumps(for_colab(root, name), indent=1))
    write_atomically(target, packed.getvalue())
    return names


def for_colab(root: Path, lesson: str) -> Json:
    """The students' notebook, with one cell added at its top."""
    notebook = json.loads((root / "notebooks" / lesson / f"{lesson}.ipynb").read_bytes())
    cells = notebook["cells"] = [_set_up_cell(root, lesson), *notebook["cells"]]
    for cell in cells:
        cell["source"] = _with_pictures("".join(cell["source"]), cell.pop("attachments", {}))
        cell["metadata"]["id"] = cell["id"]  # where Colab keeps it
    notebook["metadata"][STAMP] = [f"{cell['id']} {digest(cell['source'])}" for cell in cells]
    notebook["metadata"]["colab"] = {"toc_visible": True}
    return notebook


def _with_pictures(text: str, attachments: Json) -> str:
    """Colab shows no attachments, but does show a picture that is written into the text."""
    for name, forms in attachments.items():
        kind, data = next(iter(forms.items()))
        text = text.replace(f"attachment:{name}", f"data:{kind};base64,{''.join(data)}")
    return text


def _set_up_cell(root: Path, lesson: str) -> Json:
    packed = _packed(root, lesson)
    source = _SET_UP.format(
        name=hashlib.sha256(packed).hexdigest()[:12],
        requirements=json.dumps(_requirements(root)),
        packed=base64.b64encode(packed).decode(),
    )
    if len(source) > (most := MAX_CODE_CHARACTERS - _ROOM_FOR_ANSWERS):
        raise CourseError(
            f"The files that {lesson} carries take {len(source):,} characters, and grading has "
            f"room for {most:,}. Move large files out of assets/."
        )
    return {
        "cell_type": "code",
        "id": f"{topic_of(lesson)}-colab",
        "metadata": {"cellView": "form", "jupyter": {"source_hidden": True}},
        "source": source,
        "outputs": [],
        "execution_count": None,
    }


def _packed(root: Path, lesson: str) -> bytes:
    """A zip that is compressed as a whole, which is much smaller than file by file."""
    files = io.BytesIO()
    with zipfile.ZipFile(files, "w") as archive:
        for path in student_files(root, [lesson]):
            place = path.relative_to(root).as_posix()
            if place.startswith(_CARRIED) and not place.startswith(_FOR_AUTHORS):
                content = path.read_bytes()
                if path.suffix == ".ipynb":
                    content = _without_pictures(content)
                archive.writestr(zipfile.ZipInfo(place), content)
    return lzma.compress(files.getvalue())


def _without_pictures(content: bytes) -> bytes:
    """The checks read their own copy of the lesson for its order and its points alone."""
    notebook = json.loads(content)
    for cell in notebook["cells"]:
        cell.pop("attachments", None)
    return json.dumps(notebook).encode()


def _requirements(root: Path) -> dict[str, str]:
    """By package: the tested version, for the case that Colab has none."""
    project = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]
    ranges = {re.split(r"[^\w.-]", each)[0]: each for each in project["dependencies"]}
    tested = tested_versions(root)
    return {
        name: f"{name}=={tested[name]}" if name in tested else wanted
        for name, wanted in ranges.items()
        if name not in _NOT_FOR_A_KERNEL
    }
