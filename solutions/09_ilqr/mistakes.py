"""Mistakes in the own exercises of 09_ilqr: (text of the worked answer, its replacement, words)."""

FALL = "old_extra - (1 - size) ** 2 * old_extra"
WRAP = "deviation[2] = (deviation[2] + np.pi) % (2 * np.pi) - np.pi"

MISTAKES = {
    "ilqr_promise": [
        (FALL, f"-({FALL})", "The sign is wrong: a fall in cost counts as positive."),
        ("strict=True)) / 2", "strict=True))", "This is twice too large: is the ½ missing?"),
        (FALL, "old_extra", "The step size is not used."),
        (
            FALL,
            "(1 - size) ** 2 * old_extra",
            "This is the extra cost that is left after the step. Return how much of it has gone.",
        ),
        (
            FALL,
            "size**2 * old_extra",
            "The gap to the best control is not α k. At α = 1 there is no gap at all.",
        ),
        (FALL, "size * old_extra", "The fall is not proportional to α: the model is quadratic."),
        (
            "k @ curvature @ k",
            "k**2 @ curvature.diagonal()",
            "Only the diagonal of Q_uu is used. Multiply by the whole matrix.",
        ),
    ],
    "ilqr_track": [
        (
            WRAP,
            "pass",
            "This is still the faulty controller. Compare the reading with the plan.",
        ),
        (
            WRAP,
            "deviation = (deviation + np.pi) % (2 * np.pi) - np.pi",
            "Your mend is applied to all four entries, and it is not right for all of them.",
        ),
        (
            WRAP,
            "deviation[2] = reading[2] % (2 * np.pi) - planned_state[2]",
            "The trouble has only moved to another angle. Try a pole just either side of upright.",
        ),
        (
            WRAP,
            "deviation[2] = reading[2] - ((planned_state[2] + np.pi) % (2 * np.pi) - np.pi)",
            "This fails when the plan and the pole are just on opposite sides of hanging.",
        ),
        (
            WRAP,
            "deviation[2] = deviation[2] % (2 * np.pi)",
            "A small error in one direction now counts as a large error in the other.",
        ),
        (
            WRAP,
            "deviation[2] = np.sin(deviation[2])",
            "This is close for small errors only. The feedback must stay linear in the true error.",
        ),
    ],
}
