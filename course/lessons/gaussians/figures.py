"""The figures of 02b_gaussians."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from course.lessons.gaussians.regions import measure, share_in_ellipse
from lib.plots.search import draw_ellipse
from lib.plots.style import BLUE, INK, RED


def plot_cloud(
    points: np.ndarray,
    mean: np.ndarray | None = None,
    covariance: np.ndarray | None = None,
    *,
    ax: Axes | None = None,
    title: str = "",
) -> Axes:
    """Draw (K, 2) points. With a Gaussian, add its ellipse and the share of them inside it."""
    ax = ax or plt.subplots(figsize=(6, 3.4))[1]
    ax.plot(*points.T, ".", color=BLUE, markersize=2, alpha=0.4)
    if mean is not None and covariance is not None:
        draw_ellipse(ax, mean, covariance, color=RED, linestyle="-")
        title += f": {share_in_ellipse(points, mean, covariance):.0%} in the ellipse"
    ax.set(xlabel="east (km)", ylabel="north (km)", title=title, aspect="equal")
    return ax


def try_search(sides: ArrayLike, covariance: ArrayLike) -> None:
    """Draw the parallelogram over samples of the Gaussian, and print how well it does."""
    sides, covariance = np.asarray(sides, dtype=float), np.asarray(covariance, dtype=float)
    print(measure(sides, covariance))
    samples = np.random.default_rng(0).multivariate_normal(np.zeros(2), covariance, 2000)
    ax = plot_cloud(samples, title="The search area, around the mean")
    corners = np.array([[1, 1], [1, -1], [-1, -1], [-1, 1], [1, 1]]) @ sides.T
    ax.plot(*corners.T, color=INK, linestyle="-")
