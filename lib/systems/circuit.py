"""A car that laps a winding circuit at constant speed, and a driver who knows the road."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from lib._support import validation
from lib._support.arrays import Array, as_floats, join, like, namespace, split
from lib.problem import Problem

POINTS = 4000  # on the centre line


class Circuit:
    """State (east, north in m, then the unit vector of the heading). Control (turn rate in rad/s).

    Laps run anticlockwise, and a positive control turns left.
    """

    speed = 8.0  # m/s
    dt = 0.1
    half_width = 2.0  # m

    def __init__(self) -> None:
        angle = np.linspace(0, 2 * np.pi, POINTS, endpoint=False)
        radius = 24 + 3 * np.cos(4 * angle) + 2 * np.sin(3 * angle)
        # As complex numbers, east + i north, so that a turn is a product.
        self._centre = radius * (1.3 * np.cos(angle) + 0.9j * np.sin(angle))
        chord = (np.roll(self._centre, -1) - np.roll(self._centre, 1)) / 2
        self._tangent = chord / np.abs(chord)
        turn = np.angle(np.roll(self._tangent, -1) / np.roll(self._tangent, 1)) / 2
        # The bend that matters to a step is the one halfway through it.
        along = np.cumsum(np.abs(chord))
        halfway = along + self.speed * self.dt / 2
        self._curvature = np.interp(halfway, along, turn / np.abs(chord), period=along[-1])
        self._tree = KDTree(self.line())

    def line(self, offset: float = 0.0) -> np.ndarray:
        """(POINTS, 2) positions once round the circuit, `offset` metres left of the centre line."""
        points = self._centre + 1j * offset * self._tangent
        return join(points.real, points.imag)

    @property
    def edges(self) -> tuple[np.ndarray, np.ndarray]:
        return self.line(self.half_width), self.line(-self.half_width)

    def start(self, place: Any, offset: Any = 0.0) -> np.ndarray:
        """(..., 4) states that face along the road, `place` laps round it and `offset` m left."""
        index = np.floor(validation.floats("place", place) * POINTS).astype(int) % POINTS
        heading = self._tangent[index]
        position = self._centre[index] + 1j * validation.floats("offset", offset) * heading
        return join(*np.broadcast_arrays(position.real, position.imag, heading.real, heading.imag))

    def step(self, state: Array, control: Array) -> Array:
        """Turn by half of the step's angle, move straight ahead, and turn by the other half."""
        state, control = validation.state_and_control(state, control, 4, 1)
        east, north, *heading = split(state)
        xp, half = namespace(state), self.dt * control[..., 0] / 2
        cos, sin = xp.cos(half), xp.sin(half)

        def turned(x: Array, y: Array) -> tuple[Array, Array]:
            return cos * x - sin * y, sin * x + cos * y

        x, y = turned(*heading)
        length = self.speed * self.dt
        return join(east + length * x, north + length * y, *turned(x, y))

    def in_wind(self, gust: float, *, seed: int | None = None) -> Callable[[Array, Array], Array]:
        """A `step` in which noise of standard deviation `gust`, in rad/s, adds to each control."""
        gust, rng = validation.positive("gust", gust, or_zero=True), np.random.default_rng(seed)

        def step(state: Array, control: Array) -> Array:
            state, control = validation.state_and_control(state, control, 4, 1)
            noise = rng.normal(scale=gust, size=(*state.shape[:-1], 1))
            return self.step(state, control + like(noise, control))

        return step

    def off_road(self, state: Array) -> Array:
        return abs(self.offset(state)) > self.half_width

    def offset(self, state: Array) -> Array:
        """Metres to the left of the centre line, (...)."""
        return like(self._locate(state)[0], as_floats(state))

    def cost(self, state: Array, control: Array) -> Array:
        """0 on the centre line, rising evenly to 1 at the edge of the road, and 1 beyond it."""
        state, _ = validation.state_and_control(state, control, 4, 1)
        return (abs(self.offset(state)) / self.half_width).clip(max=1)

    def expert(self, state: Array) -> Array:
        """The (..., 1) control that follows the bend, and aims at the centre line 4 m ahead."""
        offset, heading, curvature = self._locate(state)
        off_course = np.angle(heading * (4 + 1j * offset))
        rate = self.speed * curvature - 3 * off_course
        return like(rate[..., None], as_floats(state))

    def problem(self) -> Problem:
        """Follow the centre line for 6 s, from four places on the circuit."""

        def features(state: np.ndarray) -> np.ndarray:
            offset, heading, curvature = self._locate(state)
            return join(offset, np.angle(heading), curvature)

        def residuals(state: np.ndarray, control: np.ndarray) -> np.ndarray:
            return join(self.offset(state), 0.1 * control[..., 0])

        starts = self.start([0, 0.25, 0.5, 0.75], [0.5, -0.5, 0.5, -0.5])
        return Problem(self.step, residuals, starts, horizon=60, bounds=(-2, 2), features=features)

    def _locate(self, state: Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Offset, heading relative to the road, and curvature, at the nearest point of the road."""
        state = validation.floats("state", state, (..., 4))
        east, north, x, y = split(state)
        index = self._tree.query(state[..., :2])[1]
        along = self._tangent[index].conj()
        offset = ((east + 1j * north - self._centre[index]) * along).imag
        return offset, (x + 1j * y) * along, self._curvature[index]
