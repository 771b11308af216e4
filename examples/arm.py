"""An arm of three links lifts its tip to a target, which is somewhere else in each run."""

import numpy as np

from lib.systems.mujoco_system import MujocoSystem
from lib.tasks.robot_task import RobotTask

robot = MujocoSystem("arm.xml", substeps=3)

starts = robot.starts(256, seed=0)
starts[:, 3:5] = np.random.default_rng(0).uniform([0.3, -0.5], [0.7, 0.2], (256, 2))


def miss(x):
    seen = robot.sense(x)
    return seen.site("tip").position - seen.body("target").position


def residuals(x, u):
    return np.concatenate([5 * miss(x), 0.1 * x[..., 5:8], 0.02 * u], axis=-1)


def features(x):
    return np.concatenate([x[..., :3], x[..., 5:8], miss(x)], axis=-1)


task = RobotTask(robot, residuals, features=features, starts=starts, seconds=3, lookahead=0.6)
