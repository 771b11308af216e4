"""Mistakes in the own exercises of 08_lqr: (text of the worked answer, its replacement, words)."""

MISTAKES = {
    "lqr_gusts": [
        (
            "value_hessians[1:]",
            "value_hessians[:-1]",
            "Each gust is priced one step too early. Which state does the gust of step t change?",
        ),
        (
            "value_hessians[1:]",
            "value_hessians[[0] * len(gust_covariances)]",
            "Every gust is priced as if it came at the start. Its price depends on when it comes.",
        ),
        (
            "np.trace(P @ covariance)",
            "np.trace(P * covariance)",
            "Only the diagonals are used, so the correlations within a gust are lost.",
        ),
        (
            "np.trace(P @ covariance)",
            "np.sum(P @ covariance)",
            "All entries of a product are summed. Work out the average of a quadratic form again.",
        ),
        (
            "np.trace(P @ covariance) / 2",
            "np.trace(P @ covariance)",
            "The gusts cost twice what they should. The value function has a factor ½.",
        ),
        (
            "calm + extra",
            "calm",
            "The gusts cost nothing here. Their mean is zero, but the mean of their square is not.",
        ),
        (
            "calm + extra",
            "extra",
            "This is the gusts' share alone. Return the whole expected cost.",
        ),
    ],
    "lqr_hold": [
        (
            "holding + K @ (x - goal)",
            "K @ (x - goal)",
            "This is still the faulty controller. What does it do when it is exactly at the goal?",
        ),
        (
            "holding + K @ (x - goal)",
            "holding",
            "The feedback is gone: this control is the same in every state.",
        ),
        (
            "K @ (x - goal)",
            "K @ x",
            "The feedback pulls towards zero, and no longer towards the goal.",
        ),
        (
            "goal - A @ goal",
            "A @ goal - goal",
            "At the goal, your control adds to the drift that it should cancel.",
        ),
        (
            "goal - A @ goal",
            "goal",
            "At the goal, your control acts as if the next state owed nothing to the present one.",
        ),
        (
            "goal - A @ goal",
            "x - A @ x",
            "You cancel the drift at the present state. That changes the feedback.",
        ),
    ],
}
