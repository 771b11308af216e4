"""CSV as spreadsheets save it, and as they can safely open it."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

import charset_normalizer

from course import CourseError

MAX_BYTES = 20 * 2**20

Rows = list[list[str]]


def read_tables(path: Path) -> dict[str, Rows]:
    """For each separator that it might have: the rows that are not empty, their cells stripped."""
    if path.stat().st_size > MAX_BYTES:
        raise CourseError(f"{path} is larger than {MAX_BYTES >> 20} MB.")
    readings = charset_normalizer.from_path(
        path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1
    )
    # Text is never valid UTF-8 by chance, however odd its mix of scripts may look.
    text = min(readings, key=lambda r: "utf_8" not in r.could_be_from_charset, default=None)
    if text is None or "\0" in str(text):
        raise CourseError(f"{path} is not a text file: save it as CSV UTF-8.")

    def split(separator: str) -> Rows:
        lines = io.StringIO(str(text), newline=None)
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        return [cells for row in rows if any(cells := [cell.strip() for cell in row])]

    try:
        return {separator: split(separator) for separator in ",;\t|"}
    except csv.Error as error:
        raise CourseError(f"{path} is not a CSV file: {error}.") from None


def write_table(rows: Iterable[Iterable[object]], separator: str = ",") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(map(_inert, row) for row in rows)
    return text.getvalue().encode()


def number(cell: str) -> float | None:
    """The last point or comma is the decimal one. Any before it separate thousands."""
    if not re.fullmatch(r"-?\d+([.,]\d{3})*([.,]\d+)?", cell):
        return None
    *whole, last = re.split("[.,]", cell)
    return float(f"{''.join(whole)}.{last}" if whole else last)


def whole_number(cell: str) -> str:
    """An id, without the ".0" that a spreadsheet gives it by saving it as a float."""
    return re.sub(r"^(\d+)\.0$", r"\1", cell)


def key(heading: str) -> str:
    """What is left of a heading however it was spaced, punctuated or capitalised."""
    return re.sub(r"[\W_]", "", heading.casefold())


def _inert(value: object) -> str:
    """A spreadsheet would run text such as =1+1. After an apostrophe it stays text."""
    text = "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
    risky = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if risky and text != "-" and number(text) is None else text
