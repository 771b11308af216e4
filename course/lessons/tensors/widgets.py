"""The widgets of 00_tensors."""

import ipywidgets
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from course.lessons.tensors.line_fit import BEST, loss, path
from course.widgets.explorer import Explorer
from lib.plots.style import BLUE, GREEN, ORANGE, RED, SKY

Shape = tuple[int, ...]
SHAPES = ((), (2,), (5,), (1, 2), (5, 1), (5, 2), (9, 1, 1), (9, 1, 2), (9, 5, 2))


def broadcasting() -> Explorer:
    """Two shapes, lined up from the right as broadcasting lines them up."""
    figure = Figure(figsize=(5.5, 2.2))
    ax = figure.subplots()
    ax.set(xlim=(-3.8, 0.1), ylim=(-2.5, 0.5))
    ax.set_axis_off()
    for row, name in enumerate(("a", "b", "a + b")):
        ax.text(-3.2, -row, name, ha="right", va="center", size=13, family="monospace")

    def cell(row: int, axis: int, text: str, colour: str) -> None:
        ax.add_patch(Rectangle((axis, -row - 0.4), 0.94, 0.8, color=colour, alpha=0.35, lw=0))
        ax.text(axis + 0.47, -row, text, ha="center", va="center", size=12)

    def draw(a: Shape, b: Shape) -> str:
        clash = None
        for axis in range(-max(len(a), len(b)), 0):
            sizes = [shape[axis] if -axis <= len(shape) else 1 for shape in (a, b)]
            result = max(sizes)
            if min(sizes) not in (1, result):
                clash = f"Error: {sizes[0]} meets {sizes[1]}. They differ, and neither is 1."
                for row, text in enumerate((*sizes, "error")):
                    cell(row, axis, str(text), RED)
                continue
            for row, (shape, size) in enumerate(zip((a, b), sizes, strict=True)):
                own = str(size) if -axis <= len(shape) else "none"
                repeated = own != str(result)
                cell(
                    row, axis, f"{own} → {result}" if repeated else own, ORANGE if repeated else SKY
                )
            cell(2, axis, str(result), GREEN)
        return clash or f"a + b has shape {np.broadcast_shapes(a, b)}."

    options = [(str(shape), shape) for shape in SHAPES]
    return Explorer(
        figure,
        draw,
        a=ipywidgets.Dropdown(options=options, value=(9, 5, 2), description="shape of a"),
        b=ipywidgets.Dropdown(options=options, value=(2,), description="shape of b"),
    )


def descent() -> Explorer:
    """Gradient descent on the mean squared error of a line w x + b, whose best fit is (1, 1)."""
    figure = Figure(figsize=(8, 3.2))
    bowl, history = figure.subplots(1, 2)
    grid = np.meshgrid(np.linspace(-2, 4, 60), np.linspace(-3, 3, 60))
    levels = [0.1, 0.5, 2, 5, 10, 20, 30]
    bowl.contour(*grid, loss(np.stack(grid, axis=-1)), levels, colors="silver", linewidths=0.8)
    bowl.plot(*BEST, "*", color=RED, markersize=12, label="lowest loss")
    bowl.set(xlabel="slope w", ylabel="offset b")
    bowl.grid(False)
    bowl.legend(loc="upper right")
    history.set(xlabel="step", ylabel="loss", yscale="log", xlim=(0, 30), ylim=(1e-6, 1e4))

    def draw(rate: float, steps: int) -> str:
        visited = path(np.full(steps, rate), noise=np.zeros((steps, 2)))
        losses = loss(visited)
        bowl.plot(*visited.T, "o-", color=BLUE, markersize=3, linewidth=1)
        history.plot(losses, "o-", color=BLUE, markersize=3)
        return f"The loss went from {losses[0]:.3g} to {losses[-1]:.3g}."

    return Explorer(
        figure,
        draw,
        rate=ipywidgets.FloatSlider(0.02, min=0.01, max=0.35, step=0.01, description="rate α"),
        steps=ipywidgets.IntSlider(30, 1, 30, description="steps"),
    )
