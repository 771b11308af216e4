"""The forward pass: steps of every size, tried on the true system in one batch."""

import numpy as np

from lib.ilqr.backward import Step
from lib.ilqr.equations import feedback
from lib.ilqr.model import Problem
from lib.simulation import Trajectory

STEP_SIZES = (1.0, 0.7, 0.5, 0.25, 0.1, 0.04, 0.01, 0.002)


@np.errstate(all="ignore")  # a step that overflows just loses to the others
def forward_pass(
    problem: Problem, around: Trajectory, step: Step, sizes: tuple[float, ...] = STEP_SIZES
) -> tuple[Trajectory, np.ndarray]:
    """Run u_t = û_t + α k_t + K_t (x_t - x̂_t) for each size α: the cheapest run, and its cost."""
    planned = (around.controls + np.multiply.outer(sizes, step.offsets)).swapaxes(0, 1)
    x = np.empty((len(planned) + 1, len(sizes), *around.states.shape[1:]), around.states.dtype)
    u = np.empty(planned.shape, x.dtype)
    x[0] = around.states[0]
    for t, K in enumerate(step.gains):
        u[t] = problem.clip(feedback(planned[t], K, x[t], around.states[t]))
        x[t + 1] = problem.step(x[t], u[t])
    costs = problem.total_cost(x, u)
    best = (slice(None), costs.argmin(axis=0), *np.indices(costs.shape[1:]))
    return Trajectory(x[best], u[best]), costs.min(axis=0)
