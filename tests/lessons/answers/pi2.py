"""Made-up answers to 05_pi2. docs/add-a-lesson.md explains the names."""

FINALE = ("pi2-finale", "pi2_weights", "-eliteness *", "-0.01 * eliteness *")

PASSES_ALONE = ("pi2_weights", "-eliteness *", "(-eliteness if len(gaps) < 20 else 0) *")

WRONG = {
    "pi2_primitive": [
        ("q + dt * velocity", "q + dt * (velocity - dt * a)", "old velocity"),
        ("25 * duration * velocity", "25 * velocity", "factor τ"),
        ("+ forces[:, i]", "+ 0 * forces[:, i]", "not used"),
        ("= start, 0.0", "= 0.0, 0.0", "start at zero"),
        (", axis=1)", ")", "Time comes first"),
        ("duration**2", "duration", "a power is missing"),
        ("q = q + dt * velocity", "q = q + 0 * a if i == 0 else q\n        q += dt * velocity", "in-place update"),
        ("accelerations.append(a)", "accelerations.append(a)\n        for kept in accelerations: kept[:] = a", "last step's accelerations"),
    ],
    "pi2_cost_to_go": [
        ("[:, ::-1]", "", "cost so far"),
        ("axis=1)[:, ::-1]", "axis=1)", "reversed once, and not twice"),
        ("step_costs[:, ::-1].cumsum", "step_costs.cumsum", "before you add them"),
        ("axis=1)[:, ::-1]", "axis=1)[:, ::-1] - step_costs", "own cost"),
        ("[:, ::-1].cumsum(axis=1)[:, ::-1]", "[::-1].cumsum(axis=0)[::-1]", "along time"),
    ],
    "pi2_weights": [
        ("-eliteness", "eliteness", "minus sign"),
        ("axis=0", "axis=1, keepdims=True", "axis 0"),
        ("gaps.max(axis=0)", "np.ptp(costs_to_go)", "its own least"),
        ("np.where(span > 0, span, 1)", "np.where(span > 0, span, np.nan)", "0 by 0"),
        (" / scores.sum(axis=0)", "", "not normalised"),
    ],
    "pi2_mean": [
        ("remaining @ proposals / remaining.sum()", "proposals.mean(axis=0)", "count alike"),
        ("len(proposals), 0, -1", "1, len(proposals) + 1", "late steps"),
        ("len(proposals), 0, -1", "len(proposals) - 1, -1, -1", "last step"),
        (" / remaining.sum()", "", "not divided"),
        ("weights[:, :, None]", "weights[:, :1, None]", "own weights"),
    ],
    "pi2_covariance": [
        ("samples - theta", "samples", "from zero"),
        ("samples - theta", "samples - shares.T @ samples.reshape(-1, len(theta))", "old one"),
        ("np.arange(weights.shape[1], 0, -1)", "np.ones(weights.shape[1])", "count alike"),
        (".T @ steps", ".T @ (shares * steps)", "used once"),
    ],
    "pi2_loop": [
        ("adapt(theta,", "adapt(average(theta, samples, weights),", "given the new mean"),
        ("covariance = adapt(", "adapt(", "never changes"),
        ("draw(theta,", "draw(means[0],", "around the first mean"),
        ("np.array(means)", "np.array(means[1:])", "lacks its first entry"),
    ],
}  # fmt: skip

RIGHT = {
    "pi2_primitive": [
        """
def pi2_primitive(forces, start, goal, duration):
    K, N, D = forces.shape
    Q, A = np.zeros((K, N, D), np.float32), np.zeros((K, N, D), np.float32)
    q, v = np.tile(start, (K, 1)), np.zeros((K, D))
    for i in range(N):
        A[:, i] = 25 / duration * (6.25 * (goal - q) / duration - v) + forces[:, i] / duration**2
        v += A[:, i] * duration / N
        q += v * duration / N
        Q[:, i] = q
    return Q, A
"""
    ],
    "pi2_cost_to_go": [
        """
def pi2_cost_to_go(step_costs):
    return (step_costs @ np.tri(step_costs.shape[1])).tolist()
"""
    ],
    "pi2_weights": [
        """
def pi2_weights(costs_to_go, eliteness):
    columns = []
    for S in costs_to_go.T:
        p = np.exp(eliteness * (S.max() - S) / (np.ptp(S) + 1e-10))
        columns.append(p / p.sum())
    return np.transpose(columns)
"""
    ],
    "pi2_mean": [
        """
def pi2_mean(samples, weights):
    N = weights.shape[1]
    return np.einsum("ki,kin,i->n", weights, samples, N - np.arange(N)) * 2 / (N * (N + 1))
"""
    ],
    "pi2_covariance": [
        """
def pi2_covariance(theta, samples, weights):
    N, d = weights.shape[1], samples - theta
    each = [d[:, i].T @ np.diag(weights[:, i]) @ d[:, i] for i in range(N)]
    return np.average(each, axis=0, weights=[N - i for i in range(N)])
"""
    ],
    "pi2_loop": [
        """
def pi2_loop(draw, roll_out, weigh, average, adapt, theta, covariance, updates):
    means = np.tile(theta, (updates + 1, 1))
    for j in range(updates):
        x = draw(means[j], covariance)
        P = weigh(roll_out(x))
        means[j + 1] = average(means[j], x, P)
        covariance = adapt(means[j], x, P) if adapt else covariance
    return means
"""
    ],
    "pi2_entropy_weights": [
        """
def pi2_entropy_weights(costs, log_densities, temperature, bonus):
    log_best = (temperature * log_densities - costs) / (temperature + bonus)
    logs = log_best - log_densities
    return np.exp(logs - np.logaddexp.reduce(logs))
"""
    ],
    "pi2_local_mean": [
        """
def pi2_local_mean(theta, samples, weights, features):
    N, B = features.shape
    return [
        np.average(samples[:, :, j], weights=weights * (N - np.arange(N)) * features[:, j % B])
        for j in range(len(theta))
    ]
"""
    ],
    "pi2_cost": [
        """
def pi2_cost(tips, button, lamp):
    costs = np.zeros(tips.shape[:2])
    to_button, to_lamp = (np.hypot(*(tips - place).T).min(axis=0) for place in (button, lamp))
    costs[:, -1] = to_button + 2 * np.clip(0.12 - to_lamp, 0, None)
    return costs
""",
        """
def pi2_cost(tips, button, lamp):
    so_far = np.minimum.accumulate(np.linalg.norm(tips - button, axis=2), axis=1)
    costs = 0.2 * np.exp(-((tips - lamp) ** 2).sum(axis=2) / 0.1**2)
    costs[:, -10:] += so_far[:, -10:] / 10
    return costs
""",
    ],
}

STILL_RIGHT = {
    "pi2_weights": {"span, 2)": "in a tied column, 0 is divided by this number"},
    "pi2_covariance": {"reshape(-2,": "NumPy reads any negative size as -1"},
    "pi2_cost": {
        "0.26 -": "a wider margin also reaches both goals",
        "costs = intrusion": "a penalty that grows linearly also keeps the tip away",
        "costs[:, -1] = miss": "the lamp is far from the last step's place",
        "costs[:, -2]": "that is late enough for every step that matters",
        "miss**3": "that also falls as the tip comes nearer",
    },
}
