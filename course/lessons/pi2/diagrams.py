"""The diagrams of 05_pi2."""

from course.diagrams import BLUE, GREEN, GREY, ORANGE, PURPLE, Diagram


def movement_primitive() -> Diagram:
    """Parameters make a force, which bends the path of a spring that heads for the goal."""
    d = Diagram(height=4.6, width=16)
    theta = d.box((1.7, 1.3), "5 parameters\n" r"$\theta_b$", colour=ORANGE)
    force = d.box((6, 1.3), "force $F_i$: a weighted\nsum of the bumps")
    spring = d.box((10.3, 1.3), "damped\nspring")
    angle = d.box((14, 1.3), "joint angle $q$\nat every step", colour=GREEN)
    d.arrows(theta, force, spring, angle)
    d.arrow(d.box((6, 3.7), r"5 fixed bumps in time, $\psi_b$", colour=GREY), force)
    d.arrow(d.box((10.3, 3.7), "goal $g$", colour=GREY), spring)
    return d


def cost_to_go() -> Diagram:
    """A choice at one step is judged by the costs from that step on."""
    d = Diagram(height=4.6, width=14)
    for i, cost in enumerate((4, 1, 7, 2, 5, 3)):
        d.box((3.2 + 1.8 * i, 2.2), str(cost), size=(1.5, 0.9), colour=GREY if i < 2 else BLUE)
        d.text((3.2 + 1.8 * i, 1.35), f"$i = {i}$", size="small")
    d.text((2.2, 2.2), r"cost $\ell_{k,i}$", side="left")
    d.brace((2.45, 2.9), (5.75, 2.9), "already paid")
    d.brace((6.05, 2.9), (12.95, 2.9), "cost-to-go $S_{k,2} = 17$", colour=BLUE)
    d.text((7.7, 0.6), "The parameters used at step 2 can change only the costs from step 2 on.")
    return d


def two_averages() -> Diagram:
    """Each step averages over the rollouts, and the steps' proposals are averaged in turn."""
    d = Diagram(height=8.4, width=14)
    weights = ((0.7, 0.2, 0.1), (0.6, 0.3, 0.1), (0.1, 0.1, 0.8))
    new = d.box((6.2, 0.8), r"$\theta^\mathrm{new}$", size=(1.8, 0.9), colour=GREEN)
    for k in range(3):
        d.text((2.2, 7 - k), f"rollout {k}", side="left")
    for i, column in enumerate(weights):
        x = 3.6 + 2.6 * i
        d.text((x, 7.85), f"step {i}")
        for k, weight in enumerate(column):
            colour = BLUE if weight == max(column) else GREY
            cell = d.box((x, 7 - k), f"$P = {weight}$", size=(2.2, 0.85), colour=colour)
        proposal = d.box((x, 3.2), rf"$\theta_{i}^\mathrm{{new}}$", size=(1.6, 0.9), colour=ORANGE)
        d.arrow(cell, proposal)
        d.arrow(
            proposal,
            new,
            f"{3 - i}/6",
            side=("below left", "right", "below right")[i],
            colour=PURPLE,
        )
    d.text((10.3, 5.9), "1. Average over\nthe rollouts, with\neach step's weights.", side="right")
    d.text((10.3, 2.1), "2. Average over time.\nEarly steps\ncount for more.", side="right")
    return d
