"""The diagrams of 04_cmaes."""

import numpy as np

from course.diagrams import BLUE, GREEN, GREY, INK, ORANGE, RED, Diagram, polar


def three_stages() -> Diagram:
    """Round draws are shaped into steps, and then scaled and moved into samples."""
    d = Diagram(height=5.4)
    draws = np.random.default_rng(4).normal(size=(14, 2)).clip(-1.4, 1.4)
    shape = np.array([[0.85, 0], [0.6, 0.35]])
    stages = (
        ("Draws $z_k$", r"$\mathcal{N}(0, I)$", 0.65 * np.eye(2), (0, 0)),
        ("Steps $y_k$", r"$\mathcal{N}(0, C)$", shape, (0, 0)),
        (r"Samples $\theta_k$", r"$\mathcal{N}(\theta, \sigma^2 C)$", 0.5 * shape, (0.9, 0.7)),
    )
    for index, (name, law, matrix, shift) in enumerate(stages):
        origin = np.array([2.2 + 5.7 * index, 2.7])
        d.text((origin[0], 4.85), name, bold=True)
        d.text((origin[0], 0.6), law)
        for axis in 1.6 * np.eye(2):
            d.line([origin - axis, origin + axis], colour=GREY, width=0.8)
        d.gaussian(origin + shift, matrix @ matrix.T, sigmas=2)
        for k, draw in enumerate(draws):
            place = origin + shift + matrix @ draw
            d.dot(place, colour=INK if k else RED, radius=0.05 if k else 0.11)
    d.arrow((4.2, 2.7), (5.8, 2.7), "times $A$")
    d.arrow((9.9, 2.7), (11.6, 2.7), "times $\\sigma$,\nplus $\\theta$")
    return d


def three_walks() -> Diagram:
    """The sum of equally long steps is long if they line up, and short if they cancel."""
    d = Diagram(height=5.4)
    walks = (
        ("They line up", "raise $\\sigma$", (0.6, 1.6), (55, 45, 15, 30, -5)),
        ("They are unrelated", "keep $\\sigma$", (7.2, 1.6), (150, 70, 20, -60, 35)),
        ("They cancel", "lower $\\sigma$", (12.9, 2.2), (110, -60, 95, -55, -105)),
    )
    for index, (name, verdict, first, headings) in enumerate(walks):
        corners = [np.array(first)]
        for heading in headings:
            corners.append(polar(corners[-1], 1.05, heading))
        d.arrows(*corners, colour=BLUE)
        d.arrow(corners[0], corners[-1], colour=RED, dashed=True, width=2)
        d.dot(corners[0], radius=0.07)
        d.text((2.7 + 5.3 * index, 4.8), name, bold=True)
        d.text((2.7 + 5.3 * index, 0.6), verdict)
    d.text((3.3, 2.2), "their sum", colour=RED)
    return d


def shape_updates() -> Diagram:
    """Good steps and the path stretch the shape, and bad steps squeeze it."""
    d = Diagram(height=5.8)
    updates = (
        ("Good steps stretch", "rank-μ update", GREEN, 0.45, [(1.5, 0.5), (-1.3, -0.8)]),
        ("Bad steps squeeze", "active update", RED, -0.2, [(-0.4, 1.3), (0.7, -1.2)]),
        ("The path stretches", "rank-one update", ORANGE, 0.45, [(1.9, 0.9)]),
    )
    for index, (title, name, colour, weight, vectors) in enumerate(updates):
        centre, steps = np.array([2.8 + 5.2 * index, 2.9]), np.array(vectors)
        d.text((centre[0], 5.2), title, bold=True)
        d.text((centre[0], 0.6), name)
        d.gaussian(centre, np.eye(2) + weight * steps.T @ steps, sigmas=1.1)
        d.gaussian(centre, np.eye(2), sigmas=1.1, colour=GREY, fill="none", dashed=True)
        for step in steps:
            d.arrow(centre, centre + step, colour=colour, width=2.2)
    d.text((1.9, 3.8), "before", side="above left", size="small")
    d.text((3.8, 1.9), "after", side="below right", colour=BLUE, size="small")
    return d


def three_jobs() -> Diagram:
    """One set of weights updates the mean, the step size and the shape."""
    d = Diagram(height=7)
    weights = d.box((1.9, 3.9), "Weights $w_k$\nfrom the ranks", colour=ORANGE)
    mean = d.box((13.6, 6), "Mean $\\theta$\nwhere to search", size=(3.8, 0))
    size = d.box((13.6, 3.9), "Step size $\\sigma$\nhow far", size=(3.8, 0))
    shape = d.box((13.6, 1.9), "Shape $C$\nin which directions", size=(3.8, 0))
    draws_path = d.box((8, 3.9), r"Path $p_\sigma$", colour=GREEN)
    steps_path = d.box((8, 1.9), "Path $p_c$", colour=GREEN)
    d.arrow(weights, mean, r"average step $\bar{y}$", via=[(1.9, 6)])
    d.arrow(weights, draws_path, r"average draw $\bar{z}$")
    d.arrow(draws_path, size, "its length")
    d.arrow(
        weights.bottom + (0.7, 0),
        steps_path,
        r"average step $\bar{y}$",
        via=[(2.6, 1.9)],
        along=0.6,
    )
    d.arrow(steps_path, shape, "rank-one")
    d.arrow(
        weights.bottom - (0.7, 0), shape, "every step $y_k$, good or bad: rank-μ",
        via=[(1.2, 0.5), (13.6, 0.5)],
    )  # fmt: skip
    return d
