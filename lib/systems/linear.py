"""Linear dynamics: the one case in which the best controller is known exactly."""

from typing import Any

import numpy as np

from lib._support import validation
from lib._support.arrays import Array, like
from lib.problem import Problem


class LinearSystem:
    """x' = A x + B u, with A of shape (n, n) and B of shape (n, m)."""

    def __init__(self, A: Any, B: Any) -> None:
        self.B = validation.floats("B", B, ("n", "m"))
        self.A = validation.floats("A", A, (len(self.B), len(self.B)))

    def step(self, state: Array, control: Array) -> Array:
        state, control = validation.state_and_control(state, control, *self.B.shape)
        return state @ like(self.A.T, state) + control @ like(self.B.T, state)

    def problem(self) -> Problem:
        """Bring each component of the state from 1 to 0, at a cost of ½ (|x|² + |u|²)."""
        n, m = self.B.shape
        return Problem(
            self.step, lambda x, u: np.concatenate([x, u], axis=-1), np.eye(n), horizon=50,
            control_size=m, stay_near=np.zeros(n),
        )  # fmt: skip


def double_integrator(dt: float = 0.1) -> LinearSystem:
    """A 1 kg puck on a line. State (position in m, velocity); control (force in N, held for dt)."""
    dt = validation.positive("dt", dt)
    return LinearSystem([[1, dt], [0, 1]], [[dt**2 / 2], [dt]])
