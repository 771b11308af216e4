"""A quadrotor flies to a point 2 m up, from anywhere within a metre of it, and hovers there."""

import numpy as np

from lib.systems.mujoco_system import MujocoSystem
from lib.tasks.robot_task import RobotTask

robot = MujocoSystem("drone.xml", substeps=2)
GOAL, HOVER = np.array([0, 0, 2]), 9.81 / 4

starts = robot.starts(256, seed=0)
starts[:, :3] += np.random.default_rng(0).uniform(-1, 1, (256, 3))


def residuals(x, u):
    position, turn, rates = x[..., :3], x[..., 4:7], x[..., 7:]
    return np.concatenate([position - GOAL, turn, 0.15 * rates, 0.1 * (u - HOVER)], axis=-1)


def failed(x):
    return np.linalg.norm(x[..., :3] - GOAL, axis=-1) > 3


task = RobotTask(robot, residuals, failed=failed, starts=starts, seconds=6, lookahead=1.2)
