"""Linear-quadratic problems, for the checks of the lessons that build on LQR."""

import numpy as np

from course.checks.exercise import Case

SIZES = ((2, 2), (3, 2), (2, 3), (1, 1), (6, 3))  # (n, m)

Pair = tuple[np.ndarray, np.ndarray]


def small_problem() -> Case:
    A, B = np.array([[1.0, 1.0], [0.0, 1.0]]), np.array([[0.5], [1.0]])
    return {"A": A, "B": B, "Q": np.diag([2.0, 1.0]), "R": np.array([[3.0]])}


def positive_definite(rng: np.random.Generator, size: int) -> np.ndarray:
    """Full, with no entry so small that leaving it out would go unseen."""
    root = rng.uniform(0.4, 1, size=(size, size)) * rng.choice([-1, 1], size=(size, 1))
    return root @ root.T / size + np.diag(rng.uniform(0.3, 1, size=size))


def random_problem(rng: np.random.Generator, n: int, m: int) -> Case:
    A = rng.normal(size=(n, n))
    A *= 1.2 / np.linalg.norm(A, 2)
    B = rng.uniform(0.3, 1, size=(n, m)) * rng.choice([-1, 1], size=(n, m))
    return {"A": A, "B": B, "Q": positive_definite(rng, n), "R": positive_definite(rng, m)}
