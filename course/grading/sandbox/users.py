"""Confine by file permissions: root runs each worker as a user who owns nothing else.

This needs neither Landlock nor seccomp. It changes permissions for good, so it is for a container.
"""

import contextlib
import errno
import os
import secrets
import shutil
import stat
import sys
from collections.abc import Collection, Iterator
from pathlib import Path

import psutil

from course import CourseError

_IDS = range(40_000, 60_000)  # a container may have none above 65,535
_SHARED = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")  # where any user may write
_MAX_TASKS = 512  # threads and processes
_SWEEPS = 20
_REACHING_OUT = frozenset(
    ("os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "subprocess.Popen")
    + ("socket.__new__", "socket.getaddrinfo", "socket.gethostbyname")
)


def fence(folder: Path, readable: Collection[Path]) -> dict[str, int]:
    """Shut other users out of everything in this folder but `readable`.

    Returns, by path, the kinds of access that must now be denied, as `os.access` takes them.
    """
    if os.geteuid() != 0:
        raise CourseError("Only root can run students' code as a user of its own.")
    return dict(_fence(folder.resolve(), {path.resolve() for path in readable}))


def _fence(path: Path, readable: set[Path]) -> Iterator[tuple[str, int]]:
    if path in readable or path.is_symlink():  # a link may lead out of the folder
        yield str(path), os.W_OK
    elif any(each.is_relative_to(path) for each in readable):
        path.chmod(0o711)
        yield str(path), os.R_OK | os.W_OK
        for entry in path.iterdir():
            yield from _fence(entry, readable)
    else:
        path.chmod(path.stat().st_mode & stat.S_IRWXU)
        yield str(path), os.R_OK | os.W_OK | os.X_OK


@contextlib.contextmanager
def temporary_user() -> Iterator[int]:
    """An id that nothing has. What it leaves behind is removed, so no later worker can find it."""
    import pwd

    taken = {entry.pw_uid for entry in pwd.getpwall()}
    taken.update(owner for _, owner in (*_processes(), *_shared_files()))
    user = secrets.choice([each for each in _IDS if each not in taken])
    try:
        yield user
    finally:
        _end_processes(user)
        for path in (path for path, owner in _shared_files() if owner == user):
            with contextlib.suppress(OSError, RecursionError):
                if stat.S_ISDIR(path.lstat().st_mode):
                    shutil.rmtree(path)
                else:
                    path.unlink()


def become(user: int, scratch: Path) -> None:
    """Give up root for good, and own nothing but the scratch folder."""
    import resource

    for path in (scratch, *scratch.rglob("*")):
        os.chown(path, user, user)
    resource.setrlimit(resource.RLIMIT_NPROC, (_MAX_TASKS, _MAX_TASKS))
    os.umask(0o077)
    os.setgroups([])
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)


def refuse_to_reach_out() -> None:
    """Without seccomp, have Python refuse what it would, so that honest code gets the same marks.

    This is no barrier to code that sets out to pass it.
    """

    def refuse(event: str, _: object) -> None:
        if event in _REACHING_OUT:
            raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))

    sys.addaudithook(refuse)
    # Under seccomp this one raises nothing, and returns as if the shell could not be started.
    os.system = lambda command: 127 << 8


def _end_processes(user: int) -> None:
    for _ in range(_SWEEPS):  # one may start another before it is ended
        if not (left := [process for process, owner in _processes() if owner == user]):
            return
        for process in left:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


def _processes() -> Iterator[tuple[psutil.Process, int]]:
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(pid)
            yield process, process.uids().real


def _shared_files() -> Iterator[tuple[Path, int]]:
    for folder in map(Path, _SHARED):
        for path in folder.glob("*"):
            with contextlib.suppress(FileNotFoundError):
                yield path, path.lstat().st_uid
