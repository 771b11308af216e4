"""How a policy does alone, with no teacher and no noise, over the problem's whole horizon."""

from dataclasses import dataclass

import numpy as np

from lib.gps import Policy
from lib.problem import Problem
from lib.receding.equations import FAILURE, still_going
from lib.receding.scales import is_over
from lib.simulation import simulate


@dataclass(frozen=True)
class Report:
    steps: int  # of a whole run
    lasted: np.ndarray  # (runs,), the steps before a failure, or all of them
    costs: np.ndarray  # (runs,), the total cost of those steps

    @property
    def failures(self) -> int:
        return int((self.lasted < self.steps).sum())

    @property
    def score(self) -> float:
        """The mean cost of a step, with those after a failure at the recipe's fixed price."""
        return float((self.costs + FAILURE * (self.steps - self.lasted)).mean() / self.steps)

    def __str__(self) -> str:
        return (
            f"{self.failures} of {len(self.lasted)} runs of {self.steps} steps failed, "
            f"and a step cost {self.costs.sum() / self.lasted.sum():.3g} on average"
        )


@np.errstate(all="ignore")
def try_alone(problem: Problem, policy: Policy, runs: int = 16) -> Report:
    """One run from each of the first starts."""
    run = simulate(problem.step, policy.controller(problem), problem.starts[:runs], problem.horizon)
    going = still_going(is_over(problem, run.states[:-1]))
    costs = np.where(going, problem.step_cost(run.states[:-1], run.controls), 0)
    return Report(problem.horizon, going.sum(axis=0), costs.sum(axis=0))
