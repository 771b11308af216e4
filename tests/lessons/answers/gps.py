"""Made-up answers to 10_gps. docs/add-a-lesson.md explains the four names."""

# test_gps_claims.py spoils each of the six functions that train the network, the loop among them.
FINALE = ("gps-finale", "gps_backward", "duals[t] * np", "0 * np")

PASSES_ALONE = ("gps_loop", "rate * np", "rate * (count < 10) * np")

WRONG = {
    "gps_marginal": [
        ("f_x + f_u @ K", "f_x", "feedback is left out"),
        ("closed_loop @ S @ closed_loop.T", "f_x @ S @ f_x.T + f_u @ K @ S @ K.T @ f_u.T", "taken as independent"),
        ("f_x + f_u @ K", "f_x - f_u @ K", "wrong sign"),
        (" + f_u @ A @ f_u.T", "", "own noise, A, is left out"),
        ("f_u @ A @", "f_u @ A @ A @", "do not square"),
        (" + noise", "", "world's noise"),
        ("closed_loop @ S @ closed_loop.T", "closed_loop.T @ S @ closed_loop", "wrong side"),
    ],
    "gps_backward": [
        ("duals[t] * np", "0 * np", "plain iLQR"),
        ("duals[t] * np", "np", "multipliers are not used"),
        ("np.linalg.inv(A[t])", "A[t]", "inverse of A"),
        ("    n, steps", "    J = 0 * J\n    n, steps", "Jacobian is left out"),
        ("    n, steps", "    d = -d\n    n, steps", "d has the wrong sign"),
        (" - J[t].T @ W @ d[t]", "", "missing from Q_x."),
        ("K, plain_Q_uu))", "K, plain_Q_uu + W))", "own step's KL term"),
    ],
    "gps_loop": [
        ("duals + rate", "duals - rate", "multipliers fall"),
        ("rate * ", "", "not used"),
        ("measure(q, student) for", "measure(q, student).mean(keepdims=True) for", "rise alike"),
        ("student = teach(student, teachers, duals)", "measure = partial(lambda f, old, q, _: f(q, old), measure.args[0] if history else measure, student)\n        student = teach(student, teachers, duals)", "from before the policy step"),
        ("duals = duals + ", "duals += ", "changes its argument"),
    ],
    "gps_price_rule": [
        ("np.where(divergences > 0.001, 2 * duals, duals)", "duals + 100 * divergences", "still disagree"),
        ("np.where(divergences > 0.001, 2 * duals, duals)", "duals + 1e6 * divergences", "too far from its best"),
        ("np.where(divergences > 0.001, 2 * duals, duals)", "10 * duals", "too far from its best"),
        ("2 * duals", "1.2 * duals", "still disagree"),
        ("2 * duals", "-duals", "positive and finite"),
    ],
    "gps_variance": [
        ("+ root", "- root", "negative root"),
        ("(1 - dual + root)", "(dual - 1 + root)", "middle coefficient"),
        ("(2 * Q_uu)", "2 * Q_uu", "a product and a quotient"),
        ("(2 * Q_uu)", "2", "leading coefficient"),
        ("return (", "return (lambda a, b: np.sqrt(a / b))(1 - dual + root, 2 * Q_uu) or (", "standard deviation"),
    ],
    "gps_policy_loss": [
        ("mean() / 2", "mean()", "½ is missing"),
        ("each.mean()", "each.sum()", "sum over the examples"),
        (".sum(dim=(1, 2))", "", "also averages"),
        ("torch.bmm(weights, errors)", "errors", "not used"),
        ("bmm(weights,", "bmm(weights.inverse(),", "inverted"),
        ("torch.bmm(weights, errors)", "weights.diagonal(0, 1, 2)[..., None] * errors", "diagonals"),
        ("each.mean()", "each.mean().item()", "no gradient"),
    ],
}  # fmt: skip

STILL_RIGHT = {
    "gps_backward": {
        "d[t] @ W": "W is symmetric.",
        "strict=False": "Every step has three results.",
    },
    "gps_local_covariance": {
        "@ (x - mean)": "A dot product does not depend on the order.",
        "strict=False": "The arrays have one length.",
    },
    "gps_loop": {"strict=False": "There is one row for each teacher."},
    "gps_price_rule": {
        ">= 0.001": "No KL equals the threshold.",
        "3 * duals": "Tripling reaches the goal too.",
    },
    "gps_exact_fit": {
        "x_hat @ K": "A dot product does not depend on the order.",
        "strict=False": "The arrays have one length.",
    },
}

RIGHT = {
    "gps_marginal": [
        """
def gps_marginal(S, f_x, f_u, K, A, noise):
    joint, F = np.block([[S, S @ K.T], [K @ S, K @ S @ K.T + A]]), np.hstack([f_x, f_u])
    return (F @ joint @ F.T + noise).tolist()
"""
    ],
    "gps_disagreement": [
        """
def gps_disagreement(d, K, J, S, noise):
    columns = np.column_stack([d, (K - J) @ np.linalg.cholesky(S)])
    return noise + columns @ columns.T
"""
    ],
    "gps_variance": [
        """
def gps_variance(Q_uu, M, dual):
    return max(np.roots([Q_uu, dual - 1, -dual * M]))
"""
    ],
    "gps_policy_loss": [
        """
def gps_policy_loss(means, targets, weights):
    e = (targets - means).float()
    return 0.5 * torch.einsum("ni,nij,nj->", e, weights.float(), e) / len(e)
"""
    ],
    "gps_backward": [
        """
def gps_backward(f_x, f_u, g, H, p, P, d, J, A, duals):
    (T, n, m), found = f_u.shape, []
    for t in range(T - 1, -1, -1):
        F, G = np.hstack([f_x[t], f_u[t]]), np.hstack([-J[t], np.eye(m)])
        pull, plain = duals[t] * np.linalg.solve(A[t], G).T, H[t] + F.T @ P @ F
        slope, curve = g[t] + F.T @ p + pull @ d[t], plain + pull @ G
        k, K = (-np.linalg.inv(curve[n:, n:]) @ b for b in (slope[n:], curve[n:, :n]))
        closed = np.vstack([np.eye(n), K])
        p, P = closed.T @ slope, closed.T @ curve @ closed
        found.insert(0, (k, K, plain[n:, n:]))
    return [list(part) for part in zip(*found)]
"""
    ],
    "gps_local_covariance": [
        """
def gps_local_covariance(x, means, tube, covariances, duals):
    marginals = torch.distributions.MultivariateNormal(torch.tensor(means), torch.tensor(tube))
    shares = torch.softmax(marginals.log_prob(torch.tensor(x)) + torch.tensor(duals).log(), dim=0)
    return torch.einsum("t,tij->ij", shares, torch.tensor(covariances).inverse()).inverse()
"""
    ],
    "gps_loop": [
        """
def gps_loop(teachers, student, duals, improve, teach, measure, rate, count):
    history = []
    while len(history) < count:
        teachers, duals = list(teachers), duals.copy()
        for b in range(len(teachers)):
            teachers[b] = improve(teachers[b], student, duals[b])
        student = teach(student, teachers, duals)
        for b, teacher in enumerate(teachers):
            duals[b] += rate * measure(teacher, student)
        history.append([teachers, student, duals])
    return history
"""
    ],
    "gps_price_rule": [
        "def gps_price_rule(duals, divergences):\n    return [1.6 * dual for dual in duals]",
        "def gps_price_rule(duals, divergences):\n    return duals * (1 + np.minimum(300 * divergences, 1.5)) + 1",
        """
def gps_price_rule(duals, divergences):
    share = np.sqrt(2 * divergences)
    stiffness = duals * share / (1 - share)
    return np.maximum(1.5 * duals, stiffness / 2)
""",
    ],
    "gps_exact_fit": [
        """
def gps_exact_fit(states, controls, gains, tube, weights, C):
    rows, labels = [], []
    for x, u, K, S, W in zip(states, controls, gains, tube, weights):
        axes = np.sqrt(len(x)) * np.linalg.cholesky(S).T
        for dx in (*axes, *-axes):
            rows.append(np.sqrt(W) * np.append(C @ (x + dx), 1))
            labels.append(np.sqrt(W) * (u + K @ dx))
    return np.linalg.lstsq(np.array(rows), np.array(labels))[0]
"""
    ],
}
