"""Where hand-ins come from, and where grades go back to. Each platform has a module."""

from collections.abc import Collection
from pathlib import Path

from course import CourseError
from course.grading.platforms import canvas, folders, moodle
from course.grading.platforms.base import Arrival, Roster
from course.grading.platforms.files import File
from course.grading.platforms.spreadsheet import Rows, read_tables


def attribute(files: list[File], roster: Roster | None, *, is_zip: bool) -> list[Arrival]:
    """Who sent each file."""
    listed = roster.students.values() if roster else []
    canvas_ids = {value for who in listed for value in who.values("canvas")}
    by_path = dict(zip(_unwrapped(files, is_zip), files, strict=True))
    arrivals = []
    for path, file in by_path.items():
        if found := _from_platform(file, path, canvas_ids) or folders.arrival(file, path, by_path):
            arrivals.append(found)
        elif path.lower().endswith(".ipynb"):
            raise CourseError(f"Whose is {path}? Put it in a folder named after its student.")
    is_moodle = all(each.origin.platform == "moodle" for each in arrivals)
    return moodle.anonymised(arrivals) if is_moodle else arrivals


def _from_platform(file: File, path: str, canvas_ids: Collection[str] = ()) -> Arrival | None:
    return moodle.arrival(file, path) or canvas.arrival(file, path, canvas_ids)


def _unwrapped(files: list[File], is_zip: bool) -> list[str]:
    """Zipping a folder, or unpacking a platform's zip, often puts one more folder around it all."""
    paths = [file.path for file in files]
    inner = [path.partition("/")[2] for path in paths]
    if not all(inner) or len({path.partition("/")[0] for path in paths}) != 1:
        return paths
    if moodle.arrival(files[0], paths[0]):
        return paths
    is_deep = is_zip and all(path.count("/") >= 2 for path in inner if ".ipynb" in path)
    return inner if is_deep or all(map(_from_platform, files, inner)) else paths


def read_roster(path: Path) -> Roster:
    """Names hold commas, so counting separators misleads: take the one that reads best."""
    tables = read_tables(path)
    readings = [r for separator in tables if (r := _read(path, tables[separator], separator))]
    if not readings:
        raise CourseError(
            f"{path} has no header row that names its students: give it a column called "
            "id, username, email or name, or use the platform's own export."
        )

    def merit(roster: Roster) -> tuple[int, bool, int]:
        body = tables[roster.separator][-len(roster.rows) :]
        fits_its_header = max(map(len, body)) == len(body[0])
        characters = sum(len(cell) for row in tables[roster.separator] for cell in row)
        return sum(map(bool, roster.rows[0])), fits_its_header, -characters

    best = max(readings, key=merit)
    if not best.students:
        raise CourseError(f"{path} lists no students below its header.")
    return best


def _read(path: Path, table: Rows, separator: str) -> Roster | None:
    width = max(map(len, table), default=0)
    table = [row + [""] * (width - len(row)) for row in table]
    used = [i for i in range(width) if any(row[i] for row in table)]
    table = [[row[i] for i in used] for row in table]
    readings = (module.read_roster(path, table, separator) for module in (canvas, moodle, folders))
    return next(filter(None, readings), None)
