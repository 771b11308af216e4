"""Measure a contender, and read the measurements that ship with the course."""

import json
import time
from dataclasses import dataclass

import numpy as np

from lib._support import resources
from lib.tasks.contest.contenders import Agent, Contender
from lib.tasks.contest.swing_up import (
    STEPS,
    Simulator,
    draw_starts,
    draw_surprises,
    examine,
    total_cost,
)

PATH = resources.find("assets", "contest.json")
SEEDS, EPISODES = range(10), 6
BUDGETS = (100_000, 300_000, 1_000_000, 3_000_000)
MASSES, PUSHES = (1.0, 1.15, 1.3), (0.0, 2.0)


@dataclass(frozen=True)
class Results:
    """One method's. The first axis is the seed. Times are seconds of one CPU core."""

    costs: np.ndarray  # (seeds, budgets, episodes), on the model
    training_steps: np.ndarray  # (seeds, budgets), of the simulator, spent once
    episode_steps: np.ndarray  # (seeds, budgets), spent again in each episode
    training_time: np.ndarray  # (seeds, budgets)
    planning_time: np.ndarray  # (seeds, budgets), before each episode can begin
    control_time: np.ndarray  # (seeds, budgets), for each control
    stressed: np.ndarray  # (seeds, masses, pushes, episodes), costs at the largest budget
    challenge: np.ndarray  # (seeds, episodes), the same under `exam_surprises`


def load_results() -> dict[str, Results]:
    stored = json.loads(PATH.read_bytes())
    return {
        name: Results(**{key: np.array(values) for key, values in fields.items()})
        for name, fields in stored.items()
    }


def exam_starts(seed: int) -> np.ndarray:
    """The same for every method, and drawn apart from anything that a method trains on."""
    return draw_starts(EPISODES, np.random.default_rng([seed, 1]))


def exam_surprises(seed: int) -> dict[str, np.ndarray]:
    return draw_surprises(EPISODES, np.random.default_rng([seed, 2]))


def measure(contender: Contender, seed: int) -> dict[str, np.ndarray]:
    """One seed's row of each field of `Results`."""
    starts, rows = exam_starts(seed), []
    for budget in BUDGETS:
        agent, bill = train_and_time(contender, budget, seed)
        controller = agent(starts)
        rows.append(bill | {"costs": total_cost(examine(controller, starts))})
    stressed = [
        [total_cost(examine(controller, starts, mass=mass, push=push)) for push in PUSHES]
        for mass in MASSES
    ]
    return {key: np.array([row[key] for row in rows]) for key in rows[0]} | {
        "stressed": np.array(stressed),
        "challenge": total_cost(examine(controller, starts, **exam_surprises(seed))),
    }


def train_and_time(contender: Contender, budget: int, seed: int) -> tuple[Agent, dict[str, float]]:
    """The agent, and the steps and time that its training and one episode take."""
    simulator, start, clock = Simulator(), exam_starts(seed)[:1], time.process_time
    began = clock()
    agent = contender(simulator, budget, seed)
    trained, training_steps = clock(), simulator.steps
    controller, thinking = agent(start), []

    def timed(states: np.ndarray, t: int) -> np.ndarray:
        asked = clock()
        controls = controller(states, t)
        thinking.append(clock() - asked)
        return controls

    examine(timed, start)
    return (
        agent,
        {
            "training_steps": training_steps,
            "episode_steps": simulator.steps - training_steps,
            "training_time": trained - began,
            "planning_time": thinking[0],  # a planner makes its first plan when t = 0
            "control_time": sum(thinking[1:]) / (STEPS - 1),
        },
    )
