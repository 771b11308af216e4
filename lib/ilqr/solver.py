"""The loop: approximate, solve backwards, search forwards, until there is a reason to stop."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from lib._support import validation
from lib._support.arrays import Array, is_tensor, like
from lib.ilqr.backward import LEAST_REGULARIZATION, MOST_REGULARIZATION, Step, backward_pass
from lib.ilqr.controller import LinearGaussian, state_covariances
from lib.ilqr.equations import noise_covariance
from lib.ilqr.forward import forward_pass
from lib.ilqr.model import Derivatives, LocalModel, Problem
from lib.simulation import Trajectory, simulate


class Stop(StrEnum):
    CONVERGED = "converged: the local model promises less than the tolerance"
    NO_SLOPE = "the first guess has no slope, yet looks like no minimum: add a little noise to it"
    STALLED = "no step lowers the cost: the derivatives may be wrong, or the problem not smooth"
    NO_MINIMUM = "no regularisation gave the local model a minimum: are its derivatives finite?"
    ITERATIONS = "out of iterations"


@dataclass(frozen=True)
class Solution:
    controller: LinearGaussian  # its states and controls are the best trajectory found
    model: LocalModel  # the approximation around that trajectory
    costs: np.ndarray  # (iterations + 1, ...): the first guess's, then after each iteration
    reason: Any  # a Stop, or a tuple of them for a batch

    @property
    def cost(self) -> Any:
        return self.costs[-1]

    def state_covariances(
        self, *, start_covariance: Any = None, process_noise: Any = None
    ) -> np.ndarray:
        """S_t, (T + 1, ..., n, n): under the noisy controller, x_t is about N(x̂_t, S_t)."""
        A, B = self.model.A, self.model.B
        return state_covariances(
            self.controller, A, B, start_covariance=start_covariance, process_noise=process_noise
        )


def ilqr(
    dynamics: Callable[[Array, Array], Array],
    cost: Callable[[Array, Array], Array],
    start: Any,
    controls: Any,
    *,
    terminal_cost: Callable[[Array], Array] | None = None,
    bounds: tuple[Any, Any] | None = None,
    linearize: Derivatives | None = None,
    quadratize: Derivatives | None = None,
    temperature: float = 1.0,
    iterations: int = 200,
    tolerance: float = 1e-6,
) -> Solution:
    """Improve a first guess of the controls until it is a local minimum of the cost.

    The functions take batches of any leading shape, in the library (NumPy or PyTorch) and the
    precision of `start`. The result holds NumPy arrays.

    Args:
        dynamics: (x, u) -> the next x.
        cost: (x, u) -> one number per state. It sees whole trajectories, (..., T, n) or
            (..., T, problems, n), so it may vary by step or by problem.
        start: x_0, (n,); or (problems, n) to solve many at once.
        controls: the first guess, (T, m) or (T, problems, m). It sets the horizon.
        terminal_cost: x_T -> one number per state.
        bounds: (low, high), numbers or (m,).
        linearize: (states, controls) -> (A, B) at each step. By default, central differences.
        quadratize: the same for the cost's (gradient, Hessian) in [x; u].
        temperature: the weight of entropy. The controller's covariance is temperature × Q_uu⁻¹.
        iterations: the most that it may take.
        tolerance: stop when a step promises less than this share of the cost. Each step's cost is
            measured from the cheapest step's, so a constant that is added to all changes nothing.
    """
    x0 = validation.floats("start", start, (..., "n"))
    guess = _first_guess(controls, x0)
    if bounds is not None:
        bounds = validation.bounds(bounds, guess.shape[-1])
        guess = guess.clip(*bounds)
    temperature = validation.positive("temperature", temperature)
    iterations = validation.count("iterations", iterations, least=0)
    tolerance = validation.positive("tolerance", tolerance, or_zero=True)
    start = start if is_tensor(start) and start.is_floating_point() else x0
    problem = Problem(dynamics, cost, start, terminal_cost, bounds, linearize, quadratize)

    return _solve(problem, _first_run(problem, x0, guess), temperature, iterations, tolerance)


def _solve(
    problem: Problem, best: Trajectory, temperature: float, iterations: int, tolerance: float
) -> Solution:
    """All problems of a batch take each iteration together. One that has stopped stays put."""
    costs = [_cost(problem, best)]
    batch = costs[0].shape
    reasons, damping, refused = np.full(batch, None), np.zeros(batch), np.zeros(batch, bool)
    model = problem.approximate(best.states, best.controls)
    step = _backward(problem, best, model, damping)
    gains, Q_uu = step.gains, step.control_hessians
    while True:
        flat = step.improvement <= _negligible(problem, best, costs, tolerance)
        for reason, applies in (
            (Stop.NO_MINIMUM, ~step.solved),
            (Stop.NO_SLOPE, flat & ~step.convex & (len(costs) == 1)),
            (Stop.CONVERGED, flat & (damping == 0)),
            (Stop.STALLED, refused & (flat | (damping > MOST_REGULARIZATION))),
            (Stop.ITERATIONS, len(costs) > iterations),
        ):
            reasons[~reasons.astype(bool) & applies] = reason
        running = ~reasons.astype(bool)
        if not running.any():
            break

        trial, trial_cost = forward_pass(problem, best, step)
        taken = running & (trial_cost < costs[-1])
        refused = running & ~taken
        costs.append(np.where(taken, trial_cost, costs[-1]))
        if taken.any():
            best = Trajectory(
                np.where(taken[..., None], trial.states, best.states),
                np.where(taken[..., None], trial.controls, best.controls),
            )
            model = problem.approximate(best.states, best.controls)
            gains = np.where(taken[..., None, None], step.gains, gains)
            Q_uu = np.where(taken[..., None, None], step.control_hessians, Q_uu)
        damping = np.where(running, _next_damping(damping, step, costs[-2] - costs[-1]), 0.0)
        step = _backward(problem, best, model, damping)

    # Damping serves the search only: it would distort the gains and narrow the noise.
    # Where the last model is of no use, keep the gains that led to its trajectory.
    step = _backward(problem, best, model, 0.0) if damping.any() else step
    gains = np.where(step.solved[..., None, None], step.gains, gains)
    Q_uu = np.where(step.solved[..., None, None], step.control_hessians, Q_uu)
    gains, covariances = (
        like(a, best.states) for a in (gains, noise_covariance(Q_uu, temperature))
    )
    controller = LinearGaussian(best.states, best.controls, gains, covariances, problem.bounds)
    return Solution(controller, model, np.stack(costs), tuple(reasons) if batch else reasons[()])


def _first_guess(controls: Any, start: np.ndarray) -> np.ndarray:
    if start.ndim > 2:
        raise ValueError(f"start must have shape (n,) or (problems, n), got {start.shape}")
    guess = validation.floats("controls", controls)
    if guess.ndim == 2 and start.ndim == 2:
        guess = np.repeat(guess[:, None], len(start), axis=1)
    validation.has_shape("controls", guess, ("T", *start.shape[:-1], "m"))
    return guess


@np.errstate(all="ignore")
def _first_run(problem: Problem, start: np.ndarray, guess: np.ndarray) -> Trajectory:
    run = simulate(problem.step, lambda _, t: guess[t], start, len(guess))
    cost = _cost(problem, run)
    if not np.isfinite(cost).all():
        where = f" for problem {np.argmax(cost)}" if cost.ndim else ""
        raise ValueError(
            f"controls must lead to finite states and a finite cost, but do not{where}: "
            "try a gentler first guess or a shorter horizon"
        )
    return run


def _cost(problem: Problem, run: Trajectory) -> np.ndarray:
    return problem.total_cost(run.states[:, None], run.controls[:, None])[0]


@np.errstate(over="ignore")
def _negligible(
    problem: Problem, run: Trajectory, costs: list[np.ndarray], tolerance: float
) -> np.ndarray:
    """A fall in cost that is not worth another iteration, or that rounding would hide."""
    by_step = problem.step_costs(run.states[:-1, None], run.controls[:, None])[:, 0]
    size = (by_step - by_step.min(axis=0)).sum(axis=0)
    # The steps may all cost the same, and the cost may fall to zero.
    size = size + np.clip(abs(costs[-1]), *np.multiply.outer([1e-9, 1e-4], costs[0] - costs[-1]))
    rounding = 4 * np.finfo(by_step.dtype).eps * abs(costs[-1])
    return np.nan_to_num(tolerance * size + rounding, posinf=0)


def _backward(problem: Problem, around: Trajectory, model: LocalModel, damping: Any) -> Step:
    low, high = problem.bounds or (-np.inf, np.inf)
    limits = (low - around.controls, high - around.controls)
    return backward_pass(model, limits=limits, regularization=damping)


def _next_damping(damping: np.ndarray, step: Step, fall: np.ndarray) -> np.ndarray:
    """More where the cost fell by almost none of what the model promised, otherwise less."""
    raised = np.maximum(10 * step.regularization, 1e-6)
    lowered = np.where(damping > LEAST_REGULARIZATION, damping / 10, 0.0)
    return np.where(fall > 0.01 * step.improvement, lowered, raised)
