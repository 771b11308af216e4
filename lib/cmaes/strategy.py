"""The state of CMA-ES between generations, and the rules that say when to stop."""

import math
from collections import deque
from typing import Any

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from lib._support import validation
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
        self.sigma = float(self._first_sigma.max())
        # C is kept in the units that `sigma` gives each parameter, so it starts as the identity.
        self._first_size, self._units = self.sigma, self._first_sigma / self.sigma
        self._C, self._p_sigma, self._p_c = np.eye(n), np.zeros(n), np.zeros(n)
        # C changes by about c_1 + c_μ a generation, so a factor of it stays good for a while.
        self._refactor_every = max(1, int(1 / (n * (r.c_1 + r.c_mu) + 1e-9)))
        self._cheapest: deque[float] = deque(maxlen=10 + math.ceil(30 * n / self.population))
        self._ill_conditioned = False
        self._asked = b""
        self._refactor()

    @property
    def covariance(self) -> np.ndarray:
        """σ² C, (n, n). `ask` uses a factor of C that may be a few generations old."""
        return (self.sigma**2 * self._C * np.outer(self._units, self._units)).astype(self._dtype)

    @property
    def sigma_path(self) -> np.ndarray:
        """p_σ, (n,), the fading sum of whitened steps."""
        return self._p_sigma.copy()

    @property
    def covariance_path(self) -> np.ndarray:
        """p_c, (n,), the fading sum of steps."""
        return self._p_c * self._units

    @property
    def stop(self) -> str | None:
        """None, or one of "converged", "diverged", "flat", "no effect" and "ill-conditioned"."""
        if self._ill_conditioned:
            return "ill-conditioned"
        recent = self._cheapest
        if len(recent) == recent.maxlen and max(recent) - min(recent) <= FLAT * abs(recent[-1]):
            return "flat"
        nudge = (0.2 * self.sigma * self._units * abs(self._C.diagonal()) ** 0.5).astype(
            self._dtype
        )
        return "no effect" if (self.mean + nudge == self.mean).all() else super().stop

    def ask(self) -> np.ndarray:
        """K samples of N(θ, σ² C), (K, n), spread evenly over the directions."""
        z = self._rng.standard_normal((self.population, len(self._mean)))
        samples = equations.sample(self._mean, self.sigma, self._root, equations.at_right_angles(z))
        samples = samples.astype(self._dtype, copy=False)
        self._asked = samples.astype(float, copy=False).tobytes()
        return samples

    def tell(self, samples: Any, costs: Any) -> None:
        """One generation, from (K, n) samples and (K,) costs. Only the costs' order matters."""
        samples, costs, failed = self._accept(samples, costs)
        order = costs.argsort(kind="stable")[: len(costs) - failed]
        self._cheapest.append(costs.item(order[0]))
        w, (y, z, z_lengths) = self._weights(samples, order), self._steps(samples[order])
        r, chi = self.rates, equations.expected_length(len(self._mean))

        w_plus = np.maximum(w, 0)
        K_eff = 1 / (w_plus @ w_plus)
        y_mean, z_mean = equations.mean_step(y, w_plus), equations.mean_step(z, w_plus)
        self._mean = self._mean + self.sigma * self._units * y_mean

        self._p_sigma = equations.evolution_path(self._p_sigma, z_mean, r.c_sigma, K_eff)
        sigma = equations.step_size(self.sigma, self._p_sigma, chi, r.c_sigma / r.d_sigma)
        # Long after `stop` has spoken, σ would reach zero or infinity.
        self.sigma = min(max(sigma, 1e-100 * self._first_size), 1e3 * DIVERGED * self._first_size)

        resting = self._is_sigma_far_too_small(chi)  # then p_c rests, or C would grow with σ
        self._p_c = equations.evolution_path(self._p_c, y_mean, r.c_c, 0 if resting else K_eff)
        y = equations.active_steps(y, z_lengths, w)
        C = equations.adapt_covariance(self._C, self._p_c, y, w, r.c_1, r.c_mu)
        self._C = C + r.c_1 * r.c_c * (2 - r.c_c) * self._C if resting else C
        if self.generation % self._refactor_every == 0:
            self._refactor()

    def _weights(self, samples: np.ndarray, order: np.ndarray) -> np.ndarray:
        """For the samples in that order, which leaves out any that failed."""
        w = self.rates.weights[: len(order)]
        if samples.tobytes() != self._asked:
            # The active update assumes true draws. With clipped ones it would flatten C.
            drawn = {row.tobytes() for row in np.frombuffer(self._asked).reshape(-1, len(self._C))}
            moved = np.array([row.tobytes() not in drawn for row in samples[order]])
            w = np.where(moved, w.clip(min=0), w)
        return w if len(w) == len(samples) else np.where(w > 0, w / w.clip(min=0).sum(), w)

    def _steps(self, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """y and z, (K, n), and ‖z‖, (K,).

        A sample that the caller moved may lie so far out that it would wreck C. It is pulled in to
        a length that fewer than one in ten million true samples exceed.
        """
        y = (samples - self._mean) / (self.sigma * self._units)
        z = y @ self._A_inverse.T
        lengths, longest = equations.lengths(z) + 1e-12, math.sqrt(len(self._C)) + 5
        if lengths.max() <= longest:
            return y, z, lengths
        pull = np.minimum(longest / lengths, 1)
        return y * pull[:, None], z * pull[:, None], lengths * pull

    def _is_sigma_far_too_small(self, chi: float) -> bool:
        filled = 1 - (1 - self.rates.c_sigma) ** (2 * self.generation)  # the path began at zero
        length = math.sqrt(self._p_sigma @ self._p_sigma / filled)
        return length > (1.4 + 2 / (len(self._C) + 1)) * chi and self.rates.d_sigma < math.inf

    def _growth(self) -> float:
        return self.sigma * super()._growth()

    def _refactor(self) -> None:
        """Find A and A⁻¹, where C = A Aᵀ."""
        factor, failed = dpotrf(self._C, lower=True)
        pivots = factor.diagonal().tolist()
        low, high = min(pivots), max(pivots)
        if failed or not (high**2 < MAX_CONDITION * low**2 and 1e-6 < high < 1e3):
            self._repair()
            factor, _ = dpotrf(self._C, lower=True)
        self._root, (self._A_inverse, _) = self._units[:, None] * factor, dtrtri(factor, lower=True)

    def _repair(self) -> None:
        """Move the size of C into σ, and lift any variance that rounding is about to swallow."""
        variances, axes = np.linalg.eigh(self._C)
        size = max(variances[-1], 1e-30)
        self._ill_conditioned |= bool(variances[0] * MAX_CONDITION < size)
        self._C = (axes * (variances / size).clip(min=10 / MAX_CONDITION)) @ axes.T
        self.sigma *= math.sqrt(size)
        self._p_c /= math.sqrt(size)
