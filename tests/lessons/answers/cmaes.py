"""Made-up answers to 04_cmaes. docs/add-a-lesson.md explains the four names."""

FINALE = ("cmaes-finale", "cmaes_weights", "np.argsort(costs)", "np.argsort(np.roll(costs, 1))")

PASSES_ALONE = (
    "cmaes_weights",
    "np.argsort(costs)",
    "np.argsort(np.roll(costs, len(costs) == 12))",
)

WRONG = {
    "cmaes_weights": [
        ("np.argsort(costs)", "np.argsort(-costs)", "Rank 1 is the cheapest"),
        ("np.argsort(np.argsort(costs))", "np.argsort(costs)", "each sample's rank"),
        ("np.argsort(np.argsort(costs))", "np.arange(len(costs))", "sorted order"),
        ("- penalty *", "+ penalty *", "minus sign"),
        ("- penalty *", "-", "sum to -1"),
        ("- penalty *", "- 0 *", "no weight"),
    ],
    "cmaes_path": [
        (" * size", "", "size is missing"),
        (" * size", " * len(weights)", "K is used"),
        ("weights.clip(min=0)", "weights", "negative weights take part"),
        ("(1 - rate) * path", "path", "does not fade"),
    ],
    "cmaes_covariance": [
        ("np.outer(path, path)", "path @ path.T", "one number"),
        ("c_1 * rank_one + c_mu", "c_mu * rank_one + c_1", "swapped"),
        ("weights.sum() * C", "C", "sum to 1"),
        ("c_1 * rank_one + ", "", "rank-one term is missing"),
        ("rank_one = ", "weights = weights.clip(min=0); rank_one = ", "dropped"),
        ("return C + ", "C += 0 * C + ", "changes its argument"),
    ],
    "cmaes_loop": [
        ("extend(p_sigma, z,", "extend(p_sigma, y,", "built from the steps"),
        ("extend(p_c, y,", "extend(p_c, z,", "built from the draws"),
        ("w.clip(min=0) @ y", "w @ y", "negative weights move the mean"),
        ("c_sigma, c_c, r =", "c_c, c_sigma, r =", "each other's rates"),
        ("w = weigh(", "p_c = p_sigma = np.zeros(n); w = weigh(", "must carry over"),
        ("[mean], [sigma**2 * C]", "[], []", "first mean and covariance are missing"),
    ],
    "cmaes_score": [
        ("np.argsort(order)", "np.where(violations > 0, np.inf, costs)", "infeasible samples ranked"),
        ("np.argsort(order)", "costs + 1000 * violations", "cheap, but infeasible"),
        ("np.argsort(order)", "violations", "ends feasible, but not at the best"),
        ("np.argsort(order)", "costs + 1e15 * violations", "infeasible samples ranked"),
        ("np.argsort(order)", "np.where(violations > 0, violations, costs)", "better score than a feasible one"),
        ("np.argsort(order)", "np.where(violations > 0, 1e30, costs)", "Infeasible samples get equal"),
        ("np.argsort(order)", "np.where(violations > 0, costs.max() + violations, costs)", "are NaN"),
        ("np.argsort(order)", "-np.argsort(order)", "larger of two violations"),
        ("np.argsort(order)", "order", "indices in a good order"),
        ("np.argsort(order)", "violations > 0", "equal scores"),
        ("(costs, violations))", "(-costs, violations))", "dearer of two feasible"),
    ],
}  # fmt: skip

RIGHT = {
    "cmaes_weights": [
        """
def cmaes_weights(costs, penalty):
    raw = [np.log((len(costs) + 1) / (2 * sum(costs <= cost))) for cost in costs]
    plus, minus = sum(r for r in raw if r > 0), -sum(r for r in raw if r < 0)
    return [r / plus if r > 0 else r * penalty / minus for r in raw]
"""
    ],
    "cmaes_path": [
        """
def cmaes_path(path, steps, weights, rate):
    w, y = weights[weights > 0], steps[weights > 0]
    step = np.average(y, axis=0, weights=w) / np.linalg.norm(w)
    return (path - rate * path + (1 - (1 - rate) ** 2) ** 0.5 * step).astype(np.float32)
"""
    ],
    "cmaes_covariance": [
        """
def cmaes_covariance(C, path, steps, weights, c_1, c_mu):
    new = (1 - c_1) * C + c_1 * path[:, None] * path
    for w, y in zip(weights, steps):
        new += c_mu * w * (np.outer(y, y) - C)
    return new
"""
    ],
    "cmaes_fold": [
        """
def cmaes_fold(samples, low, high):
    while ((samples < low) | (samples > high)).any():
        samples = np.where(samples < low, 2 * low - samples, samples)
        samples = np.where(samples > high, 2 * high - samples, samples)
    return samples.astype(np.float32)
"""
    ],
    "cmaes_signal": [
        """
def cmaes_signal(drift, size, rate, generations):
    mean, variance, a = 0 * drift, 0.0, (rate * (2 - rate) * size) ** 0.5
    for _ in range(generations):
        mean, variance = (1 - rate) * mean + a * drift, (1 - rate) ** 2 * variance + a**2 / size
    return sum(m**2 + variance for m in mean)
"""
    ],
    "cmaes_loop": [
        """
def cmaes_loop(cost, weigh, extend, reshape, mean, sigma, draws, rates, usual):
    G, K, n = draws.shape
    M, S, C = np.tile(mean, (G + 1, 1)), np.full(G + 1, sigma), np.tile(np.eye(n), (G + 1, 1, 1))
    ps, pc = np.zeros((2, n))
    for g in range(G):
        steps = (np.linalg.cholesky(C[g]) @ draws[g].T).T
        w = weigh(cost(M[g] + S[g] * steps))
        ps, pc = extend(ps, draws[g], w, rates[0]), extend(pc, steps, w, rates[1])
        C[g + 1] = reshape(C[g], pc, steps, draws[g], w)
        S[g + 1] = S[g] * np.exp(rates[2] * (np.sqrt(ps @ ps) - usual) / usual)
        M[g + 1] = M[g] + S[g] * w[w > 0] @ steps[w > 0]
    return M, S[:, None, None] ** 2 * C
"""
    ],
    "cmaes_paired": [
        """
def cmaes_paired(path, steps, weights, rate):
    w = np.maximum(weights, 0)
    correlations = np.kron([[1, -1], [-1, 1]], np.eye(len(w) // 2))
    return (1 - rate) * path + (w @ steps) * np.sqrt((1 - (1 - rate) ** 2) / (w @ correlations @ w))
"""
    ],
    "cmaes_score": [
        """
def cmaes_score(costs, violations):
    dearest = max((c for c, v in zip(costs, violations) if v == 0), default=0)
    return [dearest + v if v > 0 else c for c, v in zip(costs, violations)]
""",
        """
def cmaes_score(costs, violations):
    return np.nan_to_num(costs) + 1e15 * violations
""",
    ],
}

STILL_RIGHT = {
    "cmaes_signal": {"((drift @ drift))": "The two factors of this product are the same."},
    "cmaes_paired": {"((net @ net))": "The two factors of this product are the same."},
}
