"""The problems of the design exercise in 04_cmaes: a bowl whose bottom is out of bounds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lib.cmaes import CMAES

Score = Callable[[np.ndarray, np.ndarray], ArrayLike]

GENERATIONS, POPULATION, NEAR = 80, 12, 0.05
START, SIGMA = np.array([-4.0, 4.0, -4.0, 4.0]), 0.5
# The feasible parameters are a ball. The best of them is its nearest point to the bowl's bottom.
CENTRE, RADIUS = np.array([4.0, 0.0, 0.0, 0.0]), 1.0
BEST = np.array([3.0, 0.0, 0.0, 0.0])


@dataclass(frozen=True)
class Limited:
    cost_unit: float = 1.0
    violation_unit: float = 1.0
    cost_offset: float = 0.0
    breaks_off: bool = False  # whether a rollout that breaks the limit has no cost

    def measure(self, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The costs and the violations, both (K,)."""
        beyond = (np.linalg.norm(samples - CENTRE, axis=1) - RADIUS).clip(min=0)
        costs = self.cost_unit * (samples**2).sum(axis=1) + self.cost_offset
        costs[self.breaks_off & (beyond > 0)] = np.nan
        return costs, self.violation_unit * beyond


PROBLEMS = {
    "plain units": Limited(),
    "large costs, small violations": Limited(cost_unit=1e6, violation_unit=1e-4),
    "negative costs": Limited(cost_unit=1e-3, violation_unit=1e3, cost_offset=-5.0),
    "no cost beyond the limit": Limited(cost_unit=100.0, breaks_off=True),
}


def search(score: Score, problem: str, seed: int) -> np.ndarray:
    """The means, (GENERATIONS + 1, 4), of CMA-ES when it ranks its samples by this score."""
    strategy = CMAES(START, SIGMA, population=POPULATION, seed=seed)
    means = [strategy.mean]
    for _ in range(GENERATIONS):
        samples = strategy.ask()
        scores = np.asarray(score(*PROBLEMS[problem].measure(samples)), dtype=float)
        if scores.shape != (POPULATION,):
            raise ValueError(f"the scores must have shape ({POPULATION},), got {scores.shape}")
        # Ranks are always finite. Sorting puts a NaN last.
        strategy.tell(samples, scores.argsort(kind="stable").argsort().astype(float))
        means.append(strategy.mean)
    return np.array(means)


def distances(means: np.ndarray) -> np.ndarray:
    return np.linalg.norm(means - BEST, axis=-1)
