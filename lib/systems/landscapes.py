"""Test functions for optimisers. Each maps (..., n) points to (...) costs, whose minimum is 0."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from lib._support import validation

Landscape = Callable[[Any], np.ndarray]


def sphere(points: Any) -> np.ndarray:
    """A round bowl about the origin."""
    return (_checked(points) ** 2).sum(axis=-1)


def ellipsoid(points: Any, condition: float = 1e6) -> np.ndarray:
    """A bowl about the origin, `condition` times more curved along the last axis than the first."""
    x = _checked(points)
    return x**2 @ _curvatures(x.shape[-1], validation.positive("condition", condition), x.dtype)


def rosenbrock(points: Any) -> np.ndarray:
    """A narrow valley that bends, with its lowest point at (1, …, 1)."""
    x = _checked(points)
    if x.shape[-1] < 2:
        raise ValueError(f"points must have at least 2 coordinates, got shape {x.shape}")
    first, second = x[..., :-1], x[..., 1:]
    return (100 * (second - first**2) ** 2 + (1 - first) ** 2).sum(axis=-1)


def rastrigin(points: Any) -> np.ndarray:
    """A bowl about the origin, with a local minimum near every point of whole numbers."""
    x = _checked(points)
    return (x**2 + 20 * np.sin(np.pi * x) ** 2).sum(axis=-1)


def rotated(landscape: Landscape, n: int, seed: int = 0) -> Landscape:
    """The landscape turned at random about the origin, so that no coordinate is special."""
    n = validation.count("n", n)
    rotation, _ = np.linalg.qr(np.random.default_rng(seed).standard_normal((n, n)))

    def turned(points: Any) -> np.ndarray:
        x = validation.floats("points", points, (..., n), finite=False)
        return landscape(x @ rotation.astype(x.dtype, copy=False))

    return turned


@lru_cache(maxsize=16)
def _curvatures(n: int, condition: float, dtype: np.dtype) -> np.ndarray:
    return condition ** (np.arange(n, dtype=dtype) / max(n - 1, 1))


def _checked(points: Any) -> np.ndarray:
    return validation.floats("points", points, (..., "n"), finite=False)
