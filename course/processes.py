"""Getting along with other processes, on every system."""

import itertools
import os
import signal
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any


def run_in_foreground(command: list[str], **options: Any) -> int:
    """Ctrl+C reaches the program too, and is its to handle: JupyterLab asks before it stops."""
    with subprocess.Popen(command, **options) as process:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        return process.wait()


def run_in_background(command: list[str]) -> None:
    """Start a silent program at the lowest priority. Neither Ctrl+C nor our own end stops it."""
    silent: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    if sys.platform == "win32":
        flags = subprocess.IDLE_PRIORITY_CLASS | subprocess.CREATE_NO_WINDOW
        subprocess.Popen(command, creationflags=flags, **silent)
    else:
        subprocess.Popen(command, process_group=0, preexec_fn=lambda: os.nice(19), **silent)


@contextmanager
def exclusive(lock: Path, waiting: str) -> Iterator[None]:
    """One process at a time. SQLite's lock is portable, and ends when its holder is killed."""
    lock.parent.mkdir(parents=True, exist_ok=True)
    lock.touch()
    with closing(sqlite3.connect(lock, timeout=1)) as connection:
        for attempt in itertools.count():
            try:
                connection.execute("BEGIN EXCLUSIVE")
                break
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise OSError(f"{lock} cannot be locked: {error}") from None
                if attempt == 0:
                    print(waiting, flush=True)
        yield
