"""A clip of stones that slide side by side towards a line."""

from typing import Any

from lib._support import validation
from lib.plots.clip import Body, Clip, animate, circle, line
from lib.plots.style import BLUE, GREEN, GREY


def curling_clip(positions: Any, dt: float, target: float, *, title: str = "Curling") -> Clip:
    """`positions` is (frames, stones), in metres from the start."""
    positions = validation.floats("positions", positions, ("frames", "stones"))
    lane, target = 0.4, validation.positive("target", target)
    top = lane * (positions.shape[1] + 1)
    marks = line([(0, 0), (0, top)], 0.03, GREY) + line([(target, 0), (target, top)], 0.06, GREEN)
    stone = circle(0, 0, 0.15, BLUE) + circle(0, 0, 0.05, "white")
    stones = [Body(stone, x, lane * (k + 1)) for k, x in enumerate(positions.T)]
    return animate([Body(marks), *stones], dt, (-0.5, 1.6 * target, -0.1, top + 0.5), title=title)
