"""The diagrams of 02_gridworlds."""

import numpy as np

from course.diagrams import BLUE, GREEN, GREY, INK, RED, Diagram


def agent_and_world() -> Diagram:
    """The agent acts on the world, which answers with a reward and the next state."""
    d = Diagram(height=4.2, width=13)
    agent = d.box((2.2, 2.1), "Agent\n" r"policy $\pi(a \mid s)$")
    world = d.box((10.4, 2.1), "World\n" r"$P(s' \mid s, a)$ and $R(s, a)$", colour=GREEN)
    d.arrow(agent, world, "action $a$", bend=1.1)
    d.arrow(world, agent, "reward $r$, next state $s'$", bend=1.1)
    return d


def backup_tree() -> Diagram:
    """The Bellman equation for one state, with numbers that can be followed by hand."""
    d = Diagram(height=6.6, width=16)
    gamma, share = 0.9, 0.5
    actions = ((3.0, 1, ((0.8, 5), (0.2, -5))), (7.8, -2, ((0.3, 0), (0.7, 10))))
    q = [r + gamma * sum(p * v for p, v in outcomes) for _, r, outcomes in actions]
    root = d.circle((5.4, 5.7), f"{share * sum(q):g}", radius=0.5)
    for (x, reward, outcomes), value, side in zip(actions, q, ("left", "right"), strict=True):
        action = d.dot((x, 3.5), radius=0.16)
        d.text(action, f"$R = {reward}$\n$Q = {value:g}$", side=side)
        d.arrow(root, action, rf"$\pi = {share}$", side=f"above {side}", heads=0)
        for (chance, worth), shift in zip(outcomes, (-1.1, 1.1), strict=True):
            leaf = d.circle((x + shift, 0.9), f"${worth}$", radius=0.5)
            outside = "left" if shift < 0 else "right"
            d.arrow(action, leaf, f"{chance}", side=outside, along=0.6, heads=0)
    d.text((13, 5.7), r"3. Average $Q$ by the policy $\pi$." "\nThis is $V(s)$.")
    d.text(
        (13, 3.4),
        "2. Average them by $P$, multiply\n"
        rf"by $\gamma = {gamma}$, and add $R$."
        "\nThis is $Q(s, a)$.",
    )
    d.text((13, 0.9), "1. Take the values $V(s')$\nof the next states.")
    return d


def contraction() -> Diagram:
    """Value iteration on two states: every sweep is trapped in a smaller square around V*."""
    d = Diagram(height=7.4, width=15)
    centre, gamma = np.array([4.2, 3.9]), 0.6
    errors = np.array([[-3, -2], [-1.1, -1.7], [-0.95, -0.6], [-0.35, -0.5]])
    for k in range(len(errors)):
        d.rectangle(centre, (6 * gamma**k, 6 * gamma**k), colour=GREY, fill="none", dashed=True)
    d.arrows(*(d.dot(centre + error, colour=BLUE) for error in errors), colour=BLUE)
    d.text(centre + errors[0], "$V$", side="left", colour=BLUE)
    d.text(centre + errors[1] - (0, 0.15), r"$\mathcal{B}V$", side="below", colour=BLUE)
    d.dot(centre, colour=RED)
    d.text(centre + (0.15, 0.3), "$V^*$", colour=RED)
    d.text(centre - (0, 3.1), "value of the first state →", side="below", size="small")
    d.text(centre + (3.1, 2.7), "↑ value of the second state", side="right", size="small")
    d.text(
        (11.3, 4.6),
        "With two states, a table is a point.\n"
        "The tables within a given distance\nof $V^*$ fill a square.",
    )
    d.text(
        (11.3, 2.4),
        "Each sweep lands in a square that is\n" r"$\gamma$ times as wide as the last.",
        colour=BLUE,
    )
    return d


def sampled_backup() -> Diagram:
    """Value iteration's backup uses every next state, and Q-learning's uses one."""
    d = Diagram(height=6.8, width=16)
    methods = (
        (4, "Value iteration: all next states", (0, 1, 2)),
        (12, "Q-learning: the one that occurred", (2,)),
    )
    for x, title, used in methods:
        d.text((x, 6.2), title, bold=True)
        action = d.dot((x, 5), "$Q(s, a)$", radius=0.16)
        for branch, shift in enumerate((-2.4, 0, 2.4)):
            unseen = branch not in used
            colour = GREY if unseen else INK
            state = d.circle(
                (x + shift, 3), "$s'$", radius=0.45, colour=GREY if unseen else BLUE, dashed=unseen
            )
            d.arrow(action, state, heads=0, colour=colour, dashed=unseen)
            if not unseen:
                for spread in (-0.7, 0.7):
                    d.arrow(state, d.dot((x + shift + spread, 1.1), radius=0.14), heads=0)
                d.text((x + shift, 1.35), "max", size="small", colour=RED)
        d.text((x + 1.4, 4.3), "average by $P$" if len(used) > 1 else "one sample", side="right")
        d.text((x + 2.4, 0.55), "$Q(s', a')$")
    return d
