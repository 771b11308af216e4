"""Keep a training's result beside the notebook, until the code behind it changes."""

import contextlib
import hashlib
import os
import pickle
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import torch

import lib
from course.widgets.fingerprint import CannotTellError, fingerprint
from course.widgets.surroundings import file_digest, watching
from lib._support.files import write_atomically
from lib._support.progress import in_kernel

Result = TypeVar("Result")

FOLDER = Path(".remembered").absolute()  # a kernel starts in its notebook's folder
MOST_BYTES = 200 * 2**20  # in the folder; the results that were used longest ago go first
_LIB = Path(lib.__file__).parent
_NUMERICAL_PACKAGES = ("numpy", "scipy", "torch", "mujoco", "numba")


def _library_digest() -> str:
    """Of lib's source and data. MuJoCo opens its models out of Python's sight."""
    files = [*_LIB.rglob("*.py"), *_LIB.glob("_data/assets/**/*"), *_LIB.parent.glob("assets/**/*")]
    return fingerprint(tuple(map(file_digest, sorted(files))))


_LOADED_LIBRARY = _library_digest()


class _Memory:
    def __call__(self, function: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Result:
        """`function(*args, **kwargs)`, or its result from an earlier run of the same code.

        The function must return all that it makes. What it prints or draws is not kept.
        """
        return _call(function, args, kwargs, reuse=True)

    def again(self, function: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Result:
        """Run it in any case, and keep the new result."""
        return _call(function, args, kwargs, reuse=False)


remembered = _Memory()


def _call(function: Callable[..., Result], args: Any, kwargs: Any, reuse: bool) -> Result:
    if not callable(function):
        raise TypeError(
            "remembered takes a function and then its arguments, as in remembered(train, 5): "
            f"got {type(function).__name__}"
        )
    if not in_kernel() or "NBGRADER_EXECUTION" in os.environ:
        return function(*args, **kwargs)
    name = getattr(function, "__name__", "<lambda>").replace("<lambda>", "this run")
    path, obstacle = None, ""
    try:
        path = _path(function, args, kwargs)
    except CannotTellError as error:
        obstacle = str(error)
    if path and reuse and (kept := _load(path)):
        result, seconds = kept
        print(
            f"Reused the result of {name} (a run of {seconds:.1f} s), since its code is unchanged. "
            "For a new run, write remembered.again in place of remembered."
        )
        return result

    start = time.perf_counter()
    with watching() as surroundings:
        result = function(*args, **kwargs)
    seconds = time.perf_counter() - start
    try:
        if path and _path(function, args, kwargs) != path:
            obstacle = "it changes its arguments or other variables, which reusing it would skip"
        elif path:
            _store(path, pickle.dumps((surroundings, seconds, pickle.dumps(result))))
    except Exception as error:  # whatever stops the keeping must not cost the result
        obstacle = str(error)
    if obstacle:
        print(f"The result of {name} is not kept for next time: {obstacle}.")
    return result


def _path(function: Callable[..., Any], args: Any, kwargs: Any) -> Path:
    if _library_digest() != _LOADED_LIBRARY:
        raise CannotTellError("lib has changed since the kernel started")
    versions = sys.version, *map(version, _NUMERICAL_PACKAGES)
    modes = str(torch.get_default_dtype()), torch.is_grad_enabled()
    return FOLDER / fingerprint((versions, modes, _LOADED_LIBRARY, function, args, kwargs))


def _load(path: Path) -> tuple[Any, float] | None:
    with contextlib.suppress(Exception):  # a file that cannot be read is a result that is not there
        checksum, _, data = path.read_bytes().partition(b"\n")
        if checksum != _checksum(data):
            return None
        surroundings, seconds, pickled = pickle.loads(data)
        if surroundings.are_unchanged():
            result = pickle.loads(pickled)
            surroundings.advance_generators()
            with contextlib.suppress(OSError):
                path.touch()
            return result, seconds
    return None


def _store(path: Path, data: bytes) -> None:
    content = _checksum(data) + b"\n" + data
    if len(content) > MOST_BYTES:
        raise ValueError(f"it is larger than {MOST_BYTES / 2**20:.0f} MB")
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / ".gitignore").write_text("*\n", encoding="utf-8")
    write_atomically(path, content)
    room = MOST_BYTES - len(content)
    others = set(FOLDER.glob("[!.]*")) - {path}
    for other in sorted(others, key=os.path.getmtime, reverse=True):
        room -= other.stat().st_size
        if room < 0:
            other.unlink()


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()
