"""The figures of 04_cmaes whose code teaches nothing."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from course.lessons.cmaes import limits
from lib.plots.style import BLUE, RED


def plot_seeds(ax: Axes, x: ArrayLike, runs: ArrayLike, label: str, colour: str, dash: str) -> None:
    """A curve for each of (seeds, points) runs, on a logarithmic scale and under one label."""
    lines = ax.semilogy(x, np.transpose(runs), color=colour, linestyle=dash, linewidth=1.3)
    lines[0].set_label(label)
    ax.legend()


def try_score(score: limits.Score, seeds: Sequence[int]) -> None:
    """Plot how near CMA-ES gets to the best feasible point of each problem, with this score."""
    _, axes = plt.subplots(1, len(limits.PROBLEMS), figsize=(10, 2.8), sharey=True)
    for ax, problem in zip(axes, limits.PROBLEMS, strict=True):
        runs = [limits.distances(limits.search(score, problem, seed)) for seed in seeds]
        ax.semilogy(np.transpose(runs), color=BLUE, linestyle="-", linewidth=1.3)
        ax.axhline(limits.NEAR, color=RED, linestyle="--", label="target")
        ax.set_xlabel("generation")
        ax.set_title(problem, fontsize="medium")
    axes[0].set_ylabel("distance from the best point")
    axes[0].legend()
