"""Notice a call into the modules that hold the answer, under whatever name it is made."""

import functools
import inspect
import re
from collections.abc import Callable, Iterator
from sys import getprofile, setprofile
from types import FrameType
from typing import Any

# These run inside an answer on the checks' behalf, and do none of its work.
_WRAPPERS = (__name__, *(f"course.checks.{name}" for name in ("conforming", "clock", "locating")))


class Watch:
    """What the calls through `over` have reached.

    Attributes:
        borrowed: the first function that belongs to one of those modules.
        references: the exercises whose lent references were called.
        names: those of the learner's functions that ran, and every name that they mention.
    """

    def __init__(self, library: tuple[str, ...]) -> None:
        self.prefixes = tuple(f"{module}." for module in (*library, "course.checks"))
        self.borrowed: str | None = None
        self.references: set[str] = set()
        self.names: set[str] = set()

    def over(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def watched(*arguments: Any, **keywords: Any) -> Any:
            lent = [_unwatched(a) if _is_function(a) else a for a in arguments]
            with _Profile(self._notice):
                return function(*lent, **keywords)

        return watched

    def _notice(self, frame: FrameType, event: str, _: object) -> None:
        if event != "call":
            return
        module = frame.f_globals.get("__name__")
        if module == "__main__":
            self.names.update((frame.f_code.co_name, *frame.f_code.co_names))
        elif not self.borrowed:
            is_check = re.fullmatch(r"course\.lessons\.\w+\.checks", str(module))
            is_barred = f"{module}.".startswith(self.prefixes) and module not in _WRAPPERS
            off_limits = is_check or is_barred
            # An import runs a module's top level, and is no use of it.
            if off_limits and not any(f.f_code.co_name == "<module>" for f in _callers(frame)):
                self.borrowed = f"{module}.{frame.f_code.co_name}"


def present_watch() -> Watch | None:
    """That of the check which is calling the learner's code now, if one is."""
    watch = getattr(getprofile(), "__self__", None)
    return watch if isinstance(watch, Watch) else None


def lend(name: str, right: Callable[..., Any]) -> Callable[..., Any]:
    """The reference of the exercise `name`, in a form that tells a watch when it is called."""

    def reference(*arguments: Any, **keywords: Any) -> Any:
        if watch := present_watch():
            watch.references.add(name)
        return _unwatched(right)(*arguments, **keywords)

    return reference


def is_lent(value: Any) -> bool:
    """Whether `lend` made this."""
    return inspect.isfunction(value) and value.__globals__ is globals()


class _Profile:
    def __init__(self, hook: Any) -> None:
        self.hook = hook

    def __enter__(self) -> None:
        self.previous = getprofile()
        setprofile(self.hook)

    def __exit__(self, *_: object) -> None:
        setprofile(self.previous)


def _callers(frame: FrameType | None) -> Iterator[FrameType]:
    """The frames from this one up to the watched call."""
    while frame is not None and frame.f_globals.get("__name__") != __name__:
        yield frame
        frame = frame.f_back


def _is_function(value: Any) -> bool:
    """Networks and other callable objects are passed as they are, with their attributes."""
    return inspect.isroutine(value) or isinstance(value, functools.partial)


def _unwatched(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function that the check lends to the learner may use whatever it likes."""

    def lent(*arguments: Any, **keywords: Any) -> Any:
        with _Profile(None):
            return function(*arguments, **keywords)

    return lent
