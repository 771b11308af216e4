"""What the swimmer and the walker share: perturbed starts, and features for a policy."""

from abc import ABC, abstractmethod
from typing import Any

import mujoco
import numpy as np

from lib._support import validation
from lib._support.arrays import as_floats, to_numpy
from lib.systems.mujoco_system import MujocoSystem

Seed = int | np.random.Generator | None


class Robot(MujocoSystem, ABC):
    """A model whose root body is "torso", whose forward is +x, and whose controls lie in ±1."""

    start_spread: np.ndarray  # (n,), the standard deviations of the starts

    def starts(self, count: int, seed: Seed = None) -> np.ndarray:
        """(count, n) states scattered about the usual start."""
        shape = (validation.count("count", count), self.state_size)
        return self.start + self.start_spread * np.random.default_rng(seed).standard_normal(shape)

    def initial_data(self, seed: Seed = None) -> mujoco.MjData:
        """The start of a plain MuJoCo loop, perturbed by the seed."""
        return self.data_at(self.starts(1, seed)[0])

    @abstractmethod
    def features(self, state: Any) -> np.ndarray:
        """What a policy senses, (..., views, d), scaled to about ±1.

        One network can serve every view: view i gives the i-th group of m / views controls.
        """

    def observe(self, data: mujoco.MjData) -> np.ndarray:
        """The (views, d) features of a plain MuJoCo loop's state."""
        return self.features(self.state_of(data))

    def _states(self, state: Any) -> np.ndarray:
        """(..., n) states in NumPy. A NaN passes through, as it does in `step`."""
        x = as_floats(to_numpy(state))
        if x.shape[-1:] != (self.state_size,):
            validation.has_shape("state", x, (..., self.state_size))
        return x
