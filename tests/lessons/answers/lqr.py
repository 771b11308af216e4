"""Made-up answers to 08_lqr. docs/add-a-lesson.md explains the four names."""

FINALE = ("lqr-finale", "lqr_backup", "K = -np", "K = -0.01 * np")

PASSES_ALONE = ("lqr_sweep", "np.array(gains[::-1])", "np.array(gains[::-1]) * (horizon < 100)")

WRONG = {
    "lqr_rollout": [
        ("append(K @", "append(-K @", "wrong sign"),
        ("append(K @", "append(gains[0] @", "first gain"),
        ("append(K @", "append(0.3 * K @", "the control's line"),
        ("append(A @", "append(0.7 * A @", "the step's line"),
        ("in gains:", "in gains[::-1]:", "reverse order"),
        ("np.array(states)", "np.array(states[:-1])", "last state is missing"),
        ("A @ states[-1]", "states[-1] @ A", "transposed"),
    ],
    "lqr_backup": [
        ("return K,", "return -K,", "wrong sign"),
        ("K = -np", "K = np", "minus sign is missing"),
        ("np.linalg.solve(Q_uu, Q_ux)", "Q_ux / Q_uu", "divides Q_ux by Q_uu entry by entry"),
        ("np.linalg.solve(Q_uu, Q_ux)", "Q_uu**-1 @ Q_ux", "inverted entry by entry"),
        ("np.linalg.solve(Q_uu, Q_ux)", "np.linalg.inv(Q_uu) * Q_ux", "multiplies Q_ux entry"),
        ("np.linalg.solve(Q_uu, Q_ux)", "Q_uu @ Q_ux", "needs the inverse"),
        ("solve(Q_uu,", "solve(R,", "Q_uu is only R"),
        ("B.T @ P_next @ A", "B.T @ P_next", "lacks its factor A"),
        ("B.T @ P_next @ A", "B.T @ A", "lacks its factor P_next"),
        ("B.T @ P_next @ B", "B.T @ B", "between Bᵀ and B"),
        ("@ P_next @", "@ Q @", "Q stands where P_next belongs"),
        ("A.T @ P_next @ A", "P_next", "two factors A"),
        ("Q_xx + Q_ux.T @ K", "Q + K.T @ R @ K + (A - B @ K).T @ P_next @ (A - B @ K)", "A - BK"),
        ("(P + P.T) / 2", "P / 2", "factor of 2"),
        ("(P + P.T) / 2", "P_next", "as it came"),
        ("Q_xx = Q + ", "Q_xx = ", "lacks this step's own state cost"),
        ("Q_uu = R + ", "Q_uu = ", "lacks R"),
        ("+ Q_ux.T @ K", "- Q_ux.T @ K", "must lower the cost"),
        (" + Q_ux.T @ K", "", "doing nothing"),
        ("Q_xx + Q_ux.T @ K", "Q + (A + B @ K).T @ P_next @ (A + B @ K)", "cost of the control"),
        ("A.T @ P_next @ A", "A @ P_next @ A.T", "transpose is on the wrong A"),
        ("np.linalg.solve(Q_uu, Q_ux)", "Q_ux / np.diag(Q_uu)[:, None]", "Only the diagonal"),
        ("solve(Q_uu,", "solve(Q_uu + 1e-6 * np.eye(len(R)),", "nothing added"),
        ("B.T @ P_next @ B", "B @ P_next @ B.T", "shapes do not fit"),
        ("return K, (P + P.T) / 2", "return P, K", "swapped"),
        ("return K, (P + P.T) / 2", "return K", "must return 2 things"),
        ("Q_xx = Q + ", "Q_xx = Q; Q_xx += ", "changes its argument `Q`"),
        ("K, (P + P.T) / 2", "__import__('lib.lqr').lqr.backup(A, B, Q, R, P_next)", "earns nothing"),
    ],
    "lqr_sweep": [
        ("[::-1]", "", "order that you computed"),
        ("append(P)", "append(0.7 * P)", "value_hessians[2] is not the backup"),
        ("[Q_final]", "[Q]", "starts from Q"),
        ("hessians[::-1]", "hessians[:0:-1]", "P_T is missing"),
        ("hessians[-1]", "Q_final", "Every backup starts"),
        ("range(horizon)", "range(horizon - 1)", "one backup too few"),
    ],
    "lqr_value": [
        (" / 2", "", "factor ½ is missing."),
        (" + u @ R @ u", "", "controls are not charged"),
        ("@ Q_final @", "@ Q @", "charged with Q."),
        ("np.cumsum(costs[::-1])[::-1]", "np.cumsum(costs)", "costs so far"),
        ("np.cumsum(costs[::-1])[::-1]", "np.array(predicted)", "repeats the prediction"),
    ],
    "lqr_prices": [
        ("[3.0, 1.0, 100.0, 100.0]", "[1, 1, 1, 1]", "too late"),
        ("[3.0, 1.0, 100.0, 100.0]", "[2, 1, 1, 1]", "leans too far"),
        ("[3.0, 1.0, 100.0, 100.0]", "[1, 0, 300, 300]", "overshoots"),
        ("[3.0, 1.0, 100.0, 100.0]", "[10, 1, 3000, 100]", "force is too large"),
        ("[3.0, 1.0, 100.0, 100.0]", "[0, 1, 1, 1]", "position has no price"),
        ("[3.0, 1.0, 100.0, 100.0]", "[1, -1, 1, 1]", "negative cost"),
        ("np.eye(1)", "np.zeros((1, 1))", "R must be positive"),
        ("np.eye(1)", "1.0", "shape of R"),
    ],
    "lqr_gentle": [
        ("[[A, B]", "[[A, 0 * B]", "feel the whole control"),
        ("[B, np.eye(m)]", "[B, 0 * np.eye(m)]", "remember the control"),
        (", R]]", ", 0 * R]]", "both parts"),
        ("Q_new, W\n", "Q_new, W + R\n", "for nothing else"),
    ],
}  # fmt: skip

SAME_FORM = "it is the same quadratic form"
STILL_RIGHT = {
    "lqr_backup": {"(P + P) / 2": "P is symmetric but for rounding"},
    "lqr_value": {
        "strict=False": "the lengths are equal",
        **dict.fromkeys(["x @ (x @ ", "u @ (u @ R)", "@ (states[-1] @ Q_final)"], SAME_FORM),
        **dict.fromkeys([" @ x) @ x", "(R @ u) @ u", "(Q_final @ states[-1]) @"], SAME_FORM),
    },
    "lqr_gusts": {
        "start @ (start @ ": SAME_FORM,
        " @ start) @ start": SAME_FORM,
        "strict=False": "the lengths are equal",
        "covariance @ P": "a trace is the same for both orders of a product",
    },
    "lqr_prices": dict.fromkeys(
        ["3.0, 2.0, 100.0", "1.0, 200.0, 100.0", "100.0, 200.0"],
        "these prices meet the requirements too",
    ),
}

RIGHT = {
    "lqr_gusts": [
        """
def lqr_gusts(P, gusts, start):
    second_moments = np.concatenate([[np.outer(start, start)], gusts])
    return 0.5 * (P * second_moments).sum()
"""
    ],
    "lqr_hold": [
        """
def lqr_hold(A, B, K, goal, x):
    wanted = goal + (A + B @ K) @ (x - goal)
    return list(np.linalg.pinv(B) @ (wanted - A @ x))
"""
    ],
    "lqr_prices": [
        "def lqr_prices(): return np.diag([1, 0, 80, 0]), [[1]]",
        "def lqr_prices(): return np.diag([30, 10, 0, 1000]), [[10]]",
        "def lqr_prices(): return np.diag([1, 0.3, 30, 10]), [[0.8]]",
    ],
    "lqr_rollout": [
        """
def lqr_rollout(A, B, gains, start):
    states = [start]
    for K in gains:
        states.append((A + B @ K) @ states[-1])
    return states, np.einsum("tij,tj->ti", gains, states[:-1])
"""
    ],
    "lqr_backup": [
        """
def lqr_backup(A, B, Q, R, P_next):
    K = -np.linalg.inv(R + B.T @ P_next @ B) @ B.T @ P_next @ A
    closed = A + B @ K
    return K, Q + K.T @ R @ K + closed.T @ P_next @ closed
""",
        """
def lqr_backup(*matrices):
    A, B, Q, R, P = (M.astype(np.float32) for M in matrices)
    K = np.linalg.solve(R + B.T @ P @ B, -B.T @ P @ A)
    return [K, Q + A.T @ P @ (A + B @ K)]
""",
    ],
    "lqr_sweep": [
        """
def lqr_sweep(backup, A, B, Q, R, Q_final, horizon):
    K, P = np.empty((horizon, *B.T.shape)), np.empty((horizon + 1, *A.shape))
    P[horizon] = Q_final
    for t in reversed(range(horizon)):
        K[t], P[t] = backup(A, B, Q, R, P_next=P[t + 1])
    return K, P
"""
    ],
    "lqr_value": [
        """
def lqr_value(P, x, u, Q, R, Q_final):
    paid = [0.5 * x[-1] @ Q_final @ x[-1]]
    for t in range(len(u) - 1, -1, -1):
        paid.insert(0, paid[0] + 0.5 * x[t] @ Q @ x[t] + 0.5 * u[t] @ R @ u[t])
    return 0.5 * np.einsum("ti,tij,tj->t", x, P, x), paid
"""
    ],
    "lqr_gentle": [
        """
def lqr_gentle(A, B, Q, R, W):
    from scipy.linalg import block_diag
    n, m = B.shape
    A_new = np.eye(n + m)
    A_new[:n] = np.hstack([A, B])
    return A_new, A_new[:, n:], block_diag(Q, R), W
"""
    ],
}
