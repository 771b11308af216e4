"""Made-up answers to 02_gridworlds. docs/add-a-lesson.md explains the names."""

FINALE = ("gridworlds-finale", "grid_q_update", "Q[s_next].max()", "Q[s_next].mean()")

PASSES_ALONE = ("grid_q", "(P @ V)", "(P[..., :10] @ V[:10])")

WRONG = {
    "grid_evaluate": [
        ("(policy[:, :, None] * P).sum(axis=1)", "P[np.arange(len(P)), policy.argmax(1)]; R_pi = R[np.arange(len(P)), policy.argmax(1)]", "likeliest action"),
        ("(policy[:, :, None] * P).sum(axis=1)", "P.mean(axis=1); R_pi = R.mean(axis=1)", "policy is ignored"),
        ("(policy * R).sum(axis=1)", "R.mean(axis=1)", "rewards are averaged"),
        ("gamma * P_pi", "gamma * P_pi.T", "transposed"),
        ("np.linalg.solve", "np.dot", "solve the system"),
        ("- gamma", "+ gamma", "wrong sign"),
        ("np.eye(len(R))", "1", "identity"),
    ],
    "grid_q": [
        ("gamma * (P @ V)", "P @ V", "discount γ is missing"),
        ("R + gamma * (P @ V)", "gamma * (R + P @ V)", "discounted too"),
        ("(P @ V)", "V[:, None]", "state that you are in"),
        ("(P @ V)", "np.einsum('tas,t->sa', P, V)", "first axis"),
        ("(P @ V)", "V[P.argmax(axis=2)]", "likeliest"),
        ("R + gamma * (P @ V)", "(R + gamma * (P @ V)).max(axis=1)", "whole (S, A) table"),
        ("return R + gamma * (P @ V)", "R += gamma * (P @ V); return R", "changes its argument `R`"),
    ],
    "grid_greedy": [
        ("<= 1e-9", "== 0", "rounding"),
        ("best / best.sum(axis=1, keepdims=True)", "np.eye(Q.shape[1])[Q.argmax(axis=1)]", "Share it equally"),
        ("best / best.sum(axis=1, keepdims=True)", "best", "more than 1"),
        ("Q.max(axis=1, keepdims=True) - Q", "Q - Q.min(axis=1, keepdims=True)", "maximised"),
        ("epsilon / Q.shape[1] + (1 - epsilon) * shares", "shares", "ε is not used"),
        ("epsilon / Q.shape[1] + (1 - epsilon) *", "(1 - epsilon) / Q.shape[1] + epsilon *", "swapped"),
    ],
    "grid_policy_iteration": [
        ("np.allclose(improved, policy)", "True", "only once"),
        ("policy = improved", "pass", "has not stopped"),
        ("gamma), 0.0)", "gamma), 0.1)", "ε of 0"),
        ("return improved", "return V", "Return the policy"),
        ("np.allclose(improved, policy)", "(improved == policy).any()", "in any state"),
        ("backup(P, R, V, gamma)", "backup(P, R, V, 0)", "can still be improved"),
    ],
    "grid_value_iteration": [
        ("change * gamma / (1 - gamma)", "change", "too soon"),
        ("np.abs(V_new - V)", "(V_new - V)", "absolute size"),
        ("V).max()", "V).min()", "largest over the states"),
        ("change = np.abs", "V = V_new; change = np.abs", "after one sweep"),
        (".max(axis=1)", ".mean(axis=1)", "largest of its Q-values"),
        ("return V_new", "return V", "newest"),
        ("return V_new", "return backup(P, R, V, gamma)", "This is Q"),
        ("V = V_new", "pass", "has not stopped"),
        ("np.abs(V_new - V).max()", "abs((V_new - V).max())", "absolute size"),
        ("gamma / (1 - gamma)", "(1 - gamma)", "sweeps are right"),
    ],
    "grid_from_log": [
        ("t_next != 0", "_ != 3", "cannot happen"),
        ("done or t_next != 0", "not done and t_next != 0", "never reach `update`"),
        ("s_next, done, alpha", "s_next, False, alpha", "whether the game ended"),
        ("a, r, s_next, done, alpha", "a, r + 1, s_next, done, alpha", "did not earn"),
        ("Q[s, a] = update", "update", "stored in Q[s, a]"),
    ],
    "grid_q_update": [
        ("r if done else ", "", "`done` is ignored"),
        ("gamma * ", "", "discount"),
        ("Q[s_next].max()", "Q[s_next, a]", "repeats action"),
        ("Q[s_next].max()", "Q[s].max()", "state that was left"),
        ("Q[s_next].max()", "Q.max()", "whole table"),
        ("(target - Q[s, a])", "target", "gap from the old value"),
        ("Q[s, a] + alpha", "alpha", "only the change"),
    ],
    "grid_deadline": [
        ("reversed(range(steps))", "range(steps)", "reverse order"),
        ("R + P @ V", "R", "same policy"),
        ("R + P @ V", "R + 0.9 * P @ V", "no discount"),
        ("Q.max(axis=1)", "Q.mean(axis=1)", "best values"),
        ("plan[t], V = Q.argmax(axis=1)", "plan[t], V = Q.max(axis=1)", "action numbers"),
        ("V = np.zeros", "V = np.ones", "time left matters"),
    ],
    "grid_reward": [
        ("task[:, None] + bonus", "task[:, None] + 0 * bonus", "hasty robot may leave"),
        ("task[:, None] + bonus", "task[:, None] + 2 * (P @ distance < distance[:, None]) + 0.5", "never reaches G"),
        ("1000.0", "5.0", "walk into a trap"),
        ("distance[:, None] - 0.99 * (P @ distance)", "-(P @ distance)", "patient robot may leave"),
        ("task[:, None] + bonus", "1 / (1 + P @ distance) - 1000 * traps[:, None]", "never reaches G"),
        ("1000.0", "1e15", "within ±1,000,000"),
    ],
}  # fmt: skip

STILL_RIGHT = {
    "grid_greedy": {
        "< 1e-09": "Rounding errors are far below either threshold.",
        "<= 2e-09": "Rounding errors are far below either threshold.",
    },
    "grid_value_iteration": {
        "V = np.ones": "A contraction converges from any start.",
        "< tol": "At worst it makes one more sweep.",
        "if change / (1 - gamma)": "This bound is larger, so it only stops later.",
    },
    "grid_deadline": {"plan = np.ones": "Every row is overwritten."},
    "grid_reward": {
        "task = -2.0": "Any cost of a step that is far below that of a trap will do.",
        "2000.0": "A trap need only be worse than every detour.",
        "- (P @ distance)": "That adds a hundredth of the distance, too little to change a route.",
    },
    "grid_from_log": {"Q = np.ones": "Q-learning forgets its first table."},
}

RIGHT = {
    "grid_evaluate": [
        """
def grid_evaluate(P, R, policy, gamma):
    V = np.zeros(len(R), dtype=np.float32)
    for _ in range(1500):
        V = (policy * (R + gamma * P @ V)).sum(axis=1).astype(np.float32)
    return V
""",
        """
def grid_evaluate(P, R, policy, gamma):
    inverse = np.linalg.inv(np.identity(len(P)) - gamma * np.einsum("sa,sat->st", policy, P))
    return list(inverse @ np.einsum("sa,sa->s", policy, R))
""",
    ],
    "grid_q": [
        """
def grid_q(P, R, V, gamma):
    return [[r + gamma * sum(p * V) for p, r in zip(P[s], R[s])] for s in range(len(R))]
"""
    ],
    "grid_greedy": [
        """
def grid_greedy(Q, epsilon):
    policy = np.full(Q.shape, epsilon / Q.shape[1], dtype=np.float32)
    for s, row in enumerate(Q):
        best = np.flatnonzero(np.isclose(row, max(row)))
        policy[s, best] += (1 - epsilon) / len(best)
    return policy
"""
    ],
    "grid_policy_iteration": [
        """
def grid_policy_iteration(evaluate, backup, greedy, P, R, gamma):
    Q, V = R, np.full(len(R), -np.inf)
    while (Q.max(axis=1) > V + 1e-9).any():
        policy = np.eye(R.shape[1])[Q.argmax(axis=1)]
        V = evaluate(P, R, policy, gamma=gamma)
        Q = backup(P, R, V, gamma)
    return policy
""",
    ],
    "grid_value_iteration": [
        """
def grid_value_iteration(backup, P, R, gamma, tol):
    V, bound = R.max(axis=1), gamma * np.abs(R).max() / (1 - gamma)
    while bound > tol:
        V, bound = np.max(backup(P, R, V, gamma), axis=1), gamma * bound
    return V.astype(np.float32)
"""
    ],
    "grid_q_update": [
        """
def grid_q_update(Q, s, a, r, s_next, done, alpha, gamma):
    return float((1 - alpha) * Q[s][a] + alpha * (r + gamma * (1 - done) * max(Q[s_next])))
"""
    ],
    "grid_reward": [
        """
def grid_reward(P, distance, traps):
    return (100.0 * (distance == 0) - 500.0 * traps)[:, None] - 1e-4 * (P @ distance)
""",
        """
def grid_reward(P, distance, traps):
    closer = P @ distance < distance[:, None]
    return np.where(traps[:, None], -1e6, np.where(closer, -1, -1.5)).tolist()
""",
    ],
    "grid_from_log": [
        """
def grid_from_log(update, log, shape, alpha, gamma):
    Q = np.zeros(shape)
    for _ in range(3):
        for i, (t, s, a, r, done) in reversed(list(enumerate(log))):
            if done:
                Q[s, a] += alpha * (r - Q[s, a])
            elif i + 1 < len(log) and log[i + 1][0] == t + 1:
                Q[s, a] += alpha * (r + gamma * max(Q[log[i + 1][1]]) - Q[s, a])
    return Q
"""
    ],
    "grid_deadline": [
        """
def grid_deadline(P, R, steps):
    Q, rows = R, []
    for _ in range(steps):
        rows.insert(0, [max(range(len(q)), key=lambda a: (q[a], a)) for q in Q])
        Q = R + np.einsum("sat,t->sa", P, Q.max(axis=1))
    return rows
"""
    ],
}
