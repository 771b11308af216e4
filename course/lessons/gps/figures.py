"""The pendulum's two-number state as a plane, with policies, runs and tubes drawn on it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.image import AxesImage

from lib._support import validation
from lib.plots.search import ellipse
from lib.plots.style import BLUE, INK

VIEW = (-4.5, 4.5, -8.0, 8.0)
_TORQUE = 12.0  # N·m, at the ends of the colour scale


def label_plane(ax: Axes, title: str = "") -> None:
    """Axes for (angle, angular velocity), with a star on the goal."""
    ax.plot(0, 0, "*", color=INK, markersize=11, zorder=5)
    ax.set(xlabel="angle (rad)", ylabel="angular velocity (rad/s)", title=title)
    ax.set(xlim=VIEW[:2], ylim=VIEW[2:])
    ax.grid(False)


def draw_policy(ax: Axes, policy: Callable[[np.ndarray], Any]) -> AxesImage:
    """Colour each state by the torque that `policy`, (..., 2) -> (..., 1), applies there."""
    grid = np.stack(np.meshgrid(np.linspace(*VIEW[:2], 61), np.linspace(*VIEW[2:], 61)), axis=-1)
    torques = validation.floats("the policy's result", policy(grid), (*grid.shape[:-1], 1))
    return ax.imshow(
        torques[..., 0], "PuOr", vmin=-_TORQUE, vmax=_TORQUE, alpha=0.6,
        extent=VIEW, origin="lower", aspect="auto", interpolation="bilinear",
    )  # fmt: skip


def draw_runs(ax: Axes, states: Any) -> None:
    """(T, K, 2) runs as thin lines, each with a dot at its end."""
    states = validation.floats("states", states, ("T", "K", 2), finite=False)
    ax.plot(states[..., 0], states[..., 1], "-", color=INK, linewidth=0.5, alpha=0.6)
    ax.plot(*states[-1].T, ".", color=INK, markersize=4)


def draw_tube(ax: Axes, means: Any, covariances: Any, colour: str = BLUE) -> None:
    """A (T, 2) mean trajectory, and the 2σ ellipse of every second (T, 2, 2) covariance."""
    means = validation.floats("means", means, ("T", 2))
    covariances = validation.floats("covariances", covariances, (len(means), 2, 2))
    outlines = list(map(ellipse, means[::2], covariances[::2]))
    ax.add_collection(PolyCollection(outlines, color=colour, alpha=0.15), autolim=False)
    ax.plot(*means.T, "-", color=colour)
