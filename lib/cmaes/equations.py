"""One generation of CMA-ES. It is compiled, since NumPy's overhead would exceed the arithmetic.

A sample's step is y = (θ_k - θ) / σ ~ N(0, C). With C = A Aᵀ, its whitened step is z = A⁻¹ y, which
is N(0, I). The tutorial takes A = C^½. The Cholesky factor is far cheaper, and serves as well
(Krause, Arbonès and Igel 2016).
"""

import math

import numba
import numpy as np

compiled = numba.njit(cache=True)


@compiled
def expected_length(n: int) -> float:
    """E‖z‖ for z ~ N(0, I) in n dimensions."""
    return math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n))


@numba.njit(cache=True, fastmath=True)
def orthogonalise(z: np.ndarray) -> None:
    """Turn (K, n) draws of N(0, I), n at a time, to right angles with each other (Gram-Schmidt).

    Each keeps its length, and so is still N(0, I), but no two of a group try the same direction.
    That saves evaluations (Wang, Emmerich and Bäck 2014).
    """
    K, n = z.shape
    squares = np.empty(K)
    for k in range(K):
        squares[k] = _inner(z, k, k)
        for j in range(k - k % n, k):
            overlap = _inner(z, k, j) / squares[j]
            for i in range(n):
                z[k, i] -= overlap * z[j, i]
        stretch = math.sqrt(squares[k] / _inner(z, k, k))
        for i in range(n):
            z[k, i] *= stretch


@numba.njit(cache=True, fastmath=True)
def _inner(rows: np.ndarray, a: int, b: int) -> float:
    total = 0.0
    for i in range(rows.shape[1]):
        total += rows[a, i] * rows[b, i]
    return total


@compiled
def draw(z: np.ndarray, mean: np.ndarray, sigma: float, factor: np.ndarray) -> np.ndarray:
    """(38) to (40): the samples θ + σ A z, (K, n), from (K, n) draws of N(0, I)."""
    orthogonalise(z)
    samples = z @ factor.T
    for k in range(len(z)):
        for i in range(len(mean)):
            samples[k, i] = mean[i] + sigma * samples[k, i]
    return samples


@compiled
def evolution_path(path: np.ndarray, step: np.ndarray, rate: float, mu_eff: float) -> np.ndarray:
    """(43) and (45): a fading sum of steps, scaled so that unselected steps keep its variance."""
    return (1 - rate) * path + math.sqrt(rate * (2 - rate) * mu_eff) * step


@compiled
def step_size_factor(path: np.ndarray, c_sigma: float, d_sigma: float) -> float:
    """(44): σ grows if the path is longer than a random walk's, and shrinks if it is shorter."""
    ratio = math.sqrt(path @ path) / expected_length(len(path))
    return math.exp(min(1.0, c_sigma / d_sigma * (ratio - 1)))


@compiled
def adapt_covariance(
    C: np.ndarray,
    keep: float,
    path: np.ndarray,
    steps: np.ndarray,
    weights: np.ndarray,
    c_1: float,
    c_mu: float,
) -> None:
    """(47), in place: C ← keep C + c_1 p pᵀ + c_μ Σ_k w_k y_k y_kᵀ."""
    K, n = steps.shape
    weighted = np.empty((K, n))
    for k in range(K):
        for i in range(n):
            weighted[k, i] = weights[k] * steps[k, i]
    rank_mu = weighted.T @ steps
    for i in range(n):
        for j in range(n):
            C[i, j] = keep * C[i, j] + c_1 * path[i] * path[j] + c_mu * rank_mu[i, j]


@compiled
def ranked_steps(
    samples: np.ndarray, order: np.ndarray, mean: np.ndarray, sigma: float, whiten: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """y and z, (K, n), and ‖z‖², (K,), best first.

    A sample that the caller moved may lie so far out that it would wreck C. It is pulled in to a
    length that fewer than one in ten million true samples exceed.
    """
    K, n = len(order), len(mean)
    y, squares = np.empty((K, n)), np.empty(K)
    for k in range(K):
        for i in range(n):
            y[k, i] = (samples[order[k], i] - mean[i]) / sigma
    z = y @ whiten.T
    longest = math.sqrt(n) + 5
    for k in range(K):
        square = _inner(z, k, k)
        squares[k] = min(square, longest**2)
        if square > longest**2:
            for i in range(n):
                y[k, i] *= longest / math.sqrt(square)
                z[k, i] *= longest / math.sqrt(square)
    return y, z, squares


@compiled
def advance(
    samples: np.ndarray,
    order: np.ndarray,
    weights: np.ndarray,
    mean: np.ndarray,
    sigma: float,
    C: np.ndarray,
    whiten: np.ndarray,
    paths: np.ndarray,
    generation: int,
    rates: tuple[float, ...],
) -> float:
    """Update the mean, C and the (2, n) paths in place, and return the new σ.

    `order` lists the samples from best to worst, `weights` has one entry for each, and `whiten`
    is A⁻¹.
    """
    c_sigma, d_sigma, c_c, c_1, c_mu = rates
    n = len(mean)
    y, z, squares = ranked_steps(samples, order, mean, sigma, whiten)

    positive, active, total = np.empty(len(y)), np.empty(len(y)), 0.0
    for k, w in enumerate(weights):
        positive[k] = max(w, 0.0)
        active[k] = w if w >= 0 else w * n / (squares[k] + 1e-12)  # (46)
        total += w
    mu_eff = 1 / float(positive @ positive)
    y_mean, z_mean = positive @ y, positive @ z  # (41)

    p_sigma = evolution_path(paths[0], z_mean, c_sigma, mu_eff)
    # While σ is far too small and growing fast, the other path rests, or C would grow with it.
    length = math.sqrt(p_sigma @ p_sigma / (1 - (1 - c_sigma) ** (2.0 * generation)))
    resting = length > (1.4 + 2 / (n + 1)) * expected_length(n) and d_sigma < math.inf
    p_c = evolution_path(paths[1], y_mean, c_c, 0.0 if resting else mu_eff)

    keep = 1 + c_1 * resting * c_c * (2 - c_c) - c_1 - c_mu * total
    adapt_covariance(C, keep, p_c, y, active, c_1, c_mu)
    for i in range(n):
        mean[i] += sigma * y_mean[i]  # (42)
        paths[0, i], paths[1, i] = p_sigma[i], p_c[i]
    return sigma * step_size_factor(p_sigma, c_sigma, d_sigma)
