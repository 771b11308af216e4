"""A system with a cost and starts, and a recipe for it. `TASKS` are those of `course train`."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lib.tasks.robots import TASKS
    from lib.tasks.task import Task
    from lib.tasks.training import Training

__all__ = ["TASKS", "Task", "Training"]

_MODULES = {"TASKS": "robots", "Task": "task", "Training": "training"}


def __getattr__(name: str) -> Any:
    """They load MuJoCo, which the early lessons do without, so they wait until they are used."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
