"""Guard a user's function where it enters the library."""

from collections.abc import Callable
from typing import Any

from lib._support.arrays import copy_of


class _Pure:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def __call__(self, *arguments: Any) -> Any:
        return copy_of(self.function(*map(copy_of, arguments)))


def pure(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function on copies, so that it may edit its arguments and reuse its result's memory."""
    return function if isinstance(function, _Pure) else _Pure(function)
