"""Find a written answer: all the prose that the student added near its question."""

import re
from collections.abc import Iterable

from course.grading.cells import Cell
from course.grading.python import inspect_code
from course.grading.template import Template

MAX_CHARACTERS = 20_000
LEAST_WORDS = 12  # of a cell that is far from the question; a shorter one is taken for a note
PLACEHOLDER = "YOUR ANSWER HERE"


def written_answer(name: str, cells: list[Cell], template: Template) -> str:
    """From the question down to the lesson's next code or question, or to the notebook's end."""
    originals = _originals(cells, template)
    nearby = _nearby(name, template)
    starts = [
        index
        for index, cell in enumerate(cells)
        if name in (cell.id, cell.grade_id) or originals[index] in nearby
    ]
    if not starts:
        return _prose_elsewhere(cells, template, least_words=1) if name in template.written else ""

    def added(indices: Iterable[int]) -> list[str]:
        parts = []
        for index in indices:
            cell, original = cells[index], originals[index]
            is_its_cell = name in (cell.id, cell.grade_id)
            if original and original not in nearby and not is_its_cell:
                break
            if is_its_cell or _is_prose(cell):
                parts.append(_added_to(cell, original))
        return parts

    below = [part for start in starts for part in added(range(start, len(cells))[:40])]
    parts = list(filter(None, below)) or added(reversed(range(starts[0])))[::-1]
    text = "\n\n".join(dict.fromkeys(filter(None, parts)))[:MAX_CHARACTERS]
    return text or _prose_elsewhere(cells, template, least_words=LEAST_WORDS)


def _nearby(name: str, template: Template) -> list[Cell]:
    """The lesson's cells from this question on, for as long as they are text."""
    if name not in template.by_id:
        return []
    position = template.cells.index(template.by_id[name])
    nearby = template.cells[position - 1 : position + 1]
    following = template.cells[position + 1 :]
    for cell, after in zip(following, [*following[1:], None], strict=False):
        if cell.is_code or (after and after.id in template.written):
            break
        nearby.append(cell)
    return nearby


def _originals(cells: list[Cell], template: Template) -> list[Cell | None]:
    """The lesson's cell that each began as: by its id or, where that is lost, by its opening."""
    by_opening = {_opening(cell): cell for cell in template.cells}
    return [template.by_id.get(cell.id) or by_opening.get(_opening(cell)) for cell in cells]


def _opening(cell: Cell) -> str:
    return cell.source.strip()[:60]


def _is_prose(cell: Cell) -> bool:
    """Text is also typed into code cells: as it is, as comments, or in quotes."""
    if not cell.is_code:
        return True
    code = inspect_code(cell.source)
    return bool(code.error) or not (code.binds or code.uses - {"print"})


def _added_to(cell: Cell, original: Cell | None) -> str:
    if cell.handed_out:
        return ""
    text = cell.source
    for line in original.source.splitlines() if original else []:
        text = text.replace(line.strip(), "", 1)
    return re.sub(r"\n{3,}", "\n\n", text.replace(PLACEHOLDER, "")).strip()


def _prose_elsewhere(cells: list[Cell], template: Template, *, least_words: int) -> str:
    """Any of the student's own text may be the answer, and a marker should see it before a 0."""
    own = zip(cells, _originals(cells, template), strict=True)
    parts = [_added_to(cell, None) for cell, original in own if not cell.is_code and not original]
    return "\n\n".join(part for part in parts if len(part.split()) >= least_words)[-MAX_CHARACTERS:]
