"""A Gymnasium MuJoCo environment as a task. Its policy reads the environment's own observation."""

from dataclasses import dataclass, replace

import numpy as np

from lib._support.extras import import_gymnasium
from lib.gps import Policy
from lib.problem import Problem
from lib.receding import Settings
from lib.receding.pupil import untrained
from lib.receding.scales import measure
from lib.receding.training import polished
from lib.systems.gymnasium_rules import WITHOUT_FORCES
from lib.systems.gymnasium_system import GymnasiumSystem
from lib.tasks.gymnasium_guides import GUIDES, Guide
from lib.tasks.recipe import Trained, control_units, in_own_units, learn
from lib.tasks.robot_task import RobotTask

UNGUIDED_STEPS = 500_000
_VALIDATION_SEEDS = range(1000, 1005)  # of the episodes that choose between the stages


@dataclass(frozen=True)
class Returns:
    totals: np.ndarray  # (episodes,)
    failures: int  # episodes that the environment ended early

    def __str__(self) -> str:
        return (
            f"a mean return of {self.totals.mean():,.0f} (the least was {self.totals.min():,.0f}), "
            f"and {self.failures} of {len(self.totals)} episodes ended early"
        )


def returns(name: str, policy: Policy, seeds: range = range(10)) -> Returns:
    """One episode for each seed, in the unchanged environment."""
    env, totals, failures = import_gymnasium().make(name), np.zeros(len(seeds)), 0
    for index, seed in enumerate(seeds):
        (observation, _), terminated, truncated = env.reset(seed=seed), False, False
        while not (terminated or truncated):
            observation, reward, terminated, truncated, _ = env.step(policy.act(observation))
            totals[index] += reward
        failures += bool(terminated)
    return Returns(totals, failures)


class GymnasiumTask:
    """An environment that has no guide in `GUIDES` is learnt by PPO alone."""

    def __init__(self, name: str) -> None:
        self.name, self.guide = name, GUIDES.get(name)
        self.system = GymnasiumSystem(name)
        self.robot = self.system.physics

    def problem(self) -> Problem:
        return self.system.problem()

    def train(self, seed: int = 0, *, progress: bool = False) -> Trained:
        rng, guide = np.random.default_rng(seed), self.guide
        if guide is None:
            found = {"PPO": self._by_ppo_alone(rng, progress)}
        else:
            task, problem = self._for_teachers(guide), self._for_polish(guide)
            settings = replace(task.settings(), restarts=guide.restarts)
            gait = learn(task.problem(), settings, rng, progress).policy
            foresight = guide.foresight / self.system.dt
            policy = polished(
                problem, gait, guide.polish, guide.noise, foresight, rng, progress, guide.run_steps
            )
            found = {"teachers": gait, "PPO": policy}

        notes = {"task": self.name, "seed": seed, "method": "receding"}
        stages = {
            name: replace(self._reading_all(policy), system=self.name, notes=notes)
            for name, policy in found.items()
        }
        scores = {name: returns(self.name, p, _VALIDATION_SEEDS) for name, p in stages.items()}
        best = max(scores, key=lambda name: scores[name].totals.mean())
        report = "\n".join(f"After {name}: {score}." for name, score in scores.items())
        return Trained(stages[best], stages, report)

    def _by_ppo_alone(self, rng: np.random.Generator, progress: bool) -> Policy:
        problem = self.problem()
        units = control_units(replace(problem, horizon=Settings.lookahead), rng)
        scaled = units.scaled(problem)
        policy = untrained(scaled, measure(scaled, Settings.lookahead, rng), Settings(), rng)
        policy = polished(scaled, policy, UNGUIDED_STEPS, 0.5, 50, rng, progress)
        return in_own_units(policy, units, problem)

    def _cheaper(self, timestep: float) -> GymnasiumSystem:
        options = WITHOUT_FORCES if self.name == "Ant-v5" else {}
        return GymnasiumSystem(self.name, timestep=timestep, threads=1, **options)

    def _for_teachers(self, guide: Guide) -> RobotTask:
        system = self._cheaper(guide.timestep)
        system.physics.substeps *= guide.hold
        rules = system.rules
        assert rules is not None
        return RobotTask(
            system.physics,
            guide.residuals,
            failed=lambda x: ~rules.is_healthy(x) | guide.overturned(x),
            features=rules.observe,
            starts=system.physical(system.starts(256, seed=0)),
            lookahead=guide.lookahead,
            iterations=guide.iterations,
            polish=0,
        )

    def _for_polish(self, guide: Guide) -> Problem:
        system = self._cheaper(guide.polish_timestep)
        return replace(system.problem(), failed=lambda x: system.failed(x) | guide.overturned(x))

    def _reading_all(self, policy: Policy) -> Policy:
        """The ant's observation ends with contact forces, which get weights of zero."""
        first, *others = policy.weights
        unused = self.system.observation_size - len(first)
        return replace(policy, weights=(np.pad(first, [(0, unused), (0, 0)]), *others))
