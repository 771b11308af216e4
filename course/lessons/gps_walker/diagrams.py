"""The diagrams of the lesson on the walker."""

import numpy as np

from course.diagrams import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY, Diagram, polar


def _leg(d: Diagram, hip: np.ndarray, angles: list[float], colour: str) -> np.ndarray:
    """The knee, the ankle, the heel and the toe. The angles are the thigh's, knee's and ankle's."""
    _, knee, ankle = d.limbs(hip, [2.3, 2.3], [angles[0] - 90, angles[1]], colour=colour)
    sole = polar(ankle, 0.3, sum(angles) - 90)
    heel, toe = polar(sole, -0.3, sum(angles)), polar(sole, 0.9, sum(angles))
    d.polygon([ankle, heel, toe], colour=colour)
    return np.array([knee, ankle, heel, toe])


def walker_joints() -> Diagram:
    """The walker's joints with their entries of the state, and what its features measure."""
    d = Diagram(height=10)
    for x, title in ((4.0, "The state"), (11.8, "What the features measure")):
        d.text((x, 9.4), title, bold=True)
        d.ground((x - 3.5, 0.9), (x + 3.7, 0.9))

    hip = np.array([4.0, 5.55])
    right, left = _leg(d, hip, [-8, -45, 25], ORANGE), _leg(d, hip, [26, -15, -11], SKY)
    d.limbs(hip, [2.9], [82], width=12)
    d.line([hip, hip + (0, 3.1)], colour=GREY, dashed=True)
    d.text(hip + (0.6, 2.2), "torso's angle:\nx[2]", side="right")
    d.text(hip + (-0.4, 1.0), "hip's position:\nx[0], x[1]", side="left")
    for place, name in zip(
        (hip, *left[:2]), ("hip: x[3]", "knee: x[4]", "ankle: x[5]"), strict=True
    ):
        d.text(place + (0.4, 0.3), name, side="right")
    for place, name in zip((hip, *right[:2]), ("x[6]", "x[7]", "x[8]"), strict=True):
        d.text(place + (-0.4, 0.2), name, side="left")
    d.text((6.6, 4.7), "left leg", bold=True)
    d.text((1.6, 4.4), "right leg", bold=True)

    hip = np.array([11.8, 5.55])
    right, left = _leg(d, hip, [-8, -45, 25], ORANGE), _leg(d, hip, [26, -15, -11], SKY)
    d.limbs(hip, [2.9], [82], width=12)
    d.line([hip, (15.2, hip[1])], colour=GREY, dashed=True)
    d.arrow((15.0, 0.9), (15.0, hip[1]), "height", heads=2)
    d.line([left[1], (left[1, 0], 6.3)], colour=GREY, dashed=True)
    d.arrow((hip[0] + 0.3, 6.1), (left[1, 0], 6.1), colour=PURPLE, width=2)
    d.text((12.3, 6.7), "ahead", side="right", colour=PURPLE)
    d.arrow((right[2, 0], 0.9), right[2], colour=RED, heads=2)
    d.text((right[2, 0] - 0.4, 2.9), "clearance\nof a heel", colour=RED)
    d.dot(left[2], colour=GREEN)
    d.dot(left[3], colour=GREEN)
    d.text((13.4, 0.4), "touch", colour=GREEN)
    return d


def two_views() -> Diagram:
    """One network drives both legs. Each leg's view puts that leg first."""
    d = Diagram(height=4.6)
    legs = [("left", SKY), ("right", ORANGE)]
    networks = []
    for y, order in ((3.6, legs), (1.0, legs[::-1])):
        d.box((1.4, y), "torso (5)", colour=BLUE, size=(2.0, 0.9))
        for x, (side, colour) in zip((3.8, 6.6), order, strict=True):
            last = d.box((x, y), f"{side} leg (11)", colour=colour, size=(2.7, 0.9))
        networks.append(d.box((10.0, y), "network", colour=PURPLE, size=(2, 0.9)))
        side, colour = order[0]
        d.arrows(last, networks[-1], d.box((13.8, y), f"3 {side} torques", colour=colour))
    d.arrow(networks[0], networks[1], "the same weights", heads=2, dashed=True)
    return d


def practice_rounds() -> Diagram:
    """Each round finds where the policy fails, and starts new teachers just before."""
    d = Diagram(height=6.6)
    time = np.linspace(0, 1, 60)
    to = d.axes((1.0, 1.0), (14, 4.6), xlabel="time", ylabel="height")
    steady = 0.7 + 0.03 * np.sin(40 * time)
    falling = steady - 3.4 * (time - 0.42).clip(0) ** 2
    d.line(to(time[:49], falling[:49]), colour=BLUE, width=2.4)
    d.dot(to(time[48], falling[48]), "it falls", side="right", colour=RED)
    d.text(to(0.18, 0.84), "1. The policy walks alone.")
    start = 32
    middle = steady[start:] + (falling - steady)[start] * np.exp(-6 * (time[start:] - time[start]))
    edges = [to(time[start:], middle + 0.05), to(time[start:], middle - 0.05)[::-1]]
    d.polygon(np.vstack(edges), colour=ORANGE, outline=False)
    d.line(to(time[start:], middle), colour=ORANGE, dashed=True)
    d.dot(to(time[start], falling[start]), radius=0.16)
    d.arrow(to(0.45, 0.36), to(time[start] - 0.005, falling[start] - 0.05), colour=GREY)
    d.text(to(0.33, 0.25), "2. A state from shortly before the trouble\nbecomes a new start.")
    d.text(to(0.76, 0.93), "3. A teacher finds the way back,\nand the policy learns it.")
    return d
