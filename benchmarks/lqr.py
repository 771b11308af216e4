"""A finite-horizon LQR solution beside one backward pass of crocoddyl's DDP, in C++."""

from functools import partial

import crocoddyl
import numba
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.timing import compare, floor_header, header
from lib.lqr import lqr

SIZES = ((4, 1, 100), (7, 3, 1000), (18, 6, 500), (40, 12, 100))


@numba.njit
def products(F: np.ndarray, K: np.ndarray, horizon: int) -> None:
    """The three matrix products of each backup, and nothing else."""
    n, size = F.shape
    P, PF, H, change = np.eye(n), np.empty((n, size)), np.empty((size, size)), np.empty((n, n))
    for _ in range(horizon):
        np.dot(F.T, np.dot(P, F, PF), H)
        np.dot(K.T, K, change)


def race(n: int, m: int, horizon: int, floor: bool) -> None:
    """The peer's problem is built, and its derivatives filled in, before the clock starts."""
    model = crocoddyl.ActionModelLQR(n, m)  # its own example: the time depends only on the sizes
    A, B, Q, R = model.A, model.B.reshape(n, m), model.Q, model.R.reshape(m, m)
    solver = crocoddyl.SolverFDDP(crocoddyl.ShootingProblem(np.ones(n), [model] * horizon, model))
    solver.solve([], [], 1, False, 0.0)
    ours = partial(lqr, A, B, Q, R, horizon, cross=model.N.reshape(n, m))
    timed = partial(products, np.hstack([A, B]), B.T.copy(), horizon) if floor else ours
    compare(f"n = {n}, m = {m}, T = {horizon}", timed, solver.backwardPass, repeats=200)
    np.testing.assert_allclose(ours().gains[0], -np.atleast_2d(solver.K[0]), atol=1e-6)


def main() -> None:
    with threadpool_limits(1):
        header("crocoddyl")
        for sizes in SIZES:
            race(*sizes, floor=False)
        floor_header("BLAS's products alone")
        for sizes in SIZES:
            race(*sizes, floor=True)


if __name__ == "__main__":
    main()
