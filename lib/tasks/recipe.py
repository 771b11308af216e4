"""What `lib.receding` needs around it to train a task, and what it gives back."""

from dataclasses import dataclass, replace

import numpy as np

from lib import receding
from lib.gps import Policy
from lib.methods import check_functions
from lib.methods.scales import Units
from lib.problem import Problem


@dataclass(frozen=True)
class Trained:
    policy: Policy
    stages: dict[str, Policy]  # the policy after "teachers" and after "PPO"
    report: str  # how each of those does alone


def learn(
    problem: Problem, settings: receding.Settings, rng: np.random.Generator, progress: bool
) -> receding.Result:
    """Train on controls of size 1. The policies that come back drive the problem's own."""
    check_functions(problem)
    units = control_units(replace(problem, horizon=settings.lookahead), rng)
    result = receding.train(units.scaled(problem), settings, seed=rng, progress=progress)
    policy, taught = (in_own_units(p, units, problem) for p in (result.policy, result.taught))
    return replace(result, policy=policy, taught=taught)


def control_units(problem: Problem, rng: np.random.Generator) -> Units:
    return replace(Units.of(problem, rng), state_size=np.ones(problem.starts.shape[1]))


def in_own_units(policy: Policy, units: Units, problem: Problem) -> Policy:
    return replace(policy.driving(units.centre, units.size), limit=problem.limits)
