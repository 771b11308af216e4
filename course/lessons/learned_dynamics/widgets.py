"""The widget of 07_learned_dynamics."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import torch
import traitlets
from matplotlib.figure import Figure
from torch import Tensor

from course.lessons.learned_dynamics.figures import CAR_SHAPE, GOAL_SHAPE, draw_car, draw_lot
from course.widgets.live import LiveFigure, picture
from lib._support.arrays import Array
from lib.mppi import rollout
from lib.plots.style import BLUE, GREY, INK, RED
from lib.plots.trajectories import draw_fan
from lib.systems.car import Car
from lib.tasks import parking

START = (-2.5, -1.0, 0.0, 0.0)
PATIENCE = 300  # steps, after which a car that has not arrived stops asking the kernel for more
SHOWN = 60  # paths


class ParkingLot(LiveFigure, anywidget.AnyWidget):
    """MPPI drives the true car on `dynamics`, to a goal and among obstacles that can be dragged.

    The browser asks for each step, so no thread is needed, and a closed page costs nothing.
    """

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    look = traitlets.Dict(
        {"car": CAR_SHAPE, "goal": GOAL_SHAPE, "blue": BLUE, "grey": GREY, "ink": INK, "red": RED}
    ).tag(sync=True)
    goal = traitlets.List(traitlets.Float(), [1.5, 1.0, 0.0]).tag(sync=True)
    obstacles: Any = traitlets.List(default_value=[[-0.6, -0.2, 0.25]]).tag(sync=True)
    driving = traitlets.Bool(False).tag(sync=True)
    frame = traitlets.Dict().tag(sync=True)

    def __init__(
        self, dynamics: Callable[[Tensor, Tensor], Array], bounds: tuple[Any, Any]
    ) -> None:
        super().__init__()
        self.car = Car()
        self.controller = parking.planner(dynamics, self.car.cost, bounds, seed=0)
        self.reset()
        self.observe(lambda _: self.replan(), ["goal", "obstacles"])
        self.on_msg(lambda _, action, __: self.reset() if action == "reset" else self.step())

    def reset(self) -> None:
        self.state, self.driving = torch.tensor(START), False
        self.controller.reset()
        self.replan()

    def replan(self) -> None:
        self.steps = 0
        self.controller.cost = parking.goal_cost(self.car, self.goal, self.obstacles)
        for _ in range(1 if self.driving else 5):  # a waiting car has time to think
            self.controller.improve(self.state)
        self._show(self.state)

    def step(self) -> None:
        before = self.state
        control = [0.0, 0.0] if self._done() else self.controller.act(before)
        self.state, self.steps = self.car.step(before, control), self.steps + 1
        self._show(before)

    def _done(self) -> bool:
        return self.steps >= PATIENCE or parking.arrived(self.state, self.goal)

    def _show(self, planned_from: Tensor) -> None:
        update = self.controller.last_update
        assert update is not None
        # The heaviest few, and an even spread of the rest. The boldest is drawn last.
        ranked = update.weights.argsort(descending=True)
        shown = torch.cat([ranked[:10], ranked[10 :: len(ranked) // (SHOWN - 10)]]).flip(0)
        plan = rollout(self.controller.dynamics, planned_from, update.plan[:, None])[:, 0]
        if parking.arrived(self.state, self.goal):
            caption = "Parked. Move the goal to go on."
        elif self.steps >= PATIENCE:
            caption = f"Gave up after {PATIENCE * self.car.dt:.0f} s. Move the goal or an obstacle."
        else:
            caption = (
                f"{self.steps * self.car.dt:.1f} s. Speed: {self.state[3]:.2f} m/s. Effective "
                f"sample size: {update.effective_sample_size:.0f} of {len(ranked):,}."
            )
        self.frame = {
            "pose": self.state[:3].tolist(),
            "paths": [] if self._done() else [_points(update.states[:, k]) for k in shown],
            "strengths": (update.weights[shown] / update.weights.max()).tolist(),
            "plan": "" if self._done() else _points(plan),
            "caption": caption,
            "resting": self._done() and abs(self.state[3].item()) < 0.005,
            "steps": self.steps,
        }

    def still(self) -> str:
        update, figure = self.controller.last_update, Figure(figsize=(6, 4))
        assert update is not None
        ax = figure.subplots()
        if not self._done():
            draw_fan(ax, update.states[..., 0], update.states[..., 1], update.weights)
        draw_car(ax, self.state, color=BLUE)
        draw_lot(ax, self.goal, self.obstacles)
        return f"{picture(figure, 'The lot, as it was left')}<div>{self.frame['caption']}</div>"


def _points(states: Tensor) -> str:
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in np.nan_to_num(states[:, :2].numpy()).tolist())
