"""The diagrams of the lesson on iLQR."""

import numpy as np

from course.diagrams import BLUE, GREEN, GREY, ORANGE, Diagram


def deviations() -> Diagram:
    """iLQR measures states from a nominal trajectory, and has a linear model for each step."""
    d = Diagram(height=6.2)
    along = np.linspace(1.2, 14.8, 120)

    def nominal(x: np.ndarray) -> np.ndarray:
        return np.stack([x, 2.5 + 0.7 * np.sin((x - 3) / 2.2)], axis=-1)

    def nearby(x: np.ndarray) -> np.ndarray:
        return nominal(x) + np.outer(1.7 * (1 - np.exp(-(x - 1.2) / 2.5)), [0, 1])

    d.line(nominal(along), colour=GREY, dashed=True)
    d.line(nearby(along), colour=BLUE)
    steps = np.array([4.6, 8.0, 11.4])
    for t, (old, new) in enumerate(zip(nominal(steps), nearby(steps), strict=True), 1):
        below = d.dot(old, rf"$\hat x_{t}$", side="below", colour=GREY)
        above = d.dot(new, f"$x_{t}$", colour=BLUE)
        d.arrow(below, above, rf"$\delta x_{t}$", side="right", colour=ORANGE)
        d.box((old[0], 0.75), f"$A_{t}, B_{t}$", colour=GREEN)
    d.dot(nominal(along[:1])[0], "start", side="below")
    d.text((13.8, 1.4), "nominal trajectory", colour=GREY)
    d.text((13.9, 4.3), "a nearby trajectory", colour=BLUE)
    d.text((0.5, 0.75), "Jacobians:", side="right", colour=GREEN)
    return d


def two_passes() -> Diagram:
    """The backward pass solves the local model, and the forward pass tries that on the real f."""
    d = Diagram(height=8.6)
    columns, top, middle, bottom = (2.3, 6.2, 10.1, 14.0), 5.5, 3.7, 1.9
    values = [
        d.box((x, top), f"$p_{t}, P_{t}$", colour=ORANGE, size=(1.7, 0.9))
        for t, x in enumerate(columns)
    ]
    states = [d.circle((x, bottom), f"$x_{t}$", radius=0.55) for t, x in enumerate(columns)]
    for t in range(3):
        between = (columns[t] + columns[t + 1]) / 2
        model = d.box((between, 7.0), f"$A_{t}, B_{t}, g_{t}, H_{t}$", colour=GREY)
        control = d.box((between, middle), f"$k_{t}, K_{t}$", colour=GREEN)
        d.arrow(values[t + 1], values[t], colour=ORANGE, width=2.5)
        d.arrow(model, (between, top + 0.1), colour=GREY)
        d.arrow((between, top), control, colour=GREEN)
        d.arrow(control, (between, bottom + 0.1), colour=GREEN, dashed=True)
        d.arrow(
            states[t], states[t + 1], f"$f(x_{t}, u_{t})$", side="below", colour=BLUE, width=2.5
        )
    d.arrow(d.box((columns[-1], 7.0), r"$\phi$", colour=GREY), values[-1], colour=GREY)
    d.text((8, 8.05), "Backward pass: solve the local model of the nominal trajectory", bold=True)
    d.text((8, 0.6), "Forward pass: run the real dynamics, to get the next nominal one", bold=True)
    d.arrow(states[0], (2.9, 7.0), via=[(0.7, bottom), (0.7, 7.0)], dashed=True)
    d.text((0.8, middle), "repeat", side="right")
    return d
