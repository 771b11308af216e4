"""The widgets of 11_gps_swimmer."""

from collections.abc import Sequence

import ipywidgets
import numpy as np
from matplotlib.figure import Figure

from course.widgets.explorer import Explorer
from lib.gps import State
from lib.plots.style import BLUE, INK, ORANGE
from lib.systems.swimmer import Swimmer
from lib.tasks import Task

STEPS = 200


def _panels() -> Figure:
    """The two joints' angles against each other, and the distance swum against time."""
    figure = Figure(figsize=(8.5, 3.3))
    joints, travel = figure.subplots(1, 2, width_ratios=(2, 3))
    joints.set(xlabel="head joint (rad)", ylabel="tail joint (rad)", xlim=(-2, 2), ylim=(-2, 2))
    travel.set(xlabel="time (s)", ylabel="x (m)", xlim=(0, 10), ylim=(-6, 6))
    return figure


def _draw_swim(figure: Figure, states: np.ndarray, dt: float) -> str:
    joints, travel = figure.axes
    joints.plot(*states[:, 3:5].T, "-", color=INK, linewidth=1)
    travel.plot(dt * np.arange(len(states)), states[:, 0], "-", color=BLUE)
    return f"In {STEPS * dt:g} s it gets {states[-1, 0] - states[0, 0]:.1f} m along x."


def paddle() -> Explorer:
    """The swimmer, with each joint pulled towards a sine wave."""
    swimmer, figure = Swimmer(threads=1), _panels()

    def draw(frequency: float, lag: float) -> str:
        def follow(x: np.ndarray, t: int) -> np.ndarray:
            phases = 2 * np.pi * frequency * t * swimmer.dt - np.radians([0, lag])
            return 2 * (0.8 * np.sin(phases) - x[3:5])

        states = swimmer.simulate(follow, np.zeros(swimmer.state_size), STEPS).states
        return _draw_swim(figure, states, swimmer.dt)

    return Explorer(
        figure,
        draw,
        frequency=ipywidgets.FloatSlider(0.7, min=0.3, max=2, description="frequency (Hz)"),
        lag=ipywidgets.IntSlider(0, -120, 120, 5, description="lag (°)"),
    )


def strokes(task: Task, stages: Sequence[State]) -> Explorer:
    """The swimmer's teachers and their student, after each iteration of training."""
    swimmer, figure = Swimmer(threads=1), _panels()
    figure.axes[0].set_title("Teachers (thick) and the policy (thin)")
    figure.axes[1].set_title("The policy alone, from rest")

    def draw(iteration: int) -> str:
        stage = stages[iteration - 1]
        taught = stage.trajectories.controller.states[: task.horizon - task.settings.tail]
        figure.axes[0].plot(taught[..., 3], taught[..., 4], "-", color=ORANGE, alpha=0.6)
        run = swimmer.simulate(task.controller(swimmer, stage.policy), swimmer.start, STEPS)
        caption = _draw_swim(figure, run.states, swimmer.dt)
        return f"{caption} The median KL is {stage.history[-1].divergence:.2f} nats."

    slider = ipywidgets.IntSlider(1, 1, len(stages), description="iteration")
    return Explorer(figure, draw, iteration=slider)
