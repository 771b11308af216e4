"""The design task of 09_ilqr: a puck on a table must get round a pillar."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import ndarray

from lib.derivatives import linearize
from lib.ilqr import LinearGaussian
from lib.ilqr.equations import gauss_newton
from lib.lqr import NotPositiveDefinite, lqr
from lib.simulation import Trajectory, simulate
from lib.systems.linear import LinearSystem, double_integrator

DT, HORIZON, START, FINAL_WEIGHT = 0.2, 20, (-4.0, 0.0, 0.0, 0.0), 10.0
PILLARS = (((-2.0, 0.2), 0.6), ((-2.4, -0.3), 0.8), ((-1.4, 0.1), 0.4))  # (centre, radius)
CLEARANCE, MAX_FORCE, MAX_MISS = (0.05, 0.25), 2.0, 0.05  # m, N, m
_LINE = double_integrator(DT)
PUCK = LinearSystem(np.kron(_LINE.A, np.eye(2)), np.kron(_LINE.B, np.eye(2)))

Design = Callable[[ndarray, ndarray, ndarray, float], Any]


@dataclass(frozen=True)
class Outcome:
    clearance: float  # the least distance from the pillar's surface, negative inside it
    force: float
    miss: float

    def __str__(self) -> str:
        return (
            f"Clearance: {self.clearance:.3f} m. Largest force: {self.force:.2f} N. "
            f"It ends {self.miss:.3f} m from the goal."
        )


def play(controls: ndarray) -> Trajectory:
    return simulate(PUCK.step, lambda x, t: controls[t], START, HORIZON)


def measure(controls: ndarray, centre: Any, radius: float) -> Outcome:
    positions = play(controls).states[:, :2]
    clearance = np.linalg.norm(positions - centre, axis=-1).min() - radius
    force = np.linalg.norm(controls, axis=-1).max()
    return Outcome(clearance, force, float(np.linalg.norm(positions[-1])))


def plan(design: Design, centre: Any, radius: float) -> ndarray:
    """The controls that the lesson's Gauss-Newton iLQR finds for these residuals."""

    def residuals(x: Any, u: Any) -> ndarray:
        rows, forces = np.array(x).reshape(-1, 4), np.array(u).reshape(-1, 2)
        r = np.asarray(design(rows, forces, np.array(centre), radius), dtype=float)
        if r.ndim != 2 or len(r) != len(rows):
            raise ValueError(f"For N states, the residuals must be (N, d), and not {r.shape}.")
        if not np.isfinite(r).all():
            raise ValueError("A residual is nan or inf. It must be finite inside the pillar too.")
        return r.reshape(*x.shape[:-1], -1)

    def cost(run: Trajectory) -> float:
        on_the_way, at_the_end = residuals(run.states[:-1], run.controls), run.states[-1]
        return ((on_the_way**2).sum() + FINAL_WEIGHT**2 * at_the_end @ at_the_end) / 2

    _need_separate_rows(residuals, centre)
    run = play(np.zeros((HORIZON, 2)))
    for _ in range(30):
        offsets, gains = _backward(residuals, run)
        old_cost = cost(run)
        for size in 0.5 ** np.arange(10):
            step = LinearGaussian(run.states, run.controls + size * offsets, gains, np.empty(0))
            trial = simulate(PUCK.step, step.act, START, HORIZON)
            if cost(trial) < old_cost:
                run = trial
                break
        if old_cost - cost(run) <= 1e-3:
            break
    return run.controls


def _need_separate_rows(residuals: Callable[..., ndarray], centre: Any) -> None:
    """The backward pass takes each row for the cost of one step."""
    x = np.array([[*centre, 0.0, 0.0]] * 2 + [START]) + np.linspace(0.05, 0.2, 12).reshape(3, 4)
    u = np.linspace(-1, 1, 6).reshape(3, 2)
    if not np.allclose(residuals(x, u)[0], residuals(x[[0, 0, 0]], u[[0, 0, 0]])[0]):
        raise ValueError(
            "A row of residuals depends on the other rows. Does a norm or a sum lack `axis=1`?"
        )


def _backward(residuals: Callable[..., ndarray], run: Trajectory) -> tuple[ndarray, ndarray]:
    x, u, final = run.states[:-1], run.controls, FINAL_WEIGHT**2
    g, H = gauss_newton(residuals(x, u), np.concatenate(linearize(residuals, x, u), axis=-1))
    try:
        best = lqr(
            PUCK.A, PUCK.B, H[:, :4, :4], H[:, 4:, 4:], HORIZON, cross=H[:, :4, 4:],
            q=g[:, :4], r=g[:, 4:], Q_final=final * np.eye(4), q_final=final * run.states[-1],
        )  # fmt: skip
    except NotPositiveDefinite:
        raise ValueError("Q_uu has no inverse. Does each of the two forces have a price?") from None
    return best.offsets, best.gains
