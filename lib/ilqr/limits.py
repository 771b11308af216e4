"""The best offset and gain when the controls have limits (Tassa, Mansard and Todorov 2014).

Only the offset k is held within the limits. A control that sits at a limit gets no feedback, since
it could follow it in one direction only. The equations for p and P then hold as they are.
"""

import numpy as np
from numpy import ndarray

from lib.lqr.equations import gain, offset

_ALL_AT_ONCE = 3  # rounds in which every control may change; after those, one at a time always ends


def limited_control(
    Q_uu: ndarray, Q_ux: ndarray, Q_u: ndarray, low: ndarray, high: ndarray
) -> tuple[ndarray, ndarray]:
    """The (k, K) that minimise Q with low ≤ k ≤ high. Vectors are columns, (..., m, 1).

    Clipping is not enough: when one control is held, the best values of the others change. So hold
    those that are beyond a limit, free those that pull away from theirs, and solve again.
    """
    k, m = offset(Q_uu, Q_u), Q_uu.shape[-1]
    held = (k < low) | (k > high)
    if not held.any():
        return k, gain(Q_uu, Q_ux)
    if m == 1:  # there are no others
        return k.clip(low, high), gain(Q_uu, Q_ux) * ~held
    for attempt in range(_ALL_AT_ONCE + 10 * m * m):
        at_limit = np.where(held, k.clip(low, high), 0)
        among_free = np.where(held | held.mT, np.eye(m), Q_uu)
        k = at_limit + offset(among_free, (Q_u + Q_uu @ at_limit) * ~held)
        slope = Q_u + Q_uu @ k
        pulls_away = np.where(slope > 0, k > low, (slope < 0) & (k < high))
        wrong = np.where(held, pulls_away, (k < low) | (k > high))
        if not wrong.any():
            break
        held = held ^ (wrong if attempt < _ALL_AT_ONCE else wrong & (wrong.cumsum(axis=-2) == 1))
    return k, gain(among_free, Q_ux * ~held)
