"""The virtual environment that start.py installs into: where it is, and how it is made."""

import hashlib
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from course import CourseError
from course.install.steps import Steps

# Windows allows a path 259 characters, of which PyTorch's deepest file takes 167.
LONGEST_ON_WINDOWS = 259 - 167 - len("/Lib/site-packages/")


@dataclass(frozen=True)
class Environment:
    folder: Path

    @classmethod
    def of(cls, root: Path) -> "Environment":
        """root/.venv, or else a folder of its own, away from the course.

        On Windows the course's folder is often too deep, and synced by OneDrive.
        """
        chosen, on_windows = os.environ.get("COURSE_ENVIRONMENTS"), sys.platform == "win32"
        if not (chosen or on_windows or os.pathsep in str(root)):  # `venv` refuses such a path
            return cls(root / ".venv")
        # Not AppData, which the Microsoft Store's Python redirects to a far longer path.
        parent = (
            Path(chosen).expanduser().absolute() if chosen else Path.home() / ".control-with-rl"
        )
        folder = parent / hashlib.sha256(bytes(root)).hexdigest()[:8]
        if on_windows and len(str(folder)) > LONGEST_ON_WINDOWS:
            raise CourseError(
                f"{folder} is too long a path to hold PyTorch on Windows. Set the variable "
                r"COURSE_ENVIRONMENTS to a short one, such as C:\envs, and start again."
            )
        return cls(folder)

    @property
    def python(self) -> Path:
        return self.folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")

    @property
    def packages(self) -> Path:
        """Found by looking, since another version of Python may have made the environment."""
        on_windows = self.folder / "Lib" / "site-packages"
        return next(self.folder.glob("lib/python*/site-packages"), on_windows)

    @property
    def downloads(self) -> Path:
        """Holds the log and the downloads until the installation has succeeded."""
        return self.folder.with_name(f"{self.folder.name}_cache")

    def is_usable(self) -> bool:
        return self.python.exists() and (self.packages / "pip").is_dir()

    def create(self, steps: Steps) -> None:
        command = [sys.executable, "-m", "venv", "--clear", str(self.folder)]
        if not steps.run("Making an environment", command):
            raise steps.failure(
                f"This Python cannot make an environment in {self.folder}. "
                "On Debian or Ubuntu, install the package python3-venv, and start again."
            )

    def spell_path_in_ascii(self) -> None:
        """The file that points to the course is UTF-8, but Python 3.11 reads it as local text."""
        for file in self.packages.glob("*control_with_rl.pth"):
            if not (root := file.read_text("utf-8").rstrip("\r\n")).isascii():
                file.write_text(f"import sys; sys.path.append({root!a})\n", "ascii")
