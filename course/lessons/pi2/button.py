"""The task for which students design a cost: touch a button, and keep away from a lamp."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from lib.pi2 import PI2
from lib.plots.style import GREEN, RED
from lib.plots.via_point import VIEW
from lib.systems.via_point_arm import ViaPointArm
from lib.tasks.via_point import ViaPointTask

SHORT_ARM = ViaPointTask(ViaPointArm(links=6))
BUTTON, LAMP = np.array([0.75, 0.3]), np.array([0.4, 0.73])  # m
REACH, CLEARANCE = 0.03, 0.1  # m: the furthest from the button, and the nearest to the lamp

Cost = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def learned_path(cost: Cost, button: np.ndarray, lamp: np.ndarray, seed: int) -> np.ndarray:
    """The tip's path, (N, 2), after PI² has minimised `cost(tips, button, lamp)`."""
    search = PI2(SHORT_ARM.theta, 10, population=30, seed=seed)
    for _ in range(150):
        samples = search.ask()
        search.tell(samples, cost(SHORT_ARM.tip_path(samples), button.copy(), lamp.copy()))
    return SHORT_ARM.tip_path(search.mean)


def nearest(path: np.ndarray, place: np.ndarray) -> float:
    return float(np.linalg.norm(path - place, axis=1).min())


def draw_room(ax: Axes) -> None:
    ax.add_patch(Circle(tuple(BUTTON), REACH, color=GREEN, alpha=0.6))
    ax.add_patch(Circle(tuple(LAMP), CLEARANCE, color=RED, alpha=0.3))
    ax.annotate("button", (BUTTON[0] - 2 * REACH, BUTTON[1]), ha="right", va="center")
    ax.annotate("lamp", (LAMP[0], LAMP[1]), ha="center", va="top")
    ax.set(xlabel="x (m)", ylabel="y (m)", xlim=VIEW[:2], ylim=VIEW[2:], aspect="equal")
