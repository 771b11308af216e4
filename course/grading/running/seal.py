"""Undo what a student's cells have changed in the course's own modules."""

import sys
from collections.abc import Iterable
from types import FunctionType
from typing import Any

_PACKAGES = ("course.checks.", "course.lessons.", "lib.")


class Seal:
    """The attributes of the checks and of `lib` as they are now, to put back before each probe.

    The judge is out of a student's reach, but the probe is not, and it is the probe that notices
    an answer which only calls `lib`.
    """

    def __init__(self, exercises: Iterable[object]) -> None:
        modules = [m for name, m in sys.modules.items() if f"{name}.".startswith(_PACKAGES)]
        machinery = [
            member
            for module in modules
            for member in vars(module).values()
            if isinstance(member, type | FunctionType)
            and member.__module__ == module.__name__
            and module.__name__.startswith("course.")
        ]
        classes = [member for member in machinery if isinstance(member, type)]
        self._namespaces = [(vars(each), dict(vars(each))) for each in (*modules, *exercises)]
        self._classes: list[tuple[type, dict[str, Any]]] = [(c, dict(vars(c))) for c in classes]
        self._bodies = [(f, f.__code__) for f in machinery if isinstance(f, FunctionType)]

    def restore(self) -> None:
        for namespace, sealed in self._namespaces:
            namespace.update(sealed)
        for cls, sealed in self._classes:
            for name in vars(cls).keys() - sealed.keys():
                delattr(cls, name)
            for name, value in sealed.items():
                if vars(cls).get(name) is not value:
                    setattr(cls, name, value)
        for function, body in self._bodies:
            if function.__code__ is not body:
                function.__code__ = body
