"""What all the sampling methods share: turn costs into weights, then take a weighted average.

    CEM      elite_weights         equal shares for the best few
    CMA-ES   rank_weights          shares that fall with the logarithm of the rank
    PI²      exponential_weights   of each step's cost-to-go; or range_weights, which has no units
    MPPI     exponential_weights   of each rollout's total cost

Each takes (..., K) costs, and returns weights that sum to 1 along the last axis. A cost of NaN or
+inf gets no weight.
"""

from typing import Any

import numpy as np

from lib._support import validation


def usable_costs(costs: Any) -> np.ndarray:
    """(..., K) costs with NaN turned into +inf, so that a failed sample ranks last."""
    costs = validation.floats("costs", costs, (..., "K"), finite=False)
    finite = np.isfinite(costs)
    if finite.all():
        return costs
    if np.isneginf(costs).any():
        raise ValueError("costs must not be -inf: no other sample can be compared with that one")
    if not finite.any(axis=-1).all():
        raise ValueError(
            f"costs must include a finite one, but all {costs.shape[-1]} are NaN or +inf"
        )
    return np.where(finite, costs, np.inf)


def elite_weights(costs: Any, elites: int) -> np.ndarray:
    """1 / K_e for each of the K_e cheapest samples, and 0 for the rest."""
    return _by_rank(usable_costs(costs), np.ones(validation.count("elites", elites)))


def rank_weights(costs: Any) -> np.ndarray:
    """Weights in proportion to `log_ranks` for the cheaper half, and 0 for the rest."""
    costs = usable_costs(costs)
    K = max(costs.shape[-1], 2)
    return _by_rank(costs, log_ranks(K)[: K // 2])


def log_ranks(population: int) -> np.ndarray:
    """ln((K + 1) / 2) - ln(rank), for ranks 1 … K: positive for the better half only."""
    K, rank = population, np.arange(1, population + 1)
    return np.log((K + 1) / 2 / rank)


def exponential_weights(costs: Any, temperature: float) -> np.ndarray:
    """w_k = exp(-(S_k - β) / λ) / η along the last axis, where β = min S and η makes the sum 1.

    β cancels in exact arithmetic. In floats it pins the best sample at exp(0), so η ≥ 1.
    """
    costs = usable_costs(costs)
    temperature = validation.positive("temperature", temperature)
    S = costs.astype(float, copy=False)  # a tiny temperature is zero in float32
    with np.errstate(over="ignore", under="ignore"):
        beta = S.min(axis=-1, keepdims=True)
        exponentials = np.exp(-(S - beta) / temperature)
        eta = exponentials.sum(axis=-1, keepdims=True)
        w = exponentials / eta
        return w.astype(costs.dtype, copy=False)


def range_weights(costs: Any, eliteness: float = 10.0) -> np.ndarray:
    """Exponential weights at λ = (max S - min S) / h, or equal ones where all costs are equal.

    The best sample then weighs e^h times the worst, whatever the units. h is `eliteness`.
    """
    S, h = usable_costs(costs), validation.positive("eliteness", eliteness)
    gaps = S / 2 - S.min(axis=-1, keepdims=True) / 2  # halved, so that none overflows
    span = gaps.max(axis=-1, keepdims=True, where=np.isfinite(gaps), initial=0)
    fractions = gaps / np.where(span > 0, span, 1)  # (S - min S) / (max S - min S)
    return exponential_weights(fractions, temperature=1 / h)


def weighted_update(
    mean: np.ndarray, samples: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Σ_k w_k θ_k and Σ_k w_k (θ_k - θ)(θ_k - θ)ᵀ, from (n,) θ, (K, n) samples and (K,) weights.

    The covariance is about the old mean θ on purpose: it then stretches along the last move.
    """
    steps = samples - mean  # θ_k - θ
    theta_new = mean + weights @ steps  # Σ_k w_k θ_k, since the weights sum to 1
    scaled = np.sqrt(weights)[:, None] * steps  # each side of the product takes √w_k
    Sigma_new = scaled.T @ scaled
    return theta_new, Sigma_new


def effective_sample_size(weights: Any) -> float:
    """1 / Σ w², for (K,) weights that sum to 1: K if they are equal, 1 if one sample has all."""
    weights = validation.floats("weights", weights, ("K",))
    return 1 / float(np.square(weights, dtype=float).sum())


def _by_rank(costs: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Hand out `shares` from the cheapest sample on. Of equal costs, the earlier comes first."""
    K = costs.shape[-1]
    if len(shares) > K:
        raise ValueError(f"elites must be at most the number of costs, {K}, got {len(shares)}")
    ladder = np.zeros(K, costs.dtype)
    ladder[: len(shares)] = shares
    ranks = costs.argsort(axis=-1, kind="stable").argsort(axis=-1)
    weights = ladder[ranks] * (costs < np.inf)
    return weights / weights.sum(axis=-1, keepdims=True)
