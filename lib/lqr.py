"""The linear-quadratic regulator.

    dynamics   x_{t+1} = A x_t + B u_t + drift
    step cost  ½ xᵀQx + ½ uᵀRu + xᵀ cross u + qᵀx + rᵀu
    final cost ½ xᵀ Q_final x + q_finalᵀx

The best controller is linear and its cost-to-go is quadratic:

    u_t = K_t x_t + k_t        V_t(x) = ½ xᵀ P_t x + p_tᵀx + c_t

Appending a constant 1 to the state turns drift, q and r into entries of the matrices, so that one
recursion, `lib.riccati.backup`, serves every case.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lib import riccati, validation


class NotPositiveDefinite(np.linalg.LinAlgError):
    """The cost has no unique minimum over the control at some step."""


@dataclass(frozen=True)
class Solution:
    """A controller and its value function. A batch of problems adds a leading axis to each."""

    gains: np.ndarray  # K, (T, m, n)
    offsets: np.ndarray  # k, (T, m)
    value_hessians: np.ndarray  # P, (T + 1, n, n)
    value_gradients: np.ndarray  # p, (T + 1, n)
    value_constants: np.ndarray  # c, (T + 1,)
    control_hessians: np.ndarray  # Q_uu, (T, m, m)

    def control(self, state: Any, step: int) -> np.ndarray:
        """u_t, (..., m), for (..., n) states."""
        x = self._as_state(state, step, self.gains.shape[-3])
        return _apply(self.gains[..., step, :, :], x) + self.offsets[..., step, :]

    def value(self, state: Any, step: int = 0) -> np.ndarray:
        """V_t(x), (...), for (..., n) states."""
        x = self._as_state(state, step, self.value_constants.shape[-1])
        P, p = self.value_hessians[..., step, :, :], self.value_gradients[..., step, :]
        return (x * (_apply(P, x) / 2 + p)).sum(axis=-1) + self.value_constants[..., step]

    def _as_state(self, state: Any, step: int, steps: int) -> np.ndarray:
        if validation.count("step", step, least=0) >= steps:
            raise ValueError(f"step must be below {steps}, got {step}")
        return validation.floats("state", state, (..., self.gains.shape[-1]))


def lqr(
    A: Any,
    B: Any,
    Q: Any,
    R: Any,
    horizon: int,
    *,
    Q_final: Any = None,
    cross: Any = None,
    drift: Any = None,
    q: Any = None,
    r: Any = None,
    q_final: Any = None,
) -> Solution:
    """Solve the problem over `horizon` steps.

    A and Q are (n, n), B and cross (n, m), R (m, m), drift and q (n,), and r (m,). Give any of them
    a leading axis (T, ...) to vary it by step, or two, (problems, T or 1, ...), for a batch.
    Q_final is (n, n) and q_final (n,), with a leading (problems,) in a batch. Q_final defaults to
    the last step's Q, and the other optional terms to zero.

    The result is float32 if A, B, Q and R all are. The recursion always runs in float64.
    """
    horizon = validation.count("horizon", horizon)
    A, B, Q, R = _matrices(A, B, Q, R)
    n, m = B.shape[-2:]
    cross, drift = _optional("cross", cross, n, m), _optional("drift", drift, n)
    q, r, q_final = _optional("q", q, n), _optional("r", r, m), _optional("q_final", q_final, n)
    Q_final = _optional("Q_final", Q_final, n, n)
    if Q_final is None:
        Q_final = Q[..., -1, :, :] if Q.ndim > 2 else Q

    x, one, u = slice(0, n), n, slice(n + 1, None)  # where each lies in z = [x; 1; u]
    F = _blocks((n + 1, n + 1 + m), horizon, A=(A, x, x), B=(B, x, u), drift=(drift, x, one))
    F[..., one, one] = 1
    C = _blocks(
        (n + 1 + m, n + 1 + m), horizon,
        Q=(Q, x, x), R=(R, u, u), cross=(cross, x, u), q=(q, x, one), r=(r, one, u),
    )  # fmt: skip
    final = _blocks((n + 1, n + 1), None, Q_final=(Q_final, x, x), q_final=(q_final, x, one))

    batch = _common_shape(dynamics=F.shape[:-3], costs=C.shape[:-3], final_cost=final.shape[:-2])
    K, P, Q_uu = _sweep(F, C, final, batch, horizon)
    if np.result_type(A, B, Q, R) == np.float32:
        K, P, Q_uu = (array.astype(np.float32) for array in (K, P, Q_uu))
    return Solution(
        K[..., x], K[..., one], P[..., x, x], P[..., x, one], P[..., one, one] / 2, Q_uu
    )


def backup(
    A: Any, B: Any, Q: Any, R: Any, P_next: Any, *, cross: Any = None
) -> tuple[np.ndarray, np.ndarray]:
    """One Riccati backup: this step's gain K, (m, n), and value Hessian P, (n, n).

    Q_uu = R + BᵀP_next B,   Q_ux = crossᵀ + BᵀP_next A
    K = -Q_uu⁻¹ Q_ux,        P = Q + AᵀP_next A + Q_uxᵀ K
    """
    A, B, Q, R = _matrices(A, B, Q, R, constant=True)
    P_next = validation.floats("P_next", P_next, A.shape)
    solution = lqr(A, B, Q, R, 1, Q_final=P_next, cross=cross)
    return solution.gains[0], solution.value_hessians[0]


def infinite_horizon(
    A: Any, B: Any, Q: Any, R: Any, *, cross: Any = None
) -> tuple[np.ndarray, np.ndarray]:
    """The constant (K, P) that `backup` leaves unchanged, and that makes A + BK stable."""
    from scipy.linalg import solve_discrete_are

    A, B, Q, R = _matrices(A, B, Q, R, constant=True)
    N = np.zeros(B.shape) if cross is None else validation.floats("cross", cross, B.shape)
    unstable = "No gain makes A + BK stable: B must reach each mode of A that does not decay"
    try:
        P = solve_discrete_are(A.astype(float), B, (Q + Q.T) / 2, (R + R.T) / 2, s=N)
    except np.linalg.LinAlgError as error:
        raise ValueError(f"{unstable} (SciPy: {error})") from None
    K, P = backup(A, B, Q, R, P, cross=N)
    if np.abs(np.linalg.eigvals(A + B @ K)).max() >= 1:
        raise ValueError(f"{unstable}, and Q must charge for it")
    return K, P


def _matrices(A: Any, B: Any, Q: Any, R: Any, *, constant: bool = False) -> list[np.ndarray]:
    leading = () if constant else (...,)
    A = validation.floats("A", A, (*leading, "n", "n"))
    n = A.shape[-2]
    validation.has_shape("A", A, (*leading, n, n))
    B = validation.floats("B", B, (*leading, n, "m"))
    m = B.shape[-1]
    Q = validation.floats("Q", Q, (*leading, n, n))
    return [A, B, Q, validation.floats("R", R, (*leading, m, m))]


def _optional(name: str, value: Any, *block: int) -> np.ndarray | None:
    return None if value is None else validation.floats(name, value, (..., *block))


def _blocks(
    shape: tuple[int, int],
    horizon: int | None,
    **terms: tuple[np.ndarray | None, int | slice, int | slice],
) -> np.ndarray:
    """Matrices of zeros with each (value, rows, columns) written in, over all leading axes.

    A square one is a cost. There, a block off the diagonal is written on both sides of it.
    """
    leading = {}
    for name, (value, rows, columns) in terms.items():
        rank = 2 if type(rows) is type(columns) else 1
        if value is None or value.ndim == rank:
            continue
        axes = leading[name] = value.shape[:-rank]
        if len(axes) > (2 if horizon else 1) or (horizon and axes[-1] not in (1, horizon)):
            allowed = f"({horizon},) or (problems, {horizon} or 1)" if horizon else "(problems,)"
            block = value.shape[-rank:]
            raise ValueError(f"{name} must be {block} or that after {allowed}, got {value.shape}")
    matrices = np.zeros(_common_shape(**leading) + shape if leading else shape)
    for value, rows, columns in terms.values():
        if value is not None:
            matrices[..., rows, columns] = value
            if shape[0] == shape[1] and rows != columns:
                matrices.swapaxes(-1, -2)[..., rows, columns] = value
    return matrices


def _common_shape(**shapes: tuple[int, ...]) -> tuple[int, ...]:
    distinct = set(shapes.values())
    try:
        return distinct.pop() if len(distinct) == 1 else np.broadcast_shapes(*distinct)
    except ValueError:
        raise ValueError(f"A batch must have one number of problems, got axes {shapes}") from None


def _sweep(
    F: np.ndarray, C: np.ndarray, final: np.ndarray, batch: tuple[int, ...], horizon: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    n, size = F.shape[-2:]
    K = np.empty((*batch, horizon, size - n, n))
    P = np.empty((*batch, horizon + 1, n, n))
    Q_uu = np.empty((*batch, horizon, size - n, size - n))
    P[..., -1, :, :] = (final + final.swapaxes(-1, -2)) / 2
    F, C, *results = (array[(None,) * (4 - array.ndim)] for array in (F, C, K, P, Q_uu))
    problem, step = riccati.sweep(F, C, *results)
    if step < 0 and np.isfinite(P[..., 0, :, :]).all():
        return K, P, Q_uu
    failed = results[-1][problem, step]
    if step < 0 or not np.isfinite(failed).all():
        raise ValueError(
            f"The cost-to-go overflows within a horizon of {horizon}: "
            "A has an unstable mode that B cannot reach"
        )
    where = f"step {step}" + (f" of problem {problem}" if batch else "")
    raise NotPositiveDefinite(
        f"Q_uu = R + BᵀPB must be positive definite, but at {where} its smallest eigenvalue is "
        f"{np.linalg.eigvalsh(failed)[0]:.3g}: check R, Q and the cross term"
    )


def _apply(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return (matrices @ vectors[..., None])[..., 0]
