"""A linear policy on features of the learner's choice, cloned on one stretch of the circuit."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch
from scipy.spatial import KDTree

from lib._support import validation
from lib._support.arrays import like
from lib.simulation import Trajectory, simulate
from lib.systems.circuit import Circuit

Features = Callable[[torch.Tensor, torch.Tensor, torch.Tensor], Any]

CIRCUIT = Circuit()
LOOK_AHEAD = 4.0  # m along the centre line
GUST, CARS, HORIZON, MOST_FEATURES = 0.15, 12, 60, 8


@cache
def _signposts() -> tuple[KDTree, np.ndarray]:
    """The points of the centre line, and the point LOOK_AHEAD further on from each."""
    line = CIRCUIT.line()
    along = np.linalg.norm(line - np.roll(line, 1, axis=0), axis=1).cumsum()
    return KDTree(line), line[np.searchsorted(along, (along + LOOK_AHEAD) % along[-1])]


def _table(features: Features, states: np.ndarray) -> np.ndarray:
    tree, ahead = _signposts()
    positions, headings = states[:, :2], states[:, 2:]
    targets = ahead[tree.query(positions)[1]]
    result = features(*(torch.tensor(part) for part in (positions, headings, targets)))
    table = validation.floats("the features", like(result, states), (len(states), "d"))
    if table.shape[1] > MOST_FEATURES:
        raise ValueError(f"there may be {MOST_FEATURES} features at most, got {table.shape[1]}")
    return table


@cache
def demonstrations() -> Trajectory:
    """The expert in the breeze, on about a fifth of the lap."""
    starts = CIRCUIT.start(np.linspace(0, 0.05, 10))
    return simulate(CIRCUIT.in_wind(GUST, seed=0), lambda x, _: CIRCUIT.expert(x), starts, 35)


def road_trial(controller: Callable[[np.ndarray, int], np.ndarray]) -> Trajectory:
    """Cars that start all round the circuit, half a metre to either side of the centre line."""
    starts = CIRCUIT.start(np.arange(CARS) / CARS, np.resize([0.5, -0.5], CARS))
    return simulate(CIRCUIT.in_wind(GUST, seed=1), controller, starts, HORIZON)


def clone_and_drive(features: Features) -> Trajectory:
    """Fit control = features @ weights to the demonstrations, and give that policy its trial."""
    shown = demonstrations()
    table = _table(features, shown.states[:-1].reshape(-1, 4))
    weights = np.linalg.lstsq(table, shown.controls.reshape(-1, 1))[0]
    return road_trial(lambda states, _: _table(features, states) @ weights)
