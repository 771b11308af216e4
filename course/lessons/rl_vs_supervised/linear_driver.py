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


def _senses(states: np.ndarray) -> np.ndarray:
    """The (3, K, 2) positions, headings and targets."""
    tree, ahead = _signposts()
    positions, headings = states[:, :2], states[:, 2:]
    return np.stack([positions, headings, ahead[tree.query(positions)[1]]])


def _table(features: Features, senses: np.ndarray) -> np.ndarray:
    result = features(*(torch.tensor(part) for part in senses))
    table = validation.floats("the features", like(result, senses), (senses.shape[1], "d"))
    if table.shape[1] > MOST_FEATURES:
        raise ValueError(f"there may be {MOST_FEATURES} features at most, got {table.shape[1]}")
    return table


@cache
def demonstrations() -> Trajectory:
    """The expert in the breeze, on about a fifth of the lap."""
    starts = CIRCUIT.start(np.linspace(0, 0.05, 10))
    return simulate(CIRCUIT.in_wind(GUST, seed=0), lambda x, _: CIRCUIT.expert(x), starts, 35)


def road_trial(controller: Callable[[np.ndarray, int], np.ndarray], cars: int) -> Trajectory:
    """Cars that start all round the circuit, half a metre to either side of the centre line."""
    starts = CIRCUIT.start(np.arange(cars) / cars, np.resize([0.5, -0.5], cars))
    return simulate(CIRCUIT.in_wind(GUST, seed=1), controller, starts, HORIZON)


def clone_and_drive(features: Features, cars: int = CARS) -> Trajectory:
    """Fit control = features @ weights to the demonstrations, and give that policy its trial."""
    shown = demonstrations()
    table = _table(features, _senses(shown.states[:-1].reshape(-1, 4)))
    weights = np.linalg.lstsq(table, shown.controls.reshape(-1, 1))[0]
    return road_trial(lambda states, _: _table(features, _senses(states)) @ weights, cars)


def on_other_maps(features: Features) -> np.ndarray:
    """(4, 100, d) features of the same cars, with the map as it is, moved, turned and mirrored."""
    senses = _senses(CIRCUIT.start(np.arange(100) / 100, np.resize([0.5, -0.5], 100)))
    moved = senses + np.array([[[7, -3]], [[0, 0]], [[7, -3]]])
    turned = senses @ np.array([[0.6, 0.8], [-0.8, 0.6]])
    return np.stack([_table(features, each) for each in (senses, moved, turned, senses * [1, -1])])
