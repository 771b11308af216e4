"""Made-up answers to 00_tensors. docs/add-a-lesson.md explains the four names."""

FINALE = ("tensors-finale", "tensors_descend", "rate * g", "rate * g / 10")

PASSES_ALONE = ("tensors_train", "in batches:", "in batches[: 6 if len(batches) < 10 else 1]:")

WRONG = {
    "tensors_step": [
        (" + controls @ B.T", "", "B u is missing"),
        ("A.T", "A", "transpose"),
        ("return states", "return states + states", "added on top"),
        ("states @ A.T + controls @ B.T", "A @ states.T + B @ controls.T", "as columns"),
        ("states @ A.T", "A @ states", "shapes do not fit"),
        ("states @ A.T", "torch.stack([A @ x for x in states])", "loops over the batch"),
        ("return states @ A.T + controls @ B.T", "states @ A.T", "`return` missing"),
        ("states @ A.T + controls @ B.T", "__import__('lib.systems.linear').systems.linear.LinearSystem(A, B).step(states, controls)", "earns nothing"),
    ],
    "tensors_rollout": [
        ("stack(visited)", "stack(visited[1:])", "starts are missing"),
        ("in controls:", "in controls[:-1]:", "last state is missing"),
        ("visited[-1]", "starts", "at the starts again"),
        ("stack(visited)", "stack(visited, dim=1)", "swapped"),
        ("stack(visited)", "cat(visited)", "end to end"),
        ("torch.stack(visited)", "visited", "come as `list`"),
        ("step(visited[-1], control)", "torch.stack([step(x, u) for x, u in zip(visited[-1], control)])", "loops over the batch"),
    ],
    "tensors_costs": [
        ("weights * ", "", "not used"),
        ("weights * (states - goal)", "(weights * (states - goal))", "squared too"),
        (" ** 2", "", "not squared"),
        ("dim=(0, 2)", "", "one number"),
        ("(0, 2)", "2", "Sum over time"),
        ("(0, 2)", "(1, 2)", "one axis to keep"),
        ("(states - goal)", "states.sub_(goal)", "changes its argument `states`"),
    ],
    "tensors_loss": [
        ("predictions[:, 0]", "predictions", "every target"),
        (".mean()", ".sum()", "added up"),
        (" ** 2).mean()", ").mean() ** 2", "Square first"),
        (".mean()", "", "for each example"),
        (".mean()", ".mean().item()", "lose the gradient"),
    ],
    "tensors_descend": [
        ("p - rate", "p + rate", "uphill"),
        ("rate * g", "g", "rate is not used"),
        ("p - rate", "-rate", "only the change"),
        ("p - rate * g", "p", "have not moved"),
        ("return [", "return [parameters[0]] or [", "must return 2 things"),
    ],
    "tensors_hits": [
        (".abs()", "", "size of the miss"),
        ("<=", "<", "a hit too"),
        (".mean(", ".sum(", "counts"),
        ("dim=1", "dim=0", "should be (3,)"),
    ],
    "tensors_train": [
        ("parameters = descend", "_ = descend", "first parameters again"),
        ("in batches:", "in batches[[0] * len(batches)]:", "first minibatch"),
        (".detach()", "", "mark each parameter"),
    ],
    "tensors_rates": [
        ("0.15 * 0.965", "0.0225 * 1.0", "never changes"),
        ("0.15 *", "0.6 *", "rises above"),
        ("0.965", "0.7", "never covered"),
        ("0.965", "0.995", "from the noise"),
    ],
}  # fmt: skip

RIGHT = {
    "tensors_train": [
        """
def tensors_train(descend, loss, theta, batches, rate):
    history = torch.zeros(len(batches))
    for s in range(len(batches)):
        theta = [p.detach().clone().requires_grad_() for p in theta]
        history[s] = loss(batches[s], *theta).detach()
        theta = descend(lambda *p: loss(batches[s], *p), theta, rate)
    return theta, history
"""
    ],
    "tensors_aim": ["tensors_aim = lambda M, c, v, d, s: (d - v / c) / (s / (M * c))"],
    "tensors_rates": [
        "tensors_rates = lambda steps: torch.linspace(0.1, 0, steps)",
        "tensors_rates = lambda steps: [0.1] * 30 + [0.01] * 70",
    ],
    "tensors_choose": [
        """
def tensors_choose(network, records, pushes, wishes):
    spread, centre = torch.std_mean(records, 0)
    return pushes.mean() + pushes.std() * network(wishes / spread - centre / spread).flatten()
"""
    ],
    "tensors_step": [
        "def tensors_step(A, B, x, u):\n    return (torch.mm(A, x.T) + torch.mm(B, u.T)).T",
    ],
    "tensors_rollout": [
        """
def tensors_rollout(step, starts, controls):
    out = torch.zeros(len(controls) + 1, *starts.shape)
    out[0] = starts
    for t in range(len(controls)):
        x = out[t]
        u = controls[t]
        out[t + 1] = step(x, u)
    return out
"""
    ],
    "tensors_costs": [
        """
def tensors_costs(states, goal, weights):
    return sum((x - goal).square() @ weights for x in states)
"""
    ],
    "tensors_loss": [
        """
def tensors_loss(predictions, targets):
    return torch.nn.functional.mse_loss(predictions, targets.reshape(-1, 1))
"""
    ],
    "tensors_hits": [
        "tensors_hits = lambda x, m, tols: torch.stack([((x - m) ** 2 <= t**2).sum() / len(x) for t in tols])"
    ],
    "tensors_descend": [
        """
def tensors_descend(loss, parameters, rate):
    loss(*parameters).backward()
    with torch.no_grad():
        for p in parameters:
            p -= rate * p.grad
    return tuple(parameters)
"""
    ],
}

STILL_RIGHT = {
    "tensors_descend": {"strict=False": "There is always one gradient for each parameter."},
    "tensors_rates": {"0.3 * 0.965": "These rates fall too, and reach the goal."},
}
