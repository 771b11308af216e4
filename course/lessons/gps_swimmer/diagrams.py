"""The diagrams of the lesson on the swimmer."""

import numpy as np

from course.diagrams import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY, Diagram, polar


def swimmer_joints() -> Diagram:
    """The swimmer's three links, and the entry of the state that measures each joint."""
    d = Diagram(height=7.6)
    centre, angle, head, tail = np.array([8.0, 4.3]), 24, 42, 40
    front, back = polar(centre, 2, angle), polar(centre, -2, angle)
    d.line([back, polar(back, -3, angle)], colour=GREY, dashed=True)
    d.line([front, polar(front, 3, angle)], colour=GREY, dashed=True)
    d.line([centre, centre + (2.4, 0)], colour=GREY, dashed=True)
    d.limbs(back, [4], [angle])
    nose = d.limbs(front, [4], [angle - head], colour=ORANGE)[-1]
    tip = d.limbs(back, [3.4], [180 + angle + tail], colour=SKY)[-1]
    d.angle(front, angle, angle - head, radius=2.2)
    d.text((12.3, 5.3), "head joint: entry 3\n(motor 0)", side="right")
    d.angle(back, 180 + angle, 180 + angle + tail, radius=2.2)
    d.text((3.3, 1.5), "tail joint: entry 4\n(motor 1)", side="left")
    d.angle(centre, 0, angle, radius=1.5)
    d.text((9.4, 3.6), "torso's angle: entry 2")
    d.dot(centre)
    d.arrow((6.2, 5.9), centre + (-0.15, 0.2), colour=GREY)
    d.text((6.0, 5.9), "torso's position $(x, y)$:\nentries 0 and 1", side="above")
    d.text(nose + (0.2, 0), "head", side="right", colour=ORANGE, bold=True)
    d.text(tip + (0.3, 0.1), "tail", side="right", bold=True)
    d.frame((0.9, 4.9))
    d.text((11.5, 1.2), "Entries 5 to 9 are the rates of entries 0 to 4.")
    return d


def link_in_water() -> Diagram:
    """A slanted link that moves sideways is pushed forwards by the water."""
    d = Diagram(height=6.6, width=14)
    centre, angle = np.array([5.0, 3.3]), -30
    d.limbs(polar(centre, -3, angle), [6], [angle])
    d.line([centre + (-3, 0), centre], colour=GREY, dashed=True)
    d.angle(centre, 180, 180 + angle, r"$\gamma$", radius=1.8)
    d.arrow(centre, centre + (0, -2.4), colour=GREEN, width=2.4)
    d.text(centre + (-0.2, -2.0), "the link moves\nsideways, at speed $w$", side="left")
    force = polar(centre, 2.8, 90 + angle)
    d.arrow(centre, force, colour=RED, width=2.4)
    d.text(force + (0.2, 0), "the water pushes back,\nalmost square to the link", side="right")
    d.line([force, (force[0], centre[1])], colour=GREY, dashed=True)
    d.arrow(centre, (force[0], centre[1]), colour=PURPLE, width=2.4)
    d.text((force[0] + 0.2, centre[1]), "thrust: the part along $x$", side="right")
    d.frame((11.4, 0.8))
    return d


def swimmer_senses() -> Diagram:
    """Which entries of the state become which features, on their way to the two controls."""
    d = Diagram(height=7)
    rows = [
        ("position (0, 1)", "not sensed"),
        ("three angles (2, 3, 4)", r"heading $\psi$"),
        ("joint angles (3, 4)", "the body's shape"),
        ("velocity (5, 6)", "its speed"),
        ("angular rates (7, 8, 9)", "how it is turning"),
    ]
    network = d.box((12.0, 2.7), "network\n8, 64, 64, 2", colour=PURPLE, size=(2.4, 4.4))
    for row, (entries, meaning) in enumerate(rows):
        y, colour = 5.5 - 1.12 * row, BLUE if row else GREY
        state = d.box((2.6, y), entries, colour=GREEN, size=(4.5, 0.8))
        feature = d.box((7.9, y), meaning, colour=colour, dashed=not row, size=(4.3, 0.8))
        d.arrow(state, feature, dashed=not row)
        if row:
            d.arrow(feature, (network.left[0], y))
    d.arrow(network, d.box((14.8, 2.7), "head\ntail", colour=ORANGE, size=(1.6, 1.2)))
    for x, title in ((2.6, "State (entries)"), (7.9, "Features"), (14.7, "Controls")):
        d.text((x, 6.4), title, bold=True)
    return d
