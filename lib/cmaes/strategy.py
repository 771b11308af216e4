"""The state of CMA-ES between generations, and the rules that say when to stop."""

import math
from collections import deque
from typing import Any

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from lib import validation
from lib.cmaes import equations
from lib.cmaes.rates import Rates
from lib.search import DIVERGED, Search, Seed

MAX_CONDITION = 1e14
FLAT = 1e-12  # costs that differ by less than this fraction of their size count as equal


class CMAES(Search):
    """Minimises a cost by `ask` and `tell`.

    Args:
        mean: θ, (n,), the first guess.
        sigma: the first standard deviation, a number or (n,). Aim to have the optimum within 3σ.
        population: K; by default 4 + ⌊3 ln n⌋. Raise it for a rugged or noisy cost.
        rates: by default `Rates.default(n, population)`.
    """

    def __init__(
        self,
        mean: Any,
        sigma: Any,
        *,
        population: int | None = None,
        rates: Rates | None = None,
        seed: Seed = None,
    ) -> None:
        n = len(validation.floats("mean", mean, ("n",)))
        self.rates = r = rates or Rates.default(n, population)
        if population not in (None, len(r.weights)):
            raise ValueError(f"rates must have {population} weights, got {len(r.weights)}")
        super().__init__(mean, sigma, len(r.weights), seed)
        self.sigma = self._first_spread
        self._constants = tuple(map(float, (r.c_sigma, r.d_sigma, r.c_c, r.c_1, r.c_mu)))
        self._C = np.diag((self._first_sigma / self.sigma) ** 2)
        self._paths = np.zeros((2, n))
        # C changes by about c_1 + c_μ a generation, so a factor of it stays good for a while.
        self._refactor_every = max(1, int(1 / (n * (r.c_1 + r.c_mu) + 1e-9)))
        self._cheapest: deque[float] = deque(maxlen=10 + math.ceil(30 * n / self.population))
        self._ill_conditioned = False
        self._asked = b""
        self._refactor()

    @property
    def covariance(self) -> np.ndarray:
        """σ² C, (n, n). `ask` uses a factor of C that may be a few generations old."""
        return (self.sigma**2 * self._C).astype(self._dtype, copy=False)

    @property
    def sigma_path(self) -> np.ndarray:
        """p_σ, (n,), the fading sum of whitened steps."""
        return self._paths[0].copy()

    @property
    def covariance_path(self) -> np.ndarray:
        """p_c, (n,), the fading sum of steps."""
        return self._paths[1].copy()

    @property
    def stop(self) -> str | None:
        """None, or one of "converged", "diverged", "flat", "no effect" and "ill-conditioned"."""
        if self._ill_conditioned:
            return "ill-conditioned"
        recent = self._cheapest
        if len(recent) == recent.maxlen and max(recent) - min(recent) <= FLAT * abs(recent[-1]):
            return "flat"
        nudge = (0.2 * self.sigma * np.sqrt(self._C.diagonal().clip(min=0))).astype(self._dtype)
        return "no effect" if (self.mean + nudge == self.mean).all() else super().stop

    def ask(self) -> np.ndarray:
        """K samples of N(θ, σ² C), (K, n), spread evenly over the directions."""
        z = self._rng.standard_normal((self.population, len(self._mean)))
        samples = equations.draw(z, self._mean, self.sigma, self._factor)
        samples = samples.astype(self._dtype, copy=False)
        self._asked = samples.astype(float, copy=False).tobytes()
        return samples

    def tell(self, samples: Any, costs: Any) -> None:
        """One generation, from (K, n) samples and (K,) costs. Only the costs' order matters."""
        samples, costs, failed = self._accept(samples, costs)
        order, weights = costs.argsort(kind="stable"), self.rates.weights
        if samples.tobytes() != self._asked:
            # The active update assumes true draws. With clipped ones it would flatten C.
            drawn = {row.tobytes() for row in np.frombuffer(self._asked).reshape(-1, len(self._C))}
            moved = np.array([row.tobytes() not in drawn for row in samples[order]])
            weights = np.where(moved, weights.clip(min=0), weights)
        if failed:
            order, weights = order[:-failed], weights[:-failed]
            weights = np.where(weights > 0, weights / weights.clip(min=0).sum(), weights)
        self._cheapest.append(costs.item(order[0]))
        sigma = equations.advance(
            np.ascontiguousarray(samples), order, weights, self._mean, self.sigma,
            self._C, self._whiten, self._paths, self.generation, self._constants,
        )  # fmt: skip
        # Long after `stop` has spoken, σ would reach zero or infinity.
        self.sigma = min(
            max(sigma, 1e-100 * self._first_spread), 1e3 * DIVERGED * self._first_spread
        )
        if self.generation % self._refactor_every == 0:
            self._refactor()

    def _spread(self) -> float:
        return self.sigma * np.abs(self._factor).max()

    def _refactor(self) -> None:
        """Find A and A⁻¹, where C = A Aᵀ."""
        factor, failed = dpotrf(self._C, lower=True)
        pivots = factor.diagonal().tolist()
        low, high = min(pivots), max(pivots)
        if failed or not (high**2 < MAX_CONDITION * low**2 and 1e-6 < high < 1e3):
            self._repair()
            factor, _ = dpotrf(self._C, lower=True)
        self._factor, (self._whiten, _) = factor, dtrtri(factor, lower=True)

    def _repair(self) -> None:
        """Move the size of C into σ, and lift any variance that rounding is about to swallow."""
        variances, axes = np.linalg.eigh(self._C)
        size = max(variances[-1], 1e-30)
        self._ill_conditioned |= bool(variances[0] * MAX_CONDITION < size)
        self._C = (axes * (variances / size).clip(min=10 / MAX_CONDITION)) @ axes.T
        self.sigma *= math.sqrt(size)
        self._paths[1] /= math.sqrt(size)
