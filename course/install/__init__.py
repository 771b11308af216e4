"""What start.py does. It runs before the installation, so it uses the standard library only."""

import hashlib
import io
import shutil
import subprocess
import sys
from pathlib import Path

from course import CourseError
from course.install.environment import Environment
from course.install.installers import Installer, installers
from course.install.machine import tested_versions_fit
from course.install.pytorch import install_cpu_build
from course.install.steps import Steps
from course.processes import exclusive, run_in_background, run_in_foreground

ROOT = Path(__file__).resolve().parents[2]


def main(arguments: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a folder's name may not fit its encoding
        sys.stdout.reconfigure(errors="replace")
    testing = arguments[:1] == ["test"]
    try:
        python = str(install(ROOT, "test" if testing else ""))
    except (CourseError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nInterrupted. The next start finishes the installation.", file=sys.stderr)
        return 130
    if testing:
        workers = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadgroup"]
        return run_in_foreground([python, "-m", "pytest", *workers, *arguments[1:]], cwd=ROOT)
    # -P: a folder named `course` or `lib` where the user stands must not shadow ours.
    command = arguments or ["start", str(ROOT / "work")]
    return run_in_foreground([python, "-P", "-m", "course", *command])


def install(root: Path, extra: str) -> Path:
    """Make an environment hold the course in `root` and that optional extra. Returns its Python."""
    environment = Environment.of(root)
    folder = environment.folder
    recipe = b"".join((root / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    fingerprint = hashlib.sha256(recipe + bytes(root)).hexdigest()
    stamps = {folder / "installed", folder / f"installed-{extra}".rstrip("-")}
    unfinished = folder / "unfinished"

    def ready() -> bool:
        current = all(stamp.is_file() and stamp.read_text() == fingerprint for stamp in stamps)
        return current and environment.python.exists() and not unfinished.exists()

    if ready():
        return environment.python
    pinned = tested_versions_fit()
    with exclusive(folder.with_name(".install.lock"), "Another start is installing. Waiting."):
        if ready():
            return environment.python
        print(f"Installing the course into {folder}. Later starts skip this.", flush=True)
        steps = Steps(root, environment.downloads / "install.log")
        # A package that was killed halfway through its installation passes for a whole one.
        if unfinished.exists() or not environment.is_usable():
            environment.create(steps)
        unfinished.touch()
        succeeded = any(
            _install_with(installer, root, extra, pinned)
            for installer in installers(environment, steps)
        )
        environment.spell_path_in_ascii()
        unfinished.unlink()
        if not succeeded:
            raise steps.failure("The installation stopped. Mend the cause, and start again.")
        shutil.rmtree(environment.downloads, ignore_errors=True)
        _compile(environment, wait=extra == "test")
        for stamp in stamps:
            stamp.write_text(fingerprint)
    return environment.python


def _install_with(installer: Installer, root: Path, extra: str, pinned: bool) -> bool:
    if sys.platform == "linux":
        install_cpu_build(installer, root)
    pins = ["--constraint", "constraints.txt"] if pinned else []
    target = f".[{extra}]" if extra else "."
    return installer.install("Installing the packages", *pins, "--editable", target)


def _compile(environment: Environment, *, wait: bool) -> None:
    """Python compiles what it imports, so a student need not wait for this.

    It is still done, since confined grading cannot store what it compiles.
    """
    command = [str(environment.python), "-m", "compileall", "-qq", "-j0", str(environment.packages)]
    if wait:
        print("  Compiling them", flush=True)
        subprocess.call(command, stderr=subprocess.DEVNULL)
    else:
        run_in_background(command)
