"""Which versions of the packages exist for this machine."""

import platform
import re
import sys
import sysconfig
from pathlib import Path

from course import CourseError


def tested_versions(root: Path) -> dict[str, str]:
    """What constraints.txt pins, by package."""
    text = (root / "constraints.txt").read_text("utf-8")
    return dict(re.findall(r"^([\w.-]+)==([\w.]+)", text, re.MULTILINE))


def tested_versions_fit() -> bool:
    """Whether constraints.txt can be installed here. Raises if no version of the course can."""
    system, machine = platform.system(), platform.machine().lower()
    processors = {
        "Linux": ("x86_64", "aarch64") if platform.libc_ver()[0] == "glibc" else (),
        "Darwin": ("arm64",),
        "Windows": ("amd64",),
    }
    if machine not in processors.get(system, ()) or sys.maxsize < 2**32:
        raise CourseError(
            f"PyTorch or MuJoCo has no build for this Python ({sysconfig.get_platform()}): "
            "the course needs 64-bit Python on x86 Windows, Apple silicon, or Linux with glibc."
        )
    if system != "Darwin" or int(platform.mac_ver()[0].split(".")[0]) >= 14:
        return True
    print("The tested PyTorch has no build for this Mac, so it gets the newest versions that fit.")
    return False
