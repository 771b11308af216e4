"""The widget of 05_pi2."""

from functools import partial

import ipywidgets
from matplotlib.figure import Figure

from course.widgets.explorer import Explorer, log_slider
from lib.pi2 import PI2
from lib.plots.style import BLUE, GREY
from lib.plots.via_point import draw_stage
from lib.tasks.via_point import ViaPointTask
from lib.weighting import range_weights

POPULATION, UPDATES = 10, 40


def exploration() -> Explorer:
    """PI² on the arm, with a fixed Σ."""
    task = ViaPointTask()
    figure = Figure(figsize=(8, 3.4))
    stage, curve = figure.subplots(1, 2)
    draw_stage(stage, task.arm.via_point)
    stage.plot([], [], color=GREY, linestyle="-", linewidth=0.8, label="rollouts")
    stage.plot([], [], "o-", color=BLUE, markersize=4, label="mean")
    stage.legend(loc="lower left")
    curve.set(xlabel="update", ylabel="cost of the mean", xlim=(0, UPDATES), yscale="log")
    curve.set_ylim(2e4, 1e8)

    def draw(update: int, sigma: float, eliteness: float, held: bool) -> str:
        search = PI2(
            task.theta, sigma, population=POPULATION, seed=0,
            noisy_steps=None if held else task.arm.steps,
            weigh=partial(range_weights, eliteness=eliteness),
        )  # fmt: skip
        means, drawn = [], []
        for _ in range(UPDATES + 1):
            means.append(search.mean)
            drawn.append(search.ask())
            search.tell(drawn[-1], task.step_costs(drawn[-1]))
        roll = task.primitive.rollout if held else task.primitive.rollout_by_step
        tips = task.arm.points(roll(drawn[update]).positions)[..., -1, :]
        stage.plot(*tips.T, color=GREY, linestyle="-", linewidth=0.8)
        path = task.tip_path(means[update])
        stage.plot(*path.T, "o-", color=BLUE, markevery=[task.arm.via_step])
        curve.plot(task.cost(means), "o-", color=BLUE, markevery=[update])
        miss = 100 * task.miss(means[update])
        return f"After {update} updates the mean misses by {miss:.1f} cm. Its dot is at 0.3 s."

    return Explorer(
        figure,
        draw,
        update=ipywidgets.IntSlider(5, 0, UPDATES, description="update"),
        sigma=log_slider("noise σ", 10**1.5, 1, 1000),
        eliteness=log_slider("eliteness h", 10, 0.1, 100),
        held=ipywidgets.Checkbox(True, description="hold the noise", indent=False),
    )
