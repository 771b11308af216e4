"""A world of square cells, typed as text.

    S  the start    G  a goal    -  a trap    #  a wall    .  floor

The four actions move one cell, and a move into a wall or the edge stays put. A step pays the reward
of the cell that it leaves. Every action in a goal leads back to the start.
"""

import unicodedata
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from lib._support import resources, validation
from lib.mdp import MDP, fraction

START, GOAL, TRAP, WALL, FLOOR = LEGEND = "SG-#."
ACTIONS = ("up", "right", "down", "left")
MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))  # (row, column), clockwise

# The dashes that a word processor puts for "-", and the mark that Windows puts before a file.
_TYPOGRAPHY = str.maketrans("\u2010\u2013\u2212", "---", "\ufeff")


@dataclass(frozen=True, repr=False)
class GridWorld:
    """The states are the cells that are not walls, numbered in reading order.

    Attributes:
        rows: the map, one string a row.
        slip: the chance that a move goes sideways, half of it to each side.
        episodic: whether leaving a goal ends the episode, and does not lead to the start.
        goal_reward, trap_reward, step_reward: the pay for leaving a goal, a trap, any other cell.
    """

    rows: tuple[str, ...]
    slip: float = 0.0
    episodic: bool = False
    goal_reward: float = 1.0
    trap_reward: float = -1.0
    step_reward: float = 0.0

    def __post_init__(self) -> None:
        _check_rows(self.rows)
        fraction("slip", self.slip)
        for name in ("goal_reward", "trap_reward", "step_reward"):
            validation.floats(name, getattr(self, name), ())
        if self.start is None and GOAL in self._kinds and not self.episodic:
            raise ValueError("The map needs an S for its G to lead back to, or episodic=True")

    @classmethod
    def from_text(cls, text: str, **rules: Any) -> "GridWorld":
        """A typed map. It may be indented, have blank lines around it, or spaces between cells."""
        if not isinstance(text, str):
            raise ValueError(f"text must be a string with a line for each row, got {text!r:.60}")
        # NFKC undoes more of a word processor's work: "…" for three dots, and no-break spaces.
        lines = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).strip().splitlines()
        rows = [line.strip() for line in lines]
        spaced = all(len(word) == 1 for row in rows[:1] for word in row.split())
        return cls(tuple("".join(row.split()) if spaced else row for row in rows), **rules)

    @classmethod
    def from_file(cls, path: str | Path, **rules: Any) -> "GridWorld":
        """A map in a UTF-8 text file."""
        try:
            return cls.from_text(Path(path).read_text(encoding="utf-8"), **rules)
        except UnicodeDecodeError:
            raise ValueError(f"{path} must be plain text, saved as UTF-8") from None

    @classmethod
    def named(cls, name: str, **rules: Any) -> "GridWorld":
        """One of the course's maps, such as "reinforcejs"."""
        maps = {path.stem: path for path in resources.find("assets", "maps").glob("*.txt")}
        if name not in maps:
            raise ValueError(f"name must be one of {', '.join(sorted(maps))}, got {name!r}")
        return cls.from_file(maps[name], **rules)

    @cached_property
    def cells(self) -> np.ndarray:
        """The map as a (rows, columns) array of characters."""
        return np.array(self.rows).view("U1").reshape(len(self.rows), -1)

    @property
    def walls(self) -> np.ndarray:
        return self.cells == WALL

    @cached_property
    def start(self) -> int | None:
        """The state of S, if the map has one."""
        found = np.flatnonzero(self._kinds == START)
        return int(found[0]) if found.size else None

    @cached_property
    def mdp(self) -> MDP:
        kinds, A = self._kinds, len(MOVES)
        S, at_goal = len(kinds), kinds == GOAL
        reached = self._neighbours()
        reached[at_goal] = self.start or 0
        turns, chances = (
            ((0, -1, 1), (1 - self.slip, self.slip / 2, self.slip / 2)) if self.slip else ((0,), 1)
        )
        successors = reached.take((np.arange(A)[:, None] + turns) % A, axis=1)  # (S, A, outcomes)
        ending = np.broadcast_to((at_goal & bool(self.episodic))[:, None], (S, A))
        chance = np.full(successors.shape, chances, dtype=float)
        chance[ending] = 0
        first = np.arange(0, successors.size + 1, len(turns), dtype=successors.dtype)
        pay = np.select(
            [at_goal, kinds == TRAP], [self.goal_reward, self.trap_reward], self.step_reward
        )
        return MDP(
            sparse.csr_array((chance.ravel(), successors.ravel(), first), shape=(S * A, S)),
            np.broadcast_to(pay[:, None], (S, A)),
            ending=ending,
            start=None if self.start is None else kinds == START,
        )

    def state(self, row: int, column: int) -> int:
        """The number of the state in that cell. Rows and columns count from 0, at the top left."""
        cell = validation.count("row", row, least=0), validation.count("column", column, least=0)
        if row >= len(self.rows) or column >= len(self.rows[0]) or self.cells[cell] == WALL:
            raise ValueError(f"{cell} must be an open cell of the map, of shape {self.cells.shape}")
        return int(self._numbers[cell])

    def to_grid(self, values: Any) -> np.ndarray:
        """(S,) numbers as (rows, columns), or (S, A) as (rows, columns, A). NaN at walls."""
        values = validation.floats("values", values, finite=False)
        validation.has_shape("values", values, (len(self._kinds), *values.shape[1:]))
        grid = np.full(self.cells.shape + values.shape[1:], np.nan, dtype=values.dtype)
        grid[~self.walls] = values
        return grid

    def __str__(self) -> str:
        return "\n".join(self.rows)

    def __repr__(self) -> str:
        return f"<GridWorld of {len(self.rows)} by {len(self.rows[0])} cells, slip {self.slip:g}>"

    @cached_property
    def _kinds(self) -> np.ndarray:
        """Each state's character."""
        return self.cells[~self.walls]

    @cached_property
    def _numbers(self) -> np.ndarray:
        """Each cell's state, and -1 at walls."""
        numbers = np.full(self.cells.shape, -1, dtype=np.int32)
        numbers[~self.walls] = np.arange(len(self._kinds))
        return numbers

    def _neighbours(self) -> np.ndarray:
        """The state that each move reaches, (S, 4)."""
        fenced = np.pad(self._numbers, 1, constant_values=-1)
        rows, columns = np.nonzero(fenced >= 0)
        reached = np.stack([fenced[rows + down, columns + right] for down, right in MOVES], axis=1)
        return np.where(reached < 0, fenced[rows, columns, None], reached)


def _check_rows(rows: tuple[str, ...]) -> None:
    if isinstance(rows, str):
        raise ValueError("rows must be a tuple of strings. For one string, use GridWorld.from_text")
    starts = 0
    for number, row in enumerate(rows, 1):
        where = f"In the map, row {number} ({row[:40]!r})"
        if unknown := row.lstrip(LEGEND):
            raise ValueError(
                f"{where} has {unknown[0]!r} in column {len(row) - len(unknown) + 1}. "
                "A cell must be S (start), G (goal), - (trap), # (wall) or . (floor)"
            )
        if len(row) != len(rows[0]):
            raise ValueError(f"{where} has {len(row)} cells, but the first has {len(rows[0])}")
        if (starts := starts + row.count(START)) > 1:
            raise ValueError(f"{where} has a second S. There can be only one start")
    if not any(row.strip(WALL) for row in rows):
        raise ValueError("The map must have at least one cell that is not a wall")
