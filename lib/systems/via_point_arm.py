"""A planar arm whose tip must pass a point on its way (Stulp and Sigaud 2012)."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from lib._support import validation
from lib.problem import Problem


@dataclass(frozen=True)
class ViaPointArm:
    """Equal links, 1 m in all. Its joints follow any angles given, each from the link before."""

    links: int = 10
    via_point: tuple[float, float] = (0.5, 0.5)  # m
    via_time: float = 0.3  # s
    miss_weight: float = 1e8  # per m²

    duration = 0.5  # s
    steps = 50
    dt = duration / steps

    def __post_init__(self) -> None:
        validation.count("links", self.links)
        validation.floats("via_point", self.via_point, (2,))
        validation.positive("miss_weight", self.miss_weight, or_zero=True)
        if not self.dt <= validation.positive("via_time", self.via_time) <= self.duration:
            raise ValueError(
                f"via_time must lie between {self.dt} and {self.duration} s, got {self.via_time}"
            )

    @property
    def start(self) -> np.ndarray:
        """Stretched out along +x."""
        return np.zeros(self.links)

    @property
    def goal(self) -> np.ndarray:
        """Evenly curled, with the tip on the y-axis."""
        return np.full(self.links, math.pi / (self.links + 1))

    @property
    def via_step(self) -> int:
        """The step that ends at `via_time`."""
        return round(self.via_time / self.dt) - 1

    def points(self, angles: Any) -> np.ndarray:
        """The base and the end of each link, (..., links + 1, 2), from (..., links) angles."""
        headings = self._checked("angles", angles).cumsum(axis=-1)
        points = np.zeros((*headings.shape[:-1], self.links + 1, 2), headings.dtype)
        points[..., 1:, 0], points[..., 1:, 1] = np.cos(headings), np.sin(headings)
        return points.cumsum(axis=-2) / self.links

    def miss(self, angles: Any) -> np.ndarray:
        """The tip's distance in m from the via-point at `via_time`, for (..., N, links) angles."""
        tip = self.points(self._checked("angles", angles, self.steps)[..., self.via_step, :])
        return np.hypot(tip[..., -1, 0] - self.via_point[0], tip[..., -1, 1] - self.via_point[1])

    def step_costs(self, angles: Any, accelerations: Any) -> np.ndarray:
        """(..., N): a mean of squared accelerations, and at `via_time` the squared miss too.

        A joint counts by the number of links that it carries.
        """
        accelerations = self._checked("accelerations", accelerations, self.steps)
        carried = np.arange(self.links, 0, -1, dtype=accelerations.dtype)
        costs = accelerations**2 @ (carried / carried.sum())
        costs[..., self.via_step] += self.miss_weight * self.miss(angles) ** 2
        return costs

    def problem(self) -> Problem:
        """The state is the angles, their rates and the step's number; the control accelerates.

        The arm must pass the via-point and end at rest at its goal, with little acceleration.
        """
        links, dt, weight = self.links, self.dt, math.sqrt(self.miss_weight)

        def step(x: np.ndarray, u: np.ndarray) -> np.ndarray:
            rates = x[..., links:-1] + dt * u
            return np.concatenate([x[..., :links] + dt * rates, rates, x[..., -1:] + 1], axis=-1)

        def residuals(x: np.ndarray, u: np.ndarray) -> np.ndarray:
            is_due = np.rint(x[..., -1:]) == self.via_step + 1
            miss = self.points(x[..., :links])[..., -1, :] - self.via_point
            return np.concatenate([weight * is_due * miss, u / math.sqrt(links)], axis=-1)

        def final_residuals(x: np.ndarray) -> np.ndarray:
            return weight * np.concatenate([x[..., :links] - self.goal, dt * x[..., links:-1]], -1)

        return Problem(
            step, residuals, [np.zeros(2 * links + 1)], horizon=self.steps, control_size=links,
            final_residuals=final_residuals,
        )  # fmt: skip

    def _checked(self, name: str, value: Any, *sizes: int) -> np.ndarray:
        return validation.floats(name, value, (..., *sizes, self.links), finite=False)
