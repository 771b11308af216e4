"""Mistakes in the own exercises of 00_tensors: (text of the worked answer, its replacement, words)."""

MISTAKES = {
    "tensors_hits": [
        (".abs()", "", "Every stone that falls short counts as a hit. Compare the size of the miss."),
        ("<= tolerances", "< tolerances", "A miss that equals the tolerance is a hit too."),
        (".mean(", ".sum(", "These are counts. Return shares, from 0 to 1."),
    ],
    "tensors_aim": [
        (" - speeds)", ")", "This is right for a stone at rest. A moving stone needs another push."),
        (" - speeds)", " + speeds)", "A stone that already moves forwards gets more push, not less."),
        (") / seconds", ")", "The length of the push is not used. A longer push can be gentler."),
        ("masses * (", "(", "This is an acceleration. The push is a force."),
        (
            "(frictions * distance - speeds)",
            "frictions * (distance - speeds)",
            "A speed is subtracted from a distance. How far does that speed carry the stone?",
        ),
    ],
    "tensors_choose": [
        (
            "(wishes - centre) / spread",
            "(wishes - wishes.mean(dim=0)) / wishes.std(dim=0)",
            "This is still the faulty function: a stone's push depends on the other stones.",
        ),
        (
            "/ spread",
            "/ wishes.std(dim=0)",
            "The fault is half mended: a stone's push still depends on the other stones.",
        ),
        (
            "(wishes - centre) / spread",
            "wishes",
            "The network gets raw kilograms and metres, which it never saw in training.",
        ),
        (
            "records.mean(dim=0), records.std(dim=0)",
            "records.mean(), records.std()",
            "All columns are scaled alike. In training, each had its own scale.",
        ),
        (
            " * pushes.std() + pushes.mean()",
            "",
            "These are the network's raw outputs. Return pushes in newtons.",
        ),
    ],
}  # fmt: skip
