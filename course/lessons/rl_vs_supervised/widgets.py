"""The widget of 01_rl_vs_supervised."""

from collections.abc import Sequence

import ipywidgets
import numpy as np
import torch
from matplotlib.figure import Figure

from course.lessons.rl_vs_supervised.figures import draw_paths, draw_road
from course.widgets.explorer import Explorer
from lib.imitation import Policy, drive
from lib.plots.style import BLUE, RED
from lib.systems.circuit import Circuit

CARS, HORIZON = 20, 150


def road_test(policies: Sequence[Policy]) -> Explorer:
    """The policies of DAgger's rounds, in any wind and from any offset."""
    if not policies:
        raise ValueError("policies must hold at least one policy, got none")
    circuit = Circuit()
    times = circuit.dt * np.arange(HORIZON + 1)
    figure = Figure(figsize=(8, 3.2))
    above, sideways = figure.subplots(1, 2, width_ratios=(4, 3))
    draw_road(above, circuit.edges)
    sideways.set(xlabel="time (s)", ylabel="offset to the left (m)")
    sideways.set(xlim=(0, times[-1]), ylim=(-3, 3))
    sideways.hlines([-circuit.half_width, circuit.half_width], 0, times[-1], RED, ":", label="edge")
    sideways.legend(loc="upper left")

    def draw(number: int, gust: float, offset: float) -> str:
        starts = torch.from_numpy(circuit.start(np.arange(CARS) / CARS, offset))
        states = drive(circuit.in_wind(gust, seed=0), policies[number - 1], starts, HORIZON).states
        off_road = circuit.off_road(states)
        draw_paths(above, states, off_road)
        shown = off_road.cumsum(0).cumsum(0) <= 1  # up to the first step off the road
        offsets = circuit.offset(states).where(shown, np.nan).numpy()
        sideways.plot(times, offsets, color=BLUE, linestyle="-", linewidth=0.7)
        return f"{off_road.any(0).sum()} of {CARS} cars leave the road within {times[-1]:g} s."

    return Explorer(
        figure,
        draw,
        number=ipywidgets.IntSlider(1, 1, len(policies), description="round"),
        gust=ipywidgets.FloatSlider(0.15, min=0, max=1.5, step=0.05, description="gusts (rad/s)"),
        offset=ipywidgets.FloatSlider(
            0, min=-1.8, max=1.8, step=0.1, description="start offset (m)"
        ),
    )
