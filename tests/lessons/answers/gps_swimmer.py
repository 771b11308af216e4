"""Made-up answers to 11_gps_swimmer. docs/add-a-lesson.md explains the four names."""

FINALE = ("gps_swimmer-finale", "swimmer_act", "np.maximum(h @ W + b, 0)", "h @ W + b")

PASSES_ALONE = ("swimmer_run", "policy(states[-1], t)", "policy(states[min(t, 10)], t)")

WRONG = {
    "swimmer_run": [
        ("np.array(states)", "np.array(states[1:])", "start is missing"),
        ("np.array(states)", "np.array(states[:-1])", "last state is missing"),
        (", nstep=substeps", "", "Hold it"),
        ("data.ctrl[:] =", "control =", "no control"),
        ("policy(states[-1], t)", "policy(start, t)", "always sees the start"),
        (", start[model.nq :]", ", 0", "never put into"),
        ("policy(states[-1], t)", "policy(states[-1], t + 1)", "t = 0, 1"),
    ],
    "swimmer_stroke": [
        ("circling + spring + steering", "spring", "come to rest"),
        ("circling + spring + steering", "spring - circling", "backwards"),
        ("circling + spring + steering", "circling + spring", "How does the heading"),
        ("circling + spring + steering", "0.2 * (circling + spring)", "needs 0.3"),
        ("circling + spring + steering", "head", "two controls"),
    ],
    "swimmer_features": [
        ("[..., None, :]", "", "one view is missing"),
        ("3 * heading", "3 * torso", "angle alone"),
        ("torso - head", "torso + head", "not plus"),
        ("3 * heading", "heading", "not multiplied"),
        ("3 * heading, 2 * states[..., 3:7], 0.5 * states[..., 7:]", "heading, states[..., 3:]", "Nothing is scaled"),
        ("3:7], 0.5 * states[..., 7:]", "3:5], 0.5 * states[..., 5:]", "against the table"),
    ],
    "swimmer_act": [
        ("features[0]", "features", "first axis"),
        ("-1, 1)", "0, 1)", "ReLU too"),
        ("np.maximum(h @ W + b, 0)", "h @ W + b", "lack their ReLU"),
        ("    h = features[0]", "    h, biases = features[0], [0 * b for b in biases]", "biases are left out"),
        ("-1, 1)", "-99, 99)", "not clipped"),
    ],
    "swimmer_residuals": [
        ("veer, 0.15 * joints, 0.3 * controls", "veer / 2, 0.0225 * joints, 0.09 * controls", "square root"),
        ("axis=-1)", "axis=-1) ** 2", "squares already"),
        ("None] - 1", "None]", "zero at 1 m/s"),
        (", 0.3 * controls", "", "controls are left out"),
        (" 0.15 * joints,", "", "joints are left out"),
        ("0.3 * controls", "0.3 * np.linalg.norm(controls, axis=-1, keepdims=True)", "not linear"),
        ("axis=-1)", "axis=-1).sum(-1)", "one more axis"),
    ],
    "swimmer_turned": [
        ("    cos, sin =", "    direction = -direction\n    cos, sin =", "wrong way"),
        ("seen[2] = state[2] - direction", "seen[2:5] -= direction", "joints' angles change"),
        ("seen[2] = state[2] - direction", "seen[[2, 7]] -= direction", "rates change"),
        ("state[2] - direction", "state[2]", "do not point"),
        ("onto_axes @ state[0:2]", "state[0:2]", "position is not"),
        ("onto_axes @ state[5:7]", "state[5:7]", "velocity is a vector"),
        ("state.copy()", "state", "changes its argument"),
    ],
}  # fmt: skip

RIGHT = {
    "swimmer_stroke": [
        """
def swimmer_stroke(psi, a, rates):
    return [psi - a[1] - a[0] / 2, psi + a[0] - a[1] / 2]
""",
        """
def swimmer_stroke(psi, a, rates):
    targets = np.array([psi - 2 * a[1], 2 * a[0] - psi])
    return np.tanh(targets - a - 0.02 * rates)
""",
    ],
    "swimmer_search": [
        """
def swimmer_search(costs, draw_starts, theta, directions, sigma, step):
    path = [theta]
    for e in directions:
        one_for_all = draw_starts(1).repeat(2 * len(e), axis=0)
        S = costs(np.vstack([theta + sigma * e, theta - sigma * e]), one_for_all)
        d = S[: len(e)] - S[len(e) :]
        theta = theta - step * (d[:, None] * e).mean(0) * len(e) ** 0.5 / np.linalg.norm(d)
        path.append(theta)
    return path
"""
    ],
    "swimmer_run": [
        """
def swimmer_run(model, policy, start, steps, substeps):
    states = np.tile(start, (steps + 1, 1))
    for t in range(steps):
        data = mujoco.MjData(model)
        data.qpos, data.qvel, data.ctrl = states[t, :5], states[t, 5:], policy(states[t], t)
        for _ in range(substeps):
            mujoco.mj_step(model, data)
        states[t + 1] = [*data.qpos, *data.qvel]
    return states.tolist()
"""
    ],
    "swimmer_features": [
        """
def swimmer_features(states):
    mixing = np.diag([0, 0, 3, 2, 2, 2, 2, 0.5, 0.5, 0.5])[:, 2:]
    mixing[3:5, 0] = -1, 1
    return np.float32(np.expand_dims(states @ mixing, -2))
"""
    ],
    "swimmer_act": [
        """
def swimmer_act(weights, biases, features):
    for layer, (W, b) in enumerate(zip(weights, biases)):
        features = (features * (features > 0) if layer else features).dot(W) + b
    return [max(-1, min(1, u)) for u in features.ravel()]
"""
    ],
    "swimmer_residuals": [
        """
def swimmer_residuals(v, psi, a, u):
    terms = [u[..., 0], u[..., 1], a[..., 0], a[..., 1], psi, 1 - v]
    return np.float32(np.stack(terms, -1) * np.sqrt([0.09, 0.09, 0.0225, 0.0225, 0.25, 1]))
"""
    ],
    "swimmer_turned": [
        """
def swimmer_turned(state, direction):
    p, v = (complex(*state[i : i + 2]) * np.exp(-1j * direction) for i in (0, 5))
    return [p.real, p.imag, state[2] - direction, *state[3:5], v.real, v.imag, *state[7:]]
"""
    ],
}

STILL_RIGHT = {
    "swimmer_stroke": {
        "np.array([-tail, head])": "Other gains with the same signs still drive the loop.",
        "spring = -1.5": "A stiffer spring makes a smaller stroke, which is still fast enough.",
        "steering = heading": "Other gains with the same signs still steer.",
        "return circling + steering": "Without the spring it is slower, and still fast enough.",
    },
    "swimmer_act": {"strict=False": "The two lists always have the same length."},
}
