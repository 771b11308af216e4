"""The figures of 03_cem whose code teaches nothing."""

from collections.abc import Callable, Iterable

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

from course.lessons.cem import budget, random_starts
from lib.plots.search import draw_widths
from lib.plots.style import BLUE, GREY, INK, RED


def plot_fits(elite: np.ndarray, centre: float, scale: float) -> None:
    """A Laplace density beside the Gaussian that fits the same (K,) samples best."""
    line = np.linspace(elite.min() - 4, elite.max() + 2, 600)
    fits = {
        "Gaussian": stats.norm(elite.mean(), elite.std()),
        "your Laplace": stats.laplace(centre, scale),
    }
    _, ax = plt.subplots(figsize=(6.5, 2.8))
    for name, fit in fits.items():
        cross_entropy = -fit.logpdf(elite).mean()
        ax.plot(line, fit.pdf(line), label=f"{name}: cross-entropy {cross_entropy:.2f}")
    ax.plot(elite, 0 * elite, "o", color=INK, label="elite")
    ax.set(xlabel="θ", ylabel="density")
    ax.legend()


def try_settings(population: int, elites: int, rate: float) -> None:
    """Plot every seed's cost with these settings, and the first seed's widths."""
    runs = [budget.spend(population, elites, rate, seed) for seed in budget.SEEDS]
    costs = np.array([costs for costs, _ in runs])
    spent = population * np.arange(costs.shape[1])
    print(f"The worst seed ends at {costs[:, -1].max():.2g}. The target is {budget.TARGET}.")
    _, (left, right) = plt.subplots(1, 2)
    left.semilogy(spent, costs.T, color=BLUE, linestyle="-", linewidth=1)
    left.axhline(budget.TARGET, color=RED, linestyle="--", label="target")
    left.set(xlabel="evaluations", ylabel="cost of the mean", title="Five seeds")
    left.legend()
    draw_widths(right, spent, runs[0][1])
    right.set(xlabel="evaluations", title="The first seed", ylim=(1e-6, 10))


def plot_scoring(search: Callable, average: Callable, seeds: Iterable[int]) -> None:
    """What the lesson's `search` achieves when `average` scores policies from random starts."""
    seeds = list(seeds)
    curves = np.array([random_starts.learn(search, average, seed) for seed in seeds])
    scores, truth = random_starts.one_generation(average, seeds[0])
    elite = scores.argsort()[: random_starts.ELITES]
    print(f"The true costs at the end are {curves[:, -1].round(1)}.")
    _, (left, right) = plt.subplots(1, 2)
    left.plot(curves.T, color=BLUE, linestyle="-")
    best = random_starts.true_costs(random_starts.BEST_KNOWN)[0]
    left.axhline(best, color=RED, linestyle="--", label="best policy known")
    left.set(xlabel="generation", ylabel="true cost of the mean")
    left.legend()
    right.plot(truth, scores, ".", color=GREY, label="samples")
    right.plot(truth[elite], scores[elite], "o", color=BLUE, markersize=5, label="elite")
    right.set(xlabel="true cost", ylabel="score")
    right.legend()
