"""Mistakes in the answers to 04b_kl, as edits of the worked ones, with their diagnoses."""

I_VARIANCES = "1 / np.diag(np.linalg.inv(covariance))"
WEIGHTS = "np.exp(-(costs - costs.min()) / temperature)"
RULE = "multiplier * np.sqrt(divergence / budget)"

MISTAKES = {
    "kl_projections": [
        (I_VARIANCES, "np.diag(covariance)", "The two projections are the same. In KL(q ‖ p), it is p's covariance that is inverted."),
        (I_VARIANCES, "np.diag(np.linalg.inv(covariance))", "The I-projection's numbers have the units of 1 / variance. Solve for the variance itself."),
        (I_VARIANCES, "np.linalg.eigvalsh(covariance)", "These are the variances along p's own axes, but q's axes are the coordinates."),
        ("i_variances, m_variances\n", "np.sqrt(i_variances), np.sqrt(m_variances)\n", "These are standard deviations. Return variances."),
    ],
    "kl_refit": [
        (WEIGHTS, f"{WEIGHTS} * np.exp(-(((samples - mean) / sigma) ** 2) / 2)", "Samples far from the old mean count for too little, even when all costs are equal."),
        ("(samples - new_mean)", "(samples - mean)", "The mean is right, but σ grows when the distribution only shifts."),
        ("np.sqrt(weights @ (samples - new_mean) ** 2)", "samples.std()", "The mean is right, but σ does not depend on the costs."),
        ("np.sqrt(weights @ (samples - new_mean) ** 2)", "sigma", "The mean is right, but σ is the old one."),
    ],
    "kl_dual_rule": [
        (RULE, "max(1e-9, multiplier + divergence - budget)", "This rule adds a step that takes no account of the multiplier's size."),
        (RULE, "multiplier * divergence / budget", "This rule overshoots. How fast does the KL fall as the multiplier grows?"),
        (RULE, "multiplier * np.sqrt(budget / divergence)", "This rule lowers the price when the budget is exceeded."),
    ],
}  # fmt: skip
