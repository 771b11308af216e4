"""Trajectories against time, one at a time or as a weighted fan."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba

from lib._support import validation
from lib.plots.style import BLUE, GREY


def plot_runs(runs: Mapping[str, Sequence[Any]], dt: float, labels: Sequence[str]) -> list[Axes]:
    """A panel per label, against time. `runs` maps a name to one (steps,) signal for each panel."""
    import matplotlib.pyplot as plt

    _, panels = plt.subplots(1, len(labels), figsize=(3 + 2.5 * len(labels), 3), squeeze=False)
    axes = list(panels[0])
    for name, signals in runs.items():
        for ax, label, signal in zip(axes, labels, signals, strict=True):
            values = validation.floats(label, signal, ("steps",), finite=False)
            ax.plot(dt * np.arange(len(values)), values, label=name)
            ax.set(xlabel="time (s)", ylabel=label)
    if len(runs) > 1:
        axes[0].legend()
    return axes


def draw_fan(ax: Axes, x: Any, y: Any, weights: Any = None) -> None:
    """K sampled paths, (T, K) in y and (T,) or (T, K) in x. The heavier a path, the bolder."""
    y = validation.floats("y", y, ("T", "K"), finite=False)
    x = validation.floats("x", x, finite=False).reshape(len(y), -1)
    paths = np.stack(np.broadcast_arrays(x, y), axis=-1).swapaxes(0, 1)
    ax.add_collection(LineCollection(list(paths), colors=GREY, linewidths=0.5, alpha=0.35))
    if weights is not None:
        weights = validation.floats("weights", weights, (len(paths),))
        strength = weights / weights.max()
        shown = strength > 0.02
        colours = [to_rgba(BLUE, float(alpha)) for alpha in strength[shown]]
        widths = 0.5 + 1.5 * strength[shown]
        ax.add_collection(LineCollection(list(paths[shown]), colors=colours, linewidths=widths))
    ax.autoscale_view()
