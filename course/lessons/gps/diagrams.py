"""The diagrams of 10_gps."""

import numpy as np

from course.diagrams import BLUE, GREEN, GREY, ORANGE, PURPLE, Diagram


def who_senses_what() -> Diagram:
    """The teacher reads the position, the velocity and a clock; the student only the first."""
    d = Diagram(height=5, width=15)
    teacher = d.box((2.2, 2.5), "Teacher\n" r"$\hat u_t + K_t (x - \hat x_t)$")
    student = d.box((12.6, 2.5), "Student\n" r"gain $\times$ position + bias", colour=ORANGE)
    position, velocity, clock = (
        d.box((7.2, height), name, colour=GREY, size=(2.2, 0.8))
        for name, height in (("position", 4.1), ("velocity", 2.5), ("clock $t$", 0.9))
    )
    for sense in (position, velocity, clock):
        d.arrow(sense, teacher, colour=BLUE)
    d.arrow(position, student, colour=ORANGE)
    d.text(teacher, "pushes hard,\nand brakes in time", side="below", size="small")
    d.text(student, "cannot tell\nwhen to brake", side="below", size="small")
    return d


def gps_cycle() -> Diagram:
    """The three steps of one iteration, and what each hands to the next."""
    d = Diagram(height=7.2)
    trajectory = d.box(
        (3, 5.6), "1. Trajectory step\n" r"lower $\mathcal{L}$ in the teachers $q$" "\n(iLQR)"
    )
    policy = d.box(
        (13, 5.6),
        "2. Policy step\n"
        r"lower $\mathcal{L}$ in the student $\pi_\theta$"
        "\n(supervised learning)",
        colour=ORANGE,
    )
    dual = d.box(
        (8, 1.3),
        "3. Dual step\n"
        r"raise $\mathcal{L}$ in the multipliers $\lambda_t$"
        "\n(gradient ascent)",
        colour=GREEN,
    )
    d.arrow(trajectory, policy, "states and their labels", bend=0.7)
    d.arrow(policy, trajectory, "what the student can do", bend=0.7, dashed=True)
    d.arrow(policy, dual, "the disagreement\n" r"that is left, $\mathrm{KL}_t$", bend=0.8)
    d.arrow(dual, trajectory, "a higher price\nfor disagreeing", bend=0.8)
    return d


def the_gap() -> Diagram:
    """At one step, the teacher's line and the student's curve, over the states that may occur."""
    d = Diagram(height=7, width=14)
    to = d.axes((1, 0.9), (8.5, 5.4), x=(-2, 2), y=(-2, 2), ylabel="control $u$")
    x = np.linspace(-1.8, 1.8, 80)
    bell = to(x, -2 + 0.7 * np.exp(-((x / 0.6) ** 2) / 2))
    d.polygon(bell, colour=GREY)
    d.line([to(0, -2), to(0, 0.8)], colour=GREY, dashed=True, width=1)
    d.text(to(0, -2), r"$\hat x_t$", side="below")
    d.text(to(2, -2), "state $x$", side="right")
    d.text(to(1.5, -1.4), r"$q(x_t)$, variance $S_t$", size="small")
    d.line(to(x, 0.8 + 0.55 * x), colour=BLUE)
    d.text(to(1.8, 1.79), r"teacher's mean, slope $K_t$", side="right", colour=BLUE)
    d.line(to(x, -0.4 - 0.2 * x + 0.2 * x**2), colour=ORANGE)
    d.text(to(1.8, -0.11), r"student's mean $\mu(x)$", side="right", colour=ORANGE)
    d.line(to(x, -0.4 - 0.2 * x), colour=ORANGE, dashed=True)
    d.text(to(1.8, -0.76), r"its tangent, slope $J_t$", side="right", colour=ORANGE)
    d.arrow(to(0, -0.4), to(0, 0.8), "$d_t$", colour=PURPLE, side="right", width=2)
    d.dot(to(0, 0.8), r"$\hat u_t$", side="above left", colour=BLUE)
    d.dot(to(0, -0.4), colour=ORANGE)
    return d
