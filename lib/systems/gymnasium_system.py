"""A Gymnasium MuJoCo environment as a batched system, with its observation, reward and failure.

A reward and an observation can depend on the step that led to a state, so the state records them:

    x = (qpos, qvel, act,   observation,   what the last step earned,   1 if it failed)

The five walking and swimming robots run on MuJoCo's batches. Any other environment runs its own
`step`, one state after another, which is slower. So does the ant if its contact forces are wanted.
"""

from typing import Any

import mujoco
import numpy as np

from lib._support import validation
from lib._support.extras import import_gymnasium
from lib.problem import Problem
from lib.systems.gymnasium_rules import Locomotion, Outcome, step_one_by_one
from lib.systems.mujoco_system import MujocoSystem


class GymnasiumSystem:
    """`physics` is the environment's model as a plain `MujocoSystem`.

    Args:
        name: such as "Hopper-v5".
        timestep: if given, the physics is a cheaper copy, with steps this long in seconds, a
            one-stage integrator and a looser solver. A step of control lasts as long as before.
        threads: as for `MujocoSystem`.
        options: for `gymnasium.make`.
    """

    def __init__(
        self,
        name: str,
        *,
        timestep: float | None = None,
        threads: int | None = None,
        **options: Any,
    ) -> None:
        self.name, self.env = name, _make(name, options)
        self.horizon: int = self.env.spec.max_episode_steps or 1000
        self.env = self.env.unwrapped
        self.rules = Locomotion.of(self.env)
        if timestep is not None:
            self.env.frame_skip = _cheapen(self.env.model, self.dt, timestep)
        self.physics = MujocoSystem(self.env.model, substeps=self.env.frame_skip, threads=threads)
        self.observation_size: int = self.env.observation_space.shape[0]
        self.state_size = self.physics.state_size + self.observation_size + 2
        self.control_size, self.bounds = self.physics.control_size, self.physics.bounds

    @property
    def dt(self) -> float:
        return self.env.dt

    def starts(self, count: int, seed: int | np.random.Generator | None = None) -> np.ndarray:
        """(count, n) states, from the environment's own `reset`."""
        self.env.np_random = np.random.default_rng(seed)
        states = []
        for _ in range(validation.count("count", count)):
            observation, _ = self.env.reset()
            states.append(np.r_[self.env.state_vector(), self.env.data.act, observation, 0, 0])
        return np.array(states)

    def step(self, state: Any, control: Any) -> np.ndarray:
        """The next states, (..., n)."""
        x = self.physical(validation.floats("state", state, (..., self.state_size), finite=False))
        u = validation.floats("control", control, (*x.shape[:-1], self.control_size), finite=False)
        outcome: Outcome = (
            self.rules.step(self.physics, x, u)
            if self.rules
            else step_one_by_one(self.env, self.physics, x, u)
        )
        following, observation, earned, failed = outcome
        return np.concatenate([following, observation, earned[..., None], failed[..., None]], -1)

    def physical(self, x: np.ndarray) -> np.ndarray:
        """(qpos, qvel, act), which is the state of `physics`."""
        return x[..., : self.physics.state_size]

    def observe(self, x: np.ndarray) -> np.ndarray:
        """The environment's observation, (..., d)."""
        return x[..., self.physics.state_size : -2]

    def failed(self, x: np.ndarray) -> np.ndarray:
        """(...) booleans: whether the step that led here ended the episode, or blew up."""
        return (x[..., -1] != 0) | np.isnan(x[..., 0])

    def reward(self, following: np.ndarray, u: np.ndarray) -> np.ndarray:
        """The environment's reward, (...), for the step in which u led to `following`."""
        effort = self.rules.effort * (u**2).sum(axis=-1) if self.rules else 0
        return following[..., -2] - effort

    def problem(self, starts: int = 256, seed: int | np.random.Generator | None = 0) -> Problem:
        """One episode. The total cost up to its end, or its failure, is minus the return."""
        return Problem(
            self.step,
            starts=self.starts(starts, seed),
            horizon=self.horizon,
            cost=lambda x, u: -self.reward(x, u),
            final_cost=lambda x: -x[..., -2],
            bounds=self.bounds,
            features=self.observe,
            failed=self.failed,
        )


def _make(name: str, options: dict[str, Any]) -> Any:
    gymnasium = import_gymnasium()
    from gymnasium.envs.mujoco import MujocoEnv

    try:
        env = gymnasium.make(name, **options)
    except (gymnasium.error.Error, ImportError) as error:
        raise ValueError(f"Gymnasium cannot make {name}: {error}") from None
    if not isinstance(env.unwrapped, MujocoEnv):
        raise ValueError(
            f"name must be that of a MuJoCo environment, such as Hopper-v5, got {name}"
        )
    return env


def _cheapen(model: mujoco.MjModel, dt: float, timestep: float) -> int:
    """Edit the model, and return how many of its steps make up dt."""
    substeps = round(dt / validation.positive("timestep", timestep))
    if not np.isclose(substeps * timestep, dt):
        raise ValueError(f"timestep must divide the environment's step of {dt:g} s, got {timestep}")
    model.opt.timestep, model.opt.tolerance = timestep, 1e-4
    if model.opt.integrator == mujoco.mjtIntegrator.mjINT_RK4:
        model.opt.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    flags = mujoco.mjtDisableBit
    model.opt.disableflags |= flags.mjDSBL_ISLAND | flags.mjDSBL_WARMSTART
    return substeps
