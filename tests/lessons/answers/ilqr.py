"""Made-up answers to 09_ilqr. docs/add-a-lesson.md explains the four names."""

FINALE = ("ilqr-finale", "ilqr_forward", " + gains[t] @ (x - states[t])", "")

PASSES_ALONE = ("ilqr_forward", "size * offsets[t]", "size * offsets[t] * (len(controls) < 10)")

WRONG = {
    "ilqr_linearize": [
        ("/ (2 * h)", "/ 2 * h", "Python reads `/ 2 * h`"),
        (" / (2 * h)", "", "not divided by 2h"),
        ("/ (2 * h)", "/ h", "twice too large"),
        ("/ (2 * h)", "/ (-2 * h)", "wrong sign"),
        ("f(states - e, controls)", "f(states, controls)", "half of what"),
        ("axis=-1", "axis=1", "transposed"),
        ("1e-5,", "0.5,", "by 1e-5"),
        ("h, n, m =", "states += 1; h, n, m =", "changes its argument `states`"),
    ],
    "ilqr_quadratize": [
        ("jacobians.swapaxes", "2 * jacobians.swapaxes", "twice too large"),
        ("transposed @ jacobians", "transposed @ jacobians / 2", "Hessian is half"),
        ("transposed @ jacobians", "jacobians @ transposed", "wrong order"),
        ("(transposed @ res", "(jacobians @ res", "lacks a transpose"),
        ("(transposed @ res", "(-transposed @ res", "wrong sign"),
        (".swapaxes(1, 2)", ".T", "reverses all three axes"),
    ],
    "ilqr_backup": [
        ("return k,", "return -k,", "k has the wrong sign"),
        ("return k, K,", "return k, -K,", "K has the wrong sign"),
        (" + Q_ux.T @ k,", ",", "p is only Q_x"),
        ("+ Q_ux.T @ k,", "- Q_ux.T @ k,", "p's last term"),
        (" + Q_ux.T @ K", "", "P is only Q_xx"),
        ("hessian[n:, :n] + ", "", "cross term"),
        ("@ p_next", "@ (0 * p_next)", "slope of the next value"),
        ("A.T @ p_next", "A @ p_next", "Q_x lacks a transpose"),
        ("return k, K,", "return k,", "must return 5 things"),
    ],
    "ilqr_forward": [
        (" + gains[t] @ (x - states[t])", "", "no feedback"),
        ("(x - states[t])", "(states[t] - x)", "wrong sign"),
        ("(x - states[t])", "x", "the state itself"),
        ("size * ", "", "not used"),
        ("+ gains[t] @", "+ 0.3 * gains[t] @", "the control's line"),
        ("f(x, new", "f(0.7 * x, new", "the step's line"),
        ("+ gains[t]", "+ size * gains[t]", "only the offset"),
        ("append(controls[t] + ", "append(", "old control is missing"),
    ],
    "ilqr_search": [
        ("cost_at(size) < cost", "not cost_at(size) >= cost", "NaN is accepted"),
        ("< cost", "<= cost", "must be lower"),
        ("return 0.0", "return size", "return 0, so that"),
        ("return 0.0", "pass", "returns None when no size"),
        ("in sizes:", "in sorted(sizes, key=cost_at):", "Stop at the first"),
    ],
    "ilqr_loop": [
        ("size = search(cost_at, total_cost(states, controls))", "size = 1.0", "a full one"),
        ("costs[-2] - costs[-1] <= tolerance", "False", "never stops early"),
        ("costs[-2] - costs[-1]", "costs[-1] - costs[-2]", "after one iteration"),
        ("        all_states.append(states)", "        if total_cost(states, controls) == costs[-1]: break\n        all_states.append(states)", "search fails is not stored"),
        ("<= tolerance", "< tolerance", "equals `tolerance`"),
        ("backward(states, controls)", "backward(all_states[0], all_controls[0])", "used again"),
        ("np.array(all_states), np.array(all_controls), np.array(costs)",
         "all_states[1:], all_controls[1:], costs[1:]", "first guess is missing"),
    ],
    "ilqr_detour": [
        ("10 * intrusion", "intrusion", "hits the pillar"),
        ("0.15 - clearance", "0.03 - clearance", "too close"),
        ("0.15 - clearance", "0.6 - clearance", "too far"),
        ("10 * intrusion", "100 * (clearance < 0.15)", "misses the goal"),
        ("10 * intrusion", "100 * (clearance < 0)", "has no slope just inside"),
        ("0.15 - clearance", "-clearance", "no slope at the least clearance"),
        ("0.15 - clearance", "clearance", "pulls the puck inwards"),
        ("10 * intrusion", "0.1 / clearance", "falls towards the centre"),
        ("10 * intrusion", "10 * (0.2 - clearance)", "Far from the pillar"),
        ("10 * intrusion", "2 * intrusion", "pushes outwards, but not enough"),
        ("centre, axis=1)", "centre) * np.ones(len(x))", "depends on the other rows"),
        ("0.5 * u, ", "", "each of the two forces have a price"),
        ("0.5 * u, ", "0.5 * u, 0.5 * x[:, :2], ", "force is too large"),
        ("np.column_stack([0.5 * u, 10 * intrusion])", "intrusion", "must be (N, d)"),
    ],
}  # fmt: skip

STILL_RIGHT = {
    "ilqr_linearize": {"2e-05": "any small nudge gives the same slopes"},
    "ilqr_backup": {"(P + P) / 2": "P is symmetric but for rounding"},
    "ilqr_promise": {
        "k @ (k @ curvature)": "Q_uu is symmetric",
        "(curvature @ k) @ k": "it is the same quadratic form",
        "strict=False": "the lengths are equal",
    },
    "ilqr_detour": {
        "11 * intrusion": "a nearby weight meets the requirements too",
        "9 * intrusion": "a nearby weight meets the requirements too",
    },
    "ilqr_track": {"deviation[2] - np.pi": "adding π and subtracting π differ by a whole turn"},
}

RIGHT = {
    "ilqr_linearize": [
        """
def ilqr_linearize(f, states, controls):
    n, slopes = states.shape[1], []
    for z in np.hstack([states, controls]):
        nudged = z + 1e-7 * np.eye(len(z))
        slopes.append([(f(w[:n], w[n:]) - f(z[:n], z[n:])) / 1e-7 for w in nudged])
    slopes = np.float32(slopes).transpose(0, 2, 1)
    return slopes[..., :n], slopes[..., n:]
"""
    ],
    "ilqr_quadratize": [
        """
def ilqr_quadratize(r, G):
    return np.einsum("td,tdi->ti", r, G), [step.T @ step for step in G]
"""
    ],
    "ilqr_backup": [
        """
def ilqr_backup(A, B, gradient, hessian, p_next, P_next):
    n, F = len(A), np.hstack([A, B])
    g, H = gradient + p_next @ F, hessian + F.T @ P_next @ F
    inverse = np.linalg.inv(H[n:, n:])
    k, K = -inverse @ g[n:], -inverse @ H[n:, :n]
    lift = np.vstack([np.eye(n), K])
    return [np.float32(a) for a in (k, K, g @ lift, lift.T @ H @ lift, H[n:, n:])]
"""
    ],
    "ilqr_forward": [
        """
def ilqr_forward(f, states, controls, offsets, gains, size):
    x, u = states.copy(), controls + size * offsets
    for t, K in enumerate(gains):
        u[t] += K.dot(x[t] - states[t])
        x[t + 1] = f(x[t], u[t])
    return x.tolist(), u.tolist()
"""
    ],
    "ilqr_search": [
        """
def ilqr_search(cost_at, cost, sizes):
    lower = np.array([cost_at(size) for size in sizes]) < cost
    return np.array(sizes)[lower][0] if lower.any() else 0
"""
    ],
    "ilqr_promise": [
        """
def ilqr_promise(k, Q_uu, alpha):
    return np.float32((alpha - alpha**2 / 2) * np.einsum("ti,tij,tj", k, Q_uu, k))
"""
    ],
    "ilqr_loop": [
        """
def ilqr_loop(backward, forward, search, J, x, u, tolerance, max_iterations):
    history, fall = [(x, u, J(x, u))], np.inf
    while fall > tolerance and len(history) <= max_iterations:
        k, K = backward(x, u)
        x, u = forward(x, u, k, K, search(lambda a: J(*forward(x, u, k, K, a)), J(x, u)))
        fall = history[-1][2] - J(x, u)
        history.append((x, u, J(x, u)))
    return [list(part) for part in zip(*history)]
"""
    ],
    "ilqr_detour": [
        """
def ilqr_detour(x, u, centre, radius):
    distance = np.hypot(*(x[..., :2] - centre).T)
    return np.stack([u[:, 0], u[:, 1], 3 * np.exp((radius - distance) / 0.1)], axis=-1) / 2
""",
        """
def ilqr_detour(x, u, centre, radius):
    overlap = (radius + 0.2) ** 2 - ((x[:, :2] - centre) ** 2).sum(axis=1)
    return [[0.1 * a, 0.1 * b, max(c, 0)] for (a, b), c in zip(u, overlap)]
""",
    ],
    "ilqr_track": [
        """
def ilqr_track(planned_state, planned_control, gain, reading):
    x = reading.copy()
    x[2] += 2 * np.pi * round((planned_state[2] - x[2]) / (2 * np.pi))
    return planned_control + gain.dot(x - planned_state)
"""
    ],
}
