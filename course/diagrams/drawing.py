"""A sheet to draw on. Angles are in degrees, and (0, 0) is the bottom left corner."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from matplotlib import patches
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.typing import ArrayLike

from course.diagrams import geometry
from course.diagrams.geometry import Array, Place, Places, Shape, left_of, point, polar, unit
from lib.plots.style import BLUE, GREY, INK

Fill = Literal["tint", "solid", "none"]
Size = Literal["small", "normal", "large"]

FULL_WIDTH = 16  # units; this fits the book's column
INCHES_PER_UNIT = 0.45
DPI = 150  # Markdown cannot size a picture, so more would make it huge in a wide window
FONT_SIZES = {"small": 9, "normal": 10, "large": 12}
OPACITIES = {"tint": 0.14, "solid": 1.0, "none": 0.0}
DASH = (0, (3.5, 2.2))
SHAPES, LINES, DOTS, TEXTS = 1, 2, 3, 4  # the layers, from the bottom


class Diagram:
    """An opaque white card, so that it reads the same in light and dark themes."""

    def __init__(self, height: float = 6, width: float = FULL_WIDTH) -> None:
        # A page scales a picture to its column. Equal widths keep all text the same size.
        margin = max(FULL_WIDTH - width, 0) / 2
        size = ((width + 2 * margin) * INCHES_PER_UNIT, height * INCHES_PER_UNIT)
        self.width = width
        self.figure = Figure(size, dpi=DPI, facecolor="white")
        self.canvas = FigureCanvasAgg(self.figure)
        self.sheet = self.figure.add_axes(
            (0, 0, 1, 1), xlim=(-margin, width + margin), ylim=(0, height)
        )
        self.sheet.set_axis_off()

    def text(
        self,
        place: Place,
        text: str,
        *,
        side: str | None = None,
        colour: str = INK,
        size: Size = "normal",
        bold: bool = False,
        backed: bool = False,
    ) -> Shape:
        """Text centred on a place, or beside it. Backed text hides the lines under it."""
        artist = self._write(point(place), text, colour, size, bold)
        if backed:
            artist.set_bbox({"facecolor": "white", "edgecolor": "none", "pad": 1.5})
        if side:
            self._move_beside(artist, place, geometry.direction(side))
        return self._room(artist)

    def box(
        self,
        at: Place,
        text: str,
        *,
        colour: str = BLUE,
        size: tuple[float, float] = (0, 0),
        fill: Fill = "tint",
        dashed: bool = False,
    ) -> Shape:
        """A box that fits its text, and is no smaller than `size`."""
        room = self._inscribe(at, text, colour, fill)
        half = np.maximum(room.half + np.array([0.2, 0.18]), np.array(size) / 2)
        x, y = point(at) - half
        outline = patches.FancyBboxPatch(
            (x, y), 2 * half[0], 2 * half[1], "round,pad=0,rounding_size=0.12"
        )
        self._paint(outline, colour, fill, dashed)
        return Shape(point(at), half)

    def circle(
        self,
        at: Place,
        text: str = "",
        *,
        radius: float | None = None,
        colour: str = BLUE,
        fill: Fill = "tint",
        dashed: bool = False,
    ) -> Shape:
        """A circle, which fits its text unless it is given a radius."""
        room = self._inscribe(at, text, colour, fill)
        radius = radius or max(0.25, float(np.linalg.norm(room.half)) + 0.12)
        self.ellipse(at, (radius, radius), colour=colour, fill=fill, dashed=dashed)
        return Shape(point(at), np.full(2, radius), is_round=True)

    def dot(
        self,
        at: Place,
        label: str = "",
        *,
        side: str = "above",
        colour: str = INK,
        radius: float = 0.11,
    ) -> Shape:
        self.sheet.add_patch(patches.Circle(tuple(point(at)), radius, fc=colour, zorder=DOTS))
        shape = Shape(point(at), np.full(2, radius), is_round=True)
        self._label(shape, label, geometry.direction(side), colour)
        return shape

    def arrow(
        self,
        start: Place,
        end: Place,
        label: str = "",
        *,
        bend: float = 0,
        via: Places = (),
        side: str | None = None,
        along: float = 0.5,
        colour: str = INK,
        dashed: bool = False,
        width: float = 1.4,
        heads: int = 1,
    ) -> None:
        """An arrow that stops at the edges of shapes. Its middle bulges `bend` to its left."""
        path = geometry.route(start, end, bend, via)
        self.line(path, colour=colour, dashed=dashed, width=width, heads=heads)
        index = round(along * (len(path) - 2))
        outside = left_of(path[index + 1] - path[index]) * (-1 if bend < 0 else 1)
        self._label(path[index], label, geometry.direction(side) if side else outside, colour)

    def arrows(self, *places: Place, **style: Any) -> None:
        """An arrow from each place to the next."""
        for start, end in pairwise(places):
            self.arrow(start, end, **style)

    def line(
        self,
        points: Places,
        *,
        colour: str = INK,
        dashed: bool = False,
        width: float = 1.8,
        heads: int = 0,
    ) -> None:
        """A line through the points, with a head at neither end, at its last, or at both."""
        path = geometry.points(points)
        if heads >= 1:
            path = self._add_head(path, colour, width)
        if heads == 2:
            path = self._add_head(path[::-1], colour, width)[::-1]
        self.sheet.plot(
            *path.T, color=colour, lw=width, ls=DASH if dashed else "-", solid_capstyle="round"
        )

    def polygon(
        self,
        points: Places,
        *,
        colour: str = BLUE,
        fill: Fill = "tint",
        dashed: bool = False,
        outline: bool = True,
    ) -> None:
        self._paint(patches.Polygon(geometry.points(points)), colour, fill, dashed, outline)

    def rectangle(
        self, centre: Place, size: tuple[float, float], *, angle: float = 0, **style: Any
    ) -> Shape:
        """A rectangle turned about its centre, in the style of a `polygon`."""
        axes = np.array([polar((0, 0), size[0] / 2, angle), polar((0, 0), size[1] / 2, angle + 90)])
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) @ axes
        self.polygon(point(centre) + corners, **style)
        return Shape(point(centre), corners.max(axis=0))

    def ellipse(
        self,
        centre: Place,
        radii: tuple[float, float],
        *,
        angle: float = 0,
        colour: str = BLUE,
        fill: Fill = "tint",
        dashed: bool = False,
    ) -> None:
        outline = patches.Ellipse(tuple(point(centre)), 2 * radii[0], 2 * radii[1], angle=angle)
        self._paint(outline, colour, fill, dashed)

    def gaussian(
        self, mean: Place, covariance: ArrayLike, *, sigmas: float = 1, **style: Any
    ) -> None:
        """The `ellipse` of the points that are `sigmas` standard deviations from the mean."""
        variances, axes = np.linalg.eigh(np.asarray(covariance, dtype=float))
        first, second = sigmas * np.sqrt(variances)
        angle = np.degrees(np.arctan2(axes[1, 0], axes[0, 0]))
        self.ellipse(mean, (first, second), angle=angle, **style)

    def angle(
        self,
        vertex: Place,
        start: float,
        end: float,
        label: str = "",
        *,
        radius: float = 0.9,
        colour: str = INK,
    ) -> None:
        """An arc from one direction to another, with a head that gives its sign."""
        arc = [polar(vertex, radius, degrees) for degrees in np.linspace(start, end, 61)]
        self.line(arc, colour=colour, width=1.1, heads=1)
        self._label(arc[30], label, unit(arc[30] - point(vertex)), colour)

    def brace(self, start: Place, end: Place, label: str = "", *, colour: str = INK) -> None:
        """A curly brace that points to the left of the way from `start` to `end`."""
        chord = point(end) - point(start)
        t = np.linspace(0, 1, 801)[:, None]
        from_middle = np.abs(t - 0.5) * np.linalg.norm(chord)
        from_end = from_middle.max() - from_middle
        depth = 0.14 * (1 - np.exp(-from_end / 0.06) + np.exp(-from_middle / 0.06))
        path = point(start) + t * chord + depth * left_of(chord)
        self.line(path, colour=colour, width=1.1)
        self._label(path[400], label, left_of(chord), colour)

    def frame(
        self,
        origin: Place,
        angle: float = 0,
        labels: tuple[str, str] = ("$x$", "$y$"),
        *,
        length: float = 1.3,
        colour: str = INK,
    ) -> None:
        """The two axes of a frame of reference."""
        for degrees, label in zip((angle, angle + 90), labels, strict=True):
            tip = polar(origin, length, degrees)
            self.arrow(point(origin), tip, colour=colour)
            self._label(tip, label, polar((0, 0), 1, degrees), colour)

    def limbs(
        self,
        start: Place,
        lengths: Sequence[float],
        angles: Sequence[float],
        *,
        colour: str = BLUE,
        width: float = 7,
    ) -> Array:
        """Hinged rods, each at an angle to the one before. Returns the joints and the far end."""
        joints = [point(start)]
        for length, degrees in zip(lengths, np.cumsum(angles), strict=True):
            hinge = patches.Circle(tuple(joints[-1]), 0.12, fc="white", ec=INK, zorder=DOTS)
            self.sheet.add_patch(hinge)
            joints.append(polar(joints[-1], length, degrees))
        self.line(joints, colour=colour, width=width)
        return np.array(joints)

    def ground(self, start: Place, end: Place) -> None:
        """A fixed surface, hatched to the right of the way from `start` to `end`."""
        chord = point(end) - point(start)
        slant = -0.2 * (left_of(chord) + unit(chord))
        for distance in np.arange(0.2, np.linalg.norm(chord), 0.3):
            top = point(start) + distance * unit(chord)
            self.line([top, top + slant], colour=GREY, width=0.9)
        self.line([start, end], width=1.4)

    def axes(
        self,
        corner: Place,
        size: tuple[float, float],
        *,
        x: tuple[float, float] = (0, 1),
        y: tuple[float, float] = (0, 1),
        xlabel: str = "",
        ylabel: str = "",
    ) -> Callable[[ArrayLike, ArrayLike], Array]:
        """The axes of a sketched graph. Returns the function that takes data to the sheet."""
        origin, (low, high) = point(corner), np.transpose([x, y])
        right, top = origin + np.diag(size)
        self.arrow(origin, right, xlabel, side="below", colour=GREY, width=1)
        self.arrow(origin, top, colour=GREY, width=1)
        self._label(top, ylabel, geometry.direction("above"), GREY)

        def to_sheet(xs: ArrayLike, ys: ArrayLike) -> Array:
            data = np.stack(np.broadcast_arrays(xs, ys), axis=-1)
            return np.asarray(origin + (data - low) / (high - low) * size)

        return to_sheet

    def _write(
        self, at: Array, text: str, colour: str, size: Size = "normal", bold: bool = False
    ) -> Text:
        return self.sheet.text(
            at[0], at[1], text, color=_darkened(colour), size=FONT_SIZES[size], zorder=TEXTS,
            weight="bold" if bold else "normal", ha="center", va="center", linespacing=1.35,
        )  # fmt: skip

    def _inscribe(self, at: Place, text: str, colour: str, fill: Fill) -> Shape:
        artist = self._write(point(at), text, INK)
        if fill == "solid" and _luminance(to_rgb(colour)) < 0.2:
            artist.set_color("white")
        return self._room(artist)

    def _label(self, place: Place, text: str, towards: Array, colour: str) -> None:
        if text:
            self._move_beside(self._write(point(place), text, colour), place, towards)

    def _move_beside(self, artist: Text, place: Place, towards: Array) -> None:
        half, clearance = self._room(artist).half, 0.13
        if isinstance(place, Shape):
            clearance += float(place.half[0] if place.is_round else np.abs(towards) @ place.half)
        # Nearly level or upright directions centre the text; others put its corner at the place.
        shift = np.clip(4 * towards, -1, 1) * half
        artist.set_position(tuple(point(place) + clearance * towards + shift))

    def _room(self, artist: Text) -> Shape:
        extent = artist.get_window_extent().transformed(self.sheet.transData.inverted())
        return Shape(np.array(artist.get_position(), dtype=float), np.array(extent.size) / 2)

    def _paint(
        self, patch: patches.Patch, colour: str, fill: Fill, dashed: bool, outline: bool = True
    ) -> None:
        patch.set(
            facecolor=(colour, OPACITIES[fill]), edgecolor=colour, zorder=SHAPES,
            linewidth=1.3 if outline else 0, linestyle=DASH if dashed and outline else "-",
        )  # fmt: skip
        self.sheet.add_patch(patch)

    def _add_head(self, path: Array, colour: str, width: float) -> Array:
        """Draw a head at the path's end. Returns the path up to that head."""
        along = geometry.distances(path)
        length = min(0.15 + 0.06 * width, 0.6 * along[-1])
        base = geometry.at_distances(path, [along[-1] - length])[0]
        wing = 0.4 * length * left_of(path[-1] - base)
        corners = [path[-1], base + wing, base - wing]
        self.sheet.add_patch(patches.Polygon(corners, fc=colour, lw=0, zorder=LINES))
        return np.vstack([path[along < along[-1] - length], base])


def _luminance(rgb: ArrayLike) -> float:
    return float(np.asarray(rgb) ** 2.2 @ (0.2126, 0.7152, 0.0722))


def _darkened(colour: str) -> tuple[float, ...]:
    """The colour, made dark enough to read as text on white or on a tint."""
    rgb = np.array(to_rgb(colour))
    return tuple(rgb * (0.14 / max(_luminance(rgb), 0.14)) ** (1 / 2.2))
