"""The widgets of 09_ilqr."""

from typing import Any

import ipywidgets
import numpy as np
from matplotlib.figure import Figure

from course.widgets.explorer import Explorer, log_slider
from lib._support import validation
from lib.ilqr import ilqr
from lib.plots.style import BLUE, GREY, INK, ORANGE
from lib.plots.trajectories import draw_fan
from lib.systems.linear import double_integrator

DT, HORIZON, GATE = 0.1, 60, 1.0


def iterations(all_states: Any, all_controls: Any, costs: Any, dt: float) -> Explorer:
    """The cart-pole's states and controls after each iteration, over those of the one before."""
    states = validation.floats("all_states", all_states, ("runs", "T", 4))
    costs = validation.floats("costs", costs, (len(states),))
    position, angle = states[..., 0], states[..., 2]
    tips = np.stack([position + np.sin(angle), np.cos(angle)], axis=-1)
    forces = np.asarray(all_controls)[..., 0]
    times = dt * np.arange(states.shape[1])

    figure = Figure(figsize=(8.5, 3))
    scene, force = figure.subplots(1, 2, width_ratios=(3, 2))
    reach, most = max(np.abs(position).max() + 1, 2), 1.1 * np.abs(forces).max() + 1
    scene.set(xlabel="position (m)", ylabel="height (m)", xlim=(-reach, reach), ylim=(-1.2, 1.2))
    scene.set(aspect="equal", title="The pole at every second step, darker with time")
    force.set(xlabel="time (s)", ylabel="force (N)", xlim=(0, times[-1]), ylim=(-most, most))

    def draw(iteration: int) -> str:
        for t in range(0, len(times), 2):
            (x, y), shade = tips[iteration, t], 0.1 + 0.9 * (t / len(times)) ** 2
            scene.plot([position[iteration, t], x], [0, y], "-", color=ORANGE, alpha=shade)
        for shown, colour, dashes in ((max(iteration - 1, 0), GREY, "--"), (iteration, BLUE, "-")):
            scene.plot(*tips[shown].T, color=colour, linestyle=dashes)
            force.plot(times[:-1], forces[shown], color=colour, linestyle=dashes)
        return (
            f"Cost: {costs[iteration]:.2f}. The pole ends {abs(angle[iteration, -1]):.2f} rad from "
            "upright. The dashed lines are the iteration before."
        )

    slider = ipywidgets.IntSlider(0, 0, len(states) - 1, description="iteration")
    return Explorer(figure, draw, iteration=slider)


def gate_tube() -> Explorer:
    """The puck's maximum-entropy tube, when it must pass a gate and then come home."""
    puck, times = double_integrator(DT), DT * np.arange(HORIZON + 1)
    figure = Figure(figsize=(8, 3))
    ax = figure.subplots()
    ax.set(xlabel="time (s)", ylabel="position (m)", xlim=(0, times[-1]), ylim=(-1.2, 2.8))

    def draw(temperature: float, gate_price: float, gate_time: float) -> str:
        gate = round(gate_time / DT)
        prices = gate_price * (np.arange(HORIZON) == gate)
        solution = ilqr(
            puck.step,
            lambda x, u: (prices * (x[..., 0] - GATE) ** 2 + 0.1 * u[..., 0] ** 2) / 2,
            [0.0, 0.0],
            np.zeros((HORIZON, 1)),
            terminal_cost=lambda x: 100 * x[..., 0] ** 2 / 2,
            temperature=temperature,
        )
        mean = solution.controller.states[:, 0]
        spread = np.sqrt(solution.state_covariances()[:, 0, 0])
        runs = solution.controller.sample(puck.step, np.zeros((20, 2)), seed=0)
        ax.fill_between(times, mean - 2 * spread, mean + 2 * spread, color=BLUE, alpha=0.15)
        draw_fan(ax, times, runs.states[..., 0])
        ax.plot(times, mean, color=BLUE)
        ax.plot([times[gate], times[-1]], [GATE, 0], "D", color=INK, clip_on=False)
        return (
            f"The band is the mean ± 2σ. At the gate σ is {spread[gate]:.3f} m, "
            f"and at the widest point {spread.max():.3f} m."
        )

    return Explorer(
        figure,
        draw,
        temperature=log_slider("temperature", 0.1, 0.001, 0.1),
        gate_price=log_slider("gate's price", 100, 0.01, 1000),
        gate_time=ipywidgets.FloatSlider(2, min=1, max=5, step=DT, description="gate at (s)"),
    )
