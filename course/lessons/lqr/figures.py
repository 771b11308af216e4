"""The figures of 08_lqr whose code teaches nothing."""

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import ArrayLike

from course.lessons.lqr import delivery
from lib.plots.style import GREY


def try_prices(Q: ArrayLike, R: ArrayLike) -> None:
    """Plot the delivery that these prices give, with the limits that it must keep."""
    run = delivery.deliver(Q, R)
    print(delivery.measure(run))
    panels = {
        "cart's position (m)": (run.states[:, 0], delivery.NEAR, delivery.DEADLINE),
        "pole's angle (rad)": (run.states[:, 2], delivery.MAX_LEAN, 0),
        "force (N)": (run.controls[:, 0], delivery.MAX_FORCE, 0),
    }
    times = delivery.CARTPOLE.dt * np.arange(delivery.STEPS + 1)
    _, axes = plt.subplots(1, 3, figsize=(9, 2.8))
    for ax, (label, (signal, limit, since)) in zip(axes, panels.items(), strict=True):
        ax.fill_between([since, times[-1]], -limit, limit, color=GREY, alpha=0.25, label="allowed")
        ax.plot(times[: len(signal)], signal)
        ax.set(xlabel="time (s)", ylabel=label)
    axes[0].legend()
