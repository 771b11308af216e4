"""Where a MuJoCo model's bodies are in each frame of a clip."""

from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from lib._support import validation

_FRAMES_PER_SECOND = 25


@dataclass(frozen=True)
class Poses:
    stride: int  # states from one frame to the next
    dt: float  # s between frames
    qpos: np.ndarray  # (frames, nq)
    positions: np.ndarray  # (frames, bodies, 3)
    rotations: np.ndarray  # (frames, bodies, 3, 3)
    centre: np.ndarray  # (frames, 3), the centre of mass of all that moves
    first: mujoco.MjData  # the first frame


def poses(model: mujoco.MjModel, states: Any, dt: float) -> Poses:
    """About 25 frames a second, from (T, n) states or (T, nq) positions `dt` seconds apart."""
    if not isinstance(model, mujoco.MjModel):
        raise ValueError(f"model must be a mujoco.MjModel, got {type(model).__name__}")
    states = validation.floats("states", states, ("T", "n"))
    if states.shape[1] != model.nq:
        validation.has_shape("states", states, ("T", model.nq + model.nv + model.na))
    stride = round(1 / (_FRAMES_PER_SECOND * validation.positive("dt", dt)))
    stride = max(1, min(stride, len(states) - 1))
    qpos = states[::stride, : model.nq]
    positions = np.empty((len(qpos), model.nbody, 3))
    rotations = np.empty((len(qpos), model.nbody, 3, 3))
    centre = np.empty((len(qpos), 3))
    mass = model.body_mass * (model.body_treeid >= 0)
    data = mujoco.MjData(model)
    for frame in reversed(range(len(qpos))):  # backwards, to leave `data` at the first frame
        data.qpos = qpos[frame]
        mujoco.mj_kinematics(model, data)
        positions[frame], rotations[frame] = data.xpos, data.xmat.reshape(-1, 3, 3)
        centre[frame] = mass @ data.xipos / mass.sum()
    return Poses(stride, stride * dt, qpos, positions, rotations, centre, data)


def reach(model: mujoco.MjModel, frames: Poses) -> float:
    """The radius, about the centre of mass, of a ball that holds all that moves."""
    moving = model.body_treeid[model.geom_bodyid] >= 0
    distances = np.linalg.norm(frames.first.geom_xpos - frames.centre[0], axis=-1)
    return float(np.max(distances + model.geom_rbound, where=moving, initial=0.01))
