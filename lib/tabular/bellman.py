"""The Bellman equations: Q from V, the best actions from Q, and V from a policy."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from lib._support import validation
from lib.mdp import MDP, actions, distributions, fraction
from lib.tabular import episodes
from lib.tabular.equations import q_table, table


@dataclass(frozen=True)
class Solution:
    values: np.ndarray  # V, (S,)
    q: np.ndarray  # Q, (S, A)
    policy: np.ndarray  # a best action in each state, (S,)
    iterations: int  # sweeps over all actions, or steps of Q-learning

    @classmethod
    def of(cls, mdp: MDP, q: np.ndarray, iterations: int, policy: Any = None) -> "Solution":
        policy = q.argmax(axis=1) if policy is None else policy
        q = q.astype(mdp.dtype, copy=False)
        return cls(q[np.arange(len(q)), policy], q, policy, iterations)


def q_values(mdp: MDP, values: Any, gamma: float) -> np.ndarray:
    """Q(s, a) = R(s, a) + γ Σ_s' P(s' | s, a) V(s'), of shape (S, A), for (S,) values."""
    gamma = discount(mdp, gamma)
    values = validation.floats("values", values, (mdp.n_states,))
    q = q_table(table(mdp), np.array(values, float), gamma)
    return q.astype(np.result_type(mdp.dtype, values), copy=False)


def greedy_actions(q: Any, *, tol: float = 1e-7) -> np.ndarray:
    """(S, A) booleans: which actions are within `tol` of their state's best. Ties are common."""
    q = validation.floats("q", q, ("S", "A"))
    return q >= q.max(axis=1, keepdims=True) - validation.positive("tol", tol, or_zero=True)


def evaluate_policy(mdp: MDP, policy: Any, gamma: float) -> np.ndarray:
    """V, (S,), for a policy of (S,) actions or (S, A) probabilities."""
    gamma = discount(mdp, gamma)
    if validation.floats("policy", policy).ndim < 2:
        policy = actions("policy", policy, *mdp.rewards.shape)
    else:
        policy = distributions("policy", policy, mdp.rewards.shape)
    return solve_values(mdp, policy, gamma).astype(mdp.dtype, copy=False)


def solve_values(mdp: MDP, policy: np.ndarray, gamma: float) -> np.ndarray:
    """V = R_π + γ P_π V is linear in V, so V = (I - γ P_π)⁻¹ R_π."""
    average = _averager(policy, mdp.n_actions)
    P, R = average @ mdp.transitions, average @ mdp.rewards.ravel()
    if gamma == 1:  # I - P is singular until the states that are done lead nowhere
        P = episodes.stop_when_done(P, R, average @ mdp.ending.ravel())
    if P.nnz > len(R) ** 2 / 20:
        return np.linalg.solve(np.eye(len(R)) - gamma * P.toarray(), R)
    return spsolve(sparse.eye_array(len(R), format="csr") - gamma * P, R)


def discount(mdp: MDP, gamma: float) -> float:
    """Check the two arguments that every solver takes."""
    if not isinstance(mdp, MDP):
        raise ValueError(
            "mdp must be an MDP, such as `world.mdp` or `MDP.from_gymnasium(env)`, "
            f"got {type(mdp).__name__}"
        )
    return fraction("gamma", gamma)


def _averager(policy: np.ndarray, A: int) -> sparse.csr_array:
    """The (S, S*A) matrix that takes the policy's mean over each state's actions."""
    S = len(policy)
    if policy.ndim == 1:
        pairs, chances = A * np.arange(S) + policy, np.ones(S)
    else:
        pairs, chances = np.flatnonzero(policy), policy[policy > 0]
    first = np.searchsorted(pairs, A * np.arange(S + 1))
    return sparse.csr_array((chances, pairs, first), shape=(S, S * A))
