"""Exact values of the checks' problems, which are too small to repay `lib.tabular`'s set-up."""

import numpy as np


def evaluate(P: np.ndarray, R: np.ndarray, policy: np.ndarray, gamma: float) -> np.ndarray:
    """evaluate(P, R, policy, gamma) -> V"""
    if np.shape(policy) != np.shape(R):
        raise ValueError(f"policy must be (S, A) probabilities, got {np.shape(policy)}")
    if not np.allclose(np.sum(policy, axis=1), 1):
        raise ValueError("Each row of policy must be probabilities that sum to 1")
    moves = np.einsum("sa,sat->st", policy, P)
    return np.linalg.solve(np.eye(len(R)) - gamma * moves, (policy * R).sum(axis=1))


def backup(P: np.ndarray, R: np.ndarray, V: np.ndarray, gamma: float) -> np.ndarray:
    """backup(P, R, V, gamma) -> Q"""
    if np.shape(V) != (len(R),):
        raise ValueError(f"V must hold one number for each state, got {np.shape(V)}")
    return R + gamma * (P @ V)


def best_actions(Q: np.ndarray) -> np.ndarray:
    """(S, A) booleans: the actions that are best, but for rounding."""
    return Q.max(axis=1, keepdims=True) - Q <= 1e-12 * abs(Q).max()


def best_q(P: np.ndarray, R: np.ndarray, gamma: float) -> np.ndarray:
    """Q of a best policy, (S, A), by policy iteration."""
    states, actions = np.arange(len(R)), R.argmax(axis=1)
    while True:
        Q = backup(P, R, evaluate(P, R, np.eye(R.shape[1])[actions], gamma), gamma)
        settled = best_actions(Q)[states, actions]
        if settled.all():
            return Q
        actions = np.where(settled, actions, Q.argmax(axis=1))
