"""The widgets of 04b_kl."""

import ipywidgets
import numpy as np
from matplotlib.figure import Figure
from scipy.stats import entropy, norm

from course.lessons.kl.pillar import COSTS, HABIT, PLACES, SPACING
from course.widgets.explorer import Explorer, log_slider
from lib.plots.style import BLUE, GREY, INK, ORANGE
from lib.weighting import exponential_weights

WIDE_PLACES = np.linspace(-7, 7, 281)  # m: room for the tails of a wide Gaussian
PEAK_WIDTH = 0.5  # m


def two_peaks(distance: float, share: float) -> np.ndarray:
    """A density over WIDE_PLACES, of which the right peak has this share."""
    left, right = (norm.pdf(WIDE_PLACES, side * distance / 2, PEAK_WIDTH) for side in (-1, 1))
    return (1 - share) * left + share * right


def project(p: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and σ of the I-projection of p, and of its M-projection, by trying many of each."""
    grid = np.meshgrid(WIDE_PLACES[70:-70], np.geomspace(0.4, 3.2, 50))
    means, sigmas = np.reshape(grid, (2, -1, 1))
    log_q, log_p = -(((WIDE_PLACES - means) / sigmas) ** 2) / 2 - np.log(sigmas), np.log(p)
    from_q = np.average(log_q - log_p, weights=np.exp(log_q), axis=1)  # the KLs, but for a constant
    from_p = (log_p - log_q) @ p
    candidates = np.hstack([means, sigmas])
    return candidates[from_q.argmin()], candidates[from_p.argmin()]


def projections() -> Explorer:
    """One Gaussian fitted to two peaks, by the KL in each of its two orders."""
    figure = Figure(figsize=(7.5, 3))
    ax = figure.subplots()
    ax.set(xlabel="place u (m)", ylabel="density (1 / m)", xlim=(-5, 5), ylim=(0, 1.2))
    ax.fill_between([], [], color=GREY, alpha=0.3, label="p")
    ax.plot([], [], "-", color=BLUE, label="I-projection: least KL(q ‖ p)")
    ax.plot([], [], "--", color=ORANGE, label="M-projection: least KL(p ‖ q)")
    ax.legend(loc="upper left")

    def draw(distance: float, share: float) -> str:
        p = two_peaks(distance, share)
        inside, across = project(p)
        ax.fill_between(WIDE_PLACES, p, color=GREY, alpha=0.3)
        ax.plot(WIDE_PLACES, norm.pdf(WIDE_PLACES, *inside), "-", color=BLUE)
        ax.plot(WIDE_PLACES, norm.pdf(WIDE_PLACES, *across), "--", color=ORANGE)
        return (
            f"The I-projection has mean {inside[0]:.1f} m and σ = {inside[1]:.1f} m. "
            f"The M-projection has mean {across[0]:.1f} m and σ = {across[1]:.1f} m."
        )

    return Explorer(
        figure,
        draw,
        distance=ipywidgets.FloatSlider(4, min=0, max=5, step=0.2, description="between peaks (m)"),
        share=ipywidgets.FloatSlider(0.6, min=0.1, max=0.9, description="right peak's share"),
    )


def tilted(temperature: float) -> np.ndarray:
    """The robot's habit, tilted by the costs."""
    return exponential_weights(COSTS - temperature * np.log(HABIT), temperature)


def tilting() -> Explorer:
    """The tilted distribution at one temperature, and its place among all temperatures."""
    figure = Figure(figsize=(8.5, 3))
    densities, trade = figure.subplots(1, 2)
    densities.set(xlabel="place u (m)", ylabel="density (1 / m)", xlim=(-3, 3), ylim=(0, 4.7))
    densities.fill_between(PLACES, HABIT / SPACING, color=GREY, alpha=0.3, label="base")
    densities.plot([], [], "-", color=BLUE, label="tilted")
    densities.legend(loc="upper left")
    family = np.array([tilted(temperature) for temperature in np.geomspace(0.04, 200, 80)])
    trade.plot(entropy(family, HABIT, axis=1), family @ COSTS, "-", color=INK)
    trade.set(xlabel="KL from the base (nats)", ylabel="expected cost", title="All temperatures")

    def draw(temperature: float) -> str:
        q = tilted(temperature)
        divergence, cost = entropy(q, HABIT), q @ COSTS
        densities.plot(PLACES, q / SPACING, "-", color=BLUE)
        trade.plot(divergence, cost, "o", color=BLUE)
        return (
            f"The expected cost is {cost:.2f}, and the KL is {divergence:.2f} nats. "
            f"The robot passes on the right {q[PLACES > 0].sum():.0%} of the time."
        )

    return Explorer(figure, draw, temperature=log_slider("temperature λ", 1, 0.1, 100))
