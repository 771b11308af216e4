"""The diagrams of 02b_gaussians."""

import numpy as np

from course.diagrams import BLUE, GREEN, GREY, RED, Diagram


def ellipse_axes() -> Diagram:
    """A covariance's eigenvectors are its ellipse's axes, and its diagonal gives the box."""
    d = Diagram(height=6.6, width=16)
    centre, covariance = np.array([5.0, 3.7]), np.array([[12.0, 5.6], [5.6, 5.5]])
    spreads = np.sqrt(np.diag(covariance))
    d.rectangle(centre, tuple(2 * spreads), colour=GREY, fill="none", dashed=True)
    d.gaussian(centre, covariance)
    variances, directions = np.linalg.eigh(covariance)
    short, long = (np.sqrt(variances) * directions * np.sign(directions[1])).T
    d.arrow(centre, centre + long, "long axis", side="below right", along=0.3, colour=RED)
    d.arrow(centre, centre + short, "short axis", side="below left", along=0.25, colour=RED)
    d.dot(centre, r"$\mu$", side="below")
    left, bottom = centre - spreads
    right, top = centre + spreads
    d.brace((right, bottom - 0.1), (left, bottom - 0.1), r"$2\sqrt{\Sigma_{11}}$")
    d.brace((right + 0.1, top), (right + 0.1, bottom), r"$2\sqrt{\Sigma_{22}}$")
    d.text(
        (13.1, 5),
        "Each arrow is an eigenvector.\nIts length is the square root\nof its eigenvalue.",
        colour=RED,
    )
    d.text((13.1, 2.3), "The diagonal gives the box.\nIt does not give the tilt.")
    return d


def stretch_and_shift() -> Diagram:
    """A sample is a standard normal draw, multiplied by L and moved to the mean."""
    d = Diagram(height=5.2, width=16)
    L = np.array([[1.5, 0], [0.9, 0.7]])
    draws = np.random.default_rng(3).normal(size=(40, 2))
    draws = draws[np.linalg.norm(draws, axis=1) < 1.3]
    stages = (
        ((2, 2.7), (0, 0), np.eye(2), r"$z \sim \mathcal{N}(0, I)$"),
        ((7.4, 2.7), (0, 0), L, r"$Lz \sim \mathcal{N}(0, LL^\top)$"),
        ((12.4, 2.7), (1.3, 0.8), L, r"$\mu + Lz \sim \mathcal{N}(\mu, \Sigma)$"),
    )
    for (x, y), shift, matrix, label in stages:
        d.line([(x - 1.6, y), (x + 1.6, y)], colour=GREY, width=1)
        d.line([(x, y - 1.6), (x, y + 1.6)], colour=GREY, width=1)
        centre = np.add((x, y), shift)
        d.gaussian(centre, matrix @ matrix.T)
        for point in centre + draws @ matrix.T:
            d.dot(point, colour=BLUE, radius=0.06)
        d.text((x, 0.6), label)
    d.arrow((3.9, 3.6), (5.6, 3.6), "multiply by $L$", colour=GREEN)
    d.arrow((9.6, 3.6), (11.2, 3.6), r"add $\mu$", colour=GREEN)
    return d
