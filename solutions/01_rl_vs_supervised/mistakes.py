"""Mistakes in the exercises of 01_rl_vs_supervised: (worked text, its replacement, words)."""

MISTAKES = {
    "imitation_slips": [
        (
            "(1 - lost) * slip",
            "slip",
            "Cars that are already lost slip again here. Only a car that is on track can slip.",
        ),
        (
            "lost * (1 - recovery)",
            "lost",
            "No car ever recovers. This is the case that the lesson derived.",
        ),
        (
            "lost * (1 - recovery)",
            "lost * recovery",
            "The chance of recovering is used as the chance of staying lost.",
        ),
        (
            "(1 - lost) * slip",
            "(1 - lost) * slip * (1 - recovery)",
            "A car can slip and recover in the same step here. It changes at most once a step.",
        ),
        (
            "lost, total = 0.0, 0.0",
            "lost, total = slip, 0.0",
            "The sum runs from step 1 to step h. It must run from step 0 to step h - 1.",
        ),
        (
            "return total",
            "return lost",
            "This is the chance of being lost at the end. Return the cost of all the steps.",
        ),
        (
            "return total",
            "return sum((1 - (1 - slip) ** t) * (1 - recovery) for t in range(horizon))",
            "A car gets only one chance to recover here. It has a new chance at every step.",
        ),
        (
            "return total",
            "return sum((1 - (1 - slip) ** t) * (1 - recovery) ** t for t in range(horizon))",
            "Every lost car gets t chances to recover here, however late it slipped. Go one step at a time.",
        ),
        (
            "return total",
            "return sum(1 - (1 - slip * (1 - recovery)) ** t for t in range(horizon))",
            "Recovery only makes slips rarer here. A car that is already lost must be able to come back.",
        ),
        (
            "return total",
            "return horizon * slip / (slip + recovery)",
            "This uses the long-run chance of being lost at every step. The cars start on track.",
        ),
        (
            "return total",
            "return slip * horizon * (horizon - 1) / 2",
            "This is the lesson's upper bound, with no recovery. The result must be exact.",
        ),
        (
            "return total",
            "return total / horizon",
            "This is the mean cost of one step. Return the total of all the steps.",
        ),
        (
            "lost * (1 - recovery)",
            "lost - recovery",
            "Cars that are on track recover too here. Only a car that is lost can recover.",
        ),
        (
            "lost * (1 - recovery) + ",
            "",
            "Only new slips are counted. A car that was lost can also stay lost.",
        ),
    ],
    "imitation_score": [
        (
            "costs, 1.0)",
            "costs, 0.0)",
            "This is still the faulty score. What does a car save by crashing early?",
        ),
        (
            "torch.where(racing, costs, 1.0)",
            "costs",
            "What a car does after its crash still counts, which breaks rule 2.",
        ),
        (
            "torch.where(racing, costs, 1.0).sum(dim=0)",
            "(costs * racing).sum(dim=0) + off_road.any(dim=0).double()",
            "A crash costs 1 whenever it comes, so an early one can still pay. See rule 3.",
        ),
        (
            "off_road.cumsum(dim=0) == 0",
            "~off_road.any(dim=0)",
            "Every crash gets the worst score, however late. That is more than rule 3 needs.",
        ),
        (
            "torch.where(racing, costs, 1.0).sum(dim=0)",
            "(costs * racing).sum(dim=0) + len(costs) * off_road.any(dim=0)",
            "Every crash costs T more, however late it comes. That is more than rule 3 needs.",
        ),
        (
            "torch.where(racing, costs, 1.0).sum(dim=0)",
            "(costs * racing).sum(dim=0) + len(costs) - off_road.int().argmax(dim=0)",
            "A car that never crashes is charged for a crash at step 0. `argmax` gives 0 if nothing is True.",
        ),
        (
            "torch.where(racing, costs, 1.0).sum(dim=0)",
            "(costs * racing).sum(dim=0) + off_road.sum(dim=0)",
            "The steps after a car comes back are free, so coming back changes its score. See rule 2.",
        ),
        (
            "torch.where(racing, costs, 1.0).sum(dim=0)",
            "(costs * racing).sum(dim=0) + ((~racing).sum(dim=0) - 1).clamp(min=0)",
            "The step of the crash itself is free. Rule 3 counts from that step on.",
        ),
        (
            "torch.where(racing, costs, 1.0).sum(dim=0)",
            "(costs + ~racing).sum(dim=0)",
            "The costs after a crash are still added, on top of the penalty. See rule 2.",
        ),
        (
            "torch.where(racing, costs, 1.0).sum(dim=0)",
            "(costs * racing).sum(dim=0) / racing.sum(dim=0).clamp(min=1)",
            "This is a mean over the steps on the road. Rule 1 asks for a sum.",
        ),
        (
            "torch.where(racing, costs, 1.0).sum(dim=0)",
            "torch.where(off_road.any(dim=0), torch.inf, costs.sum(dim=0))",
            "A crash scores infinity. That obeys the rules, but it is not the smallest such score.",
        ),
    ],
    "imitation_drive": [
        (
            "dynamics(states[-1], controls[-1])",
            "states[-1] + dynamics(states[-1], controls[-1])",
            "The old state is added on top. The dynamics return the next state, not its change.",
        ),
    ],
    "imitation_cost": [
        (
            ".cumsum(dim=0)",
            ".cumsum(dim=0) / torch.arange(1, len(controls) + 1)",
            "This is the mean cost of a step so far. J is the total, so do not divide by h.",
        ),
        (
            ".mean(dim=1)",
            "[:, 0]",
            "Only the first trajectory is used. Take the mean over all of them.",
        ),
    ],
    "imitation_novelty": [
        (
            "(gaps**2).sum(dim=2).sqrt().amin(dim=1)",
            "gaps.abs().amin(dim=1).norm(dim=1)",
            "Each coordinate picks its own nearest point. Find whole distances first, and then the smallest.",
        ),
        (
            "(gaps**2).sum(dim=2).sqrt().amin(dim=1)",
            "gaps.amin(dim=1).norm(dim=1)",
            "The smallest gap is taken before the length. Find whole distances first, and then the smallest.",
        ),
        (
            "(gaps**2).sum(dim=2).sqrt().amin(dim=1)",
            "gaps.sum(dim=2).abs().amin(dim=1)",
            "The gaps are added up before the square, so they can cancel. Square first.",
        ),
        (
            "(gaps**2).sum(dim=2).sqrt().amin(dim=1)",
            "(points - seen.mean(dim=0)).norm(dim=1)",
            "This is the distance to the centre of the data. We want the distance to the nearest point.",
        ),
        (
            ".amin(",
            ".argmin(",
            "These are the row numbers of the nearest points. Return the distances.",
        ),
    ],
}
