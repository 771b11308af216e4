"""Dynamic movement primitives (Ijspeert et al. 2013): a spring, and a force to learn.

Each joint's position q is pulled to its goal g by a critically damped spring, and pushed by a force
that is linear in the parameters θ. In a movement that lasts τ seconds,

    τ² q'' = 156.25 (g - q) - 25 τ q' + Σ_b φ_b(t) θ_b.

The features φ_b are bumps in time that sum to the phase s(t) = exp(-4 t / τ). So the force fades,
and the spring has the last word. It is not scaled by the distance to the goal, so a joint that ends
where it began can still move.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lib._support import validation

DAMPING, PHASE_RATE = 25.0, 4.0
STIFFNESS = DAMPING**2 / 4


@dataclass(frozen=True)
class Movement:
    positions: np.ndarray  # (..., N, joints), after each step
    accelerations: np.ndarray  # (..., N, joints), during each step


def minimum_jerk(start: Any, goal: Any, steps: int) -> np.ndarray:
    """The smoothest way from rest to rest: (N, joints) positions after each step."""
    start = validation.floats("start", start, ("joints",))
    goal = validation.floats("goal", goal, start.shape)
    t = np.arange(1, validation.count("steps", steps) + 1)[:, None] / steps
    return start + (goal - start) * (10 * t**3 - 15 * t**4 + 6 * t**5)


class MovementPrimitive:
    """One primitive for each joint, from rest at `start`. θ lists each joint's `bases` in turn."""

    def __init__(
        self, start: Any, goal: Any, *, duration: float, steps: int, bases: int = 5
    ) -> None:
        self.start = validation.floats("start", start, ("joints",)).astype(float)
        self.goal = validation.floats("goal", goal, self.start.shape).astype(float)
        self.duration = validation.positive("duration", duration)
        self.steps = validation.count("steps", steps, least=20)  # or the spring is unstable
        self.bases = validation.count("bases", bases)
        self.size = len(self.start) * bases

        t = np.arange(steps)[:, None] / steps
        bumps = np.exp(-2 * (bases * t - np.arange(bases) - 0.5) ** 2)
        self.features = np.exp(-PHASE_RATE * t) * bumps / bumps.sum(axis=1, keepdims=True)

        # The system is linear, so its answer to a unit force at each step says all there is to say.
        response = self._integrate(np.eye(steps))
        pull = STIFFNESS * (self.goal - self.start)
        self._response, self._unforced = response, response.sum(axis=-1, keepdims=True) * pull
        self._unforced[0] += self.start

    def rollout(self, theta: Any) -> Movement:
        """The movements of (..., n) parameters."""
        theta = validation.floats("theta", theta, (..., self.size))
        by_joint = theta.reshape(*theta.shape[:-1], -1, self.bases)
        return self._move(self.features @ by_joint.swapaxes(-1, -2), theta.dtype)

    def rollout_by_step(self, theta: Any) -> Movement:
        """The movements of (..., N, n) parameters, which change at every step."""
        theta = validation.floats("theta", theta, (..., self.steps, self.size))
        by_joint = theta.reshape(*theta.shape[:-1], -1, self.bases)
        return self._move((by_joint @ self.features[..., None])[..., 0], theta.dtype)

    def fit(self, positions: Any) -> np.ndarray:
        """The (n,) θ whose movement is nearest these (N, joints) positions, by least squares."""
        positions = validation.floats("positions", positions, (self.steps, len(self.start)))
        effects = self._response[0] @ self.features
        theta, *_ = np.linalg.lstsq(effects, positions - self._unforced[0], rcond=None)
        return theta.T.ravel().astype(positions.dtype, copy=False)

    def _move(self, forces: np.ndarray, precision: np.dtype) -> Movement:
        parts = zip(self._unforced, self._response, strict=True)
        return Movement(*((free + G @ forces).astype(precision, copy=False) for free, G in parts))

    def _integrate(self, forces: np.ndarray) -> np.ndarray:
        """Positions and accelerations, (2, N, ...), with start and goal at zero."""
        tau, dt = self.duration, self.duration / self.steps
        position = velocity = np.zeros_like(forces[0])
        history = []
        for force in forces:
            acceleration = (force - STIFFNESS * position - DAMPING * tau * velocity) / tau**2
            velocity = velocity + dt * acceleration
            position = position + dt * velocity
            history.append((position, acceleration))
        return np.stack(history, axis=1)
