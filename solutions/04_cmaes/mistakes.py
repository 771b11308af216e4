"""Mistakes in the own exercises of 04_cmaes: (text of the worked answer, its replacement, words)."""

FOLDED = "high - np.abs(phase - width)"

MISTAKES = {
    "cmaes_signal": [
        (
            "from_drift + from_noise",
            "from_drift",
            "This is the squared length of the path's mean. The noise lengthens the path too.",
        ),
        (
            "(1 - rate) ** generations",
            "0.0",
            "This is the limit after many generations. The path starts at zero, and takes time to fill.",
        ),
        (
            "len(drift) * (1 - faded**2)",
            "len(drift)",
            "The noise has its full size from the start. But the path starts at zero.",
        ),
        (
            "len(drift) * (1 - faded**2)",
            "1 - faded**2",
            "The noise of only one entry is counted. The path has n entries.",
        ),
        (
            "(1 - faded**2)",
            "(1 - faded)",
            "The variance fades as fast as the mean. What does a factor do to a variance?",
        ),
        (
            "((1 - faded) / rate) ** 2",
            "(1 - faded**2) / (rate * (2 - rate))",
            "The drifts are added as if they were independent. They all point the same way.",
        ),
    ],
    "cmaes_paired": [
        (
            "1 / (net @ net)",
            "1 / (first @ first + second @ second)",
            "This is her update, unchanged. Which assumption behind K_eff do pairs break?",
        ),
        (
            "1 / (net @ net)",
            "2 / (first @ first + second @ second)",
            "K_eff is doubled. No fixed factor is right, since it matters which samples have weight.",
        ),
        (
            "1 / (net @ net)",
            "0.5 / (first @ first + second @ second)",
            "K_eff is halved. That makes the path shorter still.",
        ),
        (
            "1 / (net @ net)",
            "1 / ((first + second) @ (first + second))",
            "The members of a pair are counted as one step taken twice. They point opposite ways.",
        ),
        (
            "weights.clip(min=0)",
            "weights",
            "The negative weights take part. Only the positive ones move the mean.",
        ),
    ],
    "cmaes_fold": [
        (
            FOLDED,
            "samples.clip(low, high)",
            "This clips: every sample beyond a wall lands on it. Reflect them.",
        ),
        (
            FOLDED,
            "low + phase % width",
            "This wraps round to the opposite wall. Reflect in the wall that was hit.",
        ),
        (
            FOLDED,
            "np.where(samples < low, 2 * low - samples, np.minimum(samples, 2 * high - samples))",
            "Each sample is reflected only once. A far sample bounces more than once.",
        ),
        (
            FOLDED,
            "low + np.abs(phase - width)",
            "The whole box is mirrored. A sample in the box must stay put.",
        ),
    ],
}
