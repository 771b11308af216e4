"""The equations of CMA-ES, in the letters of lesson 4. Steps and draws are (K, n), one to a row.

A draw is z ~ N(0, I), and its step is y = A z ~ N(0, C), where C = A Aᵀ. The tutorial takes
A = C^½. The Cholesky factor is far cheaper, and serves as well (Krause, Arbonès and Igel 2016).
"""

import math

import numpy as np
from numpy import ndarray
from scipy.linalg.lapack import dgeqrf, dorgqr


def sample(theta: ndarray, sigma: float, A: ndarray, z: ndarray) -> ndarray:
    """(38) to (40): θ_k = θ + σ y_k, with y_k = A z_k."""
    y = z @ A.T
    return theta + sigma * y


def mean_step(y: ndarray, w_plus: ndarray) -> ndarray:
    """(41): ȳ = Σ_k w_k⁺ y_k. The mean then moves by σ ȳ."""
    return w_plus @ y


def evolution_path(p: ndarray, y_mean: ndarray, c: float, K_eff: float) -> ndarray:
    """(43) and (45): a fading sum of steps, scaled so that unselected steps keep its variance."""
    return (1 - c) * p + math.sqrt(c * (2 - c) * K_eff) * y_mean


def step_size(sigma: float, p_sigma: ndarray, chi: float, r: float) -> float:
    """(44): σ grows if the path is longer than a random walk's, χ, and shrinks if it is shorter."""
    exponent = r * (math.sqrt(p_sigma @ p_sigma) / chi - 1)
    return sigma * math.exp(min(exponent, 1.0))  # one wild generation must not make σ huge


def active_steps(y: ndarray, z_lengths: ndarray, w: ndarray) -> ndarray:
    """(46): a step with a negative weight is rescaled as if its draw had the length √n."""
    n = y.shape[1]
    return y * np.where(w < 0, math.sqrt(n) / z_lengths, 1)[:, None]


def adapt_covariance(
    C: ndarray, p_c: ndarray, y: ndarray, w: ndarray, c_1: float, c_mu: float
) -> ndarray:
    """(47): each term is what was seen less what C expected."""
    rank_one = p_c[:, None] * p_c - C
    rank_mu = (y.T * w) @ y - w.sum() * C
    return C + c_1 * rank_one + c_mu * rank_mu


def expected_length(n: int) -> float:
    """χ = E‖z‖ for z ~ N(0, I) in n dimensions."""
    return math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n))


def lengths(z: ndarray) -> ndarray:
    """‖z_k‖, (K,)."""
    return np.sqrt(np.vecdot(z, z))


def at_right_angles(z: ndarray) -> ndarray:
    """The draws, turned n at a time to right angles with each other by a QR decomposition.

    Each keeps its length, and so is still N(0, I), but no two of a group try the same direction.
    That saves evaluations (Wang, Emmerich and Bäck 2014).
    """
    K, n = z.shape
    directions = np.empty_like(z)
    for first in range(0, K, n):
        R, reflections, *_ = dgeqrf(z[first : first + n].T)  # np.linalg.qr takes five times as long
        directions[first : first + n] = (dorgqr(R, reflections)[0] * np.sign(R.diagonal())).T
    return directions * lengths(z)[:, None]
