"""The figures of 10_gps. Most draw on the plane of the pendulum's two-number state."""

from collections.abc import Callable, Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.image import AxesImage

from course.lessons.gps import bargain
from lib._support import validation
from lib.plots.search import ellipse
from lib.plots.style import BLUE, GREEN, INK

VIEW = (-4.5, 4.5, -8.0, 8.0)
_TORQUE = 12.0  # N·m, at the ends of the colour scale
_FLOOR = 1e-6  # smaller values are drawn here, on a logarithmic axis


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


def draw_bargain(rules: Mapping[str, Callable[..., np.ndarray]]) -> None:
    """How each rule for the multipliers ends, at every stiffness. The goal is shaded."""
    figure, axes = plt.subplots(1, 2, figsize=(8.5, 3.2))
    for name, rule in rules.items():
        ends = bargain.outcome(np.array(bargain.prices(rule)))
        for ax, values in zip(axes, ends, strict=True):
            ax.loglog(bargain.STIFFNESSES, values.clip(min=_FLOOR), label=name)
    goals = {"last KL (nats)": bargain.MOST_KL, "last |1 − μ|": bargain.MOST_ERROR}
    for ax, (label, most) in zip(axes, goals.items(), strict=True):
        ax.axhspan(_FLOOR / 2, most, color=GREEN, alpha=0.12)
        ax.set(xlabel="stiffness c", ylabel=label, ylim=(_FLOOR / 2, 1))
    figure.legend(handles=axes[0].lines, loc="outside upper center", ncols=len(rules))
