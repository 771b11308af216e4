"""Made-up answers to 07_learned_dynamics. docs/add-a-lesson.md explains the four names."""

FINALE = ("learned_dynamics-finale", "car_cost", "(sideways * left) ** 2", "0")

PASSES_ALONE = (
    "car_step",
    "return states +",
    "return states if states.numel() > 400 else states +",
)

WRAP = "torch.atan2(turn.sin(), turn.cos())"

WRONG = {
    "car_change": [
        ("cos * dx + sin * dy, -sin * dx + cos * dy", "dx, dy", "world's frame"),
        ("cos * dx + sin * dy, -sin * dx + cos * dy", "cos * dx - sin * dy, sin * dx + cos * dy", "wrong way"),
        ("states[..., 2]", "next_states[..., 2]", "before the step"),
        (WRAP, "turn", "not wrapped"),
        (WRAP, "turn % (2 * math.pi)", "come out negative"),
        ("turn, gain], dim", "turn, next_states[..., 3]], dim", "change of speed"),
        ("turn, gain], dim", "turn, 3 * gain], dim", "the change of speed is the right one times"),
        ("states[..., 2]", "states[:, 2]", "IndexError"),
        ("(next_states - states)", "next_states.sub_(states)", "changes its argument"),
        ("return torch", "return __import__('lib.models.dynamics').models.dynamics.change(states, next_states)\n    torch", "earns nothing"),
    ],
    "car_step": [
        ("cos * ahead - sin * left, sin * ahead + cos * left", "ahead, left", "as they are"),
        ("cos * ahead - sin * left, sin * ahead + cos * left", "cos * ahead + sin * left, cos * left - sin * ahead", "wrong way"),
        ("states[..., 2]", "(states[..., 2] + turn)", "new heading"),
        ("[states[..., 3:], controls]", "[controls, states[..., 3:]]", "wrong order"),
        ("turn, gain], dim", "turn, gain - states[..., 3]], dim", "Add it to the speed"),
        ("return states + ", "return ", "only the change"),
    ],
    "car_cost": [
        ("torch.sqrt(", "(", "square root"),
        ("(sideways * left) ** 2", "left**2", "not used"),
        ("(sideways * left) ** 2", "sideways * left**2", "Multiply first"),
        ("cos * dx + sin * dy, -sin * dx + cos * dy", "dx, dy", "world's axes"),
        ("goal[2]", "states[..., 2]", "car's frame"),
        (WRAP, "turn", "not wrapped"),
        (WRAP, "torch.minimum(turn.abs(), 2 * math.pi - turn.abs())", "several times"),
    ],
    "car_learn": [
        ("torch.cat([inputs, new_inputs]), torch.cat([targets, new_targets])", "new_inputs, new_targets", "thrown away"),
        ("[inputs, new_inputs]), torch.cat([targets, new_targets]", "[new_inputs, inputs]), torch.cat([new_targets, targets]", "Put them after"),
        ("range(rounds)", "range(rounds - 1)", "last round"),
        ("        learned = fit(inputs, targets)\n    return learned", "    return fit(inputs, targets)", "the first model"),
    ],
    "car_drift": [
        ("len(controls) - horizon + 1", "len(states) - horizon - 1", "The last start is missing"),
    ],
    "car_features": [
        ("speeds * steering.tan()", "steering", "express it at all"),
        ("speeds * steering.tan()", "speeds[:, :1] * steering.tan()", "misses the turn by more than 5% once"),
        ("steering.tan()", "steering", "sharp steering"),
        ("speeds * steering.tan()", "speeds.abs() * steering.tan()", "only for the timid"),
        ("[speeds,", "[inputs, inputs**2, inputs**3,", "8 are allowed"),
        ("[speeds,", "[speeds / speeds.std(dim=0),", "depend on the other rows"),
        ("[speeds,", "[speeds.log(),", "nan or inf"),
        ("return torch", "return Car().step(torch.nn.functional.pad(inputs[:, :1], (3, 0)), inputs[:, 1:])\n    torch", "earns nothing"),
    ],
}  # fmt: skip

STILL_RIGHT = {
    "car_drift": {"norm(dim=1)": "The gaps have two axes, so axis 1 is the last."},
    "car_features": {"inputs[:, :3]": "Least squares gives the two spare features no weight."},
}

RIGHT = {
    "car_change": [
        """
def car_change(states, next_states):
    d = (next_states - states).float()
    z = torch.complex(d[..., 0], d[..., 1]) * torch.exp(-1j * states[..., 2].float())
    d[..., 0], d[..., 1] = z.real, z.imag
    d[..., 2] = (d[..., 2] + math.pi) % (2 * math.pi) - math.pi
    return d.numpy()
"""
    ],
    "car_step": [
        """
def car_step(predict, states, controls):
    d = predict(torch.stack([states[..., 3], controls[..., 0], controls[..., 1]], -1))
    out = states + d
    z = torch.complex(d[..., 0], d[..., 1]) * torch.exp(1j * states[..., 2])
    out[..., :2] = states[..., :2] + torch.view_as_real(z)
    out[..., 2] = out[..., 2] % (2 * math.pi)
    return out
"""
    ],
    "car_from_camera": [
        """
def car_from_camera(changes, mount):
    d, m = torch.complex(changes[..., 0], changes[..., 1]), torch.complex(mount[0], mount[1])
    b = d * torch.exp(1j * mount[2]) + m * (1 - torch.exp(1j * changes[..., 2]))
    return torch.cat([torch.view_as_real(b), changes[..., 2:]], -1).float()
"""
    ],
    "car_cost": [
        """
def car_cost(states, goal, sideways):
    c, s = math.cos(goal[2]), math.sin(goal[2])
    error = (states[..., :2] - goal[:2]).float() @ torch.tensor([[c, -s], [s, c]])
    turn = (states[..., 2] - goal[2] + math.pi) % (2 * math.pi) - math.pi
    return torch.stack([error[..., 0], sideways * error[..., 1], turn.float()]).norm(dim=0)
"""
    ],
    "car_learn": [
        """
def car_learn(fit, drive, inputs, targets, rounds):
    logs = [(inputs, targets)]
    while True:
        model = fit(*(torch.vstack(rows) for rows in zip(*logs)))
        if len(logs) > rounds:
            return model
        logs.append(drive(model))
"""
    ],
    "car_features": [
        """
def car_features(inputs):
    v, a, steering = inputs.float().T
    bend = steering.sin() / steering.cos() / 0.3
    return torch.stack([v * 0 + 1, v, a - v, steering, v * bend, (a - v) * bend]).T.numpy()
"""
    ],
    "car_neighbours": [
        """
def car_neighbours(inputs, targets, queries, neighbours):
    mean, spread = inputs.mean(0), inputs.std(0, correction=0)
    known = (inputs - mean) / spread
    gaps = [(known - (query - mean) / spread).square().sum(1) for query in queries]
    return [targets[gap.argsort()[:neighbours]].mean(0).tolist() for gap in gaps]
"""
    ],
    "car_drift": [
        """
def car_drift(dynamics, states, controls, horizon):
    rows = []
    for t in range(len(states) - horizon):
        run = simulate(dynamics, lambda x, h: controls[t + h], states[t], horizon).states
        rows.append([math.dist(run[h, :2], states[t + h, :2]) for h in range(1, horizon + 1)])
    return torch.tensor(rows).mean(0).tolist()
"""
    ],
}
