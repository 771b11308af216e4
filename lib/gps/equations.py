"""The equations of guided policy search, one function each. All take any leading shape."""

import numpy as np

from lib._support.arrays import Array
from lib.ilqr.equations import next_state_covariance as next_state_covariance  # lesson 9's


def gaussian_kl(
    mean_p: np.ndarray, covariance_p: np.ndarray, mean_q: np.ndarray, covariance_q: np.ndarray
) -> np.ndarray:
    """KL(p ‖ q) in nats, (...), for (..., m) means and (..., m, m) covariances that broadcast.

    ½ [tr(Σ_q⁻¹ Σ_p) + dᵀ Σ_q⁻¹ d - m + log|Σ_q| - log|Σ_p|],   d = μ_q - μ_p
    """
    Sigma_q_inverse, d = np.linalg.inv(covariance_q), mean_q - mean_p
    m = d.shape[-1]
    trace = (Sigma_q_inverse * covariance_p).sum(axis=(-1, -2))  # tr(XY), for symmetric X and Y
    distance = np.einsum("...i,...i", d, np.einsum("...ij,...j", Sigma_q_inverse, d))  # dᵀ Σ_q⁻¹ d
    log_ratio = np.linalg.slogdet(covariance_q)[1] - np.linalg.slogdet(covariance_p)[1]
    return (trace + distance - m + log_ratio) / 2


def controller_covariance(Q_uu: np.ndarray, M: np.ndarray, dual: np.ndarray) -> np.ndarray:
    """The A, (..., m, m), that solves  A Q_uu A + (λ - 1) A = λ M,  for λ of shape (...).

    At λ = 0 it is Q_uu⁻¹, and as λ grows it tends to M: the spread of the policy's controls about
    q's mean. With Q_uu = L Lᵀ, each eigenvalue a of Lᵀ A L solves a² + (λ - 1) a = λ s, where s is
    one of Lᵀ M L.
    """
    L, dual = np.linalg.cholesky(Q_uu), np.asarray(dual)[..., None]
    s, vectors = np.linalg.eigh(L.swapaxes(-1, -2) @ M @ L)
    a = (1 - dual + np.sqrt((1 - dual) ** 2 + 4 * dual * s)) / 2
    basis = np.linalg.solve(L.swapaxes(-1, -2), vectors)
    return basis * a[..., None, :] @ basis.swapaxes(-1, -2)


def policy_loss(means: Array, targets: Array, precisions: Array) -> Array:
    """The mean of ½ eᵀ (λ_t A_t⁻¹) e over (N, m) errors e, given (N, m, m) λ_t A_t⁻¹. Tensors."""
    e, W = means - targets, precisions
    return (e[:, :, None] * W * e[:, None, :]).sum() / (2 * len(e))


def policy_covariance(covariances: np.ndarray, duals: np.ndarray) -> np.ndarray:
    """Σ_π = (Σ_t λ_t A_t⁻¹ / Σ_t λ_t)⁻¹, (m, m), from (steps, m, m) A_t and (steps,) λ_t."""
    return np.linalg.inv(np.average(np.linalg.inv(covariances), axis=0, weights=duals))


def dual_update(duals: np.ndarray, divergences: np.ndarray, rate: float) -> np.ndarray:
    """λ_t ← λ_t + η KL_t."""
    return duals + rate * divergences
