"""Mistakes in the exercises of 02_gridworlds: (worked text, its replacement, diagnosis)."""

MISTAKES = {
    "grid_evaluate": [
        (
            "(policy[:, :, None] * P).sum(axis=1)",
            "P.mean(axis=1)",
            "P_π averages the actions equally. The transitions too must be weighed by the policy.",
        ),
        (
            "(policy * R).sum(axis=1)",
            "R.sum(axis=1)",
            "R_π adds up the actions' rewards without weighing them by the policy.",
        ),
        (
            "(policy * R).sum(axis=1)",
            "R.max(axis=1)",
            "R_π takes the best reward. The policy decides how often each action is taken.",
        ),
        (
            ".sum(axis=1)",
            ".mean(axis=1)",
            "Both averages are also divided by A. The policy's probabilities already sum to 1.",
        ),
        (
            "np.linalg.solve(np.eye(len(R)) - gamma * P_pi, R_pi)",
            "R_pi + gamma * P_pi @ R_pi",
            "This adds up two steps only. V stands on both sides of the equation, so solve for it.",
        ),
        (
            "np.linalg.solve(np.eye(len(R)) - gamma * P_pi, R_pi)",
            "R_pi / (1 - gamma)",
            "This is the value of staying in each state for ever. P_π says where the agent goes.",
        ),
        (
            "np.linalg.solve(np.eye(len(R)) - gamma * P_pi, R_pi)",
            "(np.eye(len(R)) - gamma * P_pi) ** -1 @ R_pi",
            "`** -1` and `1 /` invert each entry, and not the matrix. Solve the system.",
        ),
    ],
    "grid_q": [
        (
            "(P @ V)",
            "(P * V).mean(axis=2)",
            "The sum over next states is also divided by S. The probabilities already average.",
        ),
        (
            "(P @ V)",
            "(P * V).max(axis=2)",
            "This takes the largest term over the next states. Add them all up.",
        ),
        (
            "(P @ V)",
            "V.mean()",
            "All next states count equally. Weigh each by its probability in P.",
        ),
        (
            "(P @ V)",
            "V.max()",
            "This takes the best value anywhere. The world chooses the next state, by P.",
        ),
    ],
    "grid_greedy": [
        (
            "epsilon / Q.shape[1]",
            "epsilon / 4",
            "ε is divided by 4. Read the number of actions from the shape of Q.",
        ),
        (
            "epsilon / Q.shape[1]",
            "epsilon / Q.shape[0]",
            "ε is divided by the number of states. It is shared among the actions.",
        ),
        (
            "epsilon / Q.shape[1]",
            "epsilon * ~best / Q.shape[1]",
            "The best actions get no part of ε. A random action may be a best one too.",
        ),
        (
            "epsilon / Q.shape[1]",
            "epsilon / best.sum(axis=1, keepdims=True)",
            "ε is divided by the number of best actions. It is shared among all A actions.",
        ),
        (
            "Q.max(axis=1, keepdims=True)",
            "Q.max()",
            "The maximum is over the whole table. Each state has its own best actions.",
        ),
        (
            "best.sum(axis=1, keepdims=True)",
            "best.sum()",
            "The best actions are counted over the whole table. Count them in each row.",
        ),
    ],
    "grid_deadline": [
        (
            "V = np.zeros(len(R))",
            "V = R.max(axis=1)",
            "The plan looks one step past the deadline. What can be earned once the game has "
            "stopped?",
        ),
        (
            "Q.max(axis=1)",
            "Q.mean(axis=1)",
            "The values average over the actions, as if the agent moved at random from then on.",
        ),
        (
            "Q.max(axis=1)",
            "V + Q.max(axis=1)",
            "The later rewards are counted twice. Q already contains the later values.",
        ),
        (
            "Q.max(axis=1)",
            "R.max(axis=1)",
            "The values hold one step's reward only, so the plan never looks more than two steps "
            "ahead.",
        ),
        (
            "R + P @ V",
            "R + 0.9 * P @ V",
            "The later rewards are discounted. This problem has no discount.",
        ),
        (
            "R + P @ V",
            "R + V[P.argmax(axis=2)]",
            "Only the likeliest next state is used. A move may lead to several, or end the game.",
        ),
        (
            "reversed(range(steps))",
            "range(steps - 1, 0, -1)",
            "Row 0 is never filled in. A backward `range` stops before its second argument.",
        ),
    ],
    "grid_q_update": [
        (
            "Q[s_next].max()",
            "Q[s_next].argmax()",
            "`argmax` gives the best action's number. The target needs that action's value.",
        ),
        (
            "Q[s_next].max()",
            "Q[s_next].mean()",
            "The next state's actions are averaged. The target takes the best of them.",
        ),
        (
            "Q[s_next].max()",
            "Q[:, a].max()",
            "The maximum runs down a column, over states. Take it along the next state's row.",
        ),
        (
            "r if done else",
            "0 if done else",
            "The last step's reward is lost. When the episode ends, the target is r.",
        ),
        (
            "r + gamma * Q[s_next].max()",
            "gamma * (r + Q[s_next].max())",
            "The reward is discounted too. γ multiplies only what comes after this step.",
        ),
        (
            "r if done else",
            "r if not done else",
            "The two cases are swapped. `done` is true when nothing more will be earned.",
        ),
        (
            "Q[s, a] + alpha * (target - Q[s, a])",
            "alpha * Q[s, a] + (1 - alpha) * target",
            "α and 1 - α are swapped. α is the share of the target.",
        ),
        (
            "alpha * (target - Q[s, a])",
            "alpha * target - Q[s, a]",
            "The brackets are missing. α multiplies the whole gap between the target and the old "
            "value.",
        ),
    ],
    "grid_from_log": [
        (
            "if done or t_next != 0:",
            "if True:",
            "This is what the colleague's learner gives. Could each of its updates happen?",
        ),
        (
            "if done or t_next != 0:",
            "if (done := done or t_next == 0) or True:",
            "A flat battery is treated as the end of the game, but the game would have gone on.",
        ),
        (
            "if done or t_next != 0:",
            "if t_next != 0:",
            "The last row of every trial is dropped, so the reward for leaving G is never seen.",
        ),
        (
            "if done or t_next != 0:",
            "if (s_next := s_next if t_next else s) >= 0:",
            "At the end of a trial the robot is taken to have stayed put. The log does not say so.",
        ),
    ],
}
