"""The sea on which the rafts of 02b_gaussians drift. Units are kilometres and hours."""

import numpy as np

CURRENT = np.array([[1.0, 0.06], [-0.02, 1.0]])
WIND_MEAN, WIND_COVARIANCE = np.array([0.6, 0.3]), np.array([[0.25, 0.16], [0.16, 0.16]])
START_MEAN, START_COVARIANCE = np.zeros(2), 0.04 * np.eye(2)
LEEWAY_COVARIANCE = np.diag([0.16, 0.09])


def recorded_drifts(count: int, *, seed: int) -> np.ndarray:
    """How far the wind alone moved a raft in each of that many hours, (count, 2)."""
    return np.random.default_rng(seed).multivariate_normal(WIND_MEAN, WIND_COVARIANCE, count)


def drift(count: int, hours: int, *, seed: int, leeway: bool = False) -> np.ndarray:
    """The positions of that many rafts at every hour, (hours + 1, count, 2)."""
    normal = np.random.default_rng(seed).multivariate_normal
    positions = [normal(START_MEAN, START_COVARIANCE, count)]
    leeways = normal(np.zeros(2), LEEWAY_COVARIANCE, count) if leeway else 0.0
    for winds in normal(WIND_MEAN, WIND_COVARIANCE, (hours, count)):
        positions.append(positions[-1] @ CURRENT.T + winds + leeways)
    return np.array(positions)
