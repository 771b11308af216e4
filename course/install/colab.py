"""What a lesson's first cell runs in Colab, once it has unpacked the course's files."""

import importlib
import importlib.metadata
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path


def prepare(folder: Path, requirements: Mapping[str, str]) -> None:
    """Make the course in `folder` importable. `requirements` has pip's argument for each package.

    The kernel is running on Colab's packages, so those stay as they are, whatever their versions.
    """
    if missing := [wanted for name, wanted in requirements.items() if not _is_installed(name)]:
        print(f"Installing {', '.join(missing)}.", flush=True)
        _install(missing, folder / "installed.txt")
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    print("The lesson is ready. Run this cell again whenever the runtime restarts.")


def _is_installed(name: str) -> bool:
    return any(importlib.metadata.distributions(name=name))


def _install(requirements: list[str], constraints: Path) -> None:
    names = {package.name for package in importlib.metadata.distributions() if package.name}
    pins = [f"{name}=={importlib.metadata.version(name)}" for name in sorted(names)]
    # Some of Ubuntu's own packages have versions that pip cannot read, such as 1.1build1.
    readable = re.compile(r"[\w.-]+==[\d.]+((a|b|rc|\.post|\.dev)\d+)*(\+[\w.]+)?")
    constraints.write_text("\n".join(filter(readable.fullmatch, pins)), "utf-8")
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--constraint", str(constraints)]
    done = subprocess.run([*command, *requirements], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(
            f"pip could not add {', '.join(requirements)} to the packages that are here. "
            f"Run this cell again; if it fails again, send your instructor this:\n{done.stderr}"
        )
