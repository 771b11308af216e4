"""The widget of 02_gridworlds: a grid to paint, solved again at every stroke."""

from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import numpy as np
import traitlets
from matplotlib.figure import Figure

from course.widgets.live import LiveFigure, picture
from lib.plots.grids import WALL_COLOUR, cell_colours, label, plot_grid
from lib.systems.gridworld import ACTIONS, FLOOR, GOAL, START, TRAP, WALL, GridWorld
from lib.tabular import greedy_actions, policy_iteration, q_values

BRUSHES = {"wall": WALL, "trap ×": TRAP, "goal G": GOAL, "start S": START, "erase": FLOOR}
SWEEPS = 60  # the slider's end, which stands for "until nothing changes"


class Board(anywidget.AnyWidget):
    """Shows rows of cells, and sends {"row", "column"} for each that is painted."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _css = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    cells: Any = traitlets.List().tag(sync=True)


class GridPainter(LiveFigure, ipywidgets.VBox):
    """Value iteration on a map that the learner edits. `world` is the map as it now stands."""

    def __init__(self, world: GridWorld) -> None:
        if world.cells.size > 400:
            raise ValueError(f"world must have at most 400 cells to paint, got {world.cells.size}")
        self.world = self._original = world
        self.brush = ipywidgets.ToggleButtons(options=BRUSHES, style={"button_width": "72px"})
        self.gamma = ipywidgets.FloatSlider(
            value=0.9, min=0, max=0.99, step=0.01, description="discount γ"
        )
        self.slip = ipywidgets.FloatSlider(
            value=world.slip, min=0, max=1, step=0.05, description="slip"
        )
        self.sweeps = ipywidgets.SelectionSlider(
            options=[*((str(n), n) for n in range(SWEEPS)), ("all", SWEEPS)],
            value=SWEEPS,
            description="sweeps",
        )
        self.step, self.reset = (
            ipywidgets.Button(description=d) for d in ("Next sweep", "Reset map")
        )
        self.board, self.caption = Board(), ipywidgets.HTML()
        for slider in (self.gamma, self.slip, self.sweeps):
            slider.observe(lambda _: self.show(self.world), "value")
        self.step.on_click(lambda _: self.next_sweep())
        self.reset.on_click(lambda _: self.show(self._original))
        self.board.on_msg(lambda _, cell, __: self.paint(cell["row"], cell["column"]))
        buttons = ipywidgets.HBox([self.step, self.reset])
        controls = ipywidgets.VBox(
            [self.gamma, self.slip, self.sweeps, buttons, self.caption], layout={"width": "320px"}
        )
        row = ipywidgets.HBox([self.board, controls], layout={"flex_flow": "row wrap"})
        super().__init__([self.brush, row])
        self.show(world)

    def next_sweep(self) -> None:
        self.sweeps.value = (self.sweeps.value + 1) % (SWEEPS + 1)

    def paint(self, row: int, column: int) -> None:
        cells = self.world.cells.copy()
        if cells[row, column] == START:
            self.caption.value = "The start stays. Move it with the start brush first."
            return
        if self.brush.value == START:
            cells[cells == START] = FLOOR
        cells[row, column] = self.brush.value
        try:
            self.show(replace(self.world, rows=tuple(map("".join, cells))))
        except ValueError as error:  # a stroke that would leave no valid map
            self.caption.value = escape(str(error))

    def show(self, world: GridWorld) -> None:
        self.world = world = replace(world, slip=self.slip.value)
        gamma, sweeps = self.gamma.value, self.sweeps.value
        solution = policy_iteration(world.mdp, gamma)
        q = solution.q if sweeps == SWEEPS else np.zeros_like(solution.q)
        for _ in range(sweeps % SWEEPS):
            q = q_values(world.mdp, q.max(axis=1), gamma)
        self.values, self.arrows = q.max(axis=1), greedy_actions(q)
        self.arrows[self.arrows.all(axis=1)] = False  # no action is better than another
        self.board.cells = self._cells(limit=abs(solution.values).max() or 1.0)

        error = abs(self.values - solution.values).max()
        progress = f"After sweep {sweeps}, the largest error is {error:.3f}."
        self.caption.value = "These are the best values." if sweeps == SWEEPS else progress
        if world.start is not None:
            self.caption.value += f" The start is worth {self.values[world.start]:z.3f}."

    def _cells(self, limit: float) -> list[list[dict[str, Any]]]:
        values, arrows = self.world.to_grid(self.values), self.world.to_grid(self.arrows) > 0
        colours = cell_colours(values, limit)

        def cell(at: tuple[int, int]) -> dict[str, Any]:
            kind = str(self.world.cells[at])
            return {
                "kind": {WALL: "wall", TRAP: "trap", GOAL: "goal", START: "start"}.get(
                    kind, "floor"
                ),
                "value": "" if kind == WALL else label(values[at]),
                "colour": WALL_COLOUR if kind == WALL else f"#{colours[at].tobytes().hex()}",
                "arrows": [name for name, best in zip(ACTIONS, arrows[at], strict=True) if best],
            }

        rows, columns = values.shape
        return [[cell((row, column)) for column in range(columns)] for row in range(rows)]

    def still(self) -> str:
        figure = Figure(figsize=(5.6, 5.6))
        plot_grid(self.world, self.values, self.arrows, ax=figure.subplots())
        return f"{picture(figure, 'The map, as it was left')}<div>{self.caption.value}</div>"
