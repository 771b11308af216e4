"""`course update`: the new version of a lesson, with all that the learner wrote in the old one.

A learner's copy holds a digest of each cell as it was handed out, to tell their text from ours.
"""

import contextlib
import importlib.util
import itertools
import json
import re
import secrets
from collections import defaultdict
from pathlib import Path
from typing import Any

from course.grading.cells import STAMP, Cell, Unreadable, digest, read_file, read_notebook
from course.grading.template import CHECK_SUFFIX, templates
from course.grading.work import Work
from course.syllabus import Lesson, shipped
from lib._support.files import write_atomically

Json = dict[str, Any]


def fresh_copy(lesson: str) -> Json:
    notebook = templates()[lesson].notebook()
    notebook["metadata"][STAMP] = [" ".join(entry) for entry in _stamp(lesson).items()]
    return notebook


def out_of_date(folder: Path) -> list[str]:
    names = []
    for lesson in shipped():
        with contextlib.suppress(Unreadable):
            if _has_changed(lesson.name, read_file(folder / lesson.place)):
                names.append(lesson.name)
    return names


def update_all(folder: Path) -> bool:
    """False if a file had to be left as it is."""
    updated, unreadable = 0, 0
    for lesson in shipped():
        try:
            if (folder / lesson.place).exists() and (kept := _update(folder, lesson)):
                updated += 1
                print(f"{lesson.name} is updated. The old file is {kept}.")
        except Unreadable as problem:
            unreadable += 1
            print(f"{folder / lesson.place} is left as it is: {problem}.")
    if updated:
        print("If one of them is open in JupyterLab, choose File ▸ Reload Notebook from Disk.")
    elif not unreadable:
        print("Your lessons are up to date.")
    return not unreadable


def _has_changed(lesson: str, content: bytes) -> bool:
    notebook = read_notebook(content)
    if notebook.stamp:
        return list(notebook.stamp.items()) != list(_stamp(lesson).items())
    template, present = templates()[lesson], {cell.source for cell in notebook.cells}
    answers = {*template.answers, *template.written}
    return any(cell.source not in present for cell in template.cells if cell.id not in answers)


def _update(folder: Path, lesson: Lesson) -> Path | None:
    """Returns where the old file is kept, or None if the lesson has not changed."""
    path = folder / lesson.place
    content = read_file(path)
    if not _has_changed(lesson.name, content):
        return None
    merged = _merge(lesson.name, content)
    names = (folder / "old" / f"{lesson.name}-{number}.ipynb" for number in itertools.count(1))
    kept = next(name for name in names if not name.exists())
    write_atomically(kept, content)
    write_atomically(path, json.dumps(merged, indent=1).encode())
    return kept


def _merge(lesson: str, content: bytes) -> Json:
    """Answers go into their new cells. Other writing follows the cell that it used to follow."""
    template, new, old = templates()[lesson], fresh_copy(lesson), json.loads(content)
    if "cells" not in old:
        raise Unreadable("it is in an old format: open and save it in JupyterLab first")
    notebook = read_notebook(content)
    cells, before, now = notebook.cells, notebook.stamp, _stamp(lesson)
    untouched = {value: name for name, value in (*now.items(), *before.items())}
    homes = {index: name for name, index in Work(notebook, template).homes.items()}
    slots = {cell["id"]: cell for cell in new["cells"]}
    free = set(slots) - set(homes.values())
    following: dict[str | None, list[Json]] = defaultdict(list)

    anchor = None
    for index, (cell, raw) in enumerate(zip(cells, old["cells"], strict=True)):
        claimed = cell.grade_id or cell.id
        ours = digest(cell.source) in untouched
        name = homes.get(index) or (claimed if claimed in slots or not ours else None)
        name = name or untouched.get(digest(cell.source), "")
        anchor = name if name in slots else anchor
        if ours or not cell.source.strip():
            continue
        is_answer = index in homes or (name in free and name in template.written)
        same = name in free and before.get(name) == now[name] and not name.endswith(CHECK_SUFFIX)
        if is_answer or same:
            free.discard(name)
            if before.get(name, now[name]) != now[name]:
                handed_out = "".join(slots[name]["source"])
                following[name].append(_note(f"This cell now starts as:\n\n```\n{handed_out}\n```"))
            slots[name] |= {key: raw[key] for key in ("source", "attachments") if key in raw}
            if slots[name]["cell_type"] == "code":
                slots[name].pop("attachments", None)
            continue
        if name in slots and cell.is_code and (gone := _modules_gone(cell.source)):
            # As code it would stop every run of the notebook.
            told = f"Your `{name}` imported `{gone[0]}`, which has moved. Copy over what you added"
            following[anchor].append(_note(f"{told}:\n\n````python\n{cell.source}\n````"))
            continue
        if name in before:
            following[anchor].append(_note(f"The lesson's `{name}` has changed. Here is yours."))
        following[anchor].append(_own(cell, raw))

    new["cells"] = following[None] + [
        cell for slot in new["cells"] for cell in (slot, *following[slot["id"]])
    ]
    return new


def _modules_gone(source: str) -> list[str]:
    """Those modules of the course that a cell imports, and that no longer exist."""

    def exists(module: str) -> bool:
        try:
            return importlib.util.find_spec(module) is not None
        except ModuleNotFoundError:  # its package is gone too
            return False

    modules = re.findall(r"^(?:from|import) ((?:lib|course)\.[\w.]+)", source, re.MULTILINE)
    return [module for module in modules if not exists(module)]


def _stamp(lesson: str) -> dict[str, str]:
    return {cell.id: digest(cell.source) for cell in templates()[lesson].cells}


def _own(cell: Cell, raw: Json) -> Json:
    """Under a new id and without nbgrader's marks, so that it is not taken for a cell of ours."""
    marks = ("nbgrader", "deletable", "editable", "id")
    metadata = {key: value for key, value in raw.get("metadata", {}).items() if key not in marks}
    required: Json = {"outputs": [], "execution_count": None} if cell.is_code else {}
    return required | raw | {"id": secrets.token_hex(4), "metadata": metadata}


def _note(text: str) -> Json:
    source = f"**Updated.** {text}"
    return {"cell_type": "markdown", "id": secrets.token_hex(4), "metadata": {}, "source": source}
