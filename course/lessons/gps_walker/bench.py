"""Quick trials of a design, which need no training: one foot's swing, and a recorded walk."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import least_squares

from lib.gps import load_policy
from lib.systems.walker import Walker

DT, SWING_STEPS = 0.02, 20
LOW = 0.02  # m; a foot below this is about to land


def plan_swing(extra: Callable[..., Any]) -> tuple[np.ndarray, np.ndarray]:
    """The clearance and upward speed, (21,) each, of one foot in its cheapest swing of 0.4 s.

    The cost asks for 12 cm in mid-swing, the ground at the end, and little acceleration.
    `extra(clearance, rising)` gives further residuals.
    """

    def swing(accelerations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rising = DT * np.r_[0, accelerations].cumsum()
        return DT * rising.cumsum(), rising

    def residuals(accelerations: np.ndarray) -> np.ndarray:
        clearance, rising = swing(accelerations)
        wishes = [12 * (clearance[9:12] - 0.12), 50 * clearance[-1:], 50 * clearance.clip(max=0)]
        added = np.nan_to_num(np.ravel(extra(clearance, rising)), nan=1e6).clip(-1e6, 1e6)
        return np.concatenate([*wishes, 0.01 * accelerations, added])

    arch = 15 * np.cos(2 * np.pi * (np.arange(SWING_STEPS) + 0.5) / SWING_STEPS)
    return swing(least_squares(residuals, arch, max_nfev=40).x)


def landing_speed(clearance: np.ndarray, rising: np.ndarray) -> float:
    """The fastest that a swing moves down in its last 2 cm."""
    return float(np.max(-rising[clearance < LOW], initial=0))


def soles(walker: Walker, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places and velocities, (..., 4, 2) each, of the heels and toes relative to the hip.

    They follow from the angles and their rates alone, which a real robot can measure.
    """

    def places(angles: np.ndarray) -> np.ndarray:
        at_origin = np.zeros_like(x)
        at_origin[..., 2:9] = angles
        feet = walker.feet(at_origin)
        pitch = (angles[..., :1] + angles[..., 1:].reshape(*x.shape[:-1], 2, 3).sum(-1))[..., None]
        ahead = feet.ahead[..., None] + 0.03 * np.sin(pitch) + [-0.05, 0.15] * np.cos(pitch)
        return np.stack([ahead, feet.clearance], axis=-1).reshape(*x.shape[:-1], 4, 2)

    now = places(x[..., 2:9])
    return now, (places(x[..., 2:9] + 1e-6 * x[..., 11:]) - now) / 1e-6


def sole_heights(walker: Walker, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The clearance of each heel and toe, and its rate of change: (..., 4) each."""
    soon = np.concatenate([x[..., :9] + 1e-6 * x[..., 9:], x[..., 9:]], axis=-1)
    now, later = (walker.feet(state).clearance.reshape(*x.shape[:-1], 4) for state in (x, soon))
    return now, (later - now) / 1e-6


@functools.cache
def _walk() -> np.ndarray:
    walker, policy = Walker(threads=1), load_policy("walker")
    run = walker.simulate(lambda x, _: policy.act(walker.features(x)), walker.starts(2, 0), 120)
    return run.states[1:]


def recorded_walk() -> np.ndarray:
    """(120, 2, 18): two walks of the course's own policy, on level ground."""
    return _walk().copy()
