"""The checks of 02b_gaussians."""

import numpy as np

from course.checks.compare import recorded
from course.checks.exercise import Case, Exercise


def gaussians_example_visible() -> list[Case]:
    """Small cases, which a student can work out by hand. Each holds the arguments, in order."""
    return [{"costs": np.array([9.0, 1.0, 4.0, 20.0])}]


def gaussians_example_hidden(rng: np.random.Generator) -> list[Case]:
    """Harder cases, smallest first. Grading draws them from a seed of its own."""
    return [{"costs": rng.exponential(5.0, size)} for size in (7, 100)]


EXERCISES = (
    Exercise(
        "gaussians_example",
        gaussians_example_visible,
        gaussians_example_hidden,
        recorded(otherwise="Are only the costs below the average kept?"),
    ),
)
