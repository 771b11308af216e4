"""How much of a Gaussian an ellipse or a parallelogram holds."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

CHANCE, MAX_AREA = 0.95, 1.2  # what a search must find, and its area over the ellipse's


def share_in_ellipse(points: np.ndarray, mean: np.ndarray, covariance: np.ndarray) -> float:
    """The share of (K, n) points that lie within two standard deviations of the mean."""
    offsets = points - mean
    return float(np.mean(((offsets @ np.linalg.pinv(covariance)) * offsets).sum(axis=1) <= 4))


@dataclass(frozen=True)
class Search:
    chance: float  # that the raft is inside
    area: float  # as a multiple of that of the ellipse which holds CHANCE

    def __str__(self) -> str:
        return (
            f"It holds {self.chance:.1%} (at least {CHANCE:.0%} is needed), "
            f"in {self.area:.2f} times the ellipse's area (at most {MAX_AREA})."
        )


def measure(sides: np.ndarray, covariance: np.ndarray) -> Search:
    """Of the parallelogram `sides @ c` around the mean, with each entry of c between -1 and 1."""
    if sides.shape != (2, 2) or not np.isfinite(sides).all():
        raise ValueError(f"sides must be a (2, 2) matrix of finite numbers, got {sides.tolist()}")
    if np.linalg.cond(sides) > 1e7:
        return Search(chance=0.0, area=0.0)
    ellipse_area = -2 * np.log(1 - CHANCE) * np.pi * np.sqrt(np.linalg.det(covariance))
    inverse = np.linalg.inv(sides)
    chance = _chance_in_square(inverse @ covariance @ inverse.T)
    return Search(chance, float(4 * abs(np.linalg.det(sides)) / ellipse_area))


def _chance_in_square(covariance: np.ndarray) -> float:
    """That both coordinates are within ±1: sum, over strips of the first, that of the second."""
    spread, slope = np.sqrt(covariance[0, 0]), covariance[0, 1] / covariance[0, 0]
    rest = np.sqrt(max(covariance[1, 1] - slope * covariance[0, 1], 1e-30))
    edges = min(1, 8 * spread) * np.linspace(-1, 1, 2001)
    centres = slope * (edges[1:] + edges[:-1]) / 2
    second_inside = ndtr((1 - centres) / rest) - ndtr((-1 - centres) / rest)
    return float(np.diff(ndtr(edges / spread)) @ second_inside)
