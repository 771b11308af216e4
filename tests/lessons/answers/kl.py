"""Made-up answers to 04b_kl. docs/add-a-lesson.md explains the names."""

FINALE = ("kl-finale", "kl_tilt", "/ temperature", "/ (2 * temperature)")

PASSES_ALONE = ("kl_tilt", "/ temperature", "/ (temperature if len(base) < 100 else 5)")

WRONG = {
    "kl_gaussians": [
        ("inverse, d =", "covariance_p, covariance_q = covariance_q, covariance_p\n    inverse, d =", "KL(q ‖ p)"),
        ("spread + offset", "spread", "between the means"),
        (" - len(d)", "", "-m is missing"),
    ],
    "kl_tilt": [
        ("base * np", "np", "base is not used"),
        ("-(costs - costs.min())", "(costs - costs.max())", "minus sign"),
        ("/ temperature", "* temperature", "Divide them"),
        ("(costs - costs.min())", "costs", "subtract the smallest cost"),
    ],
    "kl_dual_ascent": [
        ("+ rate", "- rate", "descends"),
        ("max(0.0, multiplier + rate * violation(x))", "multiplier + rate * violation(x)", "below zero"),
        ("return minimise(multiplier)", "return x", "once more"),
        ("x = minimise(multiplier)", "x = minimise(multipliers[0])", "only once"),
    ],
    "kl_dual_rule": [
        ("multiplier * np.sqrt(divergence / budget)", "multiplier - 5", "stay positive"),
    ],
}  # fmt: skip

RIGHT = {
    "kl_gaussians": [
        """
def kl_gaussians(mean_p, covariance_p, mean_q, covariance_q):
    root = np.linalg.cholesky(covariance_q)
    shift = np.linalg.solve(root, mean_q - mean_p)
    ratios = np.linalg.eigvals(np.linalg.solve(covariance_q, covariance_p)).real
    return float(np.sum(ratios - 1 - np.log(ratios) + shift**2) / 2)
"""
    ],
    "kl_projections": [
        """
def kl_projections(covariance):
    m = len(covariance)
    minors = [np.delete(np.delete(covariance, j, 0), j, 1) for j in range(m)]
    narrow = [np.linalg.det(covariance) / np.linalg.det(minor) for minor in minors]
    return narrow, [covariance[j, j] for j in range(m)]
"""
    ],
    "kl_tilt": [
        """
def kl_tilt(base, costs, temperature):
    logs = np.log(base) - costs / temperature
    return np.exp(logs - np.logaddexp.reduce(logs)).tolist()
"""
    ],
    "kl_refit": [
        """
def kl_refit(mean, sigma, samples, costs, temperature):
    w = np.exp((min(costs) - costs) / temperature)
    first, second = (np.average(samples**power, weights=w) for power in (1, 2))
    return first, (second - first**2) ** 0.5
"""
    ],
    "kl_dual_ascent": [
        """
def kl_dual_ascent(minimise, violation, multiplier, rate, steps):
    prices = np.full(steps + 1, multiplier)
    for i in range(steps):
        prices[i + 1] = np.clip(prices[i] + rate * violation(minimise(prices[i])), 0, None)
    return minimise(prices[-1]), prices
"""
    ],
    "kl_dual_rule": [
        """
def kl_dual_rule(multiplier, divergence, budget):
    return multiplier * np.exp(0.3 * min(divergence / budget - 1, 2))
""",
        """
def kl_dual_rule(multiplier, divergence, budget):
    return multiplier * (1 + 0.5 * (divergence - budget) / (divergence + budget))
""",
    ],
}

STILL_RIGHT = {
    "kl_gaussians": {
        "(covariance_p @ inverse)": "tr(AB) = tr(BA)",
        "(d @ (d @ inverse))": "the inverse is symmetric",
        "(inverse @ d) @ d": "the inverse is symmetric",
    },
    "kl_refit": {
        "samples @ weights": "a dot product has no order",
        "** 2 @ weights": "a dot product has no order",
    },
}
