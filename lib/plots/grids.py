"""A gridworld, with its values as colours and numbers and a policy as arrows."""

from typing import Any, Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.ticker import MaxNLocator, MultipleLocator

from lib._support import validation
from lib.mdp import actions
from lib.plots.style import INK, ORANGE, SKY

SIGNED = LinearSegmentedColormap.from_list("signed", [ORANGE, "white", SKY], N=255)
WALL_COLOUR = "#555555"
ARROWS = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])  # (x, y) of up, right, down and left
MOST_LABELLED = 16  # cells along a side. A larger grid gets a colour bar in place of numbers


class Grid(Protocol):
    @property
    def cells(self) -> np.ndarray: ...

    @property
    def walls(self) -> np.ndarray: ...

    def to_grid(self, values: Any) -> np.ndarray: ...


def plot_grid(
    world: Grid,
    values: Any = None,
    policy: Any = None,
    *,
    ax: Axes | None = None,
    title: str = "",
    limit: float | None = None,
    numbers: bool = True,
) -> Axes:
    """Draw the map with (S,) `values`, and a `policy` of (S,) actions or (S, 4) weights.

    Each action with a weight above zero gets an arrow. Colours are fullest at ±`limit`.
    """
    rows, columns = world.cells.shape
    S, small = int((~world.walls).sum()), max(rows, columns) <= MOST_LABELLED
    known = np.zeros(S) if values is None else validation.floats("values", values, (S,))
    grid = world.to_grid(known)
    limit = (abs(known).max() or 1.0) if limit is None else validation.positive("limit", limit)
    if ax is None:
        import matplotlib.pyplot as plt

        inches = 0.48 if small else 4.8 / max(rows, columns)
        _, ax = plt.subplots(figsize=(max(3, 0.8 + inches * columns), 1 + inches * rows))
    colours = SIGNED.with_extremes(bad=to_rgba(WALL_COLOUR))
    image = ax.imshow(grid, cmap=colours, vmin=-limit, vmax=limit)
    ax.set(title=title, xlabel="column", ylabel="row")
    ax.grid(False)
    for axis in (ax.xaxis, ax.yaxis):
        some = MaxNLocator("auto", integer=True, min_n_ticks=1)
        axis.set_major_locator(MultipleLocator(1) if small else some)
    if small:
        _draw_cells(ax, world, grid if numbers and values is not None else None)
    elif values is not None:
        ax.figure.colorbar(image, ax=ax, label="value", shrink=0.8)
    if policy is not None:
        _draw_arrows(ax, world, policy, S)
    return ax


def cell_colours(grid: np.ndarray, limit: float) -> np.ndarray:
    """The RGB bytes that `plot_grid` gives these values."""
    return SIGNED(0.5 + np.nan_to_num(grid) / (2 * limit), bytes=True)[..., :3]


def label(value: float) -> str:
    """At most three digits, and no minus sign before a zero."""
    decimals = 2 if abs(value) < 9.995 else 1 if abs(value) < 99.95 else 0
    return f"{value:z.{decimals}f}".replace("-", "−")


def _draw_cells(ax: Axes, world: Grid, numbers: np.ndarray | None) -> None:
    rows, columns = world.cells.shape
    lines: dict[str, Any] = {"color": "#bbbbbb", "linewidth": 0.6, "linestyle": "-"}
    ax.hlines(np.arange(rows + 1) - 0.5, -0.5, columns - 0.5, **lines)
    ax.vlines(np.arange(columns + 1) - 0.5, -0.5, rows - 0.5, **lines)
    text: dict[str, Any] = {"ha": "center", "va": "center", "color": INK, "in_layout": False}
    for row, column in np.argwhere(~world.walls):
        mark = {".": "", "-": "×"}.get(world.cells[row, column], world.cells[row, column])
        if numbers is not None:
            ax.text(column, row, label(numbers[row, column]), size=7, **text)
        if mark:
            aside, size = (0, 9) if numbers is None else (0.31, 8)
            ax.text(column - aside, row - aside, mark, size=size, weight="bold", **text)


def _draw_arrows(ax: Axes, world: Grid, policy: Any, S: int) -> None:
    if validation.floats("policy", policy).ndim < 2:
        policy = np.eye(len(ARROWS))[actions("policy", policy, S, len(ARROWS))]
    weights = world.to_grid(validation.floats("policy", policy, (S, len(ARROWS))))
    weights[world.cells == "G"] = 0  # all actions do the same there
    rows, columns, chosen = np.nonzero(weights > 0)
    x, y = ARROWS[chosen].T
    tips = np.stack([columns + 0.48 * x, rows + 0.48 * y], axis=-1)
    back, side = 0.15 * ARROWS[chosen], 0.1 * np.stack([y, -x], axis=-1)
    heads = np.stack([tips, tips - back + side, tips - back - side], axis=1)
    ax.add_collection(PolyCollection(list(heads), facecolors=INK, linewidths=0), autolim=False)
