"""The widget of 06_mppi."""

import ipywidgets
import numpy as np
import torch
from matplotlib.figure import Figure

from course.widgets.explorer import Explorer, log_slider
from lib.mppi import MPPI, Update, rollout
from lib.plots.style import BLUE, GREEN, RED
from lib.plots.trajectories import draw_fan
from lib.systems.pendulum import Pendulum

HORIZON, SAMPLES = 30, 100
FALLING = (0.1, 0.0)


def update_with(temperature: float, sigma: float, seed: int) -> Update:
    pendulum = Pendulum()
    return MPPI(
        pendulum.step, pendulum.cost, [[sigma**2]], horizon=HORIZON, samples=SAMPLES,
        temperature=temperature, bounds=pendulum.bounds, seed=seed,
    ).improve(torch.tensor(FALLING))  # fmt: skip


def one_update() -> Explorer:
    """One update of a zero plan, for a pendulum that is starting to fall."""
    pendulum, start = Pendulum(), torch.tensor(FALLING)
    times = pendulum.dt * np.arange(1, HORIZON + 1)
    figure = Figure(figsize=(8, 3.2))
    paths, bars = figure.subplots(1, 2, width_ratios=(3, 2))
    paths.set(xlabel="time (s)", ylabel="angle from upright (rad)", xlim=(0, 1.5), ylim=(-6.5, 6.5))
    paths.axhline(0, color=GREEN, linestyle=":", label="upright")
    paths.plot([], [], color=BLUE, linestyle="-", label="samples, bolder by weight")
    paths.plot([], [], color=RED, linestyle="--", label="new plan")
    paths.legend(loc="lower left")
    bars.set(xlabel="sample, cheapest first", ylabel="weight", xlim=(-1, SAMPLES), yscale="log")
    bars.set_ylim(1e-4, 1.5)

    def draw(temperature: float, sigma: float, seed: int) -> str:
        update = update_with(temperature, sigma, seed)
        plan = update.plan[:, None]
        planned = rollout(pendulum.step, start, plan)
        draw_fan(paths, times, update.states[..., 0], update.weights)
        paths.plot(times, planned[:, 0, 0], color=RED, linestyle="--", linewidth=2.5)
        ranked = update.weights.sort(descending=True).values.clamp(min=1e-5)
        bars.vlines(range(SAMPLES), 1e-5, ranked.numpy(), color=BLUE, linestyle="-")
        return (
            f"Effective sample size: {update.effective_sample_size:.1f} of {SAMPLES}. "
            f"The new plan costs {pendulum.cost(planned, plan).sum():.0f}; "
            f"the best sample {update.costs.min():.0f}, the average one {update.costs.mean():.0f}."
        )

    return Explorer(
        figure,
        draw,
        temperature=log_slider("temperature λ", 10, 0.1, 1000),
        sigma=log_slider("noise σ (N·m)", 1, 0.1, 10),
        seed=ipywidgets.IntSlider(0, 0, 20, description="random draw"),
    )
