"""The widget and the scoreboard of 13_capstone."""

from collections.abc import Callable

import ipywidgets
import numpy as np
from matplotlib.figure import Figure

from course.lessons.capstone.figures import cost_axis, draw_dots
from course.widgets.explorer import Explorer, log_slider
from lib.plots.style import COLOURS
from lib.tasks.contest.results import (
    MASSES,
    PUSHES,
    SEEDS,
    exam_starts,
    exam_surprises,
    load_results,
)
from lib.tasks.contest.swing_up import STEPS, examine, total_cost


def circumstances() -> Explorer:
    """The stored results at the largest budget, for a robot of the learner's choosing."""
    results = load_results()
    figure = Figure(figsize=(8, 3.2))
    quality, bill = figure.subplots(1, 2)
    for ax in (quality, bill):
        ax.set(xlim=(-0.6, len(results) - 0.4))
        ax.set_xticks(range(len(results)), list(results))
    cost_axis(quality)
    bill.set(yscale="log", ylim=(0.1, 1e5), ylabel="computing time in all (s)")

    def draw(mass: float, push: float, episodes: float) -> str:
        place = MASSES.index(mass), PUSHES.index(push)
        costs = {name: r.stressed[:, *place].mean(axis=-1) for name, r in results.items()}
        times = {
            name: np.median(
                r.training_time + round(episodes) * (r.planning_time + STEPS * r.control_time), 0
            )[-1]
            for name, r in results.items()
        }
        draw_dots(quality, costs)
        bill.bar(range(len(times)), list(times.values()), color=COLOURS)
        best = min(costs, key=lambda name: costs[name].mean())
        quickest = min(times, key=times.__getitem__)
        return (
            f"Each dot is a seed. {best} has the lowest mean cost, {costs[best].mean():,.0f}. "
            f"{quickest} takes the least computing, {times[quickest]:.2g} s."
        )

    episodes = log_slider("episodes", 1, 1, 10_000)
    episodes.readout_format = ",.0f"
    return Explorer(
        figure,
        draw,
        mass=ipywidgets.SelectionSlider(options=MASSES, description="real mass (kg)"),
        push=ipywidgets.SelectionSlider(options=PUSHES, description="push (rad/s)"),
        episodes=episodes,
    )


def scoreboard(policy: Callable[[np.ndarray], np.ndarray]) -> None:
    """Print a policy's mean cost among those of the six methods, on the same episodes."""
    try:
        runs = [
            examine(lambda x, _: policy(x.copy()), exam_starts(seed), **exam_surprises(seed))
            for seed in SEEDS
        ]
    except NotImplementedError:
        print("Your policy is not written yet. These are the scores to beat.")
        runs = []
    scores = {name: r.challenge.mean() for name, r in load_results().items()}
    if runs:
        scores["Yours"] = np.mean([total_cost(run) for run in runs])
    for name in sorted(scores, key=lambda name: np.nan_to_num(scores[name], nan=np.inf)):
        print(f"{name:8}{scores[name]:7,.0f}")
