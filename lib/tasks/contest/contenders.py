"""The six methods, each as `solve` runs it by default, on any problem or on the swing-up."""

from collections.abc import Callable
from functools import partial

import numpy as np

from lib.methods import PLANNERS, solve
from lib.problem import Controller, Problem
from lib.simulation import simulate
from lib.tasks.contest.swing_up import MODEL, STEPS, Simulator, draw_starts

NAMES = {
    "cem": "CEM",
    "cmaes": "CMA-ES",
    "pi2": "PI²",
    "mppi": "MPPI",
    "ilqr": "iLQR",
    "gps": "GPS",
}
TRAINING_STARTS, TRAINING_STEPS = 8, 80

Agent = Callable[[np.ndarray], Controller]  # the (K, 2) starts of some episodes -> their controller
Contender = Callable[[Simulator, int, int], Agent]  # (simulator, budget, seed) -> agent


def contest(problem: Problem, *, budget: int = 1_000_000, seed: int = 0) -> dict[str, np.ndarray]:
    """Each method's cost, (B,), from each of the problem's starts."""
    costs = {}
    for method, name in NAMES.items():
        controller = solve(problem, method, budget=budget, seed=seed)
        run = simulate(problem.step, controller, problem.starts, problem.horizon)
        costs[name] = problem.total_cost(run.states, run.controls)
    return costs


def enter(method: str, simulator: Simulator, budget: int, seed: int) -> Agent:
    """A method's entry for the swing-up. A policy has no clock, so it can train on shorter runs."""
    rng = np.random.default_rng(seed)
    problem = Problem(
        simulator.step, cost=MODEL.cost, starts=draw_starts(TRAINING_STARTS, rng),
        horizon=STEPS if method in PLANNERS else TRAINING_STEPS,
        bounds=MODEL.bounds, control_size=1, features=MODEL.features,
    )  # fmt: skip
    controller = solve(problem, method, budget=budget, seed=rng)
    return lambda starts: controller


CONTENDERS: dict[str, Contender] = {name: partial(enter, method) for method, name in NAMES.items()}


def small_network(thetas: np.ndarray, states: np.ndarray) -> np.ndarray:
    """A policy to train for the open challenge, with one layer of four tanh units.

    It gives (..., B, 1) torques for (..., 21) parameters and (..., B, 2) states.
    """
    layer = thetas[..., :-1].reshape(*thetas.shape[:-1], 5, 4)
    hidden = np.tanh(MODEL.features(states) @ layer[..., :3, :] + layer[..., 3:4, :])
    return MODEL.max_torque * np.tanh(hidden @ layer[..., 4, :, None] + thetas[..., None, -1:])
