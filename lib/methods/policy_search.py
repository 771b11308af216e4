"""CEM, CMA-ES and PI² search the weights of a small network, by its cost from the starts."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from lib.cem import CEM
from lib.cmaes import CMAES
from lib.methods.scales import Budget, run_and_cost, standardised, typical
from lib.pi2 import PI2
from lib.problem import Controller, Problem
from lib.search import Search
from lib.weighting import rank_weights

MOST_STARTS = 8
MOST_PARAMETERS = 400  # learning their covariance takes about the square of this many rollouts


def network(thetas: np.ndarray, features: np.ndarray, outputs: int) -> np.ndarray:
    """A linear map plus one layer of tanh units: (..., B, outputs) from (..., B, d) features.

    Each of the (..., parameters) has as many hidden units as its length leaves room for.
    """
    inputs = np.concatenate([features, np.ones_like(features[..., :1])], axis=-1)
    d, batch = inputs.shape[-1], thetas.shape[:-1]
    hidden = (thetas.shape[-1] - d * outputs) // (d + outputs)
    linear, first, second = np.split(thetas, [d * outputs, d * (outputs + hidden)], axis=-1)
    units = np.tanh(inputs @ first.reshape(*batch, d, hidden))
    return inputs @ linear.reshape(*batch, d, outputs) + units @ second.reshape(*batch, hidden, outputs)


def search_policy(
    make_search: Callable[..., Search],
    problem: Problem,
    budget: Budget,
    rng: np.random.Generator,
    *,
    hidden: int | None = None,
    **settings: Any,
) -> Controller:
    """`hidden` is the number of tanh units, and the other settings are the search's own."""
    problem = standardised(problem, *typical(problem, problem.observe, rng))
    views, d = problem.observe(problem.starts).shape[-2:]
    outputs = len(problem.limits[0]) // views
    if hidden is None:
        hidden = 4 if d * outputs <= 12 else 0
    size = (d + 1) * outputs + hidden * (d + 1 + outputs)
    if size > MOST_PARAMETERS:
        raise ValueError(
            f"This policy would have {size} parameters, which is more than a search can learn "
            f"({MOST_PARAMETERS}): give the problem fewer features, or use mppi, ilqr or gps"
        )

    def act(thetas: np.ndarray, x: np.ndarray, t: int) -> np.ndarray:
        seen = problem.observe(x).reshape(*thetas.shape[:-1], -1, d)
        return network(thetas, seen, outputs).reshape(*x.shape[:-1], -1)

    starts = problem.starts[:MOST_STARTS]
    search = make_search(np.zeros(size), seed=rng, **settings)
    generation = search.population * len(starts) * problem.horizon
    budget.need(generation, "one generation")
    best, least = search.mean, np.inf
    while budget.left >= generation:
        thetas = search.ask()
        run, costs = run_and_cost(problem, partial(act, thetas), np.tile(starts, (len(thetas), 1, 1)))
        costs = costs.mean(axis=-1)
        if costs.min() < least:
            best, least = thetas[costs.argmin()], costs.min()
        if isinstance(search, PI2):  # it wants each step's cost
            with np.errstate(all="ignore"):
                steps = problem.step_cost(run.states[:-1], run.controls)
                steps[-1] += problem.end_cost(run.states[-1])
            costs = np.where(np.isfinite(costs)[:, None], steps.mean(axis=-1).T, np.inf)
        search.tell(thetas, costs)
        if search.stop:  # it has settled, perhaps on a poor minimum, so begin again
            search = make_search(np.zeros(size), seed=rng, **settings)
    return partial(act, best)


by_cem = partial(search_policy, partial(CEM, sigma=1.0, population=80, elites=10, learning_rate=0.3))
by_cmaes = partial(search_policy, partial(CMAES, sigma=0.5, population=32))
by_pi2 = partial(
    search_policy, partial(PI2, sigma=1.0, population=64, weigh=rank_weights, adapt=True, base_sigma=0.05)
)
