"""Mistakes in the answers to 07_learned_dynamics, as edits of the worked ones, with diagnoses."""

# ruff: noqa: E501

SCALED = "queries / spread, inputs / spread"

MISTAKES = {
    "car_from_camera": [
        ("rotated(m_x, m_y, turn)", "m_x, m_y", "The camera's direction is allowed for, but not its place. Does it move if the car spins about its axle?"),
        ("rotated(ahead, left, theta)", "ahead, left", "The camera's displacement is used as if the camera looked straight ahead."),
        ("left, theta)", "left, -theta)", "The camera's displacement is rotated the wrong way."),
        ("rotated(m_x, m_y, turn)", "m_x - turn * m_y, m_y + turn * m_x", "This holds only for small turns. The formula must be exact."),
        ("m_y, turn)", "m_y, -turn)", "The camera swings round the axle in the wrong direction."),
        ("m_y, turn)", "m_y, turn + theta)", "The camera's place is given along the car's axes, and you rotate it by the camera's angle."),
        ("arm_y, turn]", "arm_y, turn - theta]", "The mount's angle is taken from the turn. Does that angle change during a step?"),
        ("m_x + moved_x - arm_x, m_y + moved_y - arm_y", "moved_x - arm_x, moved_y - arm_y", "The camera is taken to start at the axle."),
    ],
    "car_drift": [
        ("len(controls) - horizon + 1", "len(controls) - horizon", "The last start is missing: t = N - horizon still has enough steps after it."),
        ("dynamics(predicted,", "dynamics(states[h : h + count],", "Each step starts from the log again. Feed the model its own predictions."),
        (".norm(dim=-1).mean()", ".mean(dim=0).norm()", "The errors are averaged as vectors, so they can cancel. Take each distance first."),
        (".norm(dim=-1).mean()", ".square().sum(dim=-1).mean().sqrt()", "This is the root mean square of the distances. Take their plain mean."),
        ("predicted[:, :2] - states[h + 1 : h + 1 + count, :2]", "predicted - states[h + 1 : h + 1 + count]", "The heading and the speed are counted too. Compare only the positions."),
        ("controls[h : h + count]", "controls[:count]", "Each prediction repeats its first control, and does not follow the log's."),
        ("h + 1 : h + 1 + count", "h : h + count", "Each prediction is compared with the logged state of one step earlier."),
        ("len(controls) - horizon + 1", "1", "Only the first start is used. Average over all that have `horizon` steps after them."),
    ],
    "car_neighbours": [
        (SCALED, "queries, inputs", "Nothing is scaled, so the input with the largest numbers decides what is near."),
        (SCALED, "(queries - queries.mean(dim=0)) / spread, (inputs - inputs.mean(dim=0)) / spread", "A prediction still depends on the mean of the other queries in its batch."),
        (SCALED, "queries, (inputs - inputs.mean(dim=0)) / spread", "The data is standardised and the queries are not, so they are in different units."),
        ("inputs.std(dim=0)", "torch.cat([inputs, queries]).std(dim=0)", "The queries still have a say in the scaling, so a prediction depends on its batch."),
        ("inputs.std(dim=0)", "inputs.var(dim=0)", "The inputs are divided by their variance, so the distance still depends on their units."),
    ],
}  # fmt: skip
