"""The loops over all states, compiled.

They read the sparse transitions directly. The outcomes of row s*A + a are the entries j from
first[row] up to first[row + 1]: each leads to successors[j], with probability chances[j].
"""

import functools
from collections.abc import Callable

import numba
import numpy as np
from numba import uint64

from lib.mdp import MDP

Index = int | np.integer
Table = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def table(mdp: MDP) -> Table:
    """(first, successors, chances, rewards). Unsigned indices spare a test for negative ones."""
    P = mdp.transitions
    first, successors = (a.view(f"u{a.itemsize}") for a in (P.indptr, P.indices))
    return first, successors, P.data, mdp.rewards


def sweepers(mdp: MDP) -> tuple[Callable[..., tuple[float, float]], Callable[..., np.ndarray]]:
    """`improve` and `evaluate`, compiled for this MDP's longest row if that is short."""
    widest = int(np.diff(mdp.transitions.indptr).max())
    return _sweepers(widest if widest <= 4 else 0)


@functools.cache
def _sweepers(width: int) -> tuple[Callable[..., tuple[float, float]], Callable[..., np.ndarray]]:
    """A loop runs faster if its length, `width`, is known when it is compiled. 0 means unknown."""

    @numba.njit(cache=True, fastmath={"contract"})
    def improve(
        model: Table, gamma: float, V: np.ndarray, V_new: np.ndarray, policy: np.ndarray | None
    ) -> tuple[float, float]:
        """V_new(s) = max_a [R(s, a) + γ Σ_s' P(s' | s, a) V(s')], and the best actions if asked.

        Returns the smallest and the largest of V_new - V.
        """
        first, successors, chances, R = model
        S, A = R.shape
        low, high, begin = np.inf, -np.inf, uint64(0)
        for s in range(S):
            best, best_action = -np.inf, 0
            for a in range(A):
                end = uint64(first[uint64(s * A + a + 1)])
                count = np.int64(end - begin)
                if width and count == width:  # as the last case, but the compiler unrolls it
                    expected = _row(successors, chances, begin, width, V)
                elif not width and count == S:
                    expected = _full_row(chances, begin, V)
                else:
                    expected = _row(successors, chances, begin, count, V)
                q, begin = R[s, a] + gamma * expected, end
                if q > best:
                    best, best_action = q, a
            V_new[s] = best
            if policy is not None:
                policy[s] = best_action
            low, high = min(low, best - V[s]), max(high, best - V[s])
        return low, high

    @numba.njit(cache=True, fastmath={"contract"})
    def evaluate(
        model: Table, gamma: float, V: np.ndarray, policy: np.ndarray, sweeps: int
    ) -> np.ndarray:
        """V after that many sweeps of V ← R_π + γ P_π V."""
        first, successors, chances, R = _rows_of(model, policy, width)
        V_new = np.empty(len(V))
        for _ in range(sweeps):
            for s in range(len(V)):
                begin = uint64(s * width if width else first[s])
                count = width if width else np.int64(first[s + 1] - first[s])
                if not width and count == len(V):
                    expected = _full_row(chances, begin, V)
                else:
                    expected = _row(successors, chances, begin, count, V)
                V_new[s] = R[s] + gamma * expected
            V, V_new = V_new, V
        return V

    return improve, evaluate


@numba.njit(inline="always")
def _row(
    successors: np.ndarray, chances: np.ndarray, begin: Index, count: Index, V: np.ndarray
) -> float:
    """Σ_s' P(s' | s, a) V(s'), over the `count` entries from `begin`."""
    expected = 0.0
    for k in range(count):
        expected += chances[begin + uint64(k)] * V[successors[begin + uint64(k)]]
    return expected


# Only this sum may be reordered, to add several terms at once. Short rows would lose by it.
@numba.njit(cache=True, fastmath={"contract", "reassoc"})
def _full_row(chances: np.ndarray, begin: Index, V: np.ndarray) -> float:
    """A row that can lead to every state lists them in order, so it is a plain dot product."""
    expected = 0.0
    for s in range(len(V)):
        expected += chances[begin + uint64(s)] * V[s]
    return expected


@numba.njit(cache=True)
def _rows_of(model: Table, policy: np.ndarray, width: int) -> Table:
    """The rows that a policy uses, side by side in memory, with at least `width` entries each."""
    first, successors, chances, R = model
    S, A = R.shape
    own_first, own_R = np.zeros(S + 1, np.uint64), np.empty(S)
    for s in range(S):
        row = uint64(s * A + policy[s])
        own_first[s + 1] = own_first[s] + max(uint64(width), first[row + uint64(1)] - first[row])
        own_R[s] = R[s, policy[s]]
    own_successors, own_chances = np.zeros(own_first[S], np.uint32), np.zeros(own_first[S])
    for s in range(S):
        row, i = uint64(s * A + policy[s]), own_first[s]
        for j in range(first[row], first[row + uint64(1)]):
            own_successors[i], own_chances[i] = successors[j], chances[j]
            i += uint64(1)
    return own_first, own_successors, own_chances, own_R
