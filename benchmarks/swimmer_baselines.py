"""Guided policy search beside its baselines on the swimmer: the data that lesson 11 shows.

`python -m benchmarks.swimmer_baselines` prints the saved results. With `--remake` it first trains
all 50 policies again, which takes about a quarter of an hour of one core, and 1.5 GB for CMA-ES.
The methods that clone have no teaching limit, so they differ from GPS in more than its constraint.
"""

import argparse
import itertools
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from lib._support import resources
from lib._support.files import write_atomically
from lib.cmaes import CMAES
from lib.gps import Policy
from lib.gps.log import HORIZONS
from lib.simulation import simulate
from lib.tasks import Task, Training
from lib.tasks.swimming import SWIMMER

DATA = resources.find("assets", "swimmer_baselines.json")
ONE_ROUND = replace(SWIMMER, rounds=SWIMMER.rounds[:1])  # so that every method has the same budget
STUDENTS = {"network": ONE_ROUND, "linear": replace(ONE_ROUND, hidden=())}
SEEDS = range(5)
COMPARED = ("gps", "clone-mean", "clone-samples", "dagger", "cma-es")
BUDGET = 440_000  # simulator steps for CMA-ES: what GPS takes with its first guesses, rounded up
# The best of five settings that were tried on the network.
POPULATION, RUN_STEPS, SIGMA = 60, 100, 0.1


def search_weights(task: Task, seed: int) -> tuple[Policy, int]:
    """CMA-ES on the untrained policy's weights, and the simulator steps that it took."""
    robot, policy, rng = task.robot(), task.untrained_policy(seed), np.random.default_rng(seed)
    arrays, layers = policy.weights + policy.biases, len(policy.weights)
    cuts = np.cumsum([array.size for array in arrays])[:-1]

    def with_weights(theta: np.ndarray) -> Policy:
        parts = tuple(
            p.reshape(a.shape) for p, a in zip(np.split(theta, cuts), arrays, strict=True)
        )
        return replace(policy, weights=parts[:layers], biases=parts[layers:])

    def costs(thetas: np.ndarray) -> np.ndarray:
        members = list(map(with_weights, thetas))

        def act(x: np.ndarray, _: int) -> np.ndarray:
            return np.array(list(map(Policy.act, members, task.features(robot, x))))

        # All share one start, so that luck does not decide their ranks.
        run = simulate(robot.step, act, robot.starts(1, rng).repeat(len(thetas), 0), RUN_STEPS)
        return (task.residuals(robot, run.states[1:], run.controls) ** 2).sum(axis=(0, -1))

    first = np.concatenate([array.ravel() for array in arrays]).astype(float)
    search = CMAES(first, SIGMA, population=POPULATION, seed=seed)
    generations = BUDGET // (POPULATION * RUN_STEPS)
    for _ in range(generations):
        thetas = search.ask()
        search.tell(thetas, costs(thetas))
    return with_weights(search.mean), generations * POPULATION * RUN_STEPS


def train(task: Task, method: str, seed: int) -> tuple[Policy, int]:
    """A policy, and the simulator steps that it took."""
    if method == "cma-es":
        return search_weights(task, seed)
    if method != "gps":
        task = replace(task, settings=replace(task.settings, teaching_limit=np.inf))
    training = Training(task, seed=seed, method=method)
    policy = training.run(progress=False)
    assert training.search is not None
    # The log follows each policy on past the horizon. Nothing is learnt from those steps.
    problem = training.search.problem
    watched = len(training.history) * len(problem.starts) * (HORIZONS - 1) * problem.horizon
    return policy, training.simulator_steps - watched


def saved() -> list[dict[str, Any]]:
    return json.loads(DATA.read_bytes()) if DATA.exists() else []


def remake(methods: Sequence[str]) -> None:
    """Each row is saved as soon as it is known, with its speed from each start of the exam."""
    for student, method, seed in tqdm(list(itertools.product(STUDENTS, methods, SEEDS))):
        task, key = STUDENTS[student], {"student": student, "method": method, "seed": seed}
        assert task.exam is not None
        policy, steps = train(task, method, seed)
        row = key | {"steps": steps, "speeds": task.exam.take(policy).speeds.round(3).tolist()}
        others = [old for old in saved() if old | key != old]
        lines = sorted(map(json.dumps, [*others, row]))
        write_atomically(DATA, ("[\n" + ",\n".join(lines) + "\n]\n").encode())


def main() -> None:
    groups: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for row in saved():
        groups.setdefault((row["student"], row["method"]), []).append(row)
    print("\n| Policy | Method | Simulator steps | Slowest start of each seed (m/s) |")
    print("|---|---|---|---|")
    for (student, method), rows in groups.items():
        slowest = ", ".join(f"{min(row['speeds']):.2f}" for row in rows)
        print(f"| {student} | {method} | {rows[0]['steps']:,} | {slowest} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--remake", action="store_true", help=f"train again, and write {DATA.name}")
    parser.add_argument(
        "--methods", nargs="+", choices=COMPARED, default=COMPARED, help="to remake"
    )
    options = parser.parse_args()
    if options.remake:
        remake(options.methods)
    main()
