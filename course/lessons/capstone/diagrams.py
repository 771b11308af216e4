"""The diagrams of the capstone."""

from course.diagrams import BLUE, GREEN, GREY, ORANGE, RED, Diagram, polar


def when_methods_compute() -> Diagram:
    """A method computes once, or before each episode, or at every step."""
    d = Diagram(height=6)
    episodes = (8.0, 12.6)  # where each begins
    d.text((5.2, 5.4), "beforehand", bold=True)
    for number, start in enumerate(episodes, 1):
        d.text((start + 1.5, 5.4), f"episode {number}", bold=True)
        d.rectangle((start + 1.5, 3.05), (3, 3.9), colour=GREY, fill="none", dashed=True)
        d.box((start - 0.65, 3.1), "plan", colour=ORANGE, size=(1.1, 0.8))
        for step in range(7):
            d.rectangle((start + 0.3 + 0.4 * step, 1.8), (0.2, 0.8), colour=ORANGE, fill="solid")
        d.text((start + 1.5, 4.4), "run the network", size="small")
        d.text((start + 1.5, 3.1), "follow the plan", size="small")
    d.box((5.2, 4.4), "train, once", colour=ORANGE, size=(3, 0.8))
    for name, y in (("CEM, CMA-ES,\nPI², GPS", 4.4), ("iLQR", 3.1), ("MPPI", 1.8)):
        d.text((1.7, y), name)
    d.text((5.7, 1.8), "plan at every step:")
    d.text((8, 0.5), "Each filled shape is work with the simulator. Time runs to the right.")
    return d


def fair_comparison() -> Diagram:
    """Methods get equal budgets, and one referee tries them on the same unseen episodes."""
    d = Diagram(height=6)
    given = d.box((1.7, 2.7), "one model,\none budget,\nseed $i$", colour=GREY)
    referee = d.box((10.2, 2.7), "one referee,\none test world", colour=ORANGE)
    for name, y in (("A", 3.9), ("B", 1.5)):
        method = d.box((5.4, y), f"method {name}")
        d.arrow(given, method)
        d.arrow(method, referee, "controller", side="above right" if name == "A" else "below right")
        d.arrow(referee, d.box((14.3, y), f"costs of {name}", colour=GREEN))
    tests = d.box((10.2, 5.2), "test starts that nobody trained on", colour=ORANGE)
    d.arrow(tests, referee)
    d.text((8, 0.45), "Repeat all of this for each of $N$ seeds.", bold=True)
    return d


def bootstrap() -> Diagram:
    """Each resample draws whole seeds, with replacement, and gives one mean."""
    d = Diagram(height=6)
    means = (500, 600, 700, 1400)
    d.text((2.4, 5.4), "each seed's mean", bold=True)
    d.text((9, 5.4), "resamples of the seeds", bold=True)
    d.text((14.2, 5.4), "their means", bold=True)
    for seed, mean in enumerate(means):
        d.box((2.4, 4.4 - seed), f"seed {seed}: {mean:,}", size=(3, 0.8))
    for picks, y in (((0, 2, 2, 1), 4.3), ((3, 0, 1, 1), 2.9), ((3, 2, 3, 0), 1.5)):
        d.arrow((4.3, 2.9), (6.3, y), colour=GREY)
        for place, seed in enumerate(picks):
            last = d.box((7.1 + 1.3 * place, y), f"{means[seed]:,}", size=(1.2, 0.8))
        average = sum(means[seed] for seed in picks) / len(picks)
        d.arrow(last, d.box((14.2, y), f"{average:,.0f}", colour=GREEN, size=(1.4, 0.8)))
    d.text((8, 0.45), "After thousands of resamples, keep the middle 95% of their means.")
    return d


def dominance() -> Diagram:
    """A method dominates all that lies above it and to its right."""
    d = Diagram(height=6.4, width=11)
    to = d.axes((1, 0.9), (9, 4.6), xlabel="computing time", ylabel="cost")
    d.polygon(to([0.35, 1, 1, 0.35], [0.4, 0.4, 1, 1]), colour=RED, outline=False)
    d.line(to([0.1, 0.35, 0.85], [0.85, 0.4, 0.15]), dashed=True, colour=BLUE)
    for name, x, y in (("A", 0.1, 0.85), ("B", 0.35, 0.4), ("C", 0.85, 0.15)):
        d.dot(to(x, y), name, side="below left", colour=BLUE)
    d.dot(to(0.65, 0.62), "D", side="right", colour=RED)
    d.text(to(0.67, 0.86), "B dominates all of this region")
    d.text(to(0.42, 0.14), "the Pareto front", colour=BLUE)
    return d


def crane() -> Diagram:
    """The crane's two joints, its motor and its goal."""
    d = Diagram(height=6, width=13)
    d.line([(0.6, 4.9), (12.4, 4.9)], colour=GREY, width=3)
    trolley = d.box((5.5, 4.4), "2 kg", size=(1.5, 0.8))
    d.arrow(trolley, (8.4, 4.4), r"force $15\,u$ N", side="below", colour=ORANGE)
    d.arrow((1.5, 5.25), (5.5, 5.25), "travel", side="above")
    load = d.circle(polar(trolley.bottom, 3, -120), "1 kg", radius=0.55)
    d.arrow(trolley.bottom, load, colour=BLUE, heads=0)
    d.line([trolley.bottom, (5.5, 1)], colour=GREY, dashed=True, width=1)
    d.angle(trolley.bottom, -90, -120, radius=1.7)
    d.text((5.6, 2.3), "swing", side="right")
    goal = d.rectangle((10.8, 4.4), (1.5, 0.8), colour=GREEN, fill="none", dashed=True)
    resting = d.circle((10.8, 1), radius=0.55, colour=GREEN, fill="none", dashed=True)
    d.line([goal.bottom, resting.top], colour=GREEN, dashed=True)
    d.text((10.8, 5.4), "goal: at 2 m, and still", colour=GREEN)
    return d
