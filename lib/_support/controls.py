"""Find how many controls a user's dynamics take, when they have not said."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lib._support.arrays import to_numpy
from lib._support.batches import ADVICE

MOST = 32


def count_controls(dynamics: Callable[..., Any], starts: np.ndarray, bounds: Any) -> int:
    """The size of the bounds; or else the most that are accepted and all have an effect."""
    if np.iterable(bounds) and (sizes := [len(side) for side in bounds if np.ndim(side)]):
        return max(sizes)
    rng = np.random.default_rng(0)
    x = starts[0] + 0.01 * rng.standard_normal(starts.shape[1])
    counts, errors = [], []
    for m in range(1, MOST + 1):
        # Each row but the first changes one control. Two leading axes keep broadcasting honest.
        u = 1e-3 * (rng.uniform(1, 2, m) + np.vstack([np.zeros(m), np.eye(m)]))[None]
        states = np.tile(x, (1, m + 1, 1))
        try:
            following = to_numpy(dynamics(states.copy(), u))
        except Exception as error:  # whatever the user's code raises for the wrong size
            errors.append(error)
            continue
        if following.shape == states.shape and (following[0, 1:] != following[0, 0]).any(-1).all():
            counts.append(m)
    if len(errors) == MOST:
        raise ValueError(
            f"dynamics failed for every size of control. For size 1 it raised {errors[0]!r}, and "
            f"for size 2 {errors[1]!r}. It is given NumPy arrays with leading axes. {ADVICE}"
        ) from errors[0]
    if not counts or counts[-1] == MOST:
        raise ValueError(
            f"control_size must be given, since trying dynamics does not show it. {ADVICE}"
        )
    return counts[-1]
