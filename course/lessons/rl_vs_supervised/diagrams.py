"""The diagrams of the lesson on imitation."""

import numpy as np

from course.diagrams import BLUE, GREEN, GREY, ORANGE, RED, Diagram


def agent_and_world() -> Diagram:
    """A prediction goes nowhere, but a control changes the next input."""
    d = Diagram(height=7)
    d.text((8, 6.4), "Supervised learning: an output has no effect on the next input", bold=True)
    data = d.box((3, 5.2), "Fixed data", colour=GREEN, size=(2.8, 1))
    network = d.box((8, 5.2), "Network", size=(2.8, 1))
    d.arrow(data, network, "input")
    d.arrow(network, (13.5, 5.2), "prediction")
    d.text((8, 3.8), "Control: each output decides the next input", bold=True)
    agent = d.box((3.4, 1.8), "Agent\n" r"policy $u_t = \pi(x_t)$", size=(4.6, 1.7))
    world = d.box(
        (12.6, 1.8), "World\n" r"dynamics $x_{t+1} = f(x_t, u_t)$", colour=GREEN, size=(4.6, 1.7)
    )
    up = np.array([0, 0.45])
    d.arrow(agent.right + up, world.left + up, "control $u_t$")
    d.arrow(world.left - up, agent.right - up, "next state $x_{t+1}$")
    return d


def slip_for_good() -> Diagram:
    """The two conditions of a car that never recovers, and the cost that follows."""
    d = Diagram(height=5.4)
    fine = d.circle((2.2, 2.3), "on track\ncost 0", radius=1.05, colour=GREEN)
    lost = d.circle((6.8, 2.3), "lost\ncost 1", radius=1.05, colour=RED)
    d.arrow(fine, lost, r"slips: $\varepsilon$")
    for shape, words in ((fine, r"stays: $1 - \varepsilon$"), (lost, "stays: 1")):
        d.arrow(shape.top + (-0.5, -0.1), shape.top + (0.5, -0.1), words, bend=0.7)
    to = d.axes(
        (9.8, 1), (5.6, 3.4), x=(0, 10), y=(0, 10), xlabel="step $t$", ylabel="chance $p_t$"
    )
    d.polygon(to(np.array([0, 9, 9]), np.array([0, 0, 9])), colour=RED)
    d.text(to(3.2, 6), r"$p_t \approx \varepsilon t$")
    d.text(to(6.2, 2), r"area $\approx \varepsilon h^2 / 2$")
    d.text(to(9, 0.8), "$h$", side="right")
    return d


def dagger_cycle() -> Diagram:
    """The learner chooses the states, and the expert gives the labels."""
    d = Diagram(height=5.8)
    size = (4.4, 1.3)
    drive = d.box((3.2, 4.6), "The newest policy drives", size=size)
    label = d.box((12.8, 4.6), "The expert labels\neach state", colour=ORANGE, size=size)
    store = d.box((12.8, 1.2), "Add them to all\nearlier examples", colour=GREEN, size=size)
    train = d.box((3.2, 1.2), "Train on the whole set", size=size)
    d.arrow(drive, label, "visited states $x$")
    d.arrow(label, store, r"examples $(x, \pi^*(x))$", side="left")
    d.arrow(store, train, r"data set $\mathcal{D}$", side="above")
    d.arrow(train, drive, r"new policy $\pi_\theta$", side="right")
    return d


def what_the_car_senses() -> Diagram:
    """The three vectors from which the learner makes features."""
    d = Diagram(height=5.6, width=13)
    east = np.linspace(2.5, 12.4, 60)
    north = 2.4 + 0.018 * (east - 2.5) ** 2
    centre, half_width = np.column_stack([east, north]), np.array([0, 1.05])
    d.polygon(np.vstack([centre + half_width, (centre - half_width)[::-1]]), colour=GREY)
    d.line(centre, colour=GREY, dashed=True)
    car = np.array([4.6, 1.95])
    d.rectangle(car, (1.2, 0.6), angle=-15)
    d.dot(car)
    d.text(car + (-0.3, -1.05), "position")
    d.arrow(car, car + (2.6, -0.7), colour=BLUE, width=2.4)
    d.text(car + (2.6, -0.85), "heading, of length 1", side="right")
    d.dot(centre[38], colour=ORANGE, radius=0.16)
    d.text(centre[38] + (-0.3, 0.5), "target")
    d.text((5, 4.6), "The target is on the centre line, 4 m on")
    d.frame((0.7, 0.7), labels=("east", "north"), length=1)
    return d
