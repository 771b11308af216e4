"""The via-point arm, from (N, links + 1, 2) points: its base and the end of each link."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lib._support import validation
from lib.plots.clip import Body, Clip, animate, circle, line
from lib.plots.style import BLUE, GREY, INK, ORANGE, RED

VIEW = (-0.25, 1.1, -0.1, 0.95)


def draw_stage(ax: Axes, via_point: Any) -> None:
    ax.plot(*via_point, "X", color=RED, markersize=9, zorder=5, label="via-point")
    ax.set(xlabel="x (m)", ylabel="y (m)", xlim=VIEW[:2], ylim=VIEW[2:], aspect="equal")


def draw_arm(ax: Axes, points: Any, via_step: int) -> None:
    """Every fifth pose faintly, the pose at `via_step` boldly, and the path of the tip."""
    points = validation.floats("points", points, ("N", "points", 2))
    ax.plot(*points[4::5].T, color=GREY, linestyle="-", linewidth=0.8, alpha=0.6)
    ax.plot(*points[:, -1].T, color=ORANGE, linestyle="--", label="path of the tip")
    ax.plot(*points[via_step].T, "o-", color=BLUE, markersize=3, label="arm at the via-time")


def arm_clip(points: Any, dt: float, via_point: Any, *, title: str = "Arm") -> Clip:
    points = validation.floats("points", points, ("N", "points", 2))
    x, y = validation.floats("via_point", via_point, (2,))
    bodies = [Body(line(points[:, -1], 0.005, ORANGE) + circle(x, y, 0.022, RED))]
    for base, end in zip(points.swapaxes(0, 1), points.swapaxes(0, 1)[1:], strict=False):
        dx, dy = (end - base).T
        link = line([(0, 0), (np.hypot(dx[0], dy[0]), 0)], 0.022, BLUE) + circle(0, 0, 0.007, INK)
        bodies.append(Body(link, base[:, 0], base[:, 1], np.arctan2(dy, dx)))
    return animate(bodies, dt, VIEW, title=title, pixels=300)
