"""What the teachers plan on, for five of Gymnasium's robots: a coarse model and a shaped cost.

A reward for speed alone makes a planner with a short horizon dive forwards. So each cost asks for
a set speed and an upright posture, and has steep walls just inside the failure test.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Terms = tuple[np.ndarray, ...]  # residuals, each (...) or (..., k)


@dataclass(frozen=True, kw_only=True)
class Guide:
    terms: Callable[[np.ndarray, np.ndarray], Terms]  # of x = (qpos, qvel) and u
    overturned: Callable[[np.ndarray], Any] = lambda _: False  # a failure that Gymnasium lets pass
    timestep: float  # s, of the teachers' physics
    hold: int = 1  # the teachers keep each control for this many of the environment's steps
    lookahead: float  # s
    iterations: int
    restarts: int = 1
    polish: int  # steps of PPO, on the environment's own reward
    polish_timestep: float  # s
    noise: float  # of PPO's controls at first
    foresight: float  # s, over which PPO counts the reward
    run_steps: int = 32  # of each of PPO's runs, in an iteration

    def residuals(self, x: np.ndarray, u: np.ndarray) -> np.ndarray:
        return np.concatenate([r.reshape(*u.shape[:-1], -1) for r in self.terms(x, u)], axis=-1)


def beyond(value: Any, limit: Any) -> np.ndarray:
    return np.maximum(0, value - limit)


def hopper(x: np.ndarray, u: np.ndarray) -> Terms:
    height, lean, hip_and_knee = x[..., 1], x[..., 2], x[..., 3:5]
    speed, turning = x[..., 6], x[..., 8]
    walls = 8 * beyond(1.0, height), 20 * beyond(abs(lean), 0.1)
    posture = 4 * beyond(1.2, height), 4 * lean, 0.2 * turning, 1.5 * hip_and_knee
    return (speed - 2.8) / 2.2, *walls, *posture, 0.25 * u


def walker2d(x: np.ndarray, u: np.ndarray) -> Terms:
    height, lean, speed, turning = x[..., 1], x[..., 2], x[..., 9], x[..., 11]
    walls = 10 * beyond(1.1, height), 5 * beyond(abs(lean), 0.4)
    posture = 4 * (height - 1.2), lean, 0.1 * turning, 0.01 * x[..., 12:]
    return (speed - 3.5) / 2.5, *walls, *posture, 0.25 * u


def cheetah(x: np.ndarray, u: np.ndarray) -> Terms:
    pitch, speed = x[..., 2], x[..., 9]
    return (speed - 4) / 2, 8 * beyond(abs(pitch), 0.3), pitch, 0.15 * u


def swimmer(x: np.ndarray, u: np.ndarray) -> Terms:
    """Deep strokes are a slower gait that is hard to leave, so the joints have walls too."""
    angles, rates = x[..., 2:5].cumsum(axis=-1), x[..., 7:].cumsum(axis=-1)  # of the three links
    speed = x[..., 5] + np.sin(angles) * rates @ [-2, 1.5, 0.5] / 3  # of the centre of mass
    heading, joints = angles.mean(axis=-1), x[..., 3:5]
    return 1.5 * (speed - 1), 0.5 * heading, beyond(abs(joints), 0.9), 0.07 * u


def ant(x: np.ndarray, u: np.ndarray) -> Terms:
    height, tilt, heading = x[..., 2], x[..., 4:6], x[..., 6]
    speed, drift, bouncing_and_rocking = x[..., 15], x[..., 16], x[..., 17:20]
    joints = x[..., 7:15] - 0.87 * np.array([0, 1, 0, -1, 0, -1, 0, 1])  # from mid-range
    posture = 3 * (height - 0.6), 2 * tilt, heading, 0.7 * joints
    return (speed - 5) / 4, 0.1 * drift, 0.2 * bouncing_and_rocking, *posture, 0.6 * u


GUIDES = {
    "Hopper-v5": Guide(
        terms=hopper, timestep=0.008, hold=3, lookahead=1.2, iterations=50,
        polish=2_500_000, polish_timestep=0.004, noise=0.2, foresight=2.0, run_steps=128,
    ),
    "Walker2d-v5": Guide(
        terms=walker2d, timestep=0.008, hold=2, lookahead=0.8, iterations=110, restarts=0,
        polish=3_000_000, polish_timestep=0.004, noise=0.15, foresight=2.0, run_steps=64,
    ),
    "HalfCheetah-v5": Guide(
        terms=cheetah, overturned=lambda x: abs(x[..., 2]) > 1.2,
        timestep=0.01, lookahead=0.8, iterations=50, restarts=0,
        polish=3_000_000, polish_timestep=0.01, noise=0.5, foresight=1.7,
    ),
    "Swimmer-v5": Guide(
        terms=swimmer, timestep=0.02, lookahead=2.4, iterations=40,
        polish=1_000_000, polish_timestep=0.02, noise=0.3, foresight=12.0,
    ),
    "Ant-v5": Guide(
        terms=ant, overturned=lambda x: (x[..., 4:6] ** 2).sum(axis=-1) > 0.4,
        timestep=0.0125, lookahead=0.6, iterations=40,
        polish=1_500_000, polish_timestep=0.0125, noise=0.2, foresight=1.7,
    ),
}  # fmt: skip
