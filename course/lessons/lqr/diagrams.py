"""The diagrams of the lesson on LQR."""

import numpy as np

from course.diagrams import BLUE, GREEN, GREY, ORANGE, RED, Diagram


def riccati_sweep() -> Diagram:
    """Values are made backwards in time, and their gains are then used forwards."""
    d = Diagram(height=6.6)
    columns, top, bottom = (1.5, 5.7, 9.9, 14.1), 4.9, 1.5
    names = ("$P_0$", "$P_1$", "$P_2$", "$P_3 = Q_T$")
    values = [
        d.box((x, top), name, colour=ORANGE, size=(1.4, 1))
        for x, name in zip(columns, names, strict=True)
    ]
    states = [d.circle((x, bottom), f"$x_{t}$", radius=0.55) for t, x in enumerate(columns)]
    for t in range(3):
        middle = (columns[t] + columns[t + 1]) / 2
        d.arrow(values[t + 1], values[t], "backup", side="above", colour=ORANGE)
        gain = d.box((middle, 3.3), f"$K_{t}$", colour=GREEN, size=(1.1, 0.8))
        d.arrow((middle, top), gain, colour=GREEN)
        d.arrow(gain, (middle, bottom + 0.1), colour=GREEN, dashed=True)
        d.arrow(states[t], states[t + 1], f"$u_{t} = K_{t} x_{t}$", side="below", colour=BLUE)
    d.text((8, 6.05), "First the sweep, backwards in time. It never sees a state.", bold=True)
    d.text((8, 0.5), "Then the rollout, forwards in time, from any start.", bold=True)
    return d


def eigenvalue_plane() -> Diagram:
    """Where an eigenvalue lies in the complex plane says how its mode moves."""
    d = Diagram(height=7.4)
    centre, radius = np.array([3.6, 3.6]), 2.5
    d.ellipse(centre, (radius, radius), colour=GREY)
    d.arrow(centre - (3.1, 0), centre + (4.1, 0), colour=GREY)
    d.arrow(centre - (0, 3.1), centre + (0, 3.1), colour=GREY)
    d.text(centre + (3.7, -0.1), "real", side="below", size="small")
    d.text(centre + (0, 2.9), "imaginary", side="right", size="small")
    d.text(centre + (-1.2, 0.9), "stable:\n" r"$|\mu| < 1$")
    modes = [
        ("a", 0.6 + 0j, BLUE, "real, inside: it decays"),
        ("b", 0.88 * np.exp(0.8j), GREEN, "complex, inside: it swings and decays"),
        ("c", 1.2 + 0j, RED, "outside: it grows"),
    ]
    steps = np.arange(16)
    for (name, value, colour, words), y in zip(modes, (5.3, 2.95, 0.6), strict=True):
        for imaginary in sorted({value.imag, -value.imag}):
            d.dot(
                centre + radius * np.array([value.real, imaginary]),
                name,
                side="left" if imaginary else "above",
                colour=colour,
            )
        motion = (value**steps).real
        lift = 0.35 if value.imag else 0  # room for the swings below zero
        to = d.axes((9, y + lift), (6.2, 1.3 - lift), x=(0, 16), y=(0, 1.2 * motion.max()))
        for step, height in zip(steps, motion, strict=True):
            d.dot(to(step, height), colour=colour, radius=0.06)
        d.line(to(steps, motion), colour=colour, width=1)
        d.text((8.7, y + 1.65), f"{name}: {words}", side="right", size="small")
    d.text((15.2, 0.6), "step", side="below left", size="small")
    return d


def two_poles() -> Diagram:
    """One force can steer two poles separately only if they answer it differently."""
    d = Diagram(height=6.2)
    carts = [
        (4.2, 1.5, "Different lengths: controllable", "The short pole answers a push faster."),
        (11.8, 2.8, "Equal lengths: not controllable", "A push turns both poles alike."),
    ]
    for x, second, title, words in carts:
        d.ground((x - 3.2, 1.2), (x + 3.2, 1.2))
        cart = d.rectangle((x, 1.65), (2.8, 0.8), colour=GREY)
        d.arrow((x - 3, 1.65), cart, "$u$")
        for offset, length, angle, colour, name in (
            (-0.7, 2.8, 104, BLUE, r"$\theta_1$"),
            (0.7, second, 74, ORANGE, r"$\theta_2$"),
        ):
            d.line([(x + offset, 2.05), (x + offset, 2.05 + length)], colour=GREY, dashed=True)
            tip = d.limbs((x + offset, 2.05), [length], [angle], colour=colour, width=5)[-1]
            d.text(tip + (np.sign(offset) * 0.15, 0), name, side="left" if offset < 0 else "right")
        d.text((x, 5.6), title, bold=True)
        d.text((x, 0.55), words)
    return d
