"""Made-up answers to 06_mppi. docs/add-a-lesson.md explains the four names."""

FINALE = ("mppi-finale", "mppi_weights", "-(costs - costs.min())", "(costs - costs.max())")

PASSES_ALONE = (
    "mppi_update",
    "return plan +",
    "return plan * 0 if len(plan) > 10 else plan +",
)

WRONG = {
    "mppi_rollout": [
        ("states = []", "states = [x]", "includes the start"),
        ("x = dynamics(x, u)\n        states.append(x)", "states.append(x); x = dynamics(x, u)", "Step first"),
        ("x = dynamics(x, u)", "x = dynamics(state.expand(len(u), -1), u)", "at the start again"),
        ("torch.stack(states)", "torch.stack(states, dim=1)", "swapped"),
        ("torch.stack(states)", "x", "Only the last"),
        ("return torch", "torch", "`return` missing"),
    ],
    "mppi_clip": [
        ("controls - plan[:, None]", "noise.clamp(low, high)", "by itself"),
        ("controls - plan[:, None]", "controls", "subtract the plan"),
        ("clamp(low, high)", "clamp(-high, high)", "symmetric"),
        ("clamp(low, high)", "clamp(max=high)", "Only the upper"),
        ("plan[:, None]", "plan", "shapes do not fit"),
        ("(plan[:, None] + noise)", "noise.add_(plan[:, None])", "changes its argument `noise`"),
    ],
    "mppi_scores": [
        (" + temperature * control_term", "", "control term λ uᵀΣ⁻¹ε is missing"),
        ("temperature * control_term", "control_term", "factor λ"),
        ("+ temperature", "+ 0.5 * temperature", "factor ½"),
        ("torch.linalg.inv(noise_covariance)", "noise_covariance", "inverse of Σ"),
        ("torch.linalg.inv(noise_covariance)", "(1 / noise_covariance)", "each entry"),
        ("@ torch.linalg.inv(noise_covariance)", "/ noise_covariance.diag()", "correlated"),
        (" + final_costs", "", "final cost"),
        ("step_costs.sum", "step_costs.mean", "averaged"),
    ],
    "mppi_weights": [
        ("(costs - costs.min())", "costs", "subtract the smallest cost"),
        ("costs.min()", "costs.mean()", "subtract the smallest cost"),
        ("costs.min()", "costs.max()", "subtract the smallest cost"),
        ("-(costs", "(costs", "minus sign"),
        ("/ temperature", "* temperature", "Divide by it"),
        (" / temperature", "", "not used"),
        (" / unnormalised.sum()", "", "not to 1"),
        ("unnormalised.sum()", "len(costs)", "number of samples"),
        ("/ temperature", "/ (temperature + 1e-8)", "at any scale"),
        ("-(costs - costs.min()) / temperature", "((costs.min() - costs) / temperature).clamp(-5)", "at any scale"),
        ("unnormalised / unnormalised.sum()", "__import__('lib.mppi').mppi.weights(costs, temperature)", "earns nothing"),
    ],
    "mppi_update": [
        ("plan + ", "", "only the change"),
        (".sum(dim=1)", ".mean(dim=1)", "averaged"),
        ("plan + ", "plan - ", "moves away"),
        ("(weights[:, None] * noise).sum(dim=1)", "noise[:, weights.argmax()]", "best sample"),
    ],
    "mppi_loop": [
        ("torch.cat([plan[1:], torch.zeros_like(plan[:1])])", "plan", "never shifted"),
        ("torch.zeros_like(plan[:1])", "plan[:1]", "wraps round"),
        ("torch.zeros_like(plan[:1])", "plan[-1:]", "repeated"),
        ("plan = torch.cat([plan[1:], torch.zeros_like(plan[:1])])", "plan[:-1] = plan[1:].clone(); plan[-1] = 0", "in place overwrites"),
        ("states.append(world(states[-1], plan[0]))", "states.append(states[-1] if len(states) > 1 else state.clone()); states[-1][:] = world(states[-1], plan[0])", "last row again and again"),
        ("plan[0]", "plan[1]", "Send first"),
        ("improve(states[-1]", "improve(state", "starting state"),
        ("torch.stack(states)", "torch.stack(states[1:])", "start is missing"),
    ],
    "mppi_temperature": [
        ("< size", "> size", "ran to one end"),
        ("range(40)", "range(6)", "misses by more than 1%"),
        ("1e-6, 1e6", "1e-2, 1e6", "Search all of"),
        ("return middle", "return -middle", "must be positive"),
    ],
    "mppi_cost": [
        ("surplus**2 + drop", "drop", "does not reach the top"),
        ("surplus**2 + drop", "10 * drop + 0.1 * velocity**2", "does not reach the top"),
        ("surplus**2 + drop", "-(velocity**2)", "is not there from 4.5 s"),
        ("surplus**2 + drop", "surplus", "never reaches the top"),
    ],
}  # fmt: skip

STILL_RIGHT = {
    "mppi_temperature": {
        "low, high = 2e-06": "No case needs a temperature at the very end of the range.",
        "1e-6, 2000000.0": "A wider range holds the answer too.",
        "range(41)": "The search has long converged.",
        "range(39)": "The search has long converged.",
        "weights = torch.softmax(-": "softmax subtracts a baseline of its own.",
        "<= size": "Either half holds a temperature that gives exactly the size.",
    },
    "mppi_robust": {", -1), 1": "A constant in every cost changes no weight."},
    "mppi_cost": {
        "velocity**2 / 7": "Near the top, the cost is still lowest upright and at rest.",
        "velocity**2 / 5": "Near the top, the cost is still lowest upright and at rest.",
        "9.81 * drop": "It asks for a faster swing, which still slows to rest at the top.",
        "return surplus ** 2": "The right energy alone keeps the rod within 0.3 rad.",
    },
}

RIGHT = {
    "mppi_rollout": [
        """
def mppi_rollout(dynamics, state, controls):
    T, K, _ = controls.shape
    out = torch.zeros(T + 1, K, len(state))
    out[0] = state
    for t in range(T):
        out[t + 1] = dynamics(out[t], controls[t])
    return out[1:]
"""
    ],
    "mppi_clip": [
        """
def mppi_clip(plan, noise, low, high):
    u = plan.unsqueeze(1)
    return torch.minimum(torch.maximum(noise, low - u), high - u)
"""
    ],
    "mppi_scores": [
        """
def mppi_scores(step_costs, final_costs, plan, noise, noise_covariance, temperature):
    term = torch.einsum("ti,ij,tkj->k", plan, noise_covariance.inverse(), noise)
    return sum(step_costs) + final_costs + temperature * term
"""
    ],
    "mppi_weights": [
        "def mppi_weights(costs, temperature):\n    return torch.softmax(-costs / temperature, 0)",
        "mppi_weights = lambda costs, temperature: (-costs.float() / temperature).softmax(-1)",
        """
def mppi_weights(costs, temperature):
    import numpy as np
    costs -= costs.min()
    w = np.exp(-costs.numpy() / temperature)
    return w / (w.sum() + 1e-12)
""",
        """
def mppi_weights(c, lam):
    return torch.exp(-c / lam - torch.logsumexp(-c / lam, 0))
""",
    ],
    "mppi_update": ["def mppi_update(plan, noise, weights):\n    return plan + weights @ noise"],
    "mppi_loop": [
        """
def mppi_loop(world, improve, state, plan, steps):
    states, controls = torch.zeros(steps + 1, len(state)), torch.zeros(steps, plan.shape[1])
    states[0] = state
    for t in range(steps):
        plan = improve(state, plan)
        controls[t] = plan[0]
        states[t + 1] = state = world(state, plan[0])
        plan = plan.roll(-1, 0)
        plan[-1] = 0
    return states, controls
"""
    ],
    "mppi_correction": [
        """
def mppi_correction(plan, noise, noise_covariance, base_mean, base_covariance, temperature):
    normal = torch.distributions.MultivariateNormal
    sampled, base = normal(plan, noise_covariance), normal(base_mean, base_covariance)

    def log_ratio(v):
        return (sampled.log_prob(v) - base.log_prob(v)).sum(-1)

    return temperature * (log_ratio(plan + noise.transpose(0, 1)) - log_ratio(plan))
"""
    ],
    "mppi_cost": [
        """
def mppi_cost(states):
    angle, velocity = states.numpy()[..., 0], states.numpy()[..., 1]
    return 1e4 * abs(velocity**2 / 6 + 4.9 * (__import__("numpy").cos(angle) - 1))
""",
        """
def mppi_cost(states):
    height, velocity = states[..., 0].cos(), states[..., 1]
    far = 2 + (velocity**2 / 6 + 5 * height - 5) ** 2
    return torch.where(height > 0.9, 10 * (1 - height) + 0.1 * velocity**2, far)
""",
    ],
    "mppi_robust": [
        """
def mppi_robust(models, cost, state, plan, noise, temperature):
    scores = torch.zeros(noise.shape[1], dtype=plan.dtype)
    for model in models:
        x = state.repeat(len(scores), 1)
        for u, epsilon in zip(plan, noise):
            x = model(x, u + epsilon)
            scores += cost(x) / len(models)
    return plan + torch.softmax(-scores / temperature, 0) @ noise
"""
    ],
    "mppi_temperature": [
        """
def mppi_temperature(costs, size):
    grid = torch.logspace(-6, 6, 5000, dtype=torch.float64)
    sizes = 1 / torch.softmax(-costs / grid[:, None], dim=1).square().sum(dim=1)
    return grid[(sizes - size).abs().argmin()]
"""
    ],
}
