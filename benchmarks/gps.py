"""CPU time until the exam is passed: guided policy search, PPO and ARS, on one thread each.

    python -m benchmarks.gps [TASK ...] [--patience 20] [--seeds 3]

All have the same robot, features, cost and exam. Only guided policy search has a first guess, and
may put the simulator in any state. ARS runs one robot at a time, so it pays most for each step.
In full this takes up to half an hour.
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box
from sb3_contrib import ARS
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

from lib.systems.swimmer import Swimmer
from lib.systems.walker import Walker
from lib.tasks import TASKS, Task, Training
from lib.tasks.evaluation import Exam, Score

Progress = Iterator[tuple[Any, int]]  # after each update, the policy and the simulator steps so far

ROBOTS = {"swimmer": Swimmer, "walker": Walker}
PAUSE = 1.15  # each method takes the exam again once its time has grown by this factor
EPISODE = 500  # steps
ALIVE = 10.0  # each step's reward before its cost: enough that a fall never pays

# ARS has RL Baselines3 Zoo's settings for Gymnasium's robots. PPO has the library's defaults and
# the Zoo's discounts, but gathers and learns in larger batches, which cost less time per step.
ARS_SETTINGS: dict[str, dict[str, Any]] = {
    "swimmer": {"learning_rate": 0.02, "delta_std": 0.01, "n_delta": 1, "n_top": 1},
    "walker": {"learning_rate": 0.03, "delta_std": 0.025, "n_delta": 40, "n_top": 30},
}
DISCOUNTS = {"swimmer": 0.9999, "walker": 0.99}


class Robots(VecEnv):
    """A batch of a task's robots, stepped in one call. One view holds all of the features."""

    def __init__(self, task: Task, count: int, seed: int) -> None:
        self.task, self.robot, self.rng = task, task.robot(), np.random.default_rng(seed)
        self.x, self.ages = self.robot.starts(count, self.rng), np.zeros(count, int)
        senses = Box(-np.inf, np.inf, self._sense().shape[1:])
        super().__init__(count, senses, Box(-1, 1, (self.robot.control_size,)))

    def reset(self) -> np.ndarray:
        self.x, self.ages[:] = self.robot.starts(self.num_envs, self.rng), 0
        return self._sense()

    def step_async(self, actions: np.ndarray) -> None:
        self.u = actions

    def step_wait(self) -> Any:
        self.x, self.ages = self.robot.step(self.x, self.u), self.ages + 1
        cost = np.square(self.task.residuals(self.robot, self.x, self.u)).sum(axis=-1)
        failed = self.task.failed
        fell = failed(self.robot, self.x) if failed else np.zeros(self.num_envs, bool)
        done, sensed = fell | (self.ages >= EPISODE), self._sense()
        infos: list[dict[str, Any]] = [{} for _ in done]
        for i in np.flatnonzero(done):
            infos[i] = {"terminal_observation": sensed[i], "TimeLimit.truncated": not fell[i]}
            self.x[i], self.ages[i] = self.robot.starts(1, self.rng)[0], 0
        return self._sense() if done.any() else sensed, np.fmax(ALIVE - cost, 0), done, infos

    def _sense(self) -> np.ndarray:
        return self.task.features(self.robot, self.x)[:, 0].astype(np.float32)

    def get_attr(self, *_: Any, **__: Any) -> list[Any]:
        return [None] * self.num_envs

    # The interface for reaching into single environments, of which there are none.
    set_attr = env_method = env_is_wrapped = close = get_attr  # type: ignore[assignment, unused-ignore]


def learner(name: str, task: Task, seed: int) -> Any:
    if name == "PPO":
        gamma = DISCOUNTS[task.name]
        robots = VecNormalize(Robots(task, 16, seed), gamma=gamma)
        return PPO("MlpPolicy", robots, n_steps=256, batch_size=256, gamma=gamma, seed=seed)
    robots = VecNormalize(Robots(task, 1, seed), norm_obs=task.name == "walker", norm_reward=False)
    settings = ARS_SETTINGS[task.name]
    return ARS("LinearPolicy", robots, alive_bonus_offset=-ALIVE / 2, seed=seed, **settings)


def peer(name: str, task: Task, seed: int) -> Progress:
    model = learner(name, task, seed)

    def act(features: np.ndarray) -> np.ndarray:
        return model.predict(model.env.normalize_obs(features[:, 0]), deterministic=True)[0]

    while True:
        model.learn(4096, reset_num_timesteps=False)
        yield SimpleNamespace(act=act), model.num_timesteps


def ours(task: Task, seed: int) -> Progress:
    training = Training(task, seed=seed)
    while not training.finished:
        training.step()
        yield training.policy, training.simulator_steps


def until_passed(progress: Progress, exam: Exam, limit: float = np.inf) -> tuple[Score, float, int]:
    """The last score, CPU seconds and simulator steps. The exams are off the clock."""
    spent, due, began = 0.0, 0.0, time.process_time()
    for policy, steps in progress:
        spent += time.process_time() - began
        if spent >= min(due, limit):
            score, due = exam.take(policy), PAUSE * spent
            last = score, spent, steps
            if score.passed or spent >= limit:
                break
        began = time.process_time()
    return last


def _cells(score: Score, seconds: float, steps: int, ours: float) -> str:
    outcome = "passes" if score.passed else "stopped"
    return (
        f"{outcome}: {score.rate:.0%} at {score.median_speed:.2f} m/s | {seconds:.1f} | "
        f"{steps / 1e6:.2f} | {'' if score.passed else 'over '}{seconds / ours:.1f}x |"
    )


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gps", description=__doc__)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help="swimmer, walker or both")
    parser.add_argument("--patience", type=float, default=20, help="in multiples of our time")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args(arguments)
    if unknown := set(options.tasks) - set(ROBOTS):
        parser.error(f"each TASK must be swimmer or walker, got {unknown.pop()!r}")
    torch.set_num_threads(1)
    print("\n| Task | Seed | Method | Exam | CPU (s) | Steps (millions) | Ratio |")
    print("|---" * 7 + "|")
    for name in options.tasks or ROBOTS:
        task = replace(TASKS[name], robot=partial(ROBOTS[name], threads=1))
        assert task.exam is not None
        next(ours(task, 0))  # loads the libraries, off the clock
        for seed in range(options.seeds):
            score, seconds, steps = until_passed(ours(task, seed), task.exam)
            print(f"| {name} | {seed} | GPS | {_cells(score, seconds, steps, seconds)}", flush=True)
            for method in ("PPO", "ARS"):
                end = until_passed(peer(method, task, seed), task.exam, options.patience * seconds)
                print(f"| {name} | {seed} | {method} | {_cells(*end, seconds)}", flush=True)


if __name__ == "__main__":
    main()
