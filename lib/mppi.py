"""Model predictive path integral control (Williams et al. 2017).

MPPI keeps a plan u_0 … u_{T-1}. At every control step it perturbs the plan K times with noise
ε ~ N(0, Σ), rolls each copy out through the model, and scores it:

    S_k = Σ_t [ℓ(x_{t+1}, u_t + ε_t) + λ u_tᵀ Σ⁻¹ ε_t] + φ(x_T)

The plan moves by the weighted mean of the noise, with weights w_k ∝ exp(-S_k / λ). Its first
control is sent, and the rest shifts forward to start the next step.

Batches are time-major: (T, K, ...).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

from lib import validation, weighting
from lib.arrays import Array, is_tensor, like

Fill = Literal["zero", "repeat"]

# The cost sees many steps at once, but no more than lets its temporaries stay in the cache.
_STATES_PER_CALL = 2**16


def rollout(dynamics: Callable[[Tensor, Tensor], Array], state: Tensor, controls: Tensor) -> Tensor:
    """The states x_1 … x_T, (T, K, n), that (T, K, m) controls reach from one (n,) state."""
    horizon, samples, _ = controls.shape
    states = _by_component(state, horizon, samples, len(state))
    x = _by_component(state, samples, len(state)).copy_(state)
    for u, stored in zip(controls, states, strict=True):
        x = like(dynamics(x, u), state)
        if x.shape != stored.shape:
            validation.has_shape("the result of dynamics", x, tuple(stored.shape))
        stored.copy_(x)
    return states


def control_costs(plan: Tensor, noise: Tensor, precision: Tensor) -> Tensor:
    """Σ_t u_tᵀ Σ⁻¹ ε_t for each sample, (K,), from the (T, m) plan and (T, K, m) noise."""
    return (plan @ precision).T.flatten() @ _as_rows(noise)


def weights(costs: Any, temperature: float) -> Tensor:
    """w_k = exp(-(S_k - min S) / λ) / η, (K,). A cost of NaN or +inf gets no weight."""
    array = validation.floats("costs", costs, ("K",), finite=False)
    result = torch.from_numpy(weighting.exponential_weights(array, temperature))
    return result.to(costs.device) if is_tensor(costs) else result


def weighted_noise(noise: Tensor, weights: Tensor) -> Tensor:
    """Σ_k w_k ε_t^k for each step, (T, m): the change to the plan."""
    return (_as_rows(noise) @ weights).view(-1, len(noise)).T


def shift(plan: Tensor, fill: Fill = "zero") -> Tensor:
    """The plan one step later. Its new last control is zero, or repeats the one before."""
    last = plan[-1:]
    return torch.cat([plan[1:], last if fill == "repeat" else torch.zeros_like(last)])


def smoother(horizon: int, window: int) -> np.ndarray:
    """The (T, T) matrix of a Savitzky-Golay filter, which fits a parabola to each window."""
    from scipy.signal import savgol_filter  # slow to import, and most controllers do without

    if validation.count("smoothing", window, least=5) % 2 == 0 or window > horizon:
        raise ValueError(f"smoothing must be odd and at most the horizon {horizon}, got {window}")
    return savgol_filter(np.eye(horizon), window, polyorder=2, axis=0)


@dataclass(frozen=True)
class Update:
    """What one update saw and made."""

    plan: Tensor  # (T, m), improved and not yet shifted
    controls: Tensor  # (T, K, m), the perturbed plans after clipping
    states: Tensor  # (T, K, n), x_1 … x_T
    costs: Tensor  # (K,)
    weights: Tensor  # (K,)

    @property
    def effective_sample_size(self) -> float:
        return weighting.effective_sample_size(self.weights)

    @property
    def discarded(self) -> int:
        """How many samples got no weight because their cost was NaN or infinite."""
        return int((~self.costs.isfinite()).sum())


class MPPI:
    """A controller that replans at every call of `act`, starting from a plan of zeros.

    The three functions take tensors of any leading shape, and may return tensors or NumPy arrays.
    Those tensors have the precision of the state given to `act`; if that is no tensor and
    `noise_covariance` is one, they have the latter's.

    Args:
        dynamics: (x, u) -> the next x.
        cost: (next x, u) -> one number per state.
        noise_covariance: Σ, (m, m).
        temperature: λ. The lower it is, the more the best samples dominate.
        terminal_cost: x_T -> one number per state.
        bounds: (low, high), numbers or (m,). No control outside them is simulated or sent.
        control_cost_weight: the factor of uᵀΣ⁻¹ε; by default λ. Zero stops the pull towards u = 0.
        smoothing: the window, in steps, of a filter that each new plan goes through.
        fill: how the plan's last step is filled after a shift.
    """

    def __init__(
        self,
        dynamics: Callable[[Tensor, Tensor], Array],
        cost: Callable[[Tensor, Tensor], Array],
        noise_covariance: Any,
        *,
        horizon: int = 30,
        samples: int = 1000,
        temperature: float = 1.0,
        terminal_cost: Callable[[Tensor], Array] | None = None,
        bounds: tuple[Any, Any] | None = None,
        control_cost_weight: float | None = None,
        smoothing: int | None = None,
        fill: Fill = "zero",
        seed: int | None = None,
        device: torch.device | str | None = None,
    ) -> None:
        if fill not in ("zero", "repeat"):
            raise ValueError(f"fill must be 'zero' or 'repeat', got {fill!r}")
        if control_cost_weight is not None:
            validation.positive("control_cost_weight", control_cost_weight, or_zero=True)
        covariance = validation.covariance("noise_covariance", noise_covariance).astype(float)
        self.dynamics, self.cost, self.terminal_cost = dynamics, cost, terminal_cost
        self.horizon = validation.count("horizon", horizon)
        self.samples = validation.count("samples", samples)
        self.temperature = validation.positive("temperature", temperature)
        self.control_cost_weight = control_cost_weight
        self.fill = fill
        self.device = torch.device(device or "cpu")
        self.last_update: Update | None = None

        def constant(array: np.ndarray) -> Tensor:
            return torch.as_tensor(array, device=self.device)

        self._given_covariance = noise_covariance
        self._cholesky = constant(np.linalg.cholesky(covariance))
        self._precision = constant(np.linalg.inv(covariance))
        self._smoother = None if smoothing is None else constant(smoother(horizon, smoothing))
        self._bounds = None if bounds is None else validation.bounds(bounds, len(covariance))
        self._generator = torch.Generator(self.device)
        self._generator.manual_seed(int(np.random.default_rng(seed).integers(2**63)))
        self.reset()

    @property
    def plan(self) -> Tensor:
        """The (T, m) controls that the next update starts from. Assign to it for a warm start."""
        return self._plan

    @plan.setter
    def plan(self, controls: Any) -> None:
        checked = validation.floats("plan", controls, (self.horizon, len(self._cholesky)))
        self._plan = self._clip_(torch.tensor(checked.copy(), device=self.device))

    def reset(self) -> None:
        """Forget the plan, as at the start of an episode."""
        zeros = torch.zeros(self.horizon, len(self._cholesky))
        self.plan = zeros.to(_first_precision(self._given_covariance))

    def act(self, state: Any) -> Tensor:
        """Improve the plan, take its first control, (m,), and shift the rest forward."""
        improved = self.improve(state).plan
        self._plan = self._clip_(shift(improved, self.fill))
        return improved[0].to(_first_precision(state, improved), copy=True)

    def improve(self, state: Any) -> Update:
        """Update the plan once from this (n,) state, without advancing in time."""
        x = self._as_state(state)
        plan = self._plan.to(x.dtype)
        with torch.inference_mode():
            controls = self._clip_(self._perturb(plan))
            noise = controls - plan[:, None]  # learn from what was really tried
            states = rollout(self.dynamics, x, controls)
            costs = self._score(states, controls, plan, noise)
            w = weights(costs, self.temperature)
        plan = plan + weighted_noise(noise, w)
        if self._smoother is not None:
            # Filtering only the change would amplify the ripples that the filter turns over.
            plan = like(self._smoother, x) @ plan
        self._plan = self._clip_(plan)  # last, since a filter can overshoot the bounds
        self.last_update = Update(self._plan, controls, states, costs, w)
        return self.last_update

    def _as_state(self, state: Any) -> Tensor:
        given = sorted([state, self._given_covariance], key=is_tensor, reverse=True)
        checked = validation.floats("state", state, ("n",))
        return torch.tensor(checked.copy(), dtype=_first_precision(*given), device=self.device)

    def _perturb(self, plan: Tensor) -> Tensor:
        """u + ε, (T, K, m). ε ~ N(0, Σ) comes in ± pairs: half the draws, and a mean of zero."""
        horizon, m = plan.shape
        # Around a plan of zeros, pairs would cancel in a symmetric state such as hanging still.
        drawn = (self.samples + 1) // 2 if plan.any() else self.samples
        # PyTorch draws float32 several times faster than float64.
        normal = torch.randn(
            m, horizon * drawn, generator=self._generator, dtype=torch.float32, device=plan.device
        )
        noise = (like(self._cholesky, plan) @ like(normal, plan)).view(m, horizon, drawn)
        u, perturbed = plan.T[..., None], plan.new_empty(m, horizon, self.samples)
        torch.add(u, noise, out=perturbed[..., :drawn])
        torch.sub(u, noise[..., : self.samples - drawn], out=perturbed[..., drawn:])
        return perturbed.movedim(0, -1)

    def _score(self, states: Tensor, controls: Tensor, plan: Tensor, noise: Tensor) -> Tensor:
        weight = self.temperature if self.control_cost_weight is None else self.control_cost_weight
        costs = weight * control_costs(plan, noise, like(self._precision, plan))
        steps = max(1, _STATES_PER_CALL // self.samples)
        for x, u in zip(states.split(steps), controls.split(steps), strict=True):
            costs += _one_per_state("cost", self.cost(x, u), x).sum(dim=0)
        if self.terminal_cost is not None:
            costs += _one_per_state("terminal_cost", self.terminal_cost(states[-1]), states[-1])
        return costs

    def _clip_(self, controls: Tensor) -> Tensor:
        """Clip in place, a component at a time: that is fastest for their layout in memory."""
        if self._bounds is not None:
            for index, (low, high) in enumerate(zip(*self._bounds, strict=True)):
                controls[..., index].clamp_(low, high)
        return controls


def _by_component(template: Tensor, *shape: int) -> Tensor:
    """An empty tensor in which each x[..., i] is contiguous, as formulas of components like it."""
    return template.new_empty(shape[-1], *shape[:-1]).movedim(0, -1)


def _as_rows(noise: Tensor) -> Tensor:
    """(T, K, m) noise as an (m·T, K) matrix, so that a sum over steps or samples is one product."""
    return noise.movedim(-1, 0).flatten(0, 1)


def _one_per_state(name: str, result: Array, states: Tensor) -> Tensor:
    costs = like(result, states)
    if costs.shape == (*states.shape[:-1], 1):
        return costs[..., 0]
    validation.has_shape(f"the result of {name}", costs, tuple(states.shape[:-1]))
    return costs


def _first_precision(*values: Any) -> torch.dtype:
    """The precision of the first value that has one: lists and integers do not."""
    for value in values:
        if is_tensor(value) and value.is_floating_point():
            return torch.float64 if value.dtype == torch.float64 else torch.float32
        if isinstance(value, np.ndarray) and value.dtype.kind == "f":
            return torch.float64 if value.dtype == np.float64 else torch.float32
    return torch.get_default_dtype()
