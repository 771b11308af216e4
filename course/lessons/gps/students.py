"""Two Gaussian policies for a system with one control: a network, and a straight line."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from course.lessons.gps.teachers import Teacher
from lib.derivatives import linearize
from lib.models.network import MLP


class Student(Protocol):
    def mean(self, states: np.ndarray) -> np.ndarray:
        """μ(x), (..., 1), in (..., n) states."""

    def covariance(self, states: np.ndarray) -> np.ndarray:
        """Σ_π(x), (..., 1, 1)."""


@dataclass(frozen=True)
class NetworkStudent:
    """The network has two outputs: μ(x), and log Σ_π(x), so that the variance is positive."""

    network: MLP

    def mean(self, states: np.ndarray) -> np.ndarray:
        return self.network.predict(states)[..., :1]

    def covariance(self, states: np.ndarray) -> np.ndarray:
        return np.exp(self.network.predict(states)[..., 1:, None])


@dataclass(frozen=True)
class PositionStudent:
    """μ(x) = gain × position + bias, with one variance. It senses only the state's first entry."""

    gain: float
    bias: float = 0.0
    variance: float = 1.0

    def mean(self, states: np.ndarray) -> np.ndarray:
        return self.gain * states[..., :1] + self.bias

    def covariance(self, states: np.ndarray) -> np.ndarray:
        return np.full((*states.shape[:-1], 1, 1), self.variance)


def expand(student: Student, teacher: Teacher) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """At each of the teacher's mean states: d = û - μ(x̂), the Jacobian J of μ, and Σ_π(x̂)."""
    states = teacher.states[:-1]
    # A network computes in float32, which a smaller nudge would not survive.
    J, _ = linearize(lambda x, _: student.mean(x), states, teacher.controls, nudge=1e-2)
    return teacher.controls - student.mean(states), J, student.covariance(states)
