"""Made-up answers to 13_capstone. docs/add-a-lesson.md explains the four names."""

FINALE = ("capstone-finale", "capstone_wins", "own < other", "own > other")

PASSES_ALONE = (
    "capstone_wins",
    "return shares",
    "return shares.T if costs.shape[1] > 40 else shares",
)

WRONG = {
    "capstone_trial": [
        ("np.clip(controller(x, t), -limit, limit)", "controller(x, t)", "not clipped"),
        (" + push", "", "not applied"),
        ("cost(x, u)", "cost(x - push, u)", "before the push"),
        ("x = dynamics(x, u) + push", "total = total + cost(x, u); x = dynamics(x, u) + push; continue", "before the step"),
        ("controller(x, t)", "controller(x, 0)", "t = 0"),
        ("x = dynamics(x, u) + push", "x += x + u + push", "changes its argument"),
    ],
    "capstone_contest": [
        ("seed), starts)", "seed), starts if method == methods[0] else new_starts())", "other starts"),
        ("starts = new_starts()", "starts = starts if by_seed else new_starts()", "same starts"),
        ("for seed in seeds", "for seed in range(len(seeds))", "entries of `seeds`"),
        ("np.stack(by_seed, axis=1)", "np.array(by_seed)", "first axis"),
    ],
    "capstone_winner": [
        ("costs[choice, half:]", "costs[choice]", "luck that got it chosen"),
        ("costs[choice, half:].mean()", "costs[choice].mean() + 30", "plus a margin"),
        ("costs[choice, half:]", "costs", "mean of all candidates"),
        ("costs[choice, half:].mean()", "costs[:, half:].mean(axis=1).min()", "take part in choosing"),
        ("costs[:, :half]", "costs", "say in the choice"),
        ("costs[choice, half:]", "costs[:, half:]", "too high"),
        ("costs[choice, half:]", "costs[choice, -1]", "scatter"),
        ("costs[:, :half]", "costs[:, :1]", "must save"),
        ("return choice, promise", "return promise, choice", "number of one row"),
    ],
    "capstone_interval": [
        ("[2.5, 97.5]", "[5, 95]", "90%"),
        ("[2.5, 97.5]", "[0.025, 0.975]", "0 to 100"),
        ("by_seed[picks].mean(axis=1)", "by_seed", "seeds themselves"),
        ("return low, high", "return high, low", "swapped"),
    ],
    "capstone_wins": [
        ("own < other", "own > other", "swapped"),
        ("0.5 *", "0 *", "as a loss"),
        ("0.5 *", "1.0 *", "as a win"),
        (".mean(axis=2)", ".sum(axis=2)", "counts"),
        ("own, other = ", "costs = costs.mean(axis=1, keepdims=True); own, other = ", "episode by episode"),
    ],
    "capstone_front": [
        ("~", "", "are kept"),
        ("other, own =", "own, other =", "Larger"),
        (" & (other < own).any(axis=2)", "", "better in one"),
        ("(other <= own).all(axis=2) & ", "", "no worse in all"),
        ("other <= own", "other < own", "ties in one column"),
    ],
    "capstone_policy": [
        ("5 * shortfall * velocity", "2 + 0 * velocity", "never gets near"),
        ("5 * shortfall * velocity", "-5 * shortfall * velocity", "never gets near"),
        ("5 * shortfall * velocity", "5 * velocity", "too fast"),
        ("(states[:, 0] + np.pi) % (2 * np.pi) - np.pi", "states[:, 0]", "2π"),
        ("[:, None]", "", "must have shape"),
    ],
}  # fmt: skip

STILL_RIGHT = {
    "capstone_winner": {
        "// 3": "A third of the episodes is enough to choose well.",
        ".sum(axis=1).argmin()": "The lowest sum is the lowest mean.",
    },
    "capstone_policy": {
        "states[:, 0] - np.pi": "The angles differ by a whole turn, which the wrapping removes.",
        "velocity**2 / 7": "The rod arrives a little fast, and the feedback still catches it.",
        "velocity**2 / 5": "The rod arrives a little slowly, and the feedback still catches it.",
        "shortfall / velocity": "The torque has the same sign, so it moves the energy the same way.",
        "(5 / shortfall)": "The torque has the same sign, so it moves the energy the same way.",
        "pump = shortfall * velocity": "The pump's gain matters little: the motor saturates.",
        "pump = 6 *": "The pump's gain matters little: the motor saturates.",
        "pump = 4 *": "The pump's gain matters little: the motor saturates.",
        "balance = -21 *": "A range of gains holds the rod up.",
        "balance = -19 *": "A range of gains holds the rod up.",
        "angle - 5 * velocity": "A range of gains holds the rod up.",
        "angle - 3 * velocity": "A range of gains holds the rod up.",
        ">= 0.9": "The two rules differ only at the threshold itself.",
    },
}  # fmt: skip

RIGHT = {
    "capstone_trial": [
        """
def capstone_trial(dynamics, cost, controller, starts, pushes, limit):
    states, costs = starts.copy(), np.zeros(pushes.shape[:2], np.float32)
    for t in range(len(pushes)):
        controls = np.maximum(-limit, np.minimum(limit, controller(states, t)))
        states[:] = pushes[t] + dynamics(states, controls)
        costs[t] = cost(states, controls)
    return costs.sum(0)
"""
    ],
    "capstone_interval": [
        """
def capstone_interval(costs, picks):
    means = [np.mean([costs[seed] for seed in row]) for row in picks]
    return np.quantile(means, [0.025, 0.975])
"""
    ],
    "capstone_contest": [
        """
def capstone_contest(methods, seeds, train, new_starts, referee):
    tests = [new_starts() for _ in seeds]
    return [[list(referee(train(m, s), x)) for s, x in zip(seeds, tests)] for m in methods]
"""
    ],
    # By numerical search, with none of the worked answer's calculus.
    "capstone_allocate": [
        """
def capstone_allocate(seed_spread, episode_spread, training_time, episode_time, total_time):
    low, high = 0.01, 1000
    for _ in range(6):
        E = np.linspace(low, high, 101)
        N = total_time / (training_time + E * episode_time)
        errors = np.hypot(seed_spread / N**0.5, episode_spread / (N * E) ** 0.5)
        best = errors.argmin()
        low, high = E[max(best - 1, 0)], E[min(best + 1, 100)]
    return N[best], E[best], errors[best]
"""
    ],
    "capstone_winner": [
        # Leave-one-out cross-validation.
        """
def capstone_winner(costs):
    totals = costs.sum(axis=1)
    without_each = (totals[:, None] - costs).argmin(axis=0)
    return int(totals.argmin()), np.mean([costs[c, j] for j, c in enumerate(without_each)])
""",
        """
def capstone_winner(costs):
    choice = np.argmin(costs[:, 4:].sum(1))
    return [choice, costs[choice, :4].mean()]
""",
        """
def capstone_winner(costs):
    choice = np.argmin(np.median(costs[:, ::2], axis=1))
    return choice, float(costs[choice, 1::2].mean())
""",
    ],
    "capstone_wins": [
        """
def capstone_wins(costs):
    return [[(1 + np.mean(np.sign(b - a))) / 2 for b in costs] for a in costs]
"""
    ],
    "capstone_front": [
        """
def capstone_front(points):
    return [all(any(b > a) or all(b == a) for b in points) for a in points]
"""
    ],
    # Found by CMA-ES on 16 episodes of the challenge, as the lesson suggests.
    "capstone_policy": [
        """
def capstone_policy(states):
    theta = np.array([
        -222.36, 460.56, -454.27, -715.44, 416.58, -153.6, -189.48, 276.14, 835.72, -297.0, -488.28,
        589.2, -118.3, -181.18, 627.06, 695.27, 774.89, 121.28, 946.4, -376.11, -31.17,
    ])
    return small_network(theta, states)
"""
    ],
}
