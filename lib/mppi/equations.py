"""The equations of MPPI, in the letters of lesson 6. A plan is (T, m), and noise (T, K, m)."""

from collections.abc import Callable
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from lib import weighting
from lib._support import validation
from lib._support.arrays import Array, is_tensor, like
from lib._support.guards import pure

Fill = Literal["zero", "repeat"]


def rollout(dynamics: Callable[[Tensor, Tensor], Array], state: Tensor, controls: Tensor) -> Tensor:
    """The states x_1 … x_T, (T, K, n), that (T, K, m) controls reach from (n,) or (K, n) states."""
    f, x = pure(dynamics), state.expand(controls.shape[1], -1)
    states = []
    for u in controls:
        x = validation.shaped("the result of dynamics", like(f(x, u), x), x.shape)
        states.append(x)
    return torch.stack(states)


def control_costs(plan: Tensor, noise: Tensor, precision: Tensor) -> Tensor:
    """Σ_t u_tᵀ Σ⁻¹ ε_t for each sample, (K,). `precision` is Σ⁻¹."""
    pull = plan @ precision  # u_tᵀ Σ⁻¹, (T, m)
    return (pull[:, None] * noise).sum(dim=0).sum(dim=-1)  # over the steps, then the controls


def weights(costs: Array, temperature: float) -> Tensor:
    """w_k = exp(-(S_k - β) / λ) / η, (K,). PI² uses the same rule, so `lib.weighting` has it."""
    array = validation.floats("costs", costs, ("K",), finite=False)
    result = torch.from_numpy(weighting.exponential_weights(array, temperature))
    return result.to(costs.device) if is_tensor(costs) else result


def weighted_noise(noise: Tensor, weights: Tensor) -> Tensor:
    """Σ_k w_k ε_t^k for each step, (T, m): the change to the plan."""
    return weights @ noise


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
