"""PyTorch's CPU build. On Linux, PyPI's build brings gigabytes of CUDA that no lesson uses."""

import os
from pathlib import Path

from course.install.installers import Installer
from course.install.machine import tested_versions

CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def install_cpu_build(installer: Installer, root: Path) -> None:
    """Where that fails, the build that the user's index has comes with the other packages."""
    version, settings = tested_versions(root)["torch"], installer.settings
    if any(installer.environment.packages.glob(f"torch-{version}[+.]*dist-info")):
        return
    # --no-deps: nothing but PyTorch itself comes from PyTorch's index.
    wanted, title = ["--no-deps", f"torch=={version}+cpu"], "Installing PyTorch's CPU build"
    is_confined = bool(settings.keys() & {"index-url", "no-index"})
    has_own_sources = is_confined or settings.keys() & {"extra-index-url", "find-links"}
    if has_own_sources and installer.install(f"{title} from pip's own sources", *wanted):
        return
    index = os.environ.get("COURSE_TORCH_INDEX") or (None if is_confined else CPU_INDEX)
    if index and installer.install(title, "--index-url", index, *wanted):
        return
    print(
        "  PyTorch will come from your usual index, which may add several GB of CUDA libraries.\n"
        "  To avoid that, press Ctrl+C, and see 'PyTorch on Linux' in docs/install.md.",
        flush=True,
    )
