"""Mistakes in the exercises of 12_gps_walker: (text of the answer, its replacement, words)."""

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
        (
            "of_jump + of_ramp",
            "(jump - stiffness * mean) * norm.cdf(depth) + stiffness * sigma * norm.pdf(depth)",
            "This is the mean result itself. The slope is its derivative with respect to the "
            "mean gap.",
        ),
        (
            "of_jump + of_ramp",
            "(jump - stiffness * mean) * norm.cdf(depth)",
            "This is f at the mean times the chance of contact. The slope is the derivative "
            "of the mean result.",
        ),
        (
            "-jump * norm",
            "-(jump - stiffness * mean) * norm",
            "The mean of f is taken to be f at the mean times the chance of contact. But "
            "given contact, the mean gap is not μ.",
        ),
        (
            "of_jump + of_ramp",
            "of_jump",
            "The ramp is left out. Deep in the ground the slope should be the ramp's own.",
        ),
        (
            "of_jump + of_ramp",
            "-of_jump + of_ramp",
            "The jump's share has the wrong sign. Does contact become more or less likely as "
            "the gap grows?",
        ),
        (
            "of_jump + of_ramp",
            "of_jump - of_ramp",
            "The ramp's share has the wrong sign. Which way does f slope in contact?",
        ),
        (
            "of_jump + of_ramp",
            "(of_jump + of_ramp) * sigma**2",
            "This is the covariance of f and z. The slope divides it by the variance.",
        ),
        (
            "depth = -mean / sigma",
            "depth = -mean",
            "The mean is not measured in standard deviations, as φ and Φ expect.",
        ),
        (
            "depth = -mean / sigma",
            "depth = -mean / sigma**2",
            "The mean is divided by the variance. φ and Φ expect it in standard deviations.",
        ),
        (
            "norm.pdf(depth) / sigma",
            "norm.pdf(mean, 0, sigma) / sigma",
            "The jump's share is divided by sigma once too often. A density with a scale has "
            "that factor already.",
        ),
        (
            "norm.pdf(depth) / sigma",
            "norm.cdf(depth)",
            "The jump's share is its mean, and not the derivative of its mean.",
        ),
        (
            "-stiffness * norm.cdf(depth)",
            "-stiffness",
            "The ramp acts at every gap. It should act only as often as there is contact.",
        ),
        (
            "norm.cdf(depth)",
            "norm.cdf(depth) / sigma",
            "The ramp's share is divided by sigma. Deep in the ground it cannot depend on "
            "the spread.",
        ),
        (
            "norm.cdf(depth)",
            "norm.pdf(depth)",
            "The ramp is weighed by a density. It should be weighed by a probability.",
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
        (
            "gains[:, control_order][:, :, state_order]",
            "-gains[:, control_order]",
            "The first attempt's gains are negated. Exchanging the legs is no mirror image, "
            "so no sign changes, and the fault is still there.",
        ),
        (
            "gains[:, control_order][:, :, state_order]",
            "-gains[:, control_order][:, :, state_order]",
            "The gains are negated. Exchanging the legs is no mirror image, so no sign changes.",
        ),
        (
            "[:, :, state_order]",
            "[:, :, np.r_[0:12, 15:18, 12:15]]",
            "Errors in the rates are now corrected properly, but errors in the angles are not.",
        ),
        (
            "[:, :, state_order]",
            "[:, :, ::-1]",
            "An axis of the gains is reversed, which mixes up the joints as well as the legs.",
        ),
        (
            "9:12, 15:18, 12:15]",
            "9:18]",
            "The legs' angles are exchanged, but their rates are not.",
        ),
        (
            "controls[:, control_order]",
            "controls",
            "The planned controls still belong to the old legs.",
        ),
        (
            "controls[:, control_order]",
            "controls[:, ::-1]",
            "The controls are reversed, which also exchanges hips with ankles.",
        ),
        (
            "return states[:, state_order]",
            "return states",
            "The planned states still belong to the old legs.",
        ),
    ],
    "walker_slope": [
        (
            "points.mean(axis=0)",
            "points.mean()",
            "The points are centred on one mean of all their entries. Each column needs its own.",
        ),
        (
            "mean(axis=0)",
            "mean(axis=1, keepdims=True)",
            "Each point is centred on its own entries. Take the mean over the N points, "
            "which is axis 0.",
        ),
        (
            "lstsq(Z, Y, rcond=None)[0].T",
            "lstsq(Y, Z, rcond=None)[0]",
            "This predicts the points from the values. Fit the values against the points.",
        ),
        (
            "np.linalg.lstsq(Z, Y, rcond=None)[0].T",
            "Y.T @ Z / len(Z)",
            "This is the covariance of values and points. The points' own covariance must be "
            "divided out.",
        ),
        (
            "np.linalg.lstsq(Z, Y, rcond=None)[0].T",
            "Y.T @ Z / (len(Z) - 1)",
            "This is the covariance of values and points. The points' own covariance must be "
            "divided out.",
        ),
        (
            "np.linalg.lstsq(Z, Y, rcond=None)[0].T",
            "(Y.T @ Z) / (Z.T @ Z).diagonal() * len(Z) / (len(Z) - 1)",
            "The covariance is divided by N - 1 and the variance by N, as np.cov and np.var do.",
        ),
        (
            "points - points.mean(axis=0), values - values.mean(axis=0)",
            "points - points[0], values - values[0]",
            "The fit is forced through the first point. It should pass through the means.",
        ),
        (
            "points - points.mean(axis=0), values - values.mean(axis=0)",
            "np.c_[points, np.ones(len(points))], values",
            "The constant term is returned with the slope. Leave its column out.",
        ),
        (
            "mean(axis=0)",
            "mean()",
            "Each array is centred on one mean of all its entries. Each column needs its own.",
        ),
    ],
    "walker_landing": [
        (
            "2 * np.maximum(0, -rising - limit)",
            "0 * rising",
            "The residual is zero all through a hard landing, until the foot is on the ground.",
        ),
    ],
    "walker_views": [
        ("[both, legs, legs[..., ::-1, :]]", "[both, legs]", "Each view lacks the other leg."),
        (
            "[both, legs, legs[..., ::-1, :]]",
            "[legs, legs[..., ::-1, :], both]",
            "The torso comes last. It belongs first in each view.",
        ),
        (
            "legs[..., ::-1, :]",
            "np.flip(legs)",
            "Every axis of the legs is reversed. Reverse only the axis of the two legs.",
        ),
        (
            "legs, legs[..., ::-1, :]",
            "legs[..., [0, 0], :], legs[..., [1, 1], :]",
            "Both views are the left leg's. In the second, the legs change places.",
        ),
        (
            "np.concatenate([both, legs, legs[..., ::-1, :]], axis=-1)",
            "np.moveaxis(np.concatenate([both, legs, legs[..., ::-1, :]], axis=-1), -2, 0)",
            "The views are stacked in front of the batch. Their axis is the last but one.",
        ),
    ],
    "walker_rounds": [
        (
            "break",
            "continue",
            "Training goes on after a stage of None. Stop for good at the first.",
        ),
        (
            "history.extend(records)",
            "history = records",
            "Only the last round's records are returned. Gather those of all rounds.",
        ),
        (
            "history.extend(records)",
            "history.append(records[-1])",
            "Only one record of each round is kept. Keep that of every iteration.",
        ),
        (
            "history.extend(records)",
            "history = records + history",
            "The latest round's records come first. Keep them in order.",
        ),
        (
            "policy, records = improve",
            "_, records = improve",
            "The improved policy is thrown away.",
        ),
        (
            "stage, iterations)",
            "stage, 1)",
            "Each round runs one iteration. `rounds` says how many it should.",
        ),
        (
            "stage, iterations)",
            "stage, len(rounds))",
            "`improve` is given the number of rounds. It needs this round's number of iterations.",
        ),
        (
            "stage, iterations)",
            "stage, index)",
            "`improve` is given the round's index. It needs the round's number of iterations.",
        ),
        (
            "prepare(index, policy)",
            "prepare(iterations, policy)",
            "`prepare` is given the number of iterations. It needs the round's index.",
        ),
        (
            "history.extend(records)",
            "history.extend(records)\n        break",
            "Only the first round runs. Is the `return` inside the loop?",
        ),
        (
            "        history.extend(records)",
            "        history.extend(records)\n        for _ in range(iterations - 1):\n        "
            "    policy, records = improve(policy, stage, iterations)\n            "
            "history.extend(records)",
            "`improve` is called once for each iteration. One call runs all of a round's "
            "iterations.",
        ),
    ],
}
