"""A lesson's worked notebook, in solutions/."""

import json
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from course import CourseError
from course.syllabus import data_files, topic_of

Json = dict[str, Any]

PRIVATE = ("mistakes.py", "private*")  # files and folders in solutions/ that no student gets

METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def source_path(root: Path, lesson: str) -> Path:
    return root / "solutions" / lesson / f"{lesson}.ipynb"


def checks_path(root: Path, lesson: str) -> Path:
    return root / "course" / "lessons" / topic_of(lesson) / "checks.py"


def public_files(root: Path, lesson: str) -> list[Path]:
    """Those beside the worked notebook that are handed out."""
    return [
        path
        for name, path in data_files(root / "solutions" / lesson).items()
        if not any(fnmatch(part, pattern) for part in name.split("/") for pattern in PRIVATE)
    ]


def read_source(root: Path, lesson: str) -> Json:
    return read_notebook_file(source_path(root, lesson))


def read_notebook_file(path: Path) -> Json:
    """Each cell's source is one string."""
    try:
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell["source"])
            cell["metadata"] = cell.get("metadata") or {}
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{path} is not a notebook ({error}).") from None
    return notebook


def encoded(notebook: Json) -> bytes:
    """As Jupyter writes it, so that saving it there changes no line."""
    cells = [cell | {"source": cell["source"].splitlines(True)} for cell in notebook["cells"]]
    text = json.dumps(notebook | {"cells": cells}, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode()


def role(cell: Json) -> Json:
    """What nbgrader's Create Assignment tab has recorded of this cell."""
    return cell["metadata"].get("nbgrader") or {}


def is_test(cell: Json) -> bool:
    return bool(role(cell).get("grade") and not role(cell).get("solution"))


def is_answer(cell: Json) -> bool:
    return bool(role(cell).get("solution") and not role(cell).get("grade"))


def is_written(cell: Json) -> bool:
    return bool(role(cell).get("solution") and role(cell).get("grade"))


def describe(cells: list[Json], position: int) -> str:
    """A cell, as its author can find it: JupyterLab shows its number, and not its id."""
    lines = [line.strip() for line in cells[position]["source"].splitlines()]
    opening = next((line for line in lines if line and not line.startswith("###")), "")
    return f"Cell {position + 1} (`{opening[:60]}`)"


def text_cell(label: str, source: str) -> Json:
    return {"cell_type": "markdown", "id": label, "metadata": {}, "source": source}


def code_cell(label: str, source: str) -> Json:
    return text_cell(label, source) | {"cell_type": "code", "outputs": [], "execution_count": None}


def with_role(cell: Json, *, answer: bool = False, points: float | None = None) -> Json:
    nbgrader = {"grade": points is not None, "grade_id": cell["id"], "locked": not answer}
    nbgrader |= {"schema_version": 3, "solution": answer, "task": False}
    if points is not None:
        nbgrader["points"] = int(points) if points == int(points) else points
    return cell | {"metadata": {"nbgrader": nbgrader}}
