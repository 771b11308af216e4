"""A teacher, and the parts of its update that lesson 9 has already covered."""

from dataclasses import dataclass

import numpy as np

from lib.derivatives import linearize
from lib.ilqr.equations import feedback, gauss_newton
from lib.problem import Problem

NUDGE = 1e-5


@dataclass(frozen=True)
class Teacher:
    """q(u_t | x_t) = N(û_t + K_t (x_t - x̂_t), A_t), and its marginals q(x_t) = N(x̂_t, S_t)."""

    states: np.ndarray  # x̂, (T + 1, n)
    controls: np.ndarray  # û, (T, m)
    gains: np.ndarray  # K, (T, m, n)
    covariances: np.ndarray  # A, (T, m, m)
    tube: np.ndarray  # S, (T + 1, n, n)

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """So many states from each marginal but the last, (T, count, n)."""
        means, roots = self.states[:-1, None], np.linalg.cholesky(self.tube[:-1])
        return means + rng.standard_normal((len(means), count, means.shape[-1])) @ roots.mT

    def label(self, states: np.ndarray) -> np.ndarray:
        """The mean controls, (T, N, m), in (T, N, n) states."""
        return feedback(self.controls[:, None], self.gains[:, None], states, self.states[:-1, None])


def jacobians(problem: Problem, states: np.ndarray, controls: np.ndarray) -> tuple[np.ndarray, ...]:
    """f_x, (T, n, n), and f_u, (T, n, m), along a trajectory."""
    return linearize(problem.step, states[:-1], controls, nudge=NUDGE)


def local_model(problem: Problem, teacher: Teacher) -> tuple[np.ndarray, ...]:
    """Along the teacher's mean: f_x, f_u, the step cost's gradients and Hessians, and φ's."""
    x, u, end = teacher.states[:-1], teacher.controls, teacher.states[-1]
    G = np.concatenate(linearize(problem.errors, x, u, nudge=NUDGE), axis=-1)
    G_end, _ = linearize(lambda last, _: problem.final_errors(last), end, u[-1], nudge=NUDGE)
    return (
        *jacobians(problem, teacher.states, u),
        *gauss_newton(problem.errors(x, u), G),
        *gauss_newton(problem.final_errors(end), G_end),
    )


def roll_out(
    problem: Problem, teacher: Teacher, offsets: np.ndarray, gains: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """iLQR's forward pass with a full step. Returns the new mean states and controls."""
    states, controls = [teacher.states[0]], []
    for planned, K, x_hat in zip(teacher.controls + offsets, gains, teacher.states, strict=False):
        controls.append(feedback(planned, K, states[-1], x_hat))
        states.append(problem.step(states[-1], controls[-1]))
    return np.array(states), np.array(controls)
