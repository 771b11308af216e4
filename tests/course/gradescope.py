"""A folder laid out as Gradescope's /autograder, and a kernel that lacks what a container may."""

import ctypes
import errno
import json
import os
import platform
import shutil
import site
import stat
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

from course.grading.sandbox import kernel
from tests.course.submissions import encoded

# By the number of a system call: the error that it gives instead of running. 0 feigns success.
ON_ARM = platform.machine() == "aarch64"
NO_LANDLOCK = dict.fromkeys((444, 445, 446), errno.ENOSYS)
NO_CHANGE_OF_USER = {147 if ON_ARM else 117: 0}
NO_PERMISSIONS = dict.fromkeys((53, 452) if ON_ARM else (90, 268, 452), 0)
PRCTL = 167 if ON_ARM else 157


def public_python():
    """This version of Python, where users other than root can read it. None if there is none."""
    for path in (sys.executable, "/usr/bin/python{}.{}".format(*sys.version_info)):
        real = Path(path).resolve()
        places = [real, *map(Path, site.getsitepackages()[:1])]
        if real.exists() and all(
            f.stat().st_mode & stat.S_IXOTH for p in places for f in p.parents
        ):
            return real
    return None


class Autograder:
    """As after setup.sh, except that it borrows the packages that the tests run with."""

    def __init__(self, archive, root):
        self.root, self.source = root, root / "source"
        with zipfile.ZipFile(archive) as packed:
            for member in packed.infolist():
                Path(packed.extract(member, self.source)).chmod(member.external_attr >> 16)
        shutil.copy(self.source / "run_autograder", root)
        venv = self.source / ".venv"
        subprocess.run([public_python(), "-m", "venv", "--without-pip", venv], check=True)
        packages = next(venv.glob("lib/python*/site-packages"))
        (packages / "course.pth").write_text("\n".join([str(self.source), *site.getsitepackages()]))

    def run(self, files, *, calls=NO_LANDLOCK, seccomp=False):
        """Hand in these files, by name. Returns results.json. A `Path` is handed in as a link."""
        for name in ("submission", "results"):
            shutil.rmtree(self.root / name, ignore_errors=True)
            (self.root / name).mkdir()
            (self.root / name).chmod(0o777)  # the specification promises no permissions
        write_files(self.root / "submission", files)
        metadata = {
            "id": 1,
            "users": [{"email": "student@example.com"}],
            "previous_submissions": [],
        }
        (self.root / "submission_metadata.json").write_text(json.dumps(metadata))
        with (self.root / "results/stdout").open("w") as stdout:
            subprocess.run(
                [self.root / "run_autograder"],
                cwd=self.root,
                env={"PATH": os.defpath, "AUTOGRADER_ROOT": str(self.root)},
                stdout=stdout,
                stderr=stdout,
                preexec_fn=lambda: _take_away(calls, seccomp),
                timeout=600,
            )
        print((self.root / "results/stdout").read_text())
        return json.loads((self.root / "results/results.json").read_bytes())


def write_files(folder, files):
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            path.symlink_to(content)
        else:
            path.write_bytes(encoded(content))
            os.utime(path, (0, 0))


def _take_away(calls, seccomp):
    """A filter that every process below this one inherits."""
    load, if_equal, give, fail, allow = 0x20, 0x15, 0x06, 0x50000, 0x7FFF0000
    steps = [(load, 0, 0, 0)]
    for number, error in calls.items():
        steps += [(if_equal, 0, 1, number), (give, 0, 0, fail | error)]
    if not seccomp:
        steps += [(if_equal, 0, 3, PRCTL), (load, 0, 0, 16)]
        steps += [(if_equal, 0, 1, kernel.PR_SET_SECCOMP), (give, 0, 0, fail | errno.EINVAL)]
    steps.append((give, 0, 0, allow))
    code = ctypes.create_string_buffer(b"".join(struct.pack("=HBBI", *step) for step in steps))
    kernel.prctl(kernel.PR_SET_NO_NEW_PRIVS, 1)
    kernel.prctl(kernel.PR_SET_SECCOMP, 2, struct.pack("HP", len(steps), ctypes.addressof(code)))
