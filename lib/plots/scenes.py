"""Clips of the pendulum and the cart-pole, from their states."""

from typing import Any

import numpy as np

from lib._support import validation
from lib.plots.clip import Body, Clip, animate, box, circle, line
from lib.plots.style import BLUE, GREY, INK, ORANGE


def pendulum_clip(states: Any, dt: float, *, title: str = "Pendulum") -> Clip:
    """`states` is (frames, 2)."""
    angle = validation.floats("states", states, ("frames", 2))[:, 0]
    goal = Body(line([(0, 0), (0, 1)], 0.16, "#e8e8e8"))
    rod = Body(line([(0, 0), (0, 1)], 0.1, BLUE) + circle(0, 0, 0.04, INK), angle=angle)
    return animate([goal, rod], dt, (-1.7, 1.7, -1.2, 1.4), title=title)


def cartpole_clip(states: Any, dt: float, *, title: str = "Cart-pole") -> Clip:
    """`states` is (frames, 4). The camera follows a cart that would leave the picture."""
    position, _, angle, _ = validation.floats("states", states, ("frames", 4)).T
    marks = "".join(line([(x, -0.2), (x, -0.12)], 0.02, GREY) for x in range(-20, 21))
    rail = Body(line([(-20, -0.12), (20, -0.12)], 0.02, GREY) + marks + circle(0, -0.2, 0.05, INK))
    cart = Body(box(0, 0, 0.45, 0.22, BLUE), x=position)
    pole = Body(line([(0, 0), (0, 1)], 0.07, ORANGE) + circle(0, 0, 0.03, INK), position, 0, -angle)
    camera = (position - np.clip(position, -2, 2), 0.0)
    return animate([rail, cart, pole], dt, (-3, 3, -1.15, 1.35), title=title, camera=camera)
