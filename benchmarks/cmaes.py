"""100 generations of CMA-ES beside its peers."""

import logging
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.timing import compare, header
from lib._support.arrays import Array
from lib.cmaes import CMAES
from lib.search import Search

GENERATIONS, SIGMA = 100, 0.5
SIZES = (2, 10, 40)


def bowl(x: Array) -> Array:
    """A cheap cost of one point or of many, in NumPy or PyTorch, so that the optimiser is timed."""
    return (x * x).sum(-1)


def run(search: Search, cost: Callable) -> None:
    for _ in range(GENERATIONS):
        samples = search.ask()
        search.tell(samples, cost(samples))


def ours(n: int) -> None:
    run(CMAES(np.ones(n), SIGMA, seed=0), bowl)


def pycma(n: int) -> None:
    import cma

    search = cma.CMAEvolutionStrategy(np.ones(n), SIGMA, {"seed": 1, "verbose": -9})
    for _ in range(GENERATIONS):
        samples = search.ask()
        search.tell(samples, bowl(np.array(samples)).tolist())


def cmaes(n: int) -> None:
    import cmaes

    search = cmaes.CMA(np.ones(n), SIGMA, seed=0)
    for _ in range(GENERATIONS):
        samples = [search.ask() for _ in range(search.population_size)]
        search.tell(list(zip(samples, bowl(np.array(samples)), strict=True)))


def evotorch(n: int, algorithm: str = "CMAES", **settings: float) -> None:
    import evotorch.algorithms
    import torch

    logging.getLogger("evotorch").setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", module="evotorch")
    problem = evotorch.Problem(
        "min", bowl, solution_length=n, initial_bounds=(-1, 1), vectorized=True,
        dtype=torch.float64, seed=0,
    )  # fmt: skip
    start = torch.ones(n, dtype=torch.float64)
    search = getattr(evotorch.algorithms, algorithm)
    search(problem, center_init=start, stdev_init=SIGMA, **settings).run(GENERATIONS)


def main() -> None:
    for peer in (pycma, cmaes, evotorch):
        header(peer.__name__)
        for n in SIZES:
            compare(f"100 generations, n = {n}", partial(ours, n), partial(peer, n), repeats=15)


if __name__ == "__main__":
    main()
