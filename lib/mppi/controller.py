"""The controller: sample, score, weigh and average, at every step."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lib import weighting
from lib._support import validation
from lib._support.arrays import Array, is_tensor, like
from lib._support.guards import pure
from lib.mppi import equations
from lib.mppi.equations import Fill

# Rollouts are scored in pieces of this many states, which stay in the processor's cache.
_STATES_AT_ONCE = 2**15


@dataclass(frozen=True)
class Update:
    """What one update saw and made."""

    plan: Tensor  # (T, m), improved and not yet shifted
    controls: Tensor  # (T, K, m), the perturbed plans after clipping
    costs: Tensor  # (K,)
    weights: Tensor  # (K,)
    _roll_out: Callable[[], Tensor] = field(repr=False)

    @functools.cached_property
    def states(self) -> Tensor:
        """(T, K, n), x_1 … x_T. Only pictures need them, so they are rolled out again on demand."""
        with torch.no_grad():
            return self._roll_out()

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
    `noise_covariance` is one, they have the latter's. Python's own numbers are float64.

    Args:
        dynamics: (x, u) -> the next x.
        cost: (next x, u) -> one number per state.
        noise_covariance: Σ, (m, m).
        horizon: T, the number of steps in the plan.
        samples: K, the number of perturbed plans in each update.
        temperature: λ. The lower it is, the more the best samples dominate.
        terminal_cost: x_T -> one number per state.
        bounds: (low, high), numbers or (m,). No control outside them is simulated or sent.
        control_cost_weight: the factor of uᵀΣ⁻¹ε; by default λ. Zero stops the pull towards u = 0.
        smoothing: the window, in steps, of a filter that each new plan goes through.
        fill: how the plan's last step is filled after a shift.
        seed: a number or a NumPy generator.
        device: where the tensors are. By default, the CPU.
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
        seed: int | np.random.Generator | None = None,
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
        self._smoother = None
        if smoothing is not None:
            self._smoother = constant(equations.smoother(horizon, smoothing))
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
        self._plan = self._clip(torch.tensor(checked.copy(), device=self.device))

    def reset(self) -> None:
        """Forget the plan, as at the start of an episode."""
        dtype = _precision_of(self._given_covariance)
        self.plan = torch.zeros(self.horizon, len(self._cholesky), dtype=dtype)

    def act(self, state: Any) -> Tensor:
        """Improve the plan, take its first control, (m,), and shift the rest forward."""
        improved = self.improve(state).plan
        self._plan = self._clip(equations.shift(improved, self.fill))
        return improved[0].to(
            _precision_of(state if hasattr(state, "dtype") else improved), copy=True
        )

    def improve(self, state: Any) -> Update:
        """Update the plan once from this (n,) state, without advancing in time."""
        x = self._as_state(state)
        plan = self._plan.to(x.dtype)
        with torch.inference_mode():
            controls = self._clip(plan[:, None] + self.draw_noise(plan))
            noise = controls - plan[:, None]  # learn from what was really tried
            S = self.rollout_costs(x, controls) + self._control_costs(plan, noise)
            w = equations.weights(S, self.temperature_for(S))
        plan = plan + equations.weighted_noise(noise, w)
        if self._smoother is not None:
            # Filtering only the change would amplify the ripples that the filter turns over.
            plan = like(self._smoother, x) @ plan
        self._plan = self._clip(plan)  # last, since a filter can overshoot the bounds
        roll_out = functools.partial(equations.rollout, self.dynamics, x, controls)
        self.last_update = Update(self._plan, controls, S, w, roll_out)
        return self.last_update

    def draw_noise(self, plan: Tensor) -> Tensor:
        """ε ~ N(0, Σ), (T, K, m). It comes in ± pairs: half the draws, and a mean of zero."""
        (T, m), K = plan.shape, self.samples
        # Around a plan of zeros, pairs would cancel in a symmetric state such as hanging still.
        drawn = (K + 1) // 2 if plan.any() else K
        # PyTorch draws float32 several times faster than float64.
        z = torch.randn(
            T, drawn, m, generator=self._generator, dtype=torch.float32, device=self.device
        )
        noise = like(z, plan) @ like(self._cholesky.T, plan)
        return torch.cat([noise, -noise[:, : K - drawn]], dim=1)

    def rollout_costs(self, x: Tensor, controls: Tensor) -> Tensor:
        """Σ_t ℓ(x_{t+1}, u_t + ε_t) + φ(x_T) of each sample, (K,)."""
        S = x.new_zeros(self.samples)
        for u in controls.split(max(1, _STATES_AT_ONCE // self.samples)):
            states = equations.rollout(self.dynamics, x, u)
            S, x = S + _one_per_state("cost", self.cost, states, u).sum(dim=0), states[-1]
        if self.terminal_cost is not None:
            S = S + _one_per_state("terminal_cost", self.terminal_cost, x)
        return S

    def temperature_for(self, scores: Tensor) -> float:
        """λ. It is a constant here, and a subclass may suit it to each update's scores."""
        return self.temperature

    def _control_costs(self, plan: Tensor, noise: Tensor) -> Tensor:
        weight = self.temperature if self.control_cost_weight is None else self.control_cost_weight
        return weight * equations.control_costs(plan, noise, like(self._precision, plan))

    def _as_state(self, state: Any) -> Tensor:
        given = sorted([state, self._given_covariance], key=is_tensor, reverse=True)
        checked = validation.floats("state", state, ("n",))
        return torch.tensor(checked.copy(), dtype=_precision_of(given[0]), device=self.device)

    def _clip(self, controls: Tensor) -> Tensor:
        if self._bounds is None:
            return controls
        return controls.clamp(*(like(side, controls) for side in self._bounds))


def _one_per_state(name: str, cost: Callable[..., Array], states: Tensor, *rest: Tensor) -> Tensor:
    costs = like(pure(cost)(states, *rest), states)
    if costs.shape == (*states.shape[:-1], 1):
        return costs[..., 0]
    return validation.shaped(f"the result of {name}", costs, states.shape[:-1])


def _precision_of(value: Any) -> torch.dtype:
    is_single = str(getattr(value, "dtype", "")).endswith(("float32", "float16"))
    return torch.float32 if is_single else torch.float64
