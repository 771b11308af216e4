"""Mistakes in the own exercises of 01_rl_vs_supervised: (worked text, its replacement, words)."""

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
    ],
}
