"""The diagrams of the lesson on tensors."""

import numpy as np

from course.diagrams import BLUE, GREEN, GREY, ORANGE, Diagram


def batch_of_rollouts() -> Diagram:
    """A (T + 1, K, n) tensor is one table of states for each step."""
    d = Diagram(height=5.6)
    lefts = (2.6, 6.4, 10.2, 14.0)
    for t, left in enumerate(lefts):
        for k in range(3):
            for i, letter in enumerate("pv"):
                colour = ORANGE if k == 1 else BLUE
                d.rectangle((left + 0.8 * i, 3.3 - 0.8 * k), (0.8, 0.8), colour=colour)
                d.text((left + 0.8 * i, 3.3 - 0.8 * k), f"${letter}$")
        d.text((left + 0.4, 4.1), f"states[{t}]")
    for left in lefts[:-1]:
        d.arrow((left + 1.4, 2.5), (left + 3.2, 2.5), "step")
    for k in range(3):
        d.text((1.2, 3.3 - 0.8 * k), f"stone {k}", bold=k == 1)
    d.text((8, 5), "Shape (4, 3, 2): axis 0 is time, axis 1 the stone, axis 2 the state", bold=True)
    d.text((8, 0.65), "One step moves a whole table. The rows of stone 1 are states[:, 1].")
    return d


def broadcast_sum() -> Diagram:
    """A row is repeated downwards, and a column is repeated across."""
    d = Diagram(height=5.2)
    column, row = np.array([[10], [20], [30]]), np.array([[1, 2, 3, 4]])
    tables = (
        (1.2, column, BLUE, "shape (3, 1)\nis repeated across"),
        (6.6, row, ORANGE, "shape (4,) counts as (1, 4)\nand is repeated downwards"),
        (12.0, column + row, GREEN, "shape (3, 4)\nholds every pair"),
    )
    for left, values, colour, words in tables:
        for (i, j), value in np.ndenumerate(np.broadcast_to(values, (3, 4))):
            place = (left + 0.9 * j, 4.2 - 0.9 * i)
            if i < values.shape[0] and j < values.shape[1]:
                d.rectangle(place, (0.8, 0.8), colour=colour)
            else:
                d.rectangle(place, (0.8, 0.8), colour=GREY, fill="none", dashed=True)
            d.text(place, str(value))
        d.text((left + 1.35, 1.1), words)
    d.text((5.25, 3.3), "+", size="large")
    d.text((10.65, 3.3), "=", size="large")
    return d


def small_network() -> Diagram:
    """Inputs feed hidden units, each a ramp, whose weighted sum is the output."""
    d = Diagram(height=6.4)
    names = {"mass": 4.7, "friction": 3.5, "distance": 2.3}
    inputs = [d.box((1.6, y), name, size=(2, 0.8)) for name, y in names.items()]
    output = d.box((10, 3.5), "push", colour=GREEN, size=(1.6, 0.8))
    for y in (5.4, 4.15, 2.85, 1.6):
        unit = d.circle((6.2, y), radius=0.45, colour=ORANGE)
        d.line([(5.92, y - 0.13), (6.2, y - 0.13), (6.44, y + 0.2)])
        for box in inputs:
            d.arrow(box.right, unit, colour=GREY, heads=0)
        d.arrow(unit, output, colour=GREY)
    d.text((3.9, 5.6), "$W_1, b_1$")
    d.text((8.4, 5.2), "$W_2, b_2$")
    for x, words in ((1.6, "inputs"), (6.2, "hidden units"), (10, "output")):
        d.text((x, 0.6), words, bold=True)
    to = d.axes((12.2, 2.3), (3.2, 2.3), x=(-1, 1), y=(-0.15, 1), xlabel="$z$", ylabel="relu$(z)$")
    d.line(to(np.array([-1, 0, 0.9]), np.array([0, 0, 0.9])), colour=ORANGE, width=3)
    d.dot(to(0, 0), "0", side="above left")
    return d
