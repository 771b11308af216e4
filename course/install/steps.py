"""Run the installation's commands, with one line of progress each and their output in a log."""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path

from course import CourseError

_LINES_SHOWN = 15  # of a command that failed


class Steps:
    def __init__(self, folder: Path, log: Path) -> None:
        self.folder, self.log = folder, log
        self._start = 0  # of the latest command's output, in the log
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_bytes(b"")

    def run(
        self, title: str, command: list[str], variables: Mapping[str, str] | None = None
    ) -> bool:
        """Returns whether the command succeeded. Raises if it was killed."""
        self._start, began = self.log.stat().st_size, time.monotonic()
        print(f"  {title}", end="", flush=True)
        with (
            self.log.open("ab") as log,
            subprocess.Popen(
                command,
                cwd=self.folder,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            ) as process,
        ):
            while not _has_ended(process):
                _redraw(f"  {title}: {time.monotonic() - began:.0f} s{activity(self._output())}")
        _redraw(f"  {title}")
        print(
            ": not possible" if process.returncode else f": {time.monotonic() - began:.0f} s",
            flush=True,
        )
        if process.returncode not in (0, 1, 2):  # those are the statuses of pip and uv themselves
            raise self.failure("The installation was killed. The next start finishes it.")
        return not process.returncode

    def failure(self, advice: str) -> CourseError:
        """An error that quotes the end of what the latest command said."""
        quoted = "".join(f"    {line}\n" for line in self._output().splitlines()[-_LINES_SHOWN:])
        return CourseError(f"\n{quoted}\n{advice} The whole log is {self.log}.")

    def _output(self) -> str:
        return self.log.read_bytes()[self._start :].decode(errors="replace")


def activity(output: str) -> str:
    """What uv or pip is busy with, going by its output so far."""
    begun = re.findall(r"^ *Downloading ([\w.-]+?)(?:-\d\S*)? \((.+)\)", output, re.MULTILINE)
    done = set(re.findall(r"^ *Downloaded (\S+)", output, re.MULTILINE))
    waiting = [f"{name} ({size})" for name, size in begun if name not in done]
    if not waiting or "Installing collected packages" in output:
        return ""
    return f", downloading {waiting[-1]}"


def _has_ended(process: subprocess.Popen[bytes]) -> bool:
    try:
        process.wait(timeout=0.25)
    except subprocess.TimeoutExpired:
        return False
    return True


def _redraw(line: str) -> None:
    if sys.stdout.isatty():
        width = shutil.get_terminal_size().columns - 1
        print(f"\r{' ' * width}\r{line[:width]}", end="", flush=True)
