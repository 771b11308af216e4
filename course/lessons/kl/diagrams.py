"""The diagrams of 04b_kl."""

import numpy as np

from course.diagrams import BLUE, GREEN, GREY, ORANGE, RED, Diagram


def passing_a_pillar() -> Diagram:
    """The robot chooses a place at which to pass, and its habit leads into the pillar."""
    d = Diagram(height=6.6, width=13)
    d.line([(1, 3.4), (5.2, 3.4)], colour=GREY)
    d.line([(6.6, 3.4), (11, 3.4)], colour=GREY, heads=1)
    d.text((11, 3.4), "place $u$", side="right")
    d.circle((5.9, 3.4), "pillar", radius=0.7, colour=RED)
    along = np.linspace(0, 1, 40)
    for bulge in (-2.0, 1.6):
        path = np.column_stack([6 + bulge * np.sin(np.pi * along), 1.3 + 4.2 * along])
        d.line(path, colour=BLUE, heads=1)
    d.line([(6, 1.3), (6, 2.6)], colour=ORANGE, dashed=True, heads=1)
    d.box((6, 0.8), "robot")
    d.box((6, 5.95), "goal", colour=GREEN)
    d.text((4.1, 4.4), "left: $u < 0$", side="left", colour=BLUE)
    d.text((7.5, 4.4), "right: $u > 0$", side="right", colour=BLUE)
    d.text((7.2, 1.3), "its habit is to go\nroughly straight (dashed)", side="right")
    return d


def two_projections() -> Diagram:
    """Each order of the KL picks another member of a family as the nearest to p."""
    d = Diagram(height=6, width=14)
    d.ellipse((7, 1.9), (6.5, 1.55), colour=GREY)
    d.text((7, 0.85), "the family: all Gaussians $q$")
    target = d.dot((7, 5.1), "$p$, which is not a Gaussian")
    inside = d.dot((3.8, 2.3), "I-projection", side="below", colour=BLUE)
    across = d.dot((10.2, 2.3), "M-projection", side="below", colour=ORANGE)
    d.arrow(target, inside, colour=BLUE)
    d.arrow(target, across, colour=ORANGE, dashed=True)
    d.text((2.8, 4.2), r"least $\mathrm{KL}(q \Vert p)$:" "\navoid what $p$ avoids")
    d.text((11.2, 4.2), r"least $\mathrm{KL}(p \Vert q)$:" "\ncover all that $p$ does")
    return d


def dual_ascent_cycle() -> Diagram:
    """The minimiser answers a price with a violation, and the violation moves the price."""
    d = Diagram(height=5, width=15)
    primal = d.box((3, 2.5), "Primal step\n" r"minimise $f(x) + \lambda\, g(x)$" "\nover $x$")
    dual = d.box(
        (11.7, 2.5),
        "Dual step\n" r"$g(x) > 0$: raise $\lambda$" "\n" r"$g(x) < 0$: lower $\lambda$",
        colour=ORANGE,
    )
    d.arrow(primal, dual, "the violation $g(x)$", bend=1.4)
    d.arrow(dual, primal, r"the new price $\lambda$", bend=1.4)
    return d
