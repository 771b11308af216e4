"""A clip of stones that slide towards a line, and a trial of learning rates."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from course.lessons.tensors import line_fit
from lib._support import validation
from lib.plots.clip import Body, Clip, animate, circle, line
from lib.plots.style import BLUE, GREEN, GREY


def curling_clip(positions: Any, dt: float, target: float, *, title: str = "Curling") -> Clip:
    """`positions` is (frames, stones), in metres from the start."""
    positions = validation.floats("positions", positions, ("frames", "stones"))
    lane, target = 0.4, validation.positive("target", target)
    top = lane * (positions.shape[1] + 1)
    marks = line([(0, 0), (0, top)], 0.03, GREY) + line([(target, 0), (target, top)], 0.06, GREEN)
    stone = circle(0, 0, 0.15, BLUE) + circle(0, 0, 0.05, "white")
    stones = [Body(stone, x, lane * (k + 1)) for k, x in enumerate(positions.T)]
    return animate([Body(marks), *stones], dt, (-0.5, 1.6 * target, -0.1, top + 0.5), title=title)


def try_rates(rates: Any) -> None:
    """Fit the line with noisy gradients and these (STEPS,) rates. Shows five runs, and the mean."""
    rates = validation.floats("rates", rates, (line_fit.STEPS,))
    noises = np.random.default_rng(0).normal(size=(5, line_fit.STEPS, 2))
    with np.errstate(over="ignore", invalid="ignore"):
        runs = [line_fit.loss(line_fit.path(rates, noise)) for noise in noises]
        mean = line_fit.mean_losses(rates)
    _, (left, right) = plt.subplots(1, 2, figsize=(8, 3.2), width_ratios=(2, 3))
    left.plot(rates)
    left.set(xlabel="step", ylabel="rate α", ylim=(0, 1.1 * rates.max() or 1))
    right.set(xlabel="step", ylabel="loss", yscale="log", ylim=(1e-4, 1e2))
    lines = right.plot(np.transpose(runs), color=GREY, linestyle="-", linewidth=0.5)
    lines[0].set_label("five runs")
    right.plot(mean, color=BLUE, linestyle="-", linewidth=2.5, label="mean of all possible runs")
    right.axhline(line_fit.GOAL, color=GREEN, linestyle="--", label="goal")
    right.legend(loc="upper right")
    print(f"The mean loss ends at {mean[-1]:.3g}. The goal is {line_fit.GOAL} or less.")
