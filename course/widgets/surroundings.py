"""What a call depends on besides its code and values: files, and the global random generators."""

import contextlib
import functools
import hashlib
import os
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from course.widgets.fingerprint import INSTALLED, fingerprint

_GENERATORS: dict[str, tuple[Any, Any]] = {
    "random": (random.getstate, random.setstate),
    "numpy": (np.random.get_state, np.random.set_state),
    "torch": (torch.get_rng_state, torch.set_rng_state),
}
_NOT_DATA = (*INSTALLED, "/proc", "/sys", "/dev")
_CODE_CACHES = (".pyc", ".nbi", ".nbc")
_listeners: list[list[str]] = []


@dataclass
class Surroundings:
    files: dict[str, str | None] = field(default_factory=dict)  # the digest of each that was opened
    random_before: dict[str, str] = field(default_factory=dict)  # of the generators that were used
    random_after: dict[str, Any] = field(default_factory=dict)

    def are_unchanged(self) -> bool:
        return all(file_digest(path) == digest for path, digest in self.files.items()) and all(
            _random_state(name) == state for name, state in self.random_before.items()
        )

    def advance_generators(self) -> None:
        """Later cells then draw the numbers that they would draw after a real run."""
        for name, state in self.random_after.items():
            _GENERATORS[name][1](state)


@contextlib.contextmanager
def watching() -> Iterator[Surroundings]:
    """Yields the surroundings of the block, which are filled in when it ends."""
    _listen()
    found, torch_seed = Surroundings(), torch.initial_seed()
    before = {name: _random_state(name) for name in _GENERATORS}
    _listeners.append([])
    try:
        yield found
    finally:
        opened = _listeners.pop()
    found.files = {path: file_digest(path) for path in set(opened) if _is_data(Path(path))}
    used = [name for name in _GENERATORS if _random_state(name) != before[name]]
    found.random_before = {name: before[name] for name in used}
    found.random_after = {name: _GENERATORS[name][0]() for name in used}
    if torch.initial_seed() != torch_seed:  # the block set its own seed
        found.random_before.pop("torch", None)


def file_digest(path: str | Path) -> str | None:
    with contextlib.suppress(OSError):
        if Path(path).is_file():
            return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    return None


def _random_state(name: str) -> str:
    return fingerprint(_GENERATORS[name][0]())


def _is_data(path: Path) -> bool:
    return path.suffix not in _CODE_CACHES and not any(map(path.is_relative_to, _NOT_DATA))


@functools.cache  # Python cannot remove an audit hook, so there is only ever one
def _listen() -> None:
    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if _listeners and event == "open" and not isinstance(arguments[0], int):
            for opened in _listeners:
                opened.append(str(Path(os.fsdecode(arguments[0])).absolute()))

    sys.addaudithook(hear)
