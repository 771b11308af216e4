"""What a Gymnasium MuJoCo environment does in one step, for a batch of physical states."""

from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from lib.systems.mujoco_system import MujocoSystem

LOCOMOTION = ("Hopper-v5", "Walker2d-v5", "HalfCheetah-v5", "Swimmer-v5", "Ant-v5")
WITHOUT_FORCES = {"include_cfrc_ext_in_observation": False, "contact_cost_weight": 0}  # for Ant-v5

# The next (..., n) states, their (..., d) observations, (...) rewards and (...) failures
Outcome = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Locomotion:
    """The rule that all five share: reward = speed + a bonus while healthy - effort."""

    unseen: int  # the first coordinates, which say where it is, are not observed
    fastest: np.ndarray  # (n,), the observation clips each coordinate to ± this
    healthy: tuple[np.ndarray, np.ndarray]  # (n,) each, the lowest and highest coordinates
    ends_unhealthy: bool
    speed: float
    bonus: float
    effort: float

    @classmethod
    def of(cls, env: Any) -> "Locomotion | None":
        """The rule of an unwrapped environment, or None if it has another or uses contact forces.

        Gymnasium has no public names for its weights and ranges, so this reads the private ones.
        """

        def setting(name: str, default: Any) -> Any:
            return getattr(env, f"_{name}", default)

        has_forces = setting("contact_cost_weight", 0) or setting(
            "include_cfrc_ext_in_observation", 0
        )
        if env.spec.id not in LOCOMOTION or has_forces:
            return None
        kind, nq, n = env.spec.name, env.model.nq, env.model.nq + env.model.nv
        anything = -np.inf, np.inf
        healthy, fastest = np.tile(anything, (n, 1)), np.full(n, np.inf)
        healthy[2:] = setting("healthy_state_range", anything)
        if kind == "Ant":
            healthy[2] = env._healthy_z_range
        elif kind in ("Hopper", "Walker2d"):
            healthy[1:3] = env._healthy_z_range, env._healthy_angle_range
            fastest[nq:] = 10
        return cls(
            unseen=env.observation_structure["skipped_qpos"],
            fastest=fastest,
            healthy=(healthy[:, 0], healthy[:, 1]),
            ends_unhealthy=setting("terminate_when_unhealthy", False),
            speed=env._forward_reward_weight,
            bonus=setting("healthy_reward", 0.0),
            effort=env._ctrl_cost_weight,
        )

    def observe(self, x: np.ndarray) -> np.ndarray:
        return x.clip(-self.fastest, self.fastest)[..., self.unseen :]

    def is_healthy(self, x: np.ndarray) -> np.ndarray:
        low, high = self.healthy
        return np.asarray(((low < x) & (x < high)).all(axis=-1))

    def step(self, physics: MujocoSystem, x: np.ndarray, u: np.ndarray) -> Outcome:
        """The reward leaves out the effort, which depends on u alone."""
        following = physics.step(x, u)
        observation, is_healthy = self.observe(following), self.is_healthy(following)
        speed = (following[..., 0] - x[..., 0]) / physics.dt
        earned = self.speed * speed + self.bonus * is_healthy
        return following, observation, np.asarray(earned), ~is_healthy & self.ends_unhealthy


def step_one_by_one(env: Any, physics: MujocoSystem, x: np.ndarray, u: np.ndarray) -> Outcome:
    """Put the environment itself in each state, and call its `step`."""
    shape, model, data = x.shape[:-1], env.model, env.data
    following = np.full(x.shape, np.nan)
    observations = np.full((*shape, *env.observation_space.shape), np.nan)
    rewards, failed = np.full(shape, np.nan), np.ones(shape, bool)
    for i in np.ndindex(shape):
        if np.isfinite(x[i]).all() and np.isfinite(u[i]).all():
            mujoco.mj_resetData(model, data)
            data.qpos, data.qvel, data.act = np.split(x[i], np.cumsum([model.nq, model.nv]))
            mujoco.mj_forward(model, data)
            observations[i], rewards[i], failed[i], *_ = env.step(u[i])
            if not data.warning.number.any():  # or it blew up, and MuJoCo reset it
                following[i] = physics.state_of(data)
    return following, observations, rewards, failed
