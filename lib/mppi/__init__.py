"""Model predictive path integral control (Williams et al. 2017).

MPPI keeps a plan u_0 … u_{T-1}. At every control step it perturbs the plan K times with noise
ε ~ N(0, Σ), rolls each copy out through the model, and scores it:

    S_k = Σ_t [ℓ(x_{t+1}, u_t + ε_t) + λ u_tᵀ Σ⁻¹ ε_t] + φ(x_T)

The plan moves by the weighted mean of the noise, with weights w_k ∝ exp(-S_k / λ). Its first
control is sent, and the rest shifts forward to start the next step.

`equations` has each of those steps, and `controller` the loop. Batches are time-major: (T, K, ...).
"""

from lib.mppi.controller import MPPI, Update
from lib.mppi.equations import control_costs, rollout, shift, smoother, weighted_noise, weights

__all__ = [
    "MPPI",
    "Update",
    "control_costs",
    "rollout",
    "shift",
    "smoother",
    "weighted_noise",
    "weights",
]
