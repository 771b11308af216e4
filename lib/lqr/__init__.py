"""The linear-quadratic regulator.

    dynamics   x_{t+1} = A x_t + B u_t + drift
    step cost  ½ xᵀQx + ½ uᵀRu + xᵀ cross u + qᵀx + rᵀu
    final cost ½ xᵀ Q_final x + q_finalᵀx

The best controller is linear and its cost-to-go is quadratic:

    u_t = K_t x_t + k_t        V_t(x) = ½ xᵀ P_t x + p_tᵀx + c_t

`equations` has one step of the recursion that finds them, and `solver` the loop.
"""

from lib.lqr.solver import NotPositiveDefinite, Solution, backup, infinite_horizon, lqr

__all__ = ["NotPositiveDefinite", "Solution", "backup", "infinite_horizon", "lqr"]
