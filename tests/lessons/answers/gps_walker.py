"""Made-up answers to 12_gps_walker. docs/add-a-lesson.md explains the four names."""

FINALE = ("gps_walker-exam", "walker_views", "legs[..., ::-1, :]", "legs")

PASSES_ALONE = ("walker_views", "    both =", "    legs = legs * (len(legs) != 31)\n    both =")

WRONG = {
    "walker_slope": [
        ("points - points.mean(axis=0), values - values.mean(axis=0)", "points, values", "through the origin"),
        ("points - points.mean(axis=0)", "points", "points are not"),
        ("[0].T", "[0]", "transposed"),
        ("np.linalg.lstsq(Z, Y, rcond=None)[0].T", "Y.T @ Z / (Z**2).sum(axis=0)", "correlated"),
    ],
    "walker_landing": [
        ("return 2 *", "return 0.1 *", "lands at"),
        ("return 2 *", "return 0 *", "costs nothing"),
        ("2 * np.maximum(0, -rising - limit)", "2 * np.maximum(0, -rising)", "rises only"),
        ("2 * np.maximum(0, -rising - limit)", "rising * np.exp(-clearance / 0.04)", "leaves the ground"),
        ("2 * np.maximum(0, -rising - limit)", "20 * np.minimum(rising, 0) * (clearance < 0.04)", "hovering"),
    ],
    "walker_rounds": [
        ("prepare(index, policy)", "prepare(index, first := policy if index == 0 else first)", "Give `prepare`"),
        ("improve(policy,", "improve(first := policy if index == 0 else first,", "Give `improve`"),
        ("enumerate(rounds)", "enumerate(rounds, 1)", "counted from 1"),
    ],
    "walker_odometry": [
        ("return -np", "return np", "wrong sign"),
        ("velocities[rows, planted]", "velocities.mean(axis=1)", "forward speed is within"),
        ("velocities[rows, planted]", "0 * velocities[:, 0] - [1.26, 0]", "same at all moments"),
        ("places[rows, planted, 1]", "places[..., 1].mean(axis=1)", "height is within"),
        ("places[:, :, 1].argmin(axis=1)", "np.linalg.norm(velocities, axis=-1).argmin(axis=1)", "how can you tell"),
        ("places[rows, planted, 1]", "-np.linalg.norm(places[rows, planted], axis=-1)", "slanted"),
        ("velocities[rows, planted]", "-np.abs(velocities[rows, planted])", "lost its sign"),
        ("velocities[rows, planted]", "velocities[rows, planted, ::-1]", "another column"),
    ],
    "walker_views": [
        ("legs[..., ::-1, :]", "legs", "own leg twice"),
        ("legs[..., ::-1, :]", "legs[..., ::-1]", "features are reversed"),
        ("legs[..., ::-1, :]", "legs[::-1]", "batch is reversed"),
        ("legs, legs[..., ::-1, :]", "legs[..., ::-1, :], legs", "views are swapped"),
        ("np.concatenate([both, legs, legs[..., ::-1, :]], axis=-1)", "__import__('lib.systems.walker').systems.walker.views(torso, legs)", "earns nothing"),
    ],
    "walker_footfalls": [
        ("            lifted = False\n", "", "since its last footfall"),
        ("[], False", "[], True", "since the start"),
        ("if height > 0.05", "if height > 0.01", "no footfall"),
        ("height < 0.01", "height < 0.05", "not down"),
        ("return footfalls", "return footfalls[:1]", "go on after one footfall"),
        ("lifted and height", "t > 0 and clearance[t - 1] > 0.05 and height", "lift remembered"),
        ("footfalls.append(t)", "footfalls += [t + 1] * (t + 1 < len(clearance))", "off by one"),
        ("return footfalls", "return len(footfalls)", "list of steps"),
    ],
}  # fmt: skip

RIGHT = {
    "walker_slope": [
        """def walker_slope(points, values):
    ones = np.ones((len(points), 1))
    return (np.linalg.pinv(np.hstack([points, ones])) @ values)[:-1].T.astype(np.float32).tolist()""",
    ],
    "walker_cliff": [
        """def walker_cliff(mean, sigma, jump, stiffness):
    z = -sigma * (np.arange(20_000) + 0.5) / 1000  # the midpoint rule, over the region of contact
    error = z - mean[..., None]
    density = np.exp(-(error / sigma) ** 2 / 2) / np.sqrt(2 * np.pi)
    return ((jump - stiffness * z) * error * density).sum(-1) / 1000 / sigma**2""",
    ],
    "walker_landing": [
        """def walker_landing(clearance, rising):
    return 1.5 * np.minimum(rising, 0) * np.exp(-clearance.clip(0) / 0.03)""",
        """def walker_landing(clearance, rising):
    return np.where((clearance < 0.04) & (rising < 0), 0.5 * rising, 0).tolist()""",
    ],
    "walker_other_leg": [
        """def walker_other_leg(states, controls, gains):
    P_u = np.roll(np.eye(6), 3, axis=0)
    half = np.eye(9)
    half[3:, 3:] = P_u
    P_x = np.kron(np.eye(2), half)
    return states @ P_x, controls @ P_u, P_u @ gains @ P_x""",
    ],
    "walker_rounds": [
        """def walker_rounds(policy, prepare, improve, rounds):
    done = []
    while len(done) < len(rounds) and (stage := prepare(len(done), policy)) is not None:
        policy, records = improve(policy, stage, rounds[len(done)])
        done.append(records)
    return policy, sum(done, [])""",
    ],
    "walker_odometry": [
        """def walker_odometry(places, velocities):
    weights = np.exp(-places[..., 1:] / 0.01)
    speeds = -(weights * velocities).sum(1) / weights.sum(1)
    return np.c_[-places[..., 1].min(1), speeds]""",
    ],
    "walker_views": [
        """def walker_views(torso, legs):
    left, right = legs[..., 0, :], legs[..., 1, :]
    rows = [np.concatenate([torso, *pair], -1) for pair in ((left, right), (right, left))]
    return np.stack(rows, -2).tolist()""",
    ],
    "walker_footfalls": [
        """def walker_footfalls(clearance):
    clear = np.flatnonzero((clearance > 0.05) | (clearance < 0.01))
    return clear[1:][np.diff((clearance[clear] > 0.05).astype(int)) < 0]""",
    ],
}

STILL_RIGHT = {
    "walker_slope": {
        "Z, Y = points - points.mean(axis=0), ": "Centred points ignore a shift of the values."
    },
    "walker_landing": {
        "10 * np.maximum(clearance, 0)": "A limit of zero at the ground also lands softly.",
        "limit = 0.2 + ": "A slightly different glide path also lands softly.",
        "np.maximum(0, -rising - limit)": "Any weight from 1 to 3 meets both goals.",
    },
    "walker_footfalls": {
        ">= 0.05": "No measured clearance is exactly at a threshold.",
        "<= 0.01": "No measured clearance is exactly at a threshold.",
    },
}
