"""What good walking is, as residuals: numbers that should be small. No motion is tracked."""

import numpy as np

from lib.systems.walker import Walker


def residuals(walker: Walker, x: np.ndarray, u: np.ndarray) -> np.ndarray:
    """(..., 21): those of the body, then those of the feet."""
    feet = walker.feet(x)
    body = body_residuals(x, u, walker.height(x))
    steps = foot_residuals(feet.ahead, feet.speed, feet.clearance.min(axis=-1))
    return np.concatenate([body, steps], axis=-1)


def body_residuals(x: np.ndarray, u: np.ndarray, height: np.ndarray) -> np.ndarray:
    """(..., 16): keep the pace, the hip up and the torso still, with little effort."""
    pace, lean, turning = x[..., 9] - Walker.target_speed, x[..., 2] + 0.05, x[..., 11]
    torso = np.stack([pace, 5 * (height - 0.9), 3 * lean, 0.1 * turning], axis=-1)
    return np.concatenate([torso, 0.25 * u, 0.02 * x[..., 12:]], axis=-1)


def foot_residuals(ahead: np.ndarray, speed: np.ndarray, clearance: np.ndarray) -> np.ndarray:
    """(..., 5), from (..., 2) values for each foot: no long strides, no shuffling, no skating."""
    stride, lift, swing = (
        np.abs(pair[..., 0] - pair[..., 1]) for pair in (ahead, clearance, speed)
    )
    # A policy that treats both legs alike cannot part two legs that are in the same state. So
    # while the feet pass each other, one must be higher and faster than the other.
    passing = np.exp(-((stride / 0.25) ** 2))
    gait = [
        3 * np.maximum(0, stride - 0.55),
        12 * passing * np.maximum(0, 0.12 - lift),
        0.5 * passing * np.maximum(0, 2 - swing),
    ]
    scuffing = 0.2 * speed * np.exp(-np.maximum(clearance, 0) / 0.04)
    return np.concatenate([np.stack(gait, axis=-1), scuffing], axis=-1)
