"""Gradient descent on the mean squared error of a line w x + b, with or without noise."""

import numpy as np

POINTS = np.linspace(-3, 3, 21)
BEST, START = np.ones(2), np.array([-0.5, -2.5])  # (w, b)
# The points have mean zero, so the loss is one parabola in w plus one in b.
CURVATURES = 2 * np.array([np.mean(POINTS**2), 1.0])

STEPS, GOAL = 100, 0.009  # of the exercise on rates, whose gradients have noise of spread 1


def loss(parameters: np.ndarray) -> np.ndarray:
    """(..., 2) parameters give (...) losses."""
    return (parameters - BEST) ** 2 @ CURVATURES / 2


def path(rates: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """The (S + 1, 2) parameters, for (S,) rates and (S, 2) errors in the gradient."""
    visited = [START]
    for rate, error in zip(rates, noise, strict=True):
        gradient = CURVATURES * (visited[-1] - BEST) + error
        visited.append(visited[-1] - rate * gradient)
    return np.array(visited)


def mean_losses(rates: np.ndarray) -> np.ndarray:
    """The (S + 1,) losses, averaged exactly over all noise of spread 1."""
    squared_gaps = [(START - BEST) ** 2]
    for rate in rates:
        squared_gaps.append((1 - rate * CURVATURES) ** 2 * squared_gaps[-1] + rate**2)
    return np.array(squared_gaps) @ CURVATURES / 2
