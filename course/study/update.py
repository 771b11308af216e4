"""`course update`: replace each outdated notebook in a learner's folder, and keep the old file."""

import contextlib
import itertools
import json
import stat
from pathlib import Path

from course import CourseError
from course.grading.cells import Unreadable, read_file, read_notebook
from course.study.finding import BACKUPS, copies_in
from course.study.merge import merge
from course.study.trust import pass_on_trust
from course.study.versions import has_changed
from lib._support import resources
from lib._support.files import write_atomically


def out_of_date(folder: Path) -> list[str]:
    names = []
    for lesson, copies in copies_in(folder).items():
        for path in copies:
            with contextlib.suppress(Unreadable):
                if has_changed(lesson, read_notebook(read_file(path))):
                    names.append(lesson)
    return list(dict.fromkeys(names))


def announce(folder: Path) -> None:
    if changed := out_of_date(folder):
        print(f"There is a new version of {', '.join(changed)}: run `course update`.")


def update_all(folder: Path) -> bool:
    """False if a file had to be left as it is."""
    ours = resources.find("notebooks")
    if folder.resolve() in (ours, ours.with_name("solutions")):
        raise CourseError(f"{folder} holds the course's own files. Name the folder of your copies.")
    updated, left = 0, 0
    for lesson, copies in copies_in(folder).items():
        for path in copies:
            try:
                updated += _update(lesson, path, folder)
            except (Unreadable, OSError) as problem:
                left += 1
                print(f"{path} is left as it is: {problem}.")
    if updated:
        print("If one of them is open in JupyterLab, choose File ▸ Reload Notebook from Disk.")
    elif not left:
        print(f"Your lessons in {folder} are up to date.")
    return not left


def _update(lesson: str, path: Path, folder: Path) -> bool:
    content = read_file(path)
    if not has_changed(lesson, read_notebook(content)):
        return False
    notebook, notes = merge(lesson, content)
    names = (folder / BACKUPS / f"{path.stem}-{number}.ipynb" for number in itertools.count(1))
    backup = next(name for name in names if not name.exists())
    mode = stat.S_IMODE(path.stat().st_mode)
    merged = json.dumps(notebook, indent=1).encode()
    for target, written in (backup, content), (path, merged):
        write_atomically(target.resolve(), written)  # a link stays a link
        target.chmod(mode)
    pass_on_trust(content, merged)
    print(f"{path} is updated. The old file is {backup.relative_to(folder)}.")
    if notes:
        print(f'    Search it for "Updated." to find the notes on your work ({notes} in all).')
    return True
