"""The widget of 03_cem."""

import ipywidgets
import numpy as np
from matplotlib.figure import Figure

from course.widgets.explorer import Explorer
from lib.cem import CEM
from lib.plots.search import draw_ellipse, draw_landscape
from lib.plots.style import BLUE, GREY, RED
from lib.systems.landscapes import ellipsoid

POPULATION, GENERATIONS, START = 30, 40, (6.0, 1.0)


def valley(points: np.ndarray) -> np.ndarray:
    """Five times longer than it is wide, and along neither axis."""
    return ellipsoid(points @ np.array([[0.8, -0.6], [0.6, 0.8]]), condition=25)


def generations() -> Explorer:
    """CEM in a valley, one generation at a time."""
    figure = Figure(figsize=(8, 3.4))
    plane, curve = figure.subplots(1, 2, width_ratios=(4, 3))
    draw_landscape(plane, valley, (-4, 9, -3, 6), best=(0, 0))
    plane.plot([], [], "o", color=BLUE, markersize=4, label="elite")
    plane.plot([], [], color=RED, linestyle="--", label="path of the mean")
    plane.legend(loc="upper left")
    curve.set(xlabel="generation", ylabel="cost of the mean", xlim=(0, GENERATIONS), yscale="log")
    curve.set_ylim(1e-9, 1e3)

    def draw(generation: int, elites: int, rate: float, seed: int) -> str:
        search = CEM(START, 1, population=POPULATION, elites=elites, learning_rate=rate, seed=seed)
        history = []
        for _ in range(GENERATIONS + 1):
            samples = search.ask()
            history.append((search.mean, search.covariance, samples))
            search.tell(samples, valley(samples))
        means = np.array([mean for mean, _, _ in history])
        mean, covariance, samples = history[generation]
        plane.plot(*samples.T, ".", color=GREY)
        plane.plot(*samples[valley(samples).argsort()[:elites]].T, "o", color=BLUE, markersize=4)
        plane.plot(*means[: generation + 1].T, color=RED, linestyle="--")
        draw_ellipse(plane, mean, covariance, color=BLUE, linestyle="-")
        curve.plot(valley(means).clip(min=1e-30), "o-", color=BLUE, markevery=[generation])
        narrow, wide = np.sqrt(np.linalg.eigvalsh(covariance).clip(min=0))
        return (
            f"Generation {generation}: the mean costs {valley(mean):.2g}. "
            f"The standard deviations along the ellipse's axes are {wide:.2g} and {narrow:.2g}."
        )

    return Explorer(
        figure,
        draw,
        generation=ipywidgets.IntSlider(3, 0, GENERATIONS, description="generation"),
        elites=ipywidgets.IntSlider(6, 1, POPULATION, description="elite"),
        rate=ipywidgets.FloatSlider(1, min=0.02, max=1, step=0.02, description="learning rate α"),
        seed=ipywidgets.IntSlider(0, 0, 20, description="random draw"),
    )
