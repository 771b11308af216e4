"""Open JupyterLab on a folder."""

import os
import shlex
import sys
import sysconfig
from pathlib import Path

from course.processes import run_in_foreground

# These hide the instructors' menus, and the question about Jupyter's news.
STUDENTS_SETTINGS = str(Path(__file__).parent / "study" / "jupyter")


def open_lab(folder: Path, page: str, lab_options: list[str], *, for_student: bool = False) -> int:
    command = [
        sys.executable, "-m", "jupyterlab",
        f"--ServerApp.root_dir={folder.resolve()}",
        f"--LabApp.default_url={page}",
    ]  # fmt: skip
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in a container
        command.append("--allow-root")
    if os.name != "nt" and not sys.stdout.isatty():
        # Jupyter would now make its terminals login shells, and on Debian those reset PATH.
        shell = shlex.quote(os.environ.get("SHELL") or "sh")
        command.append(f"--ServerApp.terminado_settings=shell_command={shell}")
    inherited = os.environ.get("JUPYTER_CONFIG_PATH", "").split(os.pathsep)
    settings = [folder for folder in inherited if folder not in ("", STUDENTS_SETTINGS)]
    environment = os.environ | {
        # JupyterLab's terminal must find `course`, and its kernel must be this Python.
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")]),
        "JUPYTER_PREFER_ENV_PATH": "1",
        "JUPYTER_CONFIG_PATH": os.pathsep.join(settings + [STUDENTS_SETTINGS] * for_student),
    }
    return run_in_foreground([*command, *lab_options], env=environment, cwd=folder)
