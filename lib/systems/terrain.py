"""Ground that changes its slope every metre along x."""

from typing import Any

import mujoco
import numpy as np

from lib._support import validation

_STEEPEST = 45.0  # degrees; on steeper ground a box's corner would stick out of its neighbour
_LEVEL_LENGTH = 10_000.0  # m
_HALF_WIDTH, _HALF_DEPTH = 0.5, 0.1  # m


class Terrain:
    """`slopes[i]`, in degrees and positive uphill, holds from x = i to i + 1. The rest is level."""

    def __init__(self, slopes: Any = None) -> None:
        level = slopes is None or (np.iterable(slopes) and not list(slopes))
        self.slopes = np.zeros(0) if level else np.array(_checked(slopes), dtype=float)
        metres = np.arange(len(self.slopes) + 1)
        self._x = np.r_[-_LEVEL_LENGTH, metres, metres[-1] + _LEVEL_LENGTH]
        self._z = np.cumsum(np.r_[0, 0, np.tan(np.radians(self.slopes)), 0])

    def height(self, x: Any) -> np.ndarray:
        """The height of the ground at each x."""
        return np.interp(x, self._x, self._z)

    def build(self, spec: mujoco.MjSpec) -> None:
        """Replace the model's plane "ground" by one box for each straight stretch."""
        if not self.slopes.size:
            return
        spec.delete(spec.geom("ground"))
        default = spec.find_default("ground")
        stretches = zip(self._x[:-1], self._z[:-1], np.diff(self._x), np.diff(self._z), strict=True)
        for index, (x, z, dx, dz) in enumerate(stretches):
            angle = np.arctan2(dz, dx)
            below = _HALF_DEPTH * np.array([np.sin(angle), 0, -np.cos(angle)])
            spec.worldbody.add_geom(
                default,
                name=f"ground_{index}",
                type=mujoco.mjtGeom.mjGEOM_BOX,
                size=[np.hypot(dx, dz) / 2, _HALF_WIDTH, _HALF_DEPTH],
                pos=[x + dx / 2, 0, z + dz / 2] + below,
                quat=[np.cos(angle / 2), 0, -np.sin(angle / 2), 0],
            )


def _checked(slopes: Any) -> np.ndarray:
    degrees = validation.floats("slopes", slopes, ("metres",))
    steepest = degrees[np.abs(degrees).argmax()]
    if abs(steepest) > _STEEPEST:
        raise ValueError(f"slopes must be within ±{_STEEPEST:g} degrees, got {steepest:g}")
    return degrees
