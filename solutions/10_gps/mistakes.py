"""Mistakes in the own exercises of 10_gps, as edits of the worked answers."""

MISTAKES = {
    "gps_disagreement": [
        (" + policy_covariance", "", "The student's own noise is left out."),
        ("np.outer(d, d) + ", "", "The gap at the mean state, d, is left out."),
        (
            "np.outer(d, d)",
            "d @ d.T",
            "d enters as one number, an inner product. M needs a matrix.",
        ),
        (
            "= J - K",
            "= 0 * K",
            "The slopes are left out. Two controllers that agree at the mean may differ around it.",
        ),
        (
            "= J - K",
            "= K",
            "Only the teacher's slope counts here. The student reacts to a deviation too.",
        ),
        (
            "= J - K",
            "= J + K",
            "The slopes are added. A student with the teacher's own slope must add no gap.",
        ),
        (
            "slope_gap @ S @ slope_gap.T",
            "J @ S @ J.T + K @ S @ K.T",
            "The two controls are taken as independent, but both react to the same δx.",
        ),
    ],
    "gps_local_covariance": [
        (
            "dual * np.exp(-distance / 2) / np.sqrt(np.linalg.det(S))",
            "dual",
            "This is the best constant covariance. It does not depend on x.",
        ),
        ("dual * np.exp", "np.exp", "The multipliers are not used."),
        (
            " / np.sqrt(np.linalg.det(S))",
            "",
            "A wide marginal counts as much at its centre as a narrow one. Is its density as "
            "high there?",
        ),
        (
            "np.linalg.inv(np.average(np.linalg.inv(covariances), axis=0, weights=weights))",
            "np.average(covariances, axis=0, weights=weights)",
            "It averages the covariances themselves. Compare that with the constant case.",
        ),
        (
            "np.linalg.inv(np.average(np.linalg.inv(covariances), axis=0, weights=weights))",
            "covariances[np.argmax(weights)]",
            "It takes one step's covariance. Other steps may visit this state too.",
        ),
    ],
    "gps_exact_fit": [
        (
            "u_hat - K @ x_hat",
            "u_hat",
            "It gives what fit_by_moments gives: the fault is still there.",
        ),
        (
            "np.append(K, u_hat - K @ x_hat)",
            "np.append(0 * K, u_hat)",
            "Every state of a tube gets the same label, so the teacher's feedback is lost.",
        ),
        (
            " + np.pad(S, (0, 1))",
            " + 1e-9 * np.pad(S, (0, 1))",
            "The tube is left out, so only the mean states are fitted.",
        ),
    ],
}
