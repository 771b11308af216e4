"""A changed answer may loop for ever, so each turn of its loops looks at the processor's clock."""

import ast
import contextlib
import time
from collections.abc import Iterator

CLOCK = "_look_at_the_clock"  # the global name under which the changed code finds a `Clock`
_LOOK = ast.parse(f"{CLOCK}()").body[0]


class Clock:
    def __init__(self, seconds: float = 0.0) -> None:
        self.allow(seconds)

    def allow(self, seconds: float) -> None:
        self._deadline = time.process_time() + seconds

    def __call__(self) -> None:
        if time.process_time() > self._deadline:
            raise TimeoutError


@contextlib.contextmanager
def watch_loops(module: ast.Module) -> Iterator[ast.Module]:
    """The module, for as long as it takes to compile it, with that look in each loop."""
    loops = [node for node in ast.walk(module) if isinstance(node, ast.For | ast.While)]
    for loop in loops:
        loop.body.insert(0, _LOOK)
    try:
        yield module
    finally:
        for loop in loops:
            del loop.body[0]
