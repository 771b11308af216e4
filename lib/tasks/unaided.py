"""The course's own robots, with their usual costs and features, but with no first guess."""

from functools import partial

from lib.systems import walker_cost
from lib.systems.swimmer import Swimmer
from lib.systems.walker import Walker
from lib.tasks import swimming
from lib.tasks.robot_task import RobotTask


def walker() -> RobotTask:
    robot = Walker()
    return RobotTask(
        robot,
        partial(walker_cost.residuals, robot),
        failed=robot.fallen,
        features=robot.features,
        lookahead=1.0,
        iterations=50,
        polish=0,
        name="walker",
    )


def swimmer() -> RobotTask:
    robot = Swimmer()
    return RobotTask(
        robot,
        partial(swimming.residuals, robot),
        features=robot.features,
        seconds=30,
        lookahead=2.5,
        iterations=50,
        polish=0,
        name="swimmer",
    )


UNAIDED = {"swimmer": swimmer, "walker": walker}
