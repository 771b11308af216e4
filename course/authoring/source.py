"""A lesson's worked notebook, in solutions/."""

import json
from pathlib import Path
from typing import Any

from course import CourseError

Json = dict[str, Any]

METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def source_path(root: Path, lesson: str) -> Path:
    return root / "solutions" / lesson / f"{lesson}.ipynb"


def read_source(root: Path, lesson: str) -> Json:
    """Each cell's source is one string."""
    try:
        notebook = json.loads(source_path(root, lesson).read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell["source"])
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{source_path(root, lesson)} is not a notebook ({error}).") from None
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
    return cell["cell_type"] == "code" and role(cell).get("grade") and not role(cell)["solution"]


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
