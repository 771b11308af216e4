"""The Riccati recursion, compiled. `lib.lqr` checks the arguments and calls it.

Stack state and control as z = [x; u]. The dynamics are then x' = F z with F = [A B], and a step
costs ½ zᵀ C z with C = [[Q, N], [Nᵀ, R]]. Only the symmetric part of C counts.
"""

import numba
import numpy as np

compiled = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})


@compiled
def backup(
    F: np.ndarray,
    C: np.ndarray,
    P_next: np.ndarray,
    K: np.ndarray,
    P: np.ndarray,
    Q_uu: np.ndarray,
) -> bool:
    """One step back in time. Fills K, P and Q_uu; False if Q_uu is not positive definite.

    [[Q_xx, Q_xu], [Q_ux, Q_uu]] = C + Fᵀ P_next F
    K = -Q_uu⁻¹ Q_ux
    P = Q_xx + Q_xu K
    """
    m, n = K.shape
    future = np.dot(F.T, np.dot(P_next, F))
    Q_ux = np.empty((m, n))
    for i in range(m):
        for j in range(n):
            Q_ux[i, j] = _entry(C, future, n + i, j)
            K[i, j] = -Q_ux[i, j]
        for j in range(i + 1):
            Q_uu[i, j] = Q_uu[j, i] = _entry(C, future, n + i, n + j)
    if not _solve(Q_uu, K):
        return False
    np.dot(Q_ux.T, K, P)
    for i in range(n):
        for j in range(i + 1):  # rounding breaks symmetry, and unstable dynamics amplify that
            P[i, j] = P[j, i] = _entry(C, future, i, j) + P[i, j]
    return True


@numba.njit(inline="always")
def _entry(C: np.ndarray, future: np.ndarray, i: int, j: int) -> float:
    return (C[i, j] + C[j, i]) / 2 + future[i, j]


@numba.njit(inline="always")
def _solve(matrix: np.ndarray, X: np.ndarray) -> bool:
    """X ← matrix⁻¹ X by Gauss-Jordan elimination, which is quicker than LAPACK at these sizes.

    Its pivots are all positive exactly when the matrix is positive definite. If not, False.
    """
    m, n = X.shape
    left = matrix.copy()
    for u in range(m):
        if not left[u, u] > 1e-14 * abs(matrix[u, u]):  # anything less is a rounded zero
            return False
        scale = 1 / left[u, u]
        for j in range(u + 1, m):
            left[u, j] *= scale
        for j in range(n):
            X[u, j] *= scale
        for i in range(m):
            if i != u:
                factor = left[i, u]
                for j in range(u + 1, m):
                    left[i, j] -= factor * left[u, j]
                for j in range(n):
                    X[i, j] -= factor * X[u, j]
    return True


@compiled
def sweep(
    F: np.ndarray, C: np.ndarray, K: np.ndarray, P: np.ndarray, Q_uu: np.ndarray
) -> tuple[int, int]:
    """Back up from P[:, T] to P[:, 0]. Returns the (problem, step) that failed, or (-1, -1).

    All arrays are (problems, steps, ...). In F and C, an axis of length 1 is shared.
    """
    problems, horizon = K.shape[:2]
    for b in range(problems):
        F_b, C_b = F[min(b, len(F) - 1)], C[min(b, len(C) - 1)]
        for t in range(horizon - 1, -1, -1):
            F_t, C_t = F_b[min(t, len(F_b) - 1)], C_b[min(t, len(C_b) - 1)]
            if not backup(F_t, C_t, P[b, t + 1], K[b, t], P[b, t], Q_uu[b, t]):
                return b, t
    return -1, -1
