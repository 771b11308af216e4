"""How far to nudge each input of a function, to find its derivatives by differences."""

from collections.abc import Callable

import numpy as np

_ORDINARY = 1e-3, 1e3  # inputs of these sizes suit the usual nudge
_TRIES, _RATIO = 8, 8  # each try is this many times smaller than the last
_CLOSE_ENOUGH = 1e-6


def usual_nudges(z: np.ndarray, precision: np.dtype, power: float) -> np.ndarray:
    """Too small a nudge drowns in rounding, and too large a one feels the curvature.

    They balance at a power of the precision: 1/3 for first derivatives and 1/4 for second ones.
    """
    return float(np.finfo(precision).eps) ** power * np.maximum(np.abs(z), 1)


def fitting_nudges(
    f: Callable[[np.ndarray], np.ndarray], z: np.ndarray, usual: np.ndarray
) -> np.ndarray:
    """The usual nudges of the (..., d) points, or smaller ones where f bends within them.

    That happens to an input in tiny numbers, such as micrometres written in metres, and to one far
    from its origin, such as a position on a map.
    """
    sizes = np.abs(z).reshape(-1, z.shape[-1]).max(axis=0)
    unusual = (sizes < _ORDINARY[0]) | (sizes > _ORDINARY[1])
    if not sizes[unusual].any():  # a zero alone tells nothing of its units
        return usual
    nudges = usual.copy()
    for i in np.flatnonzero(unusual):
        first = 2 ** np.floor(np.log2(usual[..., i]))  # powers of two are added without rounding
        tries = np.multiply.outer(1 / _RATIO ** np.arange(_TRIES), first)
        steps = np.concatenate([0 * tries[:1], tries, -tries])
        misfits = _misfits(f(z + steps[..., None] * np.eye(z.shape[-1])[i]), z.ndim)
        # The largest nudge that is about as good as the best.
        best = (misfits <= np.maximum(10 * misfits.min(axis=0), _CLOSE_ENOUGH)).argmax(axis=0)
        nudges[..., i] = np.where(best == 0, usual[..., i], first / _RATIO**best)
    return nudges


@np.errstate(all="ignore")
def _misfits(values: np.ndarray, ndim: int) -> np.ndarray:
    """By what share the parabola through each try misses the next, in the worst of f's outputs."""
    values = values if values.ndim > ndim else values[..., None]
    ahead, behind = np.split(values[1:] - values[0], 2)
    slope, bend = ahead - behind, ahead + behind
    miss = abs(slope[1:] - slope[:-1] / _RATIO) + abs(bend[1:] - bend[:-1] / _RATIO**2)
    rounding = np.spacing(abs(values[0]))
    change = abs(ahead) + abs(behind)
    shares = np.where(change.any(axis=0), (miss + rounding) / change[1:], 0)
    return np.where(np.isnan(shares), np.inf, shares).max(axis=-1)
