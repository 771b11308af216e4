"""Poses in the plane: (x, y, heading), with the heading anticlockwise from the x-axis.

Each function takes arrays or tensors, and ignores any components after those three.
"""

import math
from typing import Any

from lib._support.arrays import Array, as_floats, like, namespace, split


def wrap(angle: Array) -> Array:
    """The same angle between -π and π."""
    turns = namespace(angle).round(angle / math.tau)
    return angle - math.tau * turns


def seen_from(frame: Any, pose: Any) -> tuple[Array, Array, Array]:
    """How far `pose` is ahead of `frame`, to its left, and turned from it: (...) each."""
    pose = as_floats(pose)
    x, y, heading = _components("pose", pose)
    frame_x, frame_y, frame_heading = _components("frame", like(frame, pose))
    xp = namespace(pose)
    sin, cos, dx, dy = xp.sin(frame_heading), xp.cos(frame_heading), x - frame_x, y - frame_y
    return cos * dx + sin * dy, cos * dy - sin * dx, wrap(heading - frame_heading)


def _components(name: str, pose: Array) -> tuple[Array, ...]:
    if pose.ndim == 0 or pose.shape[-1] < 3:
        raise ValueError(f"{name} must begin (x, y, heading), got shape {tuple(pose.shape)}")
    return split(pose)[:3]
