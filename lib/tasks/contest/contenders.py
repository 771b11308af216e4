"""Six methods behind one interface: (simulator, budget, seed) -> agent.

An agent is given the (K, 2) starts of some episodes, and returns their controller. The budget of
simulator steps covers everything up to the end of one episode. Those that learn a policy spend it
once, before they return the agent. Those that plan spend it again in every episode.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from lib import gps
from lib._support import validation
from lib.cem import CEM
from lib.cmaes import CMAES
from lib.ilqr import LinearGaussian, ilqr
from lib.pi2 import PI2
from lib.search import Search, minimize
from lib.simulation import simulate
from lib.tasks.contest.swing_up import (
    MODEL,
    STEPS,
    Controller,
    Simulator,
    draw_starts,
)

Agent = Callable[[np.ndarray], Controller]
Contender = Callable[[Simulator, int, int], Agent]

LEAST_BUDGET = 100_000
TRAINING_STARTS, TRAINING_STEPS = 8, 80
HIDDEN = 4
PARAMETERS = 5 * HIDDEN + 1
MPPI_HORIZON, ILQR_ITERATIONS, GPS_ITERATIONS = 20, 40, 15
ILQR_STEPS = 15  # of the simulator, for each time step of an iteration: differences, line search


def small_network(thetas: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Torques, (..., B, 1), of (..., 21) parameters in (..., B, 2) states: one tanh layer."""
    layer = thetas[..., :-1].reshape(*thetas.shape[:-1], 5, HIDDEN)
    hidden = np.tanh(MODEL.features(states) @ layer[..., :3, :] + layer[..., 3:4, :])
    return MODEL.max_torque * np.tanh(hidden @ layer[..., 4, :, None] + thetas[..., None, -1:])


def search_policy(
    method: Callable[..., Search], simulator: Simulator, budget: int, seed: int
) -> Agent:
    """Search the parameters of `small_network`, by their mean cost over a few starts."""
    rng = np.random.default_rng(seed)
    starts, search = draw_starts(TRAINING_STARTS, rng), method(np.zeros(PARAMETERS), seed=rng)

    def costs(thetas: np.ndarray) -> np.ndarray:
        batch = np.tile(starts, (len(thetas), 1, 1))
        run = simulate(simulator.step, lambda x, _: small_network(thetas, x), batch, TRAINING_STEPS)
        by_step = MODEL.cost(run.states[1:], run.controls).mean(axis=-1).T
        return by_step if isinstance(search, PI2) else by_step.sum(axis=1)

    evaluations = _checked(budget) // (TRAINING_STARTS * TRAINING_STEPS)
    theta = minimize(search, costs, evaluations=evaluations).mean
    return lambda _: lambda x, t: small_network(theta, x)


def replan(simulator: Simulator, budget: int, seed: int) -> Agent:
    """MPPI, with as many samples as the budget allows."""
    from lib.mppi import MPPI  # loads PyTorch

    rng, samples = np.random.default_rng(seed), _checked(budget) // (STEPS * MPPI_HORIZON)

    def agent(starts: np.ndarray) -> Controller:
        planners = [
            MPPI(
                simulator.step, MODEL.cost, [[16.0]], horizon=MPPI_HORIZON, samples=samples,
                bounds=MODEL.bounds, seed=int(rng.integers(2**63)),
            )
            for _ in starts
        ]  # fmt: skip

        def controller(states: np.ndarray, t: int) -> np.ndarray:
            if t == 0:
                for planner in planners:
                    planner.reset()
            return np.array([p.act(x).numpy() for p, x in zip(planners, states, strict=True)])

        return controller

    return agent


def plan_once(simulator: Simulator, budget: int, seed: int) -> Agent:
    """iLQR plans each episode before it begins, and follows that plan with feedback."""
    rng, budget = np.random.default_rng(seed), _checked(budget)
    return lambda starts: _best_plans(simulator, starts, STEPS, budget, rng).act


def guide_policy(simulator: Simulator, budget: int, seed: int) -> Agent:
    """Guided policy search, from iLQR's plans. Of its iterations, the best policy is kept."""
    rng, limit = np.random.default_rng(seed), simulator.steps + _checked(budget)
    starts = draw_starts(TRAINING_STARTS, rng)
    teacher = _best_plans(simulator, starts, TRAINING_STEPS, budget // 2 // len(starts), rng)
    problem = gps.Problem(
        simulator.step, residuals, starts, horizon=TRAINING_STEPS,
        start_covariance=np.diag([0.1, 0.2]) ** 2, process_noise=np.diag([0.01, 0.05]) ** 2,
        features=lambda x: MODEL.features(x)[..., None, :],
    )  # fmt: skip
    settings = gps.Settings(
        first_fit_steps=500, fit_steps=150, tail=10, learning_rate=6e-3, dual_limit=5
    )
    untrained = gps.Policy.untrained((3, 32, 32, 1), noise=0.3, limit=MODEL.max_torque, seed=seed)
    search = gps.Search(problem, untrained, guess=teacher.act, settings=settings, seed=seed)
    states: list[gps.State] = []
    dearest = 0  # the most steps that an iteration has taken
    while len(states) < GPS_ITERATIONS and simulator.steps + 2 * dearest <= limit:
        before = simulator.steps
        states.append(search.step())
        dearest = max(dearest, simulator.steps - before)
    policy = min(states, key=lambda state: state.history[-1].policy_cost).policy
    return lambda _: lambda x, t: policy.act(problem.observe(x))


def residuals(state: np.ndarray, control: np.ndarray) -> np.ndarray:
    """The pendulum's cost as ½ |r|², and a last entry that keeps the torque within its limit."""
    tilt, velocity = np.sin(state[..., :1] / 2), state[..., 1:]
    excess = control - control.clip(*MODEL.bounds)
    return np.concatenate([tilt, velocity, control, excess], axis=-1) * np.sqrt([40, 0.2, 0.02, 4])


def _best_plans(
    simulator: Simulator, starts: np.ndarray, steps: int, budget: int, rng: np.random.Generator
) -> LinearGaussian:
    """iLQR finds local minima, so each start gets as many first guesses as its budget allows."""
    passes = budget // (steps * ILQR_STEPS)
    guesses = max(1, passes // ILQR_ITERATIONS)
    # Each random torque is held for a second, which gets the rod moving.
    torques = rng.uniform(*MODEL.bounds, (steps // 20, guesses * len(starts), 1)).repeat(20, axis=0)
    solution = ilqr(
        simulator.step, MODEL.cost, starts.repeat(guesses, axis=0), torques,
        bounds=MODEL.bounds, iterations=min(passes, ILQR_ITERATIONS) - 1,
    )  # fmt: skip
    best = solution.cost.reshape(-1, guesses).argmin(axis=1) + guesses * np.arange(len(starts))
    q = solution.controller
    parts = q.states[:, best], q.controls[:, best], q.gains[:, best], q.covariances[:, best]
    return LinearGaussian(*parts, q.bounds)


def _checked(budget: int) -> int:
    return validation.count("budget", budget, least=LEAST_BUDGET)


CONTENDERS: dict[str, Contender] = {
    "CEM": partial(search_policy, partial(CEM, sigma=2, population=60, elites=6)),
    "CMA-ES": partial(search_policy, partial(CMAES, sigma=1, population=40)),
    "PI²": partial(search_policy, partial(PI2, sigma=3, population=40, adapt=True, base_sigma=1)),
    "MPPI": replan,
    "iLQR": plan_once,
    "GPS": guide_policy,
}
