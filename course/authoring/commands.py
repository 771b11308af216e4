"""The subcommands of `course` that make lessons and what is handed out with them."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path


def new(options: argparse.Namespace) -> int:
    from course.authoring.new import new

    settings = {key: getattr(options, key) for key in ("guided", "points", "title", "summary")}
    for name in new(_checkout(), options.lesson, options.exercise, **settings):
        print(f"{name} written")
    print("If the notebook is open in JupyterLab, choose File ▸ Reload Notebook from Disk.")
    print(f"Edit it and its checks, then run `course build {options.lesson}`.")
    return 0


def build(options: argparse.Namespace) -> int:
    from course.authoring.build import build

    stale = build(_checkout(), options.lessons, check=options.check)
    for name in stale:
        print(
            f"notebooks/{name} {'is out of date: run `course build`' if options.check else 'built'}"
        )
    if not stale:
        print("notebooks/ is up to date.")
    return 1 if stale and options.check else 0


def bundle(options: argparse.Namespace) -> int:
    from course.authoring.bundle import bundle
    from lib._support import resources

    lessons = bundle(resources.find("notebooks").parent, options.zip, options.lessons)
    print(f"{options.zip} holds {', '.join(lessons)}.")
    return 0


def book(options: argparse.Namespace) -> int:
    from course.book import build_book

    warnings = build_book(_checkout(), options.out, options.lessons, fresh=options.fresh)
    print(warnings, end="", file=sys.stderr)
    print(f"Open {(options.out / 'index.html').resolve().as_uri()}")
    return 1 if warnings else 0


def _checkout() -> Path:
    from lib._support import resources

    return Path.cwd() if Path("solutions").is_dir() else resources.find("notebooks").parent


def add_authoring_commands(command: Callable[..., argparse.ArgumentParser]) -> None:
    sub = command(new, "Add a lesson, or an exercise to a lesson.")
    sub.add_argument("lesson", help="such as 14_sac; or the number of a lesson that exists")
    sub.add_argument("exercise", nargs="?", help="the function that students will write")
    sub.add_argument("--guided", action="store_true", help="students can read and borrow an answer")
    sub.add_argument("--points", type=float, default=2, help="of the exercise; default: 2")
    sub.add_argument("--title", help="of a new lesson")
    sub.add_argument("--summary", help="of a new lesson, in one sentence")

    sub = command(build, "Make the students' notebooks/ from solutions/.")
    sub.add_argument("lessons", nargs="*", help="default: all")
    sub.add_argument("--check", action="store_true", help="change nothing; fail if out of date")

    sub = command(bundle, "Make a zip for students, with no answers in it.")
    sub.add_argument("zip", type=Path)
    sub.add_argument("lessons", nargs="*", help="default: all")

    sub = command(book, "Make the web book, with the worked answers in it.")
    sub.add_argument("lessons", nargs="*", help="default: all")
    sub.add_argument("--out", type=Path, default=Path("book"), metavar="DIR", help="default: book")
    sub.add_argument("--fresh", action="store_true", help="run unchanged lessons again too")
