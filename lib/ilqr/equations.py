"""What iLQR adds to the backup of `lib.lqr.equations`, in the letters of lesson 9."""

import numpy as np
from numpy import ndarray


def gauss_newton(r: ndarray, G: ndarray) -> tuple[ndarray, ndarray]:
    """g = Gᵀr and H = GᵀG of ½ |r + G δz|², from (..., k) residuals and their Jacobians."""
    g = G.mT @ r[..., None]  # r as a column
    H = G.mT @ G
    return g[..., 0], H


def feedback(planned: ndarray, K: ndarray, x: ndarray, x_hat: ndarray) -> ndarray:
    """u = û + K (x - x̂). In a forward pass, the planned control is û + α k."""
    return planned + (K @ (x - x_hat)[..., None])[..., 0]


def noise_covariance(Q_uu: ndarray, temperature: float) -> ndarray:
    """Σ = τ Q_uu⁻¹: the controller is noisy in the directions in which noise costs little."""
    return temperature * np.linalg.inv(Q_uu)


def next_state_covariance(
    S: ndarray, A: ndarray, B: ndarray, K: ndarray, Sigma: ndarray, noise: ndarray
) -> ndarray:
    """S_{t+1} = (A + BK) S_t (A + BK)ᵀ + B Σ Bᵀ + noise, (..., n, n)."""
    closed_loop = A + B @ K
    return closed_loop @ S @ closed_loop.mT + B @ Sigma @ B.mT + noise
