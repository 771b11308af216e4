"""Mistakes in the exercises of 11_gps_swimmer: (text of the answer, its replacement, words)."""

MISTAKES = {
    "swimmer_search": [
        (
            "- sigma * epsilon, starts)",
            "- sigma * epsilon, draw_starts(len(epsilon)))",
            "This takes the same steps as first_search, so the fault is still there.",
        ),
        (
            "costs(path[-1] - sigma * epsilon, starts)",
            "costs(path[-1] + 0 * epsilon, starts)",
            "The differences are one-sided. Keep a run on each side of the present parameters.",
        ),
        (
            "np.sqrt(np.mean(differences**2))",
            "np.std(differences)",
            "The step is divided by the standard deviation. The rule has the root mean square.",
        ),
        (
            "sigma * epsilon, starts)",
            "sigma * epsilon - path[-1] + theta, starts)",
            "Every iteration probes around the first parameters. Probe around the latest.",
        ),
        (
            "starts)\n        differences = above - below\n        slope = differences @ "
            "epsilon / len(epsilon)",
            "draw_starts(len(epsilon)))\n        differences = above - below\n        slope = "
            "differences @ epsilon / len(epsilon) / (2 * sigma)",
            "This is first_search with its steps divided by 2σ. The update rule was right, "
            "and the fault is still there.",
        ),
        (
            "starts)\n        differences = above - below\n        slope = differences @ "
            "epsilon / len(epsilon)",
            "draw_starts(len(epsilon)))\n        differences = below - above\n        slope = "
            "differences @ epsilon / len(epsilon)",
            "This is first_search with its steps reversed. The update rule was right, and "
            "the fault is still there.",
        ),
        (
            "starts)\n        differences = above - below\n        slope = differences @ "
            "epsilon / len(epsilon)",
            "draw_starts(len(epsilon)))\n        differences = above - below\n        slope = "
            "differences @ epsilon",
            "This is first_search with a sum for its mean. The update rule was right, and "
            "the fault is still there.",
        ),
        (
            "starts = draw_starts(len(epsilon))",
            "starts = draw_starts(len(epsilon)) if len(path) == 1 else starts",
            "The search keeps the same starts throughout, so it fits the policy to "
            "those. Each iteration needs new ones.",
        ),
        (
            " / np.sqrt(np.mean(differences**2))",
            "",
            "The step is not divided by the root mean square of the differences.",
        ),
        (
            "np.sqrt(np.mean(differences**2))",
            "np.mean(np.abs(differences))",
            "The step is divided by the mean size of the differences. The rule has their "
            "root mean square.",
        ),
        (
            "np.sqrt(np.mean(differences**2))",
            "np.linalg.norm(differences)",
            "The step is divided by the norm of the differences. The rule has a mean under "
            "the root.",
        ),
        (
            "path[-1] - step",
            "path[-1] + step",
            "The search steps along the gradient, which raises the cost.",
        ),
        (
            "path[-1] - step",
            "theta - step",
            "Every step begins at the first parameters. Step from the latest.",
        ),
        (
            "@ epsilon / len(epsilon)",
            "@ epsilon / len(epsilon) / (2 * sigma)",
            "The step is divided by 2σ, which the update rule does not do.",
        ),
    ],
    "swimmer_run": [
        (
            "        data.ctrl[:] = policy(states[-1], t)\n        mujoco.mj_step(model, "
            "data, nstep=substeps)",
            "        for _ in range(substeps):\n            data.ctrl[:] = "
            "policy(np.r_[data.qpos, data.qvel], t)\n            mujoco.mj_step(model, data)",
            "The policy is asked again in every substep. Ask it once, and hold that control.",
        ),
        (
            "policy(states[-1], t)",
            "policy(states[-1], data.time)",
            "The policy is given the time in seconds. It expects the number of the step, t.",
        ),
        ("policy(states[-1], t)", "policy(states[-1], 0)", "The policy is always told that t = 0."),
        (
            "policy(states[-1], t)",
            "policy(states[-1], t * substeps)",
            "The policy's t counts steps of the physics. It should count controls.",
        ),
        (
            "data.qpos[:], data.qvel[:] = start[: model.nq], start[model.nq :]",
            "pass",
            "The start is recorded, but never put into the MjData.",
        ),
        (
            "        data.ctrl[:] = policy(states[-1], t)\n        mujoco.mj_step(model, "
            "data, nstep=substeps)",
            "        mujoco.mj_step(model, data, nstep=substeps)\n        data.ctrl[:] = "
            "policy(states[-1], t)",
            "Each control arrives one step late. Set it before you step.",
        ),
        (
            "data.ctrl[:] =",
            "data.ctrl[:] +=",
            "The controls add up from step to step. Each should replace the last.",
        ),
        (
            "mujoco.mj_step(model, data, nstep=substeps)",
            "for _ in range(substeps - 1):\n            mujoco.mj_step(model, data)\n          "
            "  states.append(np.r_[data.qpos, data.qvel])\n        mujoco.mj_step(model, data)",
            "A state is recorded after every substep. Record one for each control.",
        ),
        (
            "[data.qpos, data.qvel]",
            "[data.qvel, data.qpos]",
            "The velocities come first in your states. A state is qpos, and then qvel.",
        ),
        (
            "mujoco.mj_step(model, data, nstep=substeps)",
            "mujoco.mj_forward(model, data)",
            "The state never changes. Only `mj_step` advances the data.",
        ),
    ],
    "swimmer_features": [
        (
            "(torso + (torso - head) + (torso + tail)) / 3",
            "(torso + head + tail) / 3",
            "The joints' angles are averaged as if they were the links'. A link's angle is "
            "the torso's, changed by its joint.",
        ),
        (
            "(torso + (torso - head) + (torso + tail)) / 3",
            "(torso + (torso + head) + (torso + head + tail)) / 3",
            "The angles are chained as in an arm. Here the head and the tail both hang on "
            "the torso.",
        ),
        (
            "(torso + (torso - head) + (torso + tail)) / 3",
            "(torso + (torso - head) + (torso - head + tail)) / 3",
            "The tail's angle includes the head joint. The tail hangs on the torso.",
        ),
        (
            "(torso + (torso - head) + (torso + tail)) / 3",
            "(torso - head + tail) / 3",
            "The torso's angle is counted once. It is part of all three links' angles.",
        ),
        (
            "(torso + (torso - head) + (torso + tail)) / 3",
            "((torso - head) + (torso + tail)) / 2",
            "The heading leaves out the middle link. Average over all three.",
        ),
        (
            "3 * heading",
            "9 * heading",
            "The heading is the sum of the links' angles. Take their mean.",
        ),
        ("3:7]", "3:6]", "Entry 6 is missing. A slice stops just before its second number."),
        ("7:]", "7:9]", "Entry 9 is missing. A slice stops just before its second number."),
        (
            "3:7], 0.5 * states[..., 7:]",
            "3:6], 0.5 * states[..., 7:9]",
            "Entries 6 and 9 are missing. A slice stops just before its second number.",
        ),
        (
            "[..., None, :]",
            "[None]",
            "The view's axis is in front of the batch. It belongs just before the last axis.",
        ),
    ],
    "swimmer_act": [
        (
            "np.clip(h @ weights[-1] + biases[-1], -1, 1)",
            "np.tanh(h @ weights[-1] + biases[-1])",
            "The controls are squashed with tanh. Clip them, which leaves those within ±1 as "
            "they are.",
        ),
        (
            "np.maximum(h @ W + b, 0)",
            "np.tanh(h @ W + b)",
            "The hidden layers use tanh. This network has ReLUs.",
        ),
        (
            "np.maximum(h @ W + b, 0)",
            "np.maximum(h @ W, 0) + b",
            "The bias is added after the ReLU. It belongs inside.",
        ),
        (
            "np.maximum(h @ W + b, 0)",
            "np.maximum(h, 0) @ W + b",
            "The ReLU comes before each hidden layer. It should follow it.",
        ),
        (
            "np.maximum(h @ W + b, 0)",
            "np.clip(h @ W + b, 0, 1)",
            "The hidden units are clipped too. Only the controls are.",
        ),
        (" + biases[-1]", "", "The last layer's bias is left out."),
    ],
    "swimmer_residuals": [
        (
            "np.concatenate([slowness",
            "1000**0.5 * np.concatenate([slowness",
            "The ½ and the 2000 are included. The squares must add up to the bracket alone.",
        ),
    ],
}
