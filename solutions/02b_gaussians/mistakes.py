"""Mistakes in the own exercises of 02b_gaussians: (worked text, its replacement, words)."""

MISTAKES = {
    "gaussian_leeway": [
        (
            "M @ leeway_covariance @ M.T",
            "sum((P := np.linalg.matrix_power(A, t)) @ leeway_covariance @ P.T for t in range(steps))",  # noqa: E501
            "This is what the colleague's forecast gives. Which rule does it use, and when does "
            "that rule hold?",
        ),
        (
            "M @ leeway_covariance @ M.T",
            "steps**2 * leeway_covariance",
            "This is right only with no current. The current also moves what the leeway added in "
            "earlier hours.",
        ),
        (
            "M @ leeway_covariance @ M.T",
            "leeway_covariance",
            "The leeway is counted once, but it moves the raft in every hour.",
        ),
        (
            "M @ leeway_covariance @ M.T",
            "M @ leeway_covariance",
            "The leeway's covariance is multiplied on one side only. See the rule for linear maps.",
        ),
    ],
    "gaussian_gap": [
        (
            "D @ covariance @ D.T",
            "covariance[: len(Q), : len(Q)] + covariance[len(Q) :, len(Q) :]",
            "The rafts are treated as independent. The wind that they share changes their gap.",
        ),
        (
            "D @ covariance @ D.T",
            "covariance[: len(Q), : len(Q)] - covariance[len(Q) :, len(Q) :]",
            "One raft's covariance is subtracted from the other's. That could make a variance "
            "negative.",
        ),
        (
            "D @ covariance @ D.T",
            "abs(D) @ covariance @ abs(D).T",
            "This uses the spread of the sum of the positions, and not of their difference.",
        ),
        (
            " + np.trace(Q @ gap_covariance)",
            "",
            "This is the cost of the mean gap. The uncertainty has a price too.",
        ),
        (
            "np.trace(Q @ gap_covariance)",
            "np.trace(Q * gap_covariance)",
            "Only the diagonals are used in the trace. It is the trace of a matrix product.",
        ),
    ],
    "gaussian_search": [
        (
            "np.linalg.cholesky(covariance)",
            "np.diag(np.sqrt(np.diag(covariance)))",
            "The sides follow the compass, so a tilted cloud leaves two corners empty.",
        ),
        (
            "2.3 *",
            "1.96 *",
            "Each coordinate is in range 95% of the time, but the raft needs both to be.",
        ),
        (
            "2.3 *",
            "2.45 *",
            "This encloses the whole 95% ellipse. Its corners hold rafts too, so it is too large.",
        ),
        (
            "np.linalg.cholesky(covariance)",
            "covariance",
            "The sides grow with the variances, which are in square kilometres.",
        ),
    ],
}
