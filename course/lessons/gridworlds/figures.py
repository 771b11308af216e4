"""The figures of 02_gridworlds."""

from collections.abc import Callable

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import ArrayLike

from course.lessons.gridworlds.deliveries import LARGEST_REWARD, MAPS, delivery
from lib.plots.grids import plot_grid

DRAWN = (("rooms", "hasty"), ("rooms", "patient"), ("two ways", "patient"))


def try_reward(design: Callable[[np.ndarray, np.ndarray, np.ndarray], ArrayLike]) -> None:
    """Print how `design(P, distance, traps)` does on every map, and draw it on two of them."""
    rewards = {}
    for name in MAPS:
        task = delivery(name)
        R = np.asarray(design(task.P.copy(), task.distance.copy(), task.traps.copy()), dtype=float)
        if R.shape != task.P.shape[:2]:
            raise ValueError(f"The rewards must have the shape {task.P.shape[:2]}, got {R.shape}")
        if not (abs(R) <= LARGEST_REWARD).all():
            raise ValueError(f"Every reward must be a number within ±{LARGEST_REWARD:,.0f}")
        rewards[name] = R
        for mode in task.modes:
            fault = task.fault(R, mode)
            print(f"{name:>8}: {fault[0] if fault else f'The {mode} robot does as it should.'}")
    _, axes = plt.subplots(1, len(DRAWN), figsize=(10, 3.2))
    for ax, (name, mode) in zip(axes, DRAWN, strict=True):
        task = delivery(name)
        kinds, arrows = task.world.mdp.rewards[:, 0], task.choices(rewards[name], mode)
        plot_grid(task.world, kinds, arrows, ax=ax, title=f"{name}: {mode}", numbers=False)
