"""The diagrams of the lesson on learned dynamics."""

from typing import Any

import numpy as np

from course.diagrams import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, Diagram, polar


def _car(d: Diagram, axle: Any, heading: float, length: float, *, dashed: bool = False) -> None:
    centre = polar(axle, 0.32 * length, heading)
    d.rectangle(centre, (length, 0.5 * length), angle=heading, colour=GREY, dashed=dashed)
    d.dot(axle)


def car_frames() -> Diagram:
    """One displacement, split along the world's axes and along the car's own."""
    d = Diagram(height=7.4)
    heading, ahead, left = 25, 4.4, 1.7
    for offset, title in ((0.0, "The world's frame"), (8.0, "The car's frame")):
        start = np.array([1.6 + offset, 1.4])
        corner = polar(start, ahead, heading)
        end = polar(corner, left, heading + 90)
        d.text((4 + offset, 6.8), title, bold=True)
        _car(d, start, heading, 1.9)
        _car(d, end, heading + 42, 1.9, dashed=True)
        d.arrow(start, end, width=1, dashed=True)
        d.text(start + (0, -0.8), "before", size="small")
        d.text(end + (-1.2, 0.6), "after", size="small")
        if offset:
            d.arrow(start, corner, "ahead", side="below right", along=0.7, colour=BLUE, width=2.6)
            d.arrow(corner, end, "left", side="right", colour=BLUE, width=2.6)
            d.line([end, polar(end, 2.3, heading)], colour=GREY, dashed=True, width=1)
            d.angle(end, heading, heading + 42, "turn", radius=1.9)
        else:
            below = (end[0], start[1])
            d.arrow(start, below, r"$\Delta p_x$", side="below", along=0.7, colour=GREEN, width=2.6)
            d.arrow(below, end, r"$\Delta p_y$", side="right", colour=GREEN, width=2.6)
            d.line([start, polar(start, 2.7, heading)], colour=GREY, dashed=True, width=1)
            d.angle(start, 0, heading, r"$\psi$", radius=2.2)
    return d


def camera_mount() -> Diagram:
    """The camera's place and direction in the car's frame."""
    d = Diagram(height=5.6, width=12)
    axle, camera, theta = np.array([2.6, 2.0]), np.array([7.2, 3.1]), 28
    _car(d, axle, 0, 6.4)
    corner = (camera[0], axle[1])
    d.arrow(axle, corner, "$m_x$", side="below", colour=BLUE, width=2.4)
    d.arrow(corner, camera, "$m_y$", side="left", colour=BLUE, width=2.4)
    d.text(axle, "rear axle", side="above")
    d.dot(camera, colour=PURPLE, radius=0.17)
    d.text(camera + (-0.6, 0.9), "camera", colour=PURPLE)
    d.arrow(camera, polar(camera, 3.2, theta), colour=PURPLE, width=2.4)
    d.text(polar(camera, 3.2, theta), "the camera's ahead", side="above", colour=PURPLE)
    d.line([camera, camera + (3.8, 0)], dashed=True, width=1, heads=1)
    d.text(camera + (2.6, 0), "the car's ahead", side="below")
    d.angle(camera, 0, theta, r"$\theta$", radius=1.8)
    return d


def learning_loop() -> Diagram:
    """Model-based reinforcement learning: fit, plan, drive, and add the log to the data."""
    d = Diagram(height=5.2, width=15)
    first = d.box((1.6, 4), "First\ndriver", colour=GREY)
    data = d.box((5.2, 4), "Data $D$", colour=ORANGE, size=(2.6, 1.1))
    model = d.box((12.4, 4), r"Model $\hat{f}$", size=(2.6, 1.1))
    planner = d.box((12.4, 1.2), "MPPI", size=(2.6, 1.1))
    car = d.box((5.2, 1.2), "Real car $f$", colour=GREEN, size=(2.6, 1.1))
    d.arrow(first, data)
    d.arrow(data, model, "fit, once a round")
    d.arrow(model, planner, "rollouts", side="left")
    d.arrow(planner.left + (0, -0.25), car.right + (0, -0.25), "control", side="below")
    d.arrow(car.right + (0, 0.25), planner.left + (0, 0.25), "state, every 0.1 s", side="above")
    d.arrow(car, data, "add the log", side="left")
    return d


def steering_geometry() -> Diagram:
    """The car circles the point where the lines of its two axles meet."""
    d = Diagram(height=7.2, width=11)
    steering, wheelbase = 36, 3.4
    rear, front = np.array([3.6, 1.5]), np.array([3.6 + wheelbase, 1.5])
    radius = wheelbase / np.tan(np.radians(steering))
    centre = rear + (0, radius)
    d.line([polar(centre, radius, a) for a in range(-125, -34)], colour=GREEN, width=1.4, heads=1)
    d.text(polar(centre, radius, -35), "path of the\nrear axle", side="above", colour=GREEN)
    d.rectangle(rear, (1.3, 0.4), colour=INK)
    d.rectangle(front, (1.3, 0.4), angle=steering, colour=INK)
    d.line([rear, front], width=3)
    d.line([rear, centre, front], colour=BLUE, dashed=True)
    d.text((rear + centre) / 2, "radius $r$", side="left", colour=BLUE)
    d.dot(centre, "centre of the turn", colour=BLUE)
    d.line([front, front + (2.4, 0)], colour=GREY, dashed=True, width=1)
    d.line([front, polar(front, 2.4, steering)], colour=GREY, dashed=True, width=1)
    d.angle(front, 0, steering, r"$\delta$", radius=1.7)
    d.brace(front + (0, -0.6), rear + (0, -0.6), "wheelbase")
    return d
