"""Mistakes in the own exercises of 11_gps_swimmer: (text of the answer, its replacement, words)."""

MISTAKES = {
    "swimmer_search": [
        (
            "- sigma * epsilon, starts)",
            "- sigma * epsilon, draw_starts(len(epsilon)))",
            "This takes the same steps as first_search, so the fault is still there.",
        ),
        (
            "costs(path[-1] - sigma * epsilon, starts)",
            "costs(path[-1] + 0 * epsilon, starts)",
            "The differences are one-sided. Keep a run on each side of the present parameters.",
        ),
        (
            "np.sqrt(np.mean(differences**2))",
            "np.std(differences)",
            "The step is divided by the standard deviation. The rule has the root mean square.",
        ),
        (
            "sigma * epsilon, starts)",
            "sigma * epsilon - path[-1] + theta, starts)",
            "Every iteration probes around the first parameters. Probe around the latest.",
        ),
    ],
}
