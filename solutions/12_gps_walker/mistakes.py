"""Mistakes in the own exercises of 12_gps_walker: (text of the answer, its replacement, words)."""

MISTAKES = {
    "walker_cliff": [
        (
            "of_jump + of_ramp",
            "of_ramp",
            "This is the mean of the derivative of f, which misses the jump altogether.",
        ),
        (
            "norm.pdf(depth) / sigma",
            "norm.pdf(depth)",
            "The jump's share does not sharpen as sigma shrinks. Check the chain rule.",
        ),
        (
            "norm.cdf(depth)",
            "norm.cdf(-depth)",
            "The ramp acts when the foot is far above the ground. On which side is the contact?",
        ),
        (
            "norm.cdf(depth)",
            "(mean < 0)",
            "The ramp's slope is taken at the mean alone. It has to be blurred too.",
        ),
    ],
    "walker_other_leg": [
        (
            "[:, :, state_order]",
            "",
            "This is what first_other_leg returns, so the fault is still there.",
        ),
        (
            "gains[:, control_order][",
            "gains[",
            "Each correction is now sent to the wrong leg's motors.",
        ),
        (
            "[:, :, state_order]",
            "[:, :, np.r_[0:3, 6:9, 3:6, 9:18]]",
            "Errors in the angles are now corrected properly, but errors in their rates are not.",
        ),
        (
            "gains[:, control_order][:, :, state_order]",
            "gains",
            "The gains are unchanged, so the standing leg gets the swinging leg's feedback.",
        ),
    ],
}
