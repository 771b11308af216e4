"""The car from above: in a figure, or as a clip."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, Polygon

from lib._support import validation
from lib.plots.clip import Body, Clip, animate, box, circle, line
from lib.plots.style import BLUE, GREEN, GREY, INK, SKY

# In m, from the middle of the rear axle. The pointed end is the front.
OUTLINE = np.array([(-0.08, -0.11), (0.33, -0.11), (0.44, 0), (0.33, 0.11), (-0.08, 0.11)])
GOAL_SHAPE = line([*OUTLINE, OUTLINE[0]], 0.025, GREEN)
CAR_SHAPE = (
    "".join(box(x, y, 0.11, 0.05, INK) for x in (0.0, 0.28) for y in (-0.12, 0.12))
    + f'<polygon points="{" ".join(f"{x},{y}" for x, y in OUTLINE)}" fill="{BLUE}"/>'
    + box(0.22, 0, 0.07, 0.16, SKY)
)


def draw_car(ax: Axes, pose: Any, **style: Any) -> None:
    """An outline at (x, y, heading, ...). `style` is that of a Matplotlib patch."""
    x, y, heading = validation.floats("pose", pose, ("n",))[:3]
    sin, cos = np.sin(heading), np.cos(heading)
    ax.add_patch(Polygon(OUTLINE @ [[cos, sin], [-sin, cos]] + (x, y), zorder=3, **style))


def draw_drive(ax: Axes, states: Any, **style: Any) -> None:
    """The path of (steps, 4) states, and the car at its end. `style` is that of the line."""
    states = validation.floats("states", states, ("steps", 4))
    (path,) = ax.plot(states[:, 0], states[:, 1], **style)
    draw_car(ax, states[-1], color=path.get_color(), alpha=0.55, linewidth=0)
    draw_lot(ax)


def draw_lot(ax: Axes, goal: Any = None, obstacles: Any = ()) -> None:
    """Axes in metres, with the goal as an outline and each (x, y, radius) as a disc."""
    if goal is not None:
        draw_car(ax, goal, fill=False, edgecolor=INK, linewidth=1.2)
    for x, y, radius in obstacles:
        ax.add_patch(Circle((x, y), radius, color=GREY))
    ax.set(xlabel="x (m)", ylabel="y (m)")
    ax.set_aspect("equal", adjustable="datalim")
    ax.autoscale_view()


def car_clip(
    states: Any, dt: float, goal: Any = None, obstacles: Any = (), *, title: str = "Car"
) -> Clip:
    """`states` is (frames, 4). The view holds the whole drive and the goal."""
    states = validation.floats("states", states, ("frames", 4))
    places = states[:, :2]
    ground = "".join(circle(x, y, radius, GREY) for x, y, radius in obstacles)
    bodies = [Body(ground + line(places, 0.015, SKY)), Body(CAR_SHAPE, *states[:, :3].T)]
    if goal is not None:
        goal = validation.floats("goal", goal, (3,))
        bodies.append(Body(GOAL_SHAPE, *goal))
        places = np.vstack([places, goal[:2]])
    (left, bottom), (right, top) = places.min(axis=0) - 0.7, places.max(axis=0) + 0.7
    spare = max(0, 1.4 * (top - bottom) - (right - left)) / 2  # room for the title
    return animate(bodies, dt, (left - spare, right + spare, bottom, top), title=title, pixels=320)
