"""Policy improvement with path integrals, with covariance adaptation (Stulp and Sigaud 2012).

Rollout k uses the parameters θ_{k,i} at step i = 0 … N-1, and that step costs ℓ_{k,i}.

    S_{k,i} = Σ_{j ≥ i} ℓ_{k,j}                            the cost-to-go
    P_{k,i} ∝ exp(-S_{k,i} / λ), summing to 1 over k       each step's own weights
    θ_i = Σ_k P_{k,i} θ_{k,i}                              each step's own update
    Σ_i = Σ_k P_{k,i} (θ_{k,i} - θ)(θ_{k,i} - θ)ᵀ
    θ_new = Σ_i (N - i) θ_i / Σ_i (N - i)                  temporal averaging; Σ_new likewise

Both averages are linear, so they make one average, with weights in proportion to P_{k,i} (N - i).
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from lib import weighting
from lib._support import validation
from lib._support.guards import pure
from lib.search import Search, Seed

Weigh = Callable[[np.ndarray], np.ndarray]  # (..., K) costs -> weights, as in lib.weighting


def cost_to_go(step_costs: Any) -> np.ndarray:
    """S, (K, N), in float64. A rollout with a cost of NaN or +inf has S = +inf at every step."""
    ell = validation.floats("step_costs", step_costs, ("K", "N"), finite=False)
    if np.isneginf(ell).any():
        raise ValueError("step_costs must not be -inf: no rollout can be compared with that one")
    with np.errstate(over="ignore"):
        S = ell[:, ::-1].cumsum(axis=1, dtype=float)[:, ::-1]  # summed from the last step back
    failed = ~np.isfinite(S[:, 0])
    if failed.all():
        raise ValueError(
            f"step_costs must include a finite rollout, but all {len(S)} hold a NaN or +inf"
        )
    S[failed] = np.inf
    return S


def temporal_weights(steps: int) -> np.ndarray:
    """(N - i) / Σ (N - i), (N,): a step counts by how much of the rollout it can still affect."""
    N = validation.count("steps", steps)
    remaining = N - np.arange(N)
    return remaining / remaining.sum()


def update(
    theta: Any, samples: Any, step_costs: Any, temperature: float
) -> tuple[np.ndarray, np.ndarray]:
    """θ_new, (n,), and Σ_new, (n, n), from (n,) θ, (K, N, n) samples and (K, N) step costs."""
    theta = validation.floats("theta", theta, ("n",))
    samples = validation.floats("samples", samples, ("K", "N", len(theta)))
    S = cost_to_go(step_costs)
    validation.has_shape("step_costs", S, samples.shape[:2])
    P = weighting.exponential_weights(S.T, temperature).T
    mean, covariance = temporal_average(theta, samples, P)
    precision = np.result_type(theta, samples)
    return mean.astype(precision, copy=False), covariance.astype(precision, copy=False)


class PI2(Search):
    """Minimises the total cost of a rollout, by `ask` and `tell`.

    Args:
        mean: θ, (n,), the first guess.
        sigma: the first standard deviation, a number or (n,).
        population: K. With `adapt`, take several times the size of a block.
        noisy_steps: N, to draw new noise at each of N steps. By default a rollout keeps one draw.
        weigh: each step's weights, from (N, K) costs-to-go. The default needs no temperature.
        adapt: whether to update Σ too, which makes this PI²-CMA.
        base_sigma: base_sigma² I is added to each new Σ; by default a tenth of `sigma`.
        blocks: θ is this many equal parts, such as one for each joint, and Σ links no two of them.
    """

    def __init__(
        self,
        mean: Any,
        sigma: Any,
        *,
        population: int = 20,
        noisy_steps: int | None = None,
        weigh: Weigh = weighting.range_weights,
        adapt: bool = False,
        base_sigma: float | None = None,
        blocks: int = 1,
        seed: Seed = None,
    ) -> None:
        super().__init__(mean, sigma, population, seed)
        n = len(self._mean)
        if n % validation.count("blocks", blocks):
            raise ValueError(f"blocks must divide the {n} parameters, got {blocks}")
        self.base_sigma: float | np.ndarray = self._first_sigma / 10
        if base_sigma is not None:
            self.base_sigma = validation.positive("base_sigma", base_sigma, or_zero=True)
        self.weigh, self.adapt = pure(weigh), adapt
        self.step_weights: np.ndarray | None = None  # P, (K, N), of the last update
        steps = () if noisy_steps is None else (validation.count("noisy_steps", noisy_steps),)
        self._shape = (self.population, *steps, n)
        block = np.arange(n) // (n // blocks)
        self._linked = block[:, None] == block

    @property
    def effective_sample_size(self) -> float:
        """Of the rollouts' weights in the last update, averaged over time."""
        if self.step_weights is None:
            raise ValueError("there is no effective sample size before the first `tell`")
        P = self.step_weights
        return weighting.effective_sample_size(P @ temporal_weights(P.shape[1]))

    def ask(self) -> np.ndarray:
        """(K, n) parameters, or (K, N, n) given `noisy_steps`."""
        z = self._rng.standard_normal(self._shape)
        return self._place(z.reshape(-1, len(self._mean))).reshape(self._shape)

    def tell(self, samples: Any, costs: Any) -> None:
        """One update, from samples shaped as `ask` gives them and the (K, N) cost of each step."""
        samples = validation.floats("samples", samples, self._shape)
        S = cost_to_go(costs)
        steps = self._shape[1] if samples.ndim == 3 else "N"
        validation.has_shape("step_costs", S, (self.population, steps))
        self.step_weights = validation.floats("the result of weigh", self.weigh(S.T), S.T.shape).T
        self._record(samples, S[:, 0], failed=int(np.isinf(S[:, 0]).sum()))
        self._mean, fitted = temporal_average(self._mean, samples, self.step_weights)
        if self.adapt:
            self._set_covariance(fitted * self._linked + self.base_sigma**2 * np.eye(len(fitted)))


def temporal_average(
    theta: np.ndarray, samples: np.ndarray, P: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """θ_new and Σ_new, from (K, N) weights P and (K, N, n) or (K, n) samples.

    Sample k at step i counts P_{k,i} (N - i) / Σ (N - i). One that lasts all steps gets their sum.
    """
    weights = P * temporal_weights(P.shape[1])
    flat = weights.ravel() if samples.ndim == 3 else weights.sum(axis=1)
    return weighting.weighted_update(theta, samples.reshape(-1, len(theta)), flat)
