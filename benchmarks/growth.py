"""How time and memory grow when a problem is made ten times larger. Each runs in a new process."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.timing import duration, one_thread, seconds

Job = Callable[[], object]


def mppi(size: int) -> Job:
    from lib.mppi import MPPI
    from lib.systems.cartpole import CartPole

    pole = CartPole()
    return partial(MPPI(pole.step, pole.cost, 25.0, samples=size, seed=0).act, pole.hanging)


def lqr(size: int) -> Job:
    from lib.lqr import lqr

    return partial(lqr, np.eye(18), np.eye(18, 6), np.eye(18), np.eye(6), size)


def ilqr(size: int) -> Job:
    from lib.ilqr import ilqr
    from lib.systems.cartpole import CartPole

    pole = CartPole(dt=2 / size)
    return partial(ilqr, pole.step, pole.cost, [0, 0, 3, 0], np.zeros((size, 1)), iterations=3)


def value_iteration(size: int) -> Job:
    from lib.systems.gridworld import GridWorld
    from lib.tabular import value_iteration

    rows = ("S" + "." * 98 + "G", *["." * 100] * (size // 100 - 1))
    return partial(value_iteration, GridWorld(rows, slip=0.2).mdp, 0.9)


def generations(method: str, size: int) -> Job:
    from lib.cem import CEM
    from lib.cmaes import CMAES

    def job() -> None:
        search = {"CEM": CEM, "CMA-ES": CMAES}[method](np.ones(20), 1.0, population=size, seed=0)
        for _ in range(20):
            samples = search.ask()
            search.tell(samples, (samples**2).sum(axis=1))

    return job


def pi2(size: int) -> Job:
    from lib.pi2 import update

    rng = np.random.default_rng(0)
    return partial(update, np.zeros(20), rng.normal(size=(size, 50, 20)), rng.random((size, 50)), 1)


def rollouts(size: int) -> Job:
    from lib.systems.walker import Walker

    walker = Walker()
    return partial(walker.rollout, walker.starts(size, seed=0), np.zeros((10, size, 6)))


PROBLEMS: dict[str, tuple[Callable[[int], Job], int]] = {
    "Value iteration, cells": (value_iteration, 20_000),
    "CEM, population": (partial(generations, "CEM"), 500),
    "CMA-ES, population": (partial(generations, "CMA-ES"), 500),
    "PI², rollouts": (pi2, 200),
    "MPPI, samples": (mppi, 10_000),
    "LQR, horizon": (lqr, 1000),
    "iLQR, horizon": (ilqr, 100),
    "Walker rollouts": (rollouts, 100),
}


def measure(name: str, size: int) -> tuple[float, float]:
    """The least CPU seconds of seven calls on one thread, and the process's peak megabytes."""
    job = PROBLEMS[name][0](size)
    job()
    with one_thread():
        least = min(seconds(job, time.process_time) for _ in range(7))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return least, peak / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    print("\n| What grows | From | Time | At ten times | Peak memory | At ten times |")
    print("|---|---|---|---|---|---|")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name, (_, size) in PROBLEMS.items():
            (small, low), (large, high) = (pool.apply(measure, (name, k * size)) for k in (1, 10))
            times = f"{duration(small)} | {large / small:.1f}x"
            print(f"| {name} | {size:,} | {times} | {low:.0f} MB | {high:.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
