"""The smallest guided policy search: one step, two controls, and a student that lacks the second.

The teacher's controls u cost ½ c |u - (1, 1)|². The student can give only (μ, 0), and starts at
μ = 0. Both have unit variance, so the KL is ½ |u - (μ, 0)|². Each entry of an array is a problem of
its own, with its own stiffness c.
"""

from collections.abc import Callable

import numpy as np

STIFFNESSES = np.geomspace(3, 3000, 13)
ITERATIONS = 30
MOST_KL, MOST_ERROR = 1e-3, 0.1  # the goal, at the last iteration


def step(student: np.ndarray, duals: np.ndarray, c: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The exact trajectory step and policy step. Returns the new μ, and the KL that is left."""
    first, second = (c + duals * student) / (c + duals), c / (c + duals)
    return first, second**2 / 2


def prices(rule: Callable[..., np.ndarray], c: np.ndarray = STIFFNESSES) -> list[np.ndarray]:
    """The multipliers that `rule(duals, divergences)` sets after each iteration but the last."""
    student, duals, chosen = np.zeros(len(c)), np.ones(len(c)), []
    for _ in range(ITERATIONS - 1):
        student, divergences = step(student, duals, c)
        duals = np.array(rule(duals, divergences), float)
        chosen.append(duals.copy())
    return chosen


def outcome(chosen: np.ndarray, c: np.ndarray = STIFFNESSES) -> tuple[np.ndarray, np.ndarray]:
    """Under those multipliers, the last KL, and how far μ ends from its best value of 1."""
    student = np.zeros(len(c))
    for duals in [np.ones(len(c)), *chosen]:
        student, divergences = step(student, duals, c)
    return divergences, np.abs(1 - student)
