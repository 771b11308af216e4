"""The Bellman equations, as loops over the states. They are compiled, since a grid can be large.

Most entries of P are zero, so only the others are stored. Those of the row s A + a are the entries
j from first[row] up to first[row + 1]: each leads to successors[j], with probability chances[j].
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray, uint64

from lib._support.compiling import compiled
from lib.mdp import MDP


class Table(NamedTuple):
    first: ndarray
    successors: ndarray
    chances: ndarray
    R: ndarray  # (S, A)


def table(mdp: MDP) -> Table:
    """The model as plain arrays, which compiled code can read."""
    P, R = mdp.transitions, mdp.rewards
    # Unsigned indices spare the compiled code a test for negative ones.
    first, successors = (a.astype(np.uint32) for a in (P.indptr, P.indices))
    return Table(first, successors, P.data, R)


@compiled
def q_value(model: Table, V: ndarray, gamma: float, s: int, a: int) -> float:
    """Q(s, a) = R(s, a) + γ Σ_s' P(s' | s, a) V(s')."""
    first, successors, chances, R = model
    row, expected = s * R.shape[1] + a, 0.0
    for j in range(first[uint64(row)], first[uint64(row + 1)]):
        expected += chances[j] * V[successors[j]]
    return R[s, a] + gamma * expected


@compiled
def sweep(model: Table, V: ndarray, gamma: float) -> tuple[ndarray, ndarray]:
    """V(s) ← max_a Q(s, a) in every state. Returns the new V, and the actions that attain it."""
    S, A = model.R.shape
    V_new, policy = np.empty(S), np.empty(S, np.int32)
    for s in range(S):
        best, best_action = -np.inf, 0
        for a in range(A):
            Q = q_value(model, V, gamma, s, a)
            if best < Q:
                best, best_action = Q, a
        V_new[s], policy[s] = best, best_action
    return V_new, policy


@compiled
def q_table(model: Table, V: ndarray, gamma: float) -> ndarray:
    """Q, (S, A)."""
    S, A = model.R.shape
    Q = np.empty((S, A))
    for s in range(S):
        for a in range(A):
            Q[s, a] = q_value(model, V, gamma, s, a)
    return Q
