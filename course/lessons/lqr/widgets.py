"""The widget of 08_lqr."""

import ipywidgets
import numpy as np
from matplotlib.figure import Figure

from course.widgets.explorer import Explorer, log_slider
from lib.lqr import lqr
from lib.plots.style import BLUE, GREY, ORANGE
from lib.simulation import simulate
from lib.systems.linear import double_integrator

DT = 0.1


def cost_weights() -> Explorer:
    """The puck's best motion and its closed-loop eigenvalues, as the prices in its cost change."""
    puck, start = double_integrator(DT), np.array([2.0, 0.0])
    figure = Figure(figsize=(9, 3))
    position, force, plane = figure.subplots(1, 3)
    position.set(xlabel="time (s)", ylabel="position (m)", xlim=(0, 8), ylim=(-0.5, 2.2))
    force.set(xlabel="time (s)", ylabel="force (N)", xlim=(0, 8), ylim=(-17, 5))
    circle = np.exp(1j * np.linspace(-1, 1, 50))
    plane.plot(circle.real, circle.imag, color=GREY, linestyle="--", label="unit circle")
    plane.set(xlabel="real part", ylabel="imaginary part", xlim=(0, 1.1), ylim=(-0.5, 0.5))
    plane.set_title("Eigenvalues of $A + BK_0$")
    plane.legend(loc="upper left")

    def draw(force_price: float, speed_price: float, horizon: int) -> str:
        Q = np.diag([1.0, speed_price])
        best = lqr(puck.A, puck.B, Q, [[force_price]], horizon)
        run = simulate(puck.step, best.control, start, horizon)
        times = DT * np.arange(horizon + 1)
        position.plot(times, run.states[:, 0], color=BLUE)
        force.stairs(run.controls[:, 0], times, baseline=None, color=BLUE, linewidth=1.8)
        eigenvalues = np.linalg.eigvals(puck.A + puck.B @ best.gains[0])
        plane.plot(eigenvalues.real, eigenvalues.imag, "x", color=ORANGE, markeredgewidth=2)
        stiffness, damping = best.gains[0, 0]
        return (
            f"First gain: [{stiffness:.2f}, {damping:.2f}]. "
            f"Largest force: {np.abs(run.controls).max():.2f} N. "
            f"Spectral radius: {np.abs(eigenvalues).max():.3f}."
        )

    return Explorer(
        figure,
        draw,
        force_price=log_slider("price of force", 0.1, 0.01, 100),
        speed_price=log_slider("price of speed", 0.1, 0.01, 10),
        horizon=ipywidgets.IntSlider(80, 1, 80, description="horizon T"),
    )
