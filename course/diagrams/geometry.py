"""Points, the shapes that arrows attach to, and the routes between them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
SIDES = {"above": (0, 1), "below": (0, -1), "left": (-1, 0), "right": (1, 0)}
GAP = 0.07  # between an arrow's end and its shape


@dataclass(frozen=True, eq=False)
class Shape:
    """The room that something takes: an upright rectangle, or a disc."""

    centre: Array
    half: Array
    is_round: bool = False

    @property
    def top(self) -> Array:
        return self.centre + self.half * SIDES["above"]

    @property
    def bottom(self) -> Array:
        return self.centre + self.half * SIDES["below"]

    @property
    def left(self) -> Array:
        return self.centre + self.half * SIDES["left"]

    @property
    def right(self) -> Array:
        return self.centre + self.half * SIDES["right"]

    def covers(self, points: Array) -> NDArray[np.bool_]:
        scaled = (points - self.centre) / (self.half + GAP)
        return np.asarray(np.linalg.norm(scaled, 2 if self.is_round else np.inf, axis=-1) < 1)


Place = Shape | Sequence[float] | Array
Places = Iterable[Place] | Array


def point(place: Place) -> Array:
    return place.centre if isinstance(place, Shape) else np.asarray(place, dtype=float)


def points(places: Places) -> Array:
    return np.array([point(place) for place in places])


def polar(origin: Place, length: float, degrees: float) -> Array:
    """The point at this distance from the origin, anticlockwise from the x axis."""
    radians = np.radians(degrees)
    return np.asarray(point(origin) + length * np.array([np.cos(radians), np.sin(radians)]))


def unit(vector: Array) -> Array:
    if not vector.any():
        raise ValueError("The two ends are at the same place. For a loop, use `angle` or `via`.")
    return np.asarray(vector / np.linalg.norm(vector))


def left_of(vector: Array) -> Array:
    return unit(np.array([-vector[1], vector[0]]))


def direction(side: str) -> Array:
    if not side.split() or not set(side.split()) <= set(SIDES):
        raise ValueError(f"A side is one or two of {', '.join(SIDES)}, and not {side!r}.")
    return unit(np.sum([SIDES[word] for word in side.split()], axis=0, dtype=float))


def distances(path: Array) -> Array:
    """How far along the path each of its points is."""
    return np.append(0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum())


def at_distances(path: Array, wanted: Array | Sequence[float]) -> Array:
    return np.column_stack([np.interp(wanted, distances(path), axis) for axis in path.T])


def route(start: Place, end: Place, bend: float, via: Places) -> Array:
    """Evenly spaced points from the edge of `start` to the edge of `end`."""
    path = points([start, *via, end])
    if bend and len(path) > 2:
        raise ValueError("An arrow takes `bend` or `via`, and not both.")
    if bend:
        t = np.linspace(0, 1, 100)[:, None]
        chord = path[1] - path[0]
        path = path[0] + t * chord + 4 * t * (1 - t) * bend * left_of(chord)
    path = at_distances(path, np.linspace(0, distances(path)[-1], 2000))
    for place in (start, end):
        if isinstance(place, Shape):
            path = path[~place.covers(path)]
    if len(path) < 2 or not distances(path)[-1]:
        raise ValueError(f"There is no room for an arrow from {point(start)} to {point(end)}.")
    return path
