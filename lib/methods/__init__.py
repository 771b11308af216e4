"""`solve(problem, method)`: each method's usual recipe, with settings taken from the problem.

`scales` measures the problem, so that no recipe depends on its units. `policy_search` has the
recipe of CEM, CMA-ES and PI², `sampling` that of MPPI, `planning` iLQR's, and `guided` GPS's.
"""

import importlib
import inspect
from dataclasses import replace
from typing import Any

import numpy as np

from lib._support import validation
from lib._support.arrays import to_numpy
from lib.methods.scales import Budget, Units
from lib.problem import Controller, Problem

# By name: the module that has the recipe. Some load PyTorch, so each waits until it is used.
METHODS = {
    "cem": "policy_search",
    "cmaes": "policy_search",
    "pi2": "policy_search",
    "mppi": "sampling",
    "ilqr": "planning",
    "gps": "guided",
}


def solve(
    problem: Problem,
    method: str,
    *,
    budget: int = 2_000_000,
    seed: int | np.random.Generator | None = None,
    **settings: Any,
) -> Controller:
    """A controller for the problem: (x, t) -> u, for one state or for a batch.

    Args:
        problem: what to control, and at what cost.
        method: "cem", "cmaes", "pi2" and "gps" learn a policy now. "mppi" and "ilqr" plan while
            they run, and begin a new episode whenever they are called with t = 0.
        budget: the most steps to simulate, up to the end of one episode from one start.
        seed: a number or a NumPy generator.
        settings: the method's own, in the place of those that it would choose.
    """
    if not isinstance(problem, Problem):
        raise ValueError(
            f"problem must be a Problem, such as system.problem(), got {problem!r:.60}"
        )
    if method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, got {method!r}")
    recipe = getattr(importlib.import_module(f"{__name__}.{METHODS[method]}"), f"by_{method}")
    takers = [recipe, *getattr(recipe, "args", ())]  # a search also has its class's settings
    known = {name for f in takers for name in inspect.getfullargspec(f).kwonlyargs} - {"seed"}
    if unknown := settings.keys() - known:
        raise ValueError(f"{method} has no setting {min(unknown)}: try {', '.join(sorted(known))}")

    rng, allowance = np.random.default_rng(seed), Budget(validation.count("budget", budget))
    problem = replace(problem, dynamics=allowance.counting(problem.dynamics))
    units = Units.of(problem, rng)
    if "guess" in settings:
        settings["guess"] = units.scaled_controller(settings["guess"])
    scaled = recipe(units.scaled(problem), allowance, rng, **settings)

    def controller(x: np.ndarray, t: int) -> np.ndarray:
        x = to_numpy(x).astype(float)
        validation.has_shape("state", x, (..., problem.starts.shape[1]))
        return units.to_controls(scaled(x / units.state_size, t)).clip(*problem.limits)

    return controller
