"""A dog with eight servos runs along +x at 1.5 m/s."""

import numpy as np

from lib.systems.mujoco_system import MujocoSystem
from lib.tasks.robot_task import RobotTask

robot = MujocoSystem("dog.xml", substeps=3)
STANDING = robot.start[7:15]


def residuals(x, u):
    height, turn, joints = x[..., 2:3], x[..., 4:7], x[..., 7:15]
    velocity, spin = x[..., 15:18], x[..., 18:21]
    pace = (velocity - [1.5, 0, 0]) * [1, 0.5, 0.5]
    posture = [8 * (height - 0.28), 4 * turn, 0.1 * spin, 0.3 * (joints - STANDING)]
    return np.concatenate([pace, *posture, 0.3 * (u - joints)], axis=-1)


def failed(x):
    return (x[..., 2] < 0.15) | (np.linalg.norm(x[..., 4:6], axis=-1) > 0.4)


task = RobotTask(robot, residuals, failed=failed, lookahead=0.6)
