"""The job of the design exercise in 03_cem: a bowl in 20 dimensions, on a budget."""

import numpy as np

from lib.cem import CEM
from lib.systems.landscapes import sphere

START, EVALUATIONS, TARGET, SEEDS = np.full(20, 3.0), 6000, 1e-3, range(5)


def spend(population: int, elites: int, rate: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean's cost and the covariance, at the start and after each generation."""
    search = CEM(START, 1, population=population, elites=elites, learning_rate=rate, seed=seed)
    means, covariances = [search.mean], [search.covariance]
    for _ in range(EVALUATIONS // population):
        samples = search.ask()
        search.tell(samples, sphere(samples))
        means.append(search.mean)
        covariances.append(search.covariance)
    return sphere(np.array(means)), np.array(covariances)
