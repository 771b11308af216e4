"""Mistakes in the exercises of 00_tensors: (text of the worked answer, its replacement, words)."""

MISTAKES = {
    "tensors_hits": [
        (".abs()", "", "Every stone that falls short counts as a hit. Compare the size of the miss."),
        ("<= tolerances", "< tolerances", "A miss that equals the tolerance is a hit too."),
        (".mean(", ".sum(", "These are counts. Return shares, from 0 to 1."),
        (
            "(stops - mark).abs()",
            "stops.abs()",
            "The mark is not used. Measure each miss from the mark, not from the start.",
        ),
        (
            "(stops - mark).abs()",
            "(stops - mark) ** 2",
            "A squared miss is compared with a tolerance that is not squared.",
        ),
        (
            "(stops - mark).abs()",
            "(mark - stops)",
            "Every stone that goes too far counts as a hit. Compare the size of the miss.",
        ),
        (
            "<= tolerances",
            "> tolerances",
            "These are the shares that miss. Return the shares that hit.",
        ),
        (
            "<= tolerances[:, None]",
            "<= tolerances[:, None] / 2",
            "The tolerance is halved. A stone may miss by all of it, on either side.",
        ),
        (
            ".mean(dim=1)",
            ".sum(dim=1) / len(tolerances)",
            "The hits are divided by the number of tolerances. A share is a share of the stones.",
        ),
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
        (
            "frictions * distance",
            "frictions * (distance - speeds * seconds)",
            "The starting velocity is counted twice. Its whole slide already includes the time of the push.",
        ),
        (
            "frictions * distance",
            "distance / frictions",
            "More friction gives less push here. Which way should it go?",
        ),
        (
            "frictions * distance",
            "distance",
            "The friction is not used. How far does a given velocity carry the stone?",
        ),
        (
            ") / seconds",
            ") * seconds",
            "A longer push gets more force here. It should need less.",
        ),
        (
            "masses * (frictions * distance - speeds) / seconds",
            "(frictions * distance - speeds) / masses / seconds",
            "A heavier stone gets less force here. It should need more.",
        ),
        (
            "masses * (frictions * distance - speeds) / seconds",
            "(masses * frictions * distance - speeds) / seconds",
            "A velocity is subtracted from a momentum. The mass matters for the starting velocity too.",
        ),
        (
            "masses * (frictions * distance - speeds) / seconds",
            "2 * masses * (distance - speeds * seconds) / seconds**2",
            "This reaches the distance as the push ends, with no friction. The stone must slide on and stop there.",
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
        (
            "wishes - centre",
            "wishes - wishes.mean(dim=0)",
            "The wishes are still centred on their own mean, so a stone's push depends on the other stones.",
        ),
        (
            "records.mean(dim=0), records.std(dim=0)",
            "torch.cat([records, wishes]).mean(dim=0), torch.cat([records, wishes]).std(dim=0)",
            "The wishes are pooled with the records, so a stone's push still depends on the other stones.",
        ),
        (
            "records.std(dim=0)",
            "records.std(dim=0, correction=0)",
            "This spread divides by N, as NumPy's does. Training used PyTorch's, which divides by N - 1.",
        ),
        (
            "outputs * pushes.std() + pushes.mean()",
            "(outputs - pushes.mean()) / pushes.std()",
            "The outputs are standardised once more. To get newtons, that step must be undone.",
        ),
        (
            "outputs * pushes.std() + pushes.mean()",
            "(outputs + pushes.mean()) * pushes.std()",
            "The scaling of the pushes is undone in the wrong order.",
        ),
        (
            "outputs * pushes.std() + pushes.mean()",
            "outputs * 50 + 100",
            "These are the constants of our first network. Hers was trained with another scaling.",
        ),
    ],
    "tensors_step": [
        (
            "states @ A.T",
            "states * A.diagonal()",
            "Only the diagonal of A is used. `*` works entry by entry, and `@` is the matrix product.",
        ),
        (
            "states @ A.T + controls @ B.T",
            "(states + controls @ B.T) @ A.T",
            "A acts on the push too. It must act on the old state alone.",
        ),
    ],
    "tensors_rollout": [
        (
            "visited[-1], control)",
            "visited[-1], controls[0])",
            "Every step uses the first controls. Step t must use controls[t].",
        ),
        (
            "step(visited[-1], control)",
            "visited[-1] + step(visited[-1], control)",
            "The old state is added on top. `step` returns the next state, not its change.",
        ),
        (
            "stack(visited)",
            "stack(visited[:2])",
            "Only one step is taken. Is the `return` inside the loop?",
        ),
    ],
    "tensors_costs": [
        (
            "(weights * (states - goal) ** 2).sum(dim=(0, 2))",
            "((weights * (states - goal)).sum(dim=2) ** 2).sum(dim=0)",
            "The components are added up before the square, so their gaps can cancel. Square first.",
        ),
        (
            "(weights * (states - goal) ** 2).sum(dim=(0, 2))",
            "((states - goal).sum(dim=0) ** 2) @ weights",
            "The steps are added up before the square, so their gaps can cancel. Square first.",
        ),
        (
            "(weights * (states - goal) ** 2).sum(dim=(0, 2))",
            "(weights * (states - goal)).sum(dim=(0, 2)) ** 2",
            "The whole sum is squared. Square each gap, and then add them up.",
        ),
        (
            "(states - goal) ** 2",
            "(states**2 - goal**2)",
            "This is a difference of squares. Subtract first, and then square.",
        ),
        (
            "(states - goal) ** 2",
            "(states - goal).abs()",
            "These are the sizes of the gaps. The cost uses their squares.",
        ),
        (
            "(states - goal)",
            "(states[-1:] - goal)",
            "Only the last step is scored. The cost adds up all the steps.",
        ),
    ],
    "tensors_loss": [
        (
            " ** 2).mean()",
            ").abs().mean()",
            "This is the mean size of the errors. The loss uses their squares.",
        ),
        (
            ".mean()",
            ".mean().sqrt()",
            "This is the root of the mean squared error. Leave out the root.",
        ),
        (
            "(predictions[:, 0] - targets) ** 2",
            "predictions[:, 0] ** 2 - targets**2",
            "This is a difference of squares. Subtract first, and then square.",
        ),
        (
            "predictions[:, 0]",
            "predictions[0]",
            "Only the first prediction is used. `[0]` takes a row, and you need a column.",
        ),
    ],
    "tensors_descend": [
        (
            "p - rate * g",
            "rate * (p - g)",
            "The rate shrinks the parameter too. It must multiply the gradient alone.",
        ),
        (
            "rate * g",
            "rate * loss(*parameters)",
            "The step uses the loss's value. It must use the loss's gradient.",
        ),
    ],
}  # fmt: skip
