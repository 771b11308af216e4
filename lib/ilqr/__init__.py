"""The iterative linear-quadratic regulator.

    minimise   J = Σ_t ℓ(x_t, u_t) + φ(x_T)   over u_0 … u_{T-1}
    where      x_{t+1} = f(x_t, u_t),   low ≤ u_t ≤ high

Each iteration approximates the problem around the current trajectory (x̂, û) by a linear-quadratic
one (`model`), solves that with `lib.lqr`'s equations (`backward`), and tries steps of several sizes
α on the true system (`forward`):

    u_t = û_t + α k_t + K_t (x_t - x̂_t)

`solver` is the loop. Its answer is a `LinearGaussian` controller, whose noise makes it also the
answer to the maximum-entropy problem: minimise E[J] - temperature × entropy.

Arrays are time-major. A batch of problems adds one axis after time: (T, problems, ...).
"""

from lib.ilqr.backward import Step, backward_pass
from lib.ilqr.controller import LinearGaussian, state_covariances
from lib.ilqr.forward import forward_pass
from lib.ilqr.model import LocalModel, Problem
from lib.ilqr.solver import Solution, Stop, ilqr

__all__ = [
    "LinearGaussian",
    "LocalModel",
    "Problem",
    "Solution",
    "Step",
    "Stop",
    "backward_pass",
    "forward_pass",
    "ilqr",
    "state_covariances",
]
