"""The figures of 09_ilqr whose code teaches nothing."""

import matplotlib.pyplot as plt
from matplotlib.patches import Circle

from course.lessons.ilqr import detour
from lib.plots.style import GREY, INK


def try_detour(design: detour.Design) -> None:
    """Plan with these residuals for each pillar, and plot the paths from above."""
    _, axes = plt.subplots(1, len(detour.PILLARS), figsize=(9, 2.4), sharex=True, sharey=True)
    for number, (ax, (centre, radius)) in enumerate(zip(axes, detour.PILLARS, strict=True), 1):
        controls = detour.plan(design, centre, radius)
        print(f"Pillar {number}. {detour.measure(controls, centre, radius)}")
        ax.add_patch(Circle(centre, radius, color=GREY, alpha=0.5))
        ax.plot(*detour.play(controls).states[:, :2].T, ".-")
        ax.plot(0, 0, "x", color=INK)
        ax.set(xlabel="east (m)", aspect="equal", title=f"Pillar {number}")
    axes[0].set_ylabel("north (m)")
