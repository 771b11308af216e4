"""Made-up answers to 01_rl_vs_supervised. docs/add-a-lesson.md explains the four names."""

FINALE = ("rl_vs_supervised-finale", "imitation_dagger", "visit(driver)", "visit(expert)")

PASSES_ALONE = ("imitation_drive", "range(horizon)", "range(min(horizon, 10))")

WRONG = {
    "imitation_drive": [
        ("policy(states[-1])", "policy(starts)", "always shown the starts"),
        ("dynamics(states[-1]", "dynamics(starts", "at the starts again"),
        ("stack(states)", "stack(states[1:])", "starts are missing"),
        ("stack(states)", "stack(states[:-1])", "last state is missing"),
        ("torch.stack(states), torch.stack(controls)", "torch.stack(states, 1), torch.stack(controls, 1)", "swapped"),
        ("torch.stack(states), torch.stack(controls)", "states, controls", "Stack each"),
        ("return torch", "__import__('lib.imitation').imitation.drive(dynamics, policy, starts, horizon); return torch", "earns nothing"),
    ],
    "imitation_examples": [
        ("return rows,", "return states,", "three axes"),
        ("expert(rows)", "expert(states)", "one state to a row"),
        ("states.reshape", "states[-1].reshape", "Use every state"),
        ("expert(rows)", "expert(states.transpose(0, 1).flatten(0, 1))", "Row i of the labels"),
        ("rows, expert(rows)", "expert(rows), rows", "inputs first"),
        ("states.shape[-1]", "1", "shape of inputs"),
    ],
    "imitation_cost": [
        ("states[:-1]", "states[1:]", "state after it"),
        ("states[:-1]", "states", "shapes do not fit"),
        (".cumsum(dim=0)", "", "single steps"),
        (".mean(", ".sum(", "added up"),
        (".cumsum(", ".sum(", "only J(T)"),
        ("mean(dim=1)", "mean(dim=0)", "swapped"),
    ],
    "imitation_novelty": [
        (".sqrt()", "", "squared"),
        ("amin(dim=1)", "amin(dim=0)", "other axis"),
        ("amin(", "mean(", "mean distance"),
        ("amin(", "min(", "their indices"),
        ("(gaps**2).sum(dim=2).sqrt()", "gaps.abs().sum(dim=2)", "straight-line"),
    ],
    "imitation_dagger": [
        ("visit(driver)", "visit(expert)", "expert drives in every round"),
        ("visit(driver)", "visit(policies[0] if policies else expert)", "newest policy"),
        ("examples(expert,", "examples(driver,", "learner's own controls"),
        ("append(labels)", "append(labels.flip(0))", "not the expert's"),
        ("torch.cat(all_inputs), torch.cat(all_labels)", "inputs, labels", "Keep all the old"),
        ("torch.cat(all_inputs), torch.cat(all_labels)", "torch.cat(all_labels), torch.cat(all_inputs)", "inputs first"),
        ("range(rounds)", "range(rounds + 1)", "once in each round"),
        ("return policies", "return driver", "list of policies"),
        ("return policies", "return [expert, *policies]", "not the expert"),
    ],
    "imitation_shaky": [
        ("labels.append(advice)", "labels.append(advice + shake)", "include the noise"),
        ("labels.append(advice)", "labels.append(advice - shake)", "cancel the noise"),
        ("advice + shake", "advice", "never reaches"),
        ("advice + shake", "shake", "Only the noise"),
        ("advice + shake", "advice + noise[0]", "plus noise[t]"),
        ("expert(x)", "expert(starts)", "for states[t]"),
        ("states.append(x)", "states.append(dynamics(x, advice + shake))", "record first"),
    ],
    "imitation_score": [("off_road.cumsum(dim=0) == 0", "~off_road", "breaks rule 2")],
    "imitation_features": [
        ("(gaps * lefts).sum(dim=1, keepdim=True)", "torch.cat([gaps, headings], 1)", "map is turned"),
        ("targets - positions", "targets", "map is moved"),
        ("(gaps * lefts).sum(dim=1, keepdim=True)", "gaps[:, 1:].atan2(gaps[:, :1]) - headings[:, 1:].atan2(headings[:, :1])", "jumps by 2π"),
        ("gaps * lefts", "gaps * headings", "left from right"),
        ("(gaps * lefts).sum(dim=1, keepdim=True)", "gaps.repeat(1, 5)", "8 features at most"),
    ],
}  # fmt: skip

RIGHT = {
    "imitation_slips": [
        "imitation_slips = lambda e, r, h: e / (e + r) * (h - (1 - (1 - e - r) ** h) / (e + r))"
    ],
    "imitation_features": [
        "imitation_features = lambda p, h, t: (h[:, :, None] * (t - p)[:, None]).flatten(1)"
    ],
    "imitation_score": [
        """
def imitation_score(costs, off_road):
    ends = [(column.tolist() + [True]).index(True) for column in off_road.T]
    return [costs[:end, k].sum().item() + len(costs) - end for k, end in enumerate(ends)]
"""
    ],
    "imitation_drive": [
        """
def imitation_drive(dynamics, policy, starts, horizon):
    states = torch.zeros(horizon + 1, *starts.shape)
    controls = torch.zeros(horizon, *policy(starts).shape)
    states[0] = starts
    for t in range(horizon):
        controls[t] = policy(states[t])
        states[t + 1] = dynamics(states[t], controls[t])
    return states, controls
"""
    ],
    "imitation_examples": [
        """
def imitation_examples(expert, states):
    runs = states.unbind(1)
    return torch.cat(runs), torch.cat([expert(run) for run in runs])
"""
    ],
    "imitation_cost": [
        """
def imitation_cost(cost, states, controls):
    steps = [cost(x, u).mean().item() for x, u in zip(states, controls)]
    return [sum(steps[: h + 1]) for h in range(len(steps))]
"""
    ],
    "imitation_novelty": [
        "def imitation_novelty(points, seen):\n    return torch.cdist(points.float(), seen.float()).min(1).values"
    ],
    "imitation_dagger": [
        """
def imitation_dagger(visit, expert, examples, train, rounds):
    states, policies = visit(expert), ()
    while len(policies) < rounds:
        policies += (train(*examples(expert, states)),)
        states = torch.cat([visit(policies[-1]), states], dim=1)
    return policies
"""
    ],
    "imitation_shaky": [
        """
def imitation_shaky(dynamics, expert, starts, noise):
    states = [starts]
    for t in range(len(noise) - 1):
        states.append(dynamics(states[t], noise[t] + expert(states[t])))
    return torch.stack(states).float(), torch.stack([expert(x) for x in states]).numpy()
"""
    ],
}

STILL_RIGHT = {
    "imitation_features": {"lefts).mean(": "The fitted weight makes up for a factor of a half."},
}
