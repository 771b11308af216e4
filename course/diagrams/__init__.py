"""Draw the lessons' diagrams in one style. `course/lessons/mppi/diagrams.py` shows how."""

from course.diagrams.drawing import Diagram
from course.diagrams.geometry import Shape, polar
from lib.plots.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY

__all__ = [
    "BLUE", "GREEN", "GREY", "INK", "ORANGE", "PURPLE", "RED", "SKY", "Diagram", "Shape", "polar",
]  # fmt: skip
