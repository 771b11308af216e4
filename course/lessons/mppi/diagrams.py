"""The diagrams of the lesson on MPPI."""

import numpy as np

from course.diagrams import BLUE, GREEN, GREY, ORANGE, Diagram


def receding_horizon() -> Diagram:
    """Each step plans T controls, applies the first, and starts the next plan from the rest."""
    d = Diagram(height=6.4)
    horizon, left, pitch = 6, 4.2, 1.45
    for now, y in enumerate([4.6, 3.4, 2.2]):
        d.text((0.4, y), f"Plan at step {now}", side="right")
        for step in range(now + horizon):
            at = (left + pitch * step, y)
            if step < now:
                d.box(at, "past", colour=GREY, fill="none", size=(1.3, 0.8))
            elif step == now:
                d.box(at, "apply", colour=BLUE, fill="solid", size=(1.3, 0.8))
            elif now and step == now + horizon - 1:
                d.box(at, "new", colour=ORANGE, dashed=True, size=(1.3, 0.8))
            else:
                d.box(at, f"$u_{step - now}$", size=(1.3, 0.8))
    ends = left - 0.65, left + pitch * (horizon - 1) + 0.65
    d.brace((ends[0], 5.15), (ends[1], 5.15), f"the horizon: $T = {horizon}$ steps")
    d.arrow((ends[0], 1.2), (15.5, 1.2))
    d.text((ends[0], 1.2), "time step", side="left")
    for step in range(horizon + 2):
        d.dot((left + pitch * step, 1.2), str(step), side="below", radius=0.06)
    return d


def mppi_update() -> Diagram:
    """One update: sample around the plan, score the samples, weigh them, and average them."""
    d = Diagram(height=7.4)
    time = np.linspace(0, 1, 40)
    plan, ideal = 0.2 * time, 0.9 * np.sin(2 * time)
    noises = np.array([[1.0, 0.05], [0.45, 0.1], [-0.5, -0.15], [-1.0, 0.1]])
    samples = plan + noises @ np.array([np.sin(1.7 * time), np.sin(6 * time)])
    scores = 1 + 2 * np.sqrt(((samples - ideal) ** 2).mean(axis=1))
    weights = np.exp(-scores / 0.6) / np.exp(-scores / 0.6).sum()

    stages = {
        "1. Sample": r"$u_t + \epsilon_t^k$",
        "2. Score": r"roll out, get $S_k$",
        "3. Weigh": r"$w_k \propto e^{-S_k / \lambda}$",
        "4. Average": r"$u_t + \sum w_k \epsilon_t^k$",
    }
    boxes = [
        d.box((2.1 + 3.93 * i, 5.3), f"{name}\n{formula}", size=(3.1, 1.4))
        for i, (name, formula) in enumerate(stages.items())
    ]
    d.arrows(*boxes)
    d.arrow(boxes[-1], boxes[0], "the new plan", via=[(13.89, 6.6), (2.1, 6.6)], side="above")

    before, after = (
        d.axes((x, 0.9), (3.0, 2.8), x=(0, 1.2), y=(-1.2, 1.4), xlabel="time", ylabel="control")
        for x in (0.9, 12.5)
    )
    for k, (sample, weight) in enumerate(zip(samples, weights, strict=True)):
        d.line(before(time, sample), colour=BLUE, width=1)
        d.text(before(1, sample[-1]), str(k), side="right", size="small")
        d.line(after(time, sample), colour=GREY, width=0.3 + 2 * weight)
    for axes in (before, after):
        d.line(axes(time, plan), dashed=True)
        d.text(axes(1, plan[-1]), "old", side="right", size="small")
    d.line(after(time, weights @ samples), colour=GREEN, width=3.5)
    d.text(after(1, weights @ samples[:, -1]), "new", side="right", colour=GREEN, size="small")

    for x, values, label in [(4.8, scores, "score"), (8.7, weights, "weight")]:
        d.text((x + 1.25, 3.7), label, side="above", colour=GREY)
        for k, height in enumerate(2.6 * values / values.max()):
            d.rectangle((x + 0.2 + 0.7 * k, 0.9 + height / 2), (0.5, height), colour=BLUE)
            d.text((x + 0.2 + 0.7 * k, 0.9), str(k), side="below", size="small")
    return d


def tilting() -> Diagram:
    """The base density times exp(-cost / λ) is the optimal density, whose mean is the new plan."""
    d = Diagram(height=5.2)
    v = np.linspace(-3, 5, 160)
    base, factor = np.exp(-(v**2) / 2), np.exp(-((v - 2.6) ** 2) / 2)
    panels = [
        (base, BLUE, "base $p_0(v)$", 0.0, "zero"),
        (factor, ORANGE, r"$e^{-C(v) / \lambda}$", 2.6, "lowest cost"),
        (base * factor, GREEN, "tilted $p^*(v)$", 1.3, "new plan"),
    ]
    for i, (curve, colour, title, centre, label) in enumerate(panels):
        left = 0.7 + 5.2 * i
        to = d.axes((left, 1.0), (4.1, 3.0), x=(-3, 5), y=(0, 1.15))
        d.polygon(to(np.r_[-3, v, 5], np.r_[0, curve / curve.max(), 0]), colour=colour)
        d.line([to(centre, 0), to(centre, 1)], dashed=True, width=1)
        d.dot(to(centre, 0), label, side="below")
        d.text((left + 2.05, 4.5), title, colour=colour)
        d.text((left + 4.1, 1.0), "$v$", side="right", size="small")
    d.text((5.3, 2.6), r"$\times$", size="large")
    d.text((10.5, 2.6), r"$\propto$", size="large")
    return d
