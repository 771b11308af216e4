"""One Riccati backup, in the letters of lessons 8 and 9. iLQR runs on the same functions.

All take any leading shape, so a vector is a column, (..., n, 1), and `.mT` is the transpose.
"""

import numpy as np
from numpy import ndarray


def q_hessians(
    A: ndarray, B: ndarray, Q: ndarray, R: ndarray, N: ndarray, P_next: ndarray
) -> tuple[ndarray, ndarray, ndarray]:
    """The curvature of this step's cost plus the next value. N, (m, n), is any cross term uᵀNx."""
    Q_xx = Q + A.mT @ P_next @ A
    Q_ux = N + B.mT @ P_next @ A
    Q_uu = R + B.mT @ P_next @ B
    return Q_xx, Q_ux, Q_uu


def gain(Q_uu: ndarray, Q_ux: ndarray) -> ndarray:
    """K = -Q_uu⁻¹ Q_ux."""
    return -np.linalg.solve(Q_uu, Q_ux)


def value_hessian(Q_xx: ndarray, Q_ux: ndarray, K: ndarray) -> ndarray:
    """P = Q_xx + Q_uxᵀ K."""
    P = Q_xx + Q_ux.mT @ K
    return (P + P.mT) / 2  # rounding breaks its symmetry, and unstable dynamics amplify that


def q_gradients(
    A: ndarray, B: ndarray, g_x: ndarray, g_u: ndarray, p_next: ndarray
) -> tuple[ndarray, ndarray]:
    """The slope of this step's cost plus the next value."""
    Q_x = g_x + A.mT @ p_next
    Q_u = g_u + B.mT @ p_next
    return Q_x, Q_u


def offset(Q_uu: ndarray, Q_u: ndarray) -> ndarray:
    """k = -Q_uu⁻¹ Q_u."""
    return -np.linalg.solve(Q_uu, Q_u)


def value_gradient(Q_x: ndarray, Q_ux: ndarray, k: ndarray) -> ndarray:
    """p = Q_x + Q_uxᵀ k."""
    return Q_x + Q_ux.mT @ k


def has_minimum(Q_uu: ndarray) -> ndarray:
    """(...) booleans: whether Q_uu is positive definite, by more than rounding."""
    diagonal = Q_uu.diagonal(0, -2, -1)
    if diagonal.shape[-1] == 1:
        return diagonal[..., 0] > 0
    try:
        pivots = np.linalg.cholesky(Q_uu).diagonal(0, -2, -1) ** 2
    except np.linalg.LinAlgError:  # it does not say which of a batch failed
        return np.array([has_minimum(each) for each in Q_uu] if Q_uu.ndim > 2 else False)
    return (pivots > 1e-14 * diagonal).all(axis=-1)
