"""Three links of 1 m in water, seen from above, with a motor at each of the two joints."""

from typing import Any

import numpy as np

from lib._support import resources, validation
from lib._support.arrays import Array, as_floats, namespace
from lib.problem import Problem
from lib.systems.robot import Robot


class Swimmer(Robot):
    """State (x, y, angle, head joint, tail joint), then their rates. Control (head, tail).

    The first three are the middle link's. A joint's angle is positive when the body bends
    clockwise there, going from tail to head. A control of 1 is a torque of 50 N·m.
    """

    start_spread = np.full(10, 0.1)
    target_speed = 1.0  # m/s, which is more than it can reach

    def __init__(self, *, threads: int | None = None) -> None:
        super().__init__(resources.find("assets", "swimmer.xml"), substeps=2, threads=threads)

    def heading(self, state: Array) -> Array:
        """The mean angle of the three links, (...): zero when it points along +x."""
        x = as_floats(state)
        validation.has_shape("state", x, (..., self.state_size))
        return x[..., 2] + (x[..., 4] - x[..., 3]) / 3

    def speed(self, state: Array) -> Array:
        """The speed of the centre of mass along +x, (...).

        The middle link's own speed makes a poor cost: a planner raises it by folding the others.
        """
        x = as_floats(state)
        validation.has_shape("state", x, (..., self.state_size))
        sin = namespace(x).sin
        head = sin(x[..., 2] - x[..., 3]) * (x[..., 7] - x[..., 8])
        tail = sin(x[..., 2] + x[..., 4]) * (x[..., 7] + x[..., 9])
        return x[..., 5] + (tail - head) / 6  # each is a third of the mass, 0.5 m from its joint

    def features(self, state: Any) -> np.ndarray:
        """(..., 1, 8): the heading, the two joint angles and the five velocities."""
        x = self._states(state)
        parts = [3 * self.heading(x)[..., None], 2 * x[..., 3:7], 0.5 * x[..., 7:]]
        return np.concatenate(parts, axis=-1)[..., None, :]

    def cost(self, state: Array, control: Array) -> Array:
        """Low when it swims fast along +x with little torque; infinite if it has blown up."""
        x, u = validation.state_and_control(state, control, self.state_size, self.control_size)
        slowness, veer = self.speed(x) - self.target_speed, 0.5 * self.heading(x)
        cost = (slowness**2 + veer**2 + ((0.3 * u) ** 2).sum(-1)) / 2
        xp = namespace(x)
        return xp.where(xp.isnan(cost), np.inf, cost)

    def problem(self) -> Problem:
        """Swim along +x for 5 s."""
        return Problem(
            self.step, cost=self.cost, starts=self.starts(4, seed=0), horizon=100,
            bounds=self.bounds, features=self.features,
        )  # fmt: skip
