"""Mistakes in the answers to 05_pi2, as edits of the worked ones, with their diagnoses."""

EXPONENTS = "-(costs + bonus * log_densities) / (temperature + bonus)"
SHARES = "shares / shares.sum(axis=0)"
BUTTON = "costs[:, -1] += miss**2"

MISTAKES = {
    "pi2_entropy_weights": [
        (EXPONENTS, "(temperature * log_densities - costs) / (temperature + bonus)", "These are the best distribution's densities. But the samples already come from p₀."),
        (EXPONENTS, "-(costs + bonus * log_densities) / temperature", "The entropy is taken under p₀. It is that of p, the distribution that you solve for."),
        (EXPONENTS, "-costs / (temperature + bonus)", "The log densities are not used, so equal costs cannot widen the distribution."),
        (EXPONENTS, "-costs / temperature", "The bonus has no effect."),
        ("costs + bonus", "costs - bonus", "Common samples gain weight, which narrows the distribution."),
    ],
    "pi2_local_mean": [
        ("np.tile(shares, joints)", "np.repeat(shares, joints, axis=1)", "The result is an average now, but some parameters go with the wrong feature."),
        (SHARES, "shares / remaining.sum()", "The features are in the right places, but the parameters move too little."),
        (SHARES, "shares / shares.sum(axis=1, keepdims=True)", "The shares add up to 1 over the features. What is the average taken over?"),
        ("remaining * features", "features", "Early steps no longer count for more than late ones."),
    ],
    "pi2_cost": [
        (BUTTON, "costs[:, -1] += miss > 0.03", "This cost is the same for every miss, so it cannot tell PI² which way to go."),
        (BUTTON, "costs[:, 0] += miss**2", "The miss is charged at step 0, so it is in no later step's cost-to-go."),
        ("intrusion**2", "0 * intrusion", "This cost ignores the lamp."),
    ],
}  # fmt: skip
