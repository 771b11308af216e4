"""The planner for which learners design a cost. It sees a quarter of a second ahead."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from lib.mppi import MPPI
from lib.simulation import Trajectory, simulate
from lib.systems.pendulum import Pendulum


class ScaleFreeMPPI(MPPI):
    """Its temperature follows the spread of the scores, so the cost's units do not matter."""

    def temperature_for(self, scores: Tensor) -> float:
        finite = scores[scores.isfinite()]
        return (0.1 * finite.std().item() if len(finite) > 1 else 0.0) or 1.0


def swing_with(
    cost: Callable[[Tensor], Tensor], start: Any = Pendulum.hanging, steps: int = 120, seed: int = 0
) -> Trajectory:
    """Control the pendulum with a horizon of 5 steps. `cost` maps (..., 2) states to (...)."""
    pendulum = Pendulum()
    planner = ScaleFreeMPPI(
        pendulum.step, lambda states, _: cost(states), [[4.0]], horizon=5, samples=128,
        bounds=pendulum.bounds, control_cost_weight=0, seed=seed,
    )  # fmt: skip
    state = torch.as_tensor(start, dtype=torch.float64)
    return simulate(pendulum.step, lambda x, _: planner.act(x), state, steps)
