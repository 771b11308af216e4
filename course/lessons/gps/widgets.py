"""The widgets of 10_gps."""

from collections.abc import Sequence

import ipywidgets
import numpy as np
from matplotlib.figure import Figure

from course.lessons.gps.figures import draw_runs, draw_tube, label_plane
from course.widgets.explorer import Explorer
from lib.gps import Problem, State
from lib.plots.style import BLUE, GREY, INK, ORANGE
from lib.simulation import simulate

TORQUES = np.linspace(-7, 7, 281)
VALLEY_WIDTH = 0.5  # N·m


def bell(mean: np.ndarray | float, deviation: np.ndarray | float) -> np.ndarray:
    """Gaussian densities over TORQUES, which is the last axis."""
    return np.exp(-(((TORQUES - mean) / deviation) ** 2) / 2) / (deviation * np.sqrt(2 * np.pi))


def project(Q: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The densities of the I- and of the M-projection of exp(-Q) onto the Gaussians."""
    means, deviations = np.meshgrid(TORQUES[60:-60:2], np.geomspace(0.3, 2.5, 30))
    candidates = bell(means.reshape(-1, 1), deviations.reshape(-1, 1))
    expected = candidates @ Q / candidates.sum(axis=1)
    best = (expected - np.log(deviations.ravel())).argmin()  # E[Q] - H, but for a constant
    mean = np.average(TORQUES, weights=np.exp(-Q))
    variance = np.average((TORQUES - mean) ** 2, weights=np.exp(-Q))
    return candidates[best], bell(mean, np.sqrt(variance))


def projections() -> Explorer:
    """One Gaussian fitted to a Q with two valleys, by the KL in each of its two orders."""
    figure = Figure(figsize=(8.5, 3))
    costs, densities = figure.subplots(1, 2, sharex=True)
    costs.set(xlabel="torque u (N·m)", ylabel="Q(u)", xlim=(-5, 5), ylim=(0, 20))
    densities.set(xlabel="torque u (N·m)", ylabel="density (1 / N·m)", ylim=(0, 1.25))
    densities.fill_between([], [], color=GREY, alpha=0.3, label="p, from exp(−Q)")
    densities.plot([], [], "-", color=BLUE, label="I-projection: least KL(π ‖ p)")
    densities.plot([], [], "--", color=ORANGE, label="M-projection: least KL(p ‖ π)")
    densities.legend(loc="upper left")

    def draw(distance: float, share: float) -> str:
        left, right = (bell(side * distance / 2, VALLEY_WIDTH) for side in (-1, 1))
        p = (1 - share) * left + share * right
        Q = -np.log(p)
        inside, across = project(Q)
        costs.plot(TORQUES, Q, "-", color=INK)
        densities.fill_between(TORQUES, p, color=GREY, alpha=0.3)
        densities.plot(TORQUES, inside, "-", color=BLUE)
        densities.plot(TORQUES, across, "--", color=ORANGE)
        return (
            f"The expected Q is {np.average(Q, weights=inside):.1f} under the I-projection, "
            f"and {np.average(Q, weights=across):.1f} under the M-projection."
        )

    return Explorer(
        figure,
        draw,
        distance=ipywidgets.FloatSlider(5, min=0, max=6, step=0.2, description="between valleys"),
        share=ipywidgets.FloatSlider(0.6, min=0.1, max=0.9, description="right valley's share"),
    )


def iterations(problem: Problem, stages: Sequence[State], dt: float) -> Explorer:
    """The pendulum's teachers and their student, after each iteration of one search."""
    times = dt * np.arange(problem.horizon)
    figure = Figure(figsize=(8.5, 3.4))
    plane, torque = figure.subplots(1, 2)
    label_plane(plane, "Teachers (tubes) and the policy alone (thin)")
    torque.set(xlabel="time (s)", ylabel="torque (N·m)", xlim=(0, times[-1]), ylim=(-9, 9))
    torque.set_title("Along the chosen teacher's mean")
    torque.plot([], [], "-", color=BLUE, label=r"teacher: $\hat u_t \pm 2 \sqrt{A_t}$")
    torque.plot([], [], "--", color=INK, label=r"policy: $\mu(\hat x_t)$")
    torque.legend(loc="upper right")

    def draw(iteration: int, teacher: int) -> str:
        stage, chosen = stages[iteration], teacher - 1
        q, tubes = stage.trajectories.controller, stage.trajectories.state_covariances

        def act(x: np.ndarray, _: int = 0) -> np.ndarray:
            return stage.policy.act(problem.observe(x))

        for b in range(len(problem.starts)):
            draw_tube(plane, q.states[:, b], tubes[:, b], BLUE if b == chosen else ORANGE)
        draw_runs(plane, simulate(problem.step, act, problem.starts, problem.horizon).states)
        mean, width = q.controls[:, chosen, 0], np.sqrt(q.covariances[:, chosen, 0, 0])
        torque.fill_between(times, mean - 2 * width, mean + 2 * width, color=BLUE, alpha=0.2)
        torque.plot(times, mean, "-", color=BLUE)
        torque.plot(times, act(q.states[:-1, chosen]), "--", color=INK)
        return (
            f"This teacher's medians: KL {np.median(stage.divergences[:, chosen]):.3f} nats, "
            f"λ {np.median(stage.duals[:, chosen]):.1f}, √A {np.median(width):.2f} N·m."
        )

    return Explorer(
        figure,
        draw,
        iteration=ipywidgets.IntSlider(0, 0, len(stages) - 1, description="iteration"),
        teacher=ipywidgets.IntSlider(1, 1, len(problem.starts), description="teacher"),
    )
