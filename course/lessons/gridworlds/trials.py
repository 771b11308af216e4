"""The log of a robot that moves at random, in short trials."""

import numpy as np

Row = tuple[int, int, int, float, bool]  # t, s, a, r, done


def record_trials(
    P: np.ndarray, R: np.ndarray, *, rows: int, rng: np.random.Generator, battery: int = 4
) -> list[Row]:
    """That many steps in a world without slip. A trial has at most `battery` of them."""
    successors, ends = P.argmax(axis=2), P.sum(axis=2) == 0
    log: list[Row] = []
    t = s = 0
    for start, a in rng.integers(R.shape, size=(rows, 2)).tolist():
        s = s if t else start
        log.append((t, s, a, float(R[s, a]), bool(ends[s, a])))
        t, s = 0 if ends[s, a] else (t + 1) % battery, int(successors[s, a])
    return log
