"""Mistakes in the own exercises of 03_cem: (text of the worked answer, its replacement, words)."""

CENTRE = "column[order][np.searchsorted(weight_so_far, 0.5)]"
SCALES = "weights @ np.abs(samples - centres)"

MISTAKES = {
    "cem_laplace": [
        (
            CENTRE,
            "weights @ column",
            "The centre is the Gaussian's, which minimises squared distances. These are not squared.",
        ),
        (
            CENTRE,
            "np.median(column)",
            "The centre ignores the weights. A sample of weight zero must not affect it.",
        ),
        (
            CENTRE,
            "column[np.argmax(weights)]",
            "The centre is the heaviest sample, but several light ones can outweigh it.",
        ),
        (
            "weights[order]",
            "weights",
            "The samples are put in order, but their weights do not move with them.",
        ),
        (
            SCALES,
            "np.sqrt(weights @ (samples - centres) ** 2)",
            "The scale is found as a Gaussian's would be. Differentiate this cross-entropy in b.",
        ),
        (
            SCALES,
            "np.abs(samples - centres).mean(axis=0)",
            "The scale ignores the weights.",
        ),
        (
            SCALES,
            "weights @ np.abs(samples - weights @ samples)",
            "The scale is measured about another point than the centre that you return.",
        ),
    ],
}
