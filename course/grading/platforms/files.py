"""List the files of a folder or a zip. Nothing is unpacked to disk."""

import contextlib
import os
import re
import stat
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from course import CourseError
from course.grading.cells import MAX_FILE_BYTES, Unreadable, printable, read_file

MAX_FILES = 50_000
MAX_ZIP_BYTES = 20 * 2**30  # unpacked


@dataclass(frozen=True)
class File:
    path: str  # below the folder, or in the zip
    modified: float
    read: Callable[[], bytes]


@contextlib.contextmanager
def open_files(source: Path, *, follow_links: bool = True) -> Iterator[list[File]]:
    """The instructor may link to a student's folder. Links inside that are never followed."""
    with contextlib.ExitStack() as stack:
        if source.is_dir():
            files = list(_walk(source, follow_links))
        elif not source.exists():
            raise CourseError(f"There is no folder or file {source}.")
        else:
            try:
                files = _unzip(stack.enter_context(zipfile.ZipFile(source)), source)
            except zipfile.BadZipFile as error:
                raise CourseError(
                    f"{source} is neither a folder nor a whole zip: {error}."
                ) from None
        yield [file for file in files if not _is_clutter(file.path)]


def _is_clutter(path: str) -> bool:
    *folders, name = path.split("/")
    hidden = any(part.startswith((".", "__MACOSX", "__pycache__")) for part in (*folders, name))
    return hidden or name.lower() in ("thumbs.db", "desktop.ini")


def _walk(folder: Path, follow_links: bool) -> Iterator[File]:
    count = 0
    for entry in sorted(folder.iterdir()):
        is_folder = (follow_links or not entry.is_symlink()) and entry.is_dir()
        inside = (Path(top, name) for top, _, names in os.walk(entry) for name in sorted(names))
        for path in inside if is_folder else [entry]:
            if (count := count + 1) > MAX_FILES:
                raise CourseError(f"{folder} holds more than {MAX_FILES:,} files.")
            name = printable(path.relative_to(folder).as_posix())
            yield File(name, path.lstat().st_mtime, partial(_read_plain_file, path))


def _read_plain_file(path: Path) -> bytes:
    if not stat.S_ISREG(path.lstat().st_mode):
        raise Unreadable("it is a link or a device, not a file")
    return read_file(path)


def _unzip(archive: zipfile.ZipFile, source: Path) -> list[File]:
    members = archive.infolist()
    if len(members) > MAX_FILES:
        raise CourseError(f"{source} holds more than {MAX_FILES:,} files.")
    if sum(member.file_size for member in members) > MAX_ZIP_BYTES:
        raise CourseError(f"{source} unpacks to more than {MAX_ZIP_BYTES >> 30} GB.")
    files = []
    for member in members:
        path = member.filename.replace("\\", "/")
        if re.match("/|[A-Za-z]:/", path) or ".." in path.split("/"):
            raise CourseError(f"{source} holds a path that leaves its folder: {path!r}.")
        if not path.endswith("/"):
            modified = float("{:04}{:02}{:02}{:02}{:02}{:02}".format(*member.date_time))
            files.append(
                File(str(PurePosixPath(path)), modified, partial(_read_member, archive, member))
            )
    return files


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("it is packed by an unusual method")  # whose output has no bound
    try:
        with archive.open(member) as file:
            return file.read(MAX_FILE_BYTES + 1)
    except Exception as error:  # zlib's, or zipfile's for a bad checksum or a password
        raise Unreadable(f"it cannot be unpacked ({error})") from None
