"""A finite Markov decision process: what `lib.systems.gridworld` makes and `lib.tabular` solves."""

from typing import Any

import numpy as np
from scipy import sparse

from lib._support import validation

ROUNDING = 1e-5  # how far from 1 probabilities may sum: room for float32


class MDP:
    """S states and A actions. Rewards are maximised.

    Args:
        transitions: P(s' | s, a), as an (S, A, S) array, or as a SciPy sparse (S*A, S) matrix whose
            row s*A + a belongs to state s and action a.
        rewards: (S, A), the expected reward of each step.
        ending: (S, A), the chance that the step ends the episode. Its row of `transitions` holds
            the rest of the probability. A state that stays put and pays nothing is an end too.
        start: (S,), the chance that an episode starts in each state. Uniform by default.

    All are copied, as float64, and `transitions` is always kept sparse. `dtype` is the precision
    of results: float32 if both transitions and rewards were.
    """

    def __init__(
        self, transitions: Any, rewards: Any, *, ending: Any = None, start: Any = None
    ) -> None:
        rewards = validation.floats("rewards", rewards, ("S", "A"))
        S, A = self.n_states, self.n_actions = rewards.shape
        matrix = _as_matrix(transitions, S, A)
        self.dtype = np.result_type(rewards, matrix.dtype, np.float32)
        self.rewards = np.array(rewards, dtype=float, order="C")
        self.ending = np.zeros((S, A))
        if ending is not None:
            self.ending += _not_negative("ending", validation.floats("ending", ending, (S, A)))
        self.start = distributions("start", np.full(S, 1 / S) if start is None else start, (S,))
        self.transitions = matrix.astype(float, copy=False)
        self._normalise()

    @classmethod
    def from_gymnasium(cls, env: Any) -> "MDP":
        """A toy-text environment's model, without its time limit. States keep their numbers."""
        inner = getattr(env, "unwrapped", env)
        if not hasattr(inner, "P"):
            raise ValueError(
                "env must list its transitions in `env.unwrapped.P`, as FrozenLake, CliffWalking "
                f"and Taxi do, got {inner!r:.60}"
            )
        if getattr(inner, "fickle_passenger", False):
            raise ValueError("env must not have fickle_passenger=True: its table leaves that out")
        S, A = len(inner.P), len(inner.P[0])
        rewards, ending = np.zeros((2, S, A))
        transitions = sparse.dok_array((S * A, S))
        for s, a in np.ndindex(S, A):
            for chance, successor, reward, terminated in inner.P[s][a]:
                rewards[s, a] += chance * reward
                if terminated:
                    ending[s, a] += chance
                else:
                    transitions[s * A + a, successor] += chance
        start = getattr(inner, "initial_state_distrib", None)
        return cls(transitions, rewards, ending=ending, start=start)

    def dense_transitions(self) -> np.ndarray:
        """P as an (S, A, S) array, for small problems."""
        return self.transitions.toarray().reshape(self.n_states, self.n_actions, self.n_states)

    def __repr__(self) -> str:
        return f"<MDP with {self.n_states:,} states and {self.n_actions} actions>"

    def _normalise(self) -> None:
        """Refuse rows that are no distribution, and remove rounding, which γ near 1 magnifies."""
        P = self.transitions
        P.check_format()  # compiled code will trust the indices
        if (bad := ~(P.data >= 0)).any():
            row = np.searchsorted(P.indptr, bad.argmax(), side="right") - 1
            raise ValueError(
                f"transitions must hold probabilities, but {self._name(row)} "
                f"has {P.data[bad.argmax()]}"
            )
        P.sum_duplicates()
        P.eliminate_zeros()
        totals = P @ np.ones(self.n_states)
        totals += self.ending.ravel()
        if (bad := (totals < 1 - ROUNDING) | (totals > 1 + ROUNDING)).any():
            counted = ", with its `ending`" if self.ending.any() else ""
            raise ValueError(
                f"Each row of transitions must sum to 1{counted}, but {self._name(bad.argmax())} "
                f"sums to {totals[bad.argmax()]:.6g}"
            )
        if max(totals.max() - 1, 1 - totals.min()) > 1e-15:
            P.data /= np.repeat(totals, np.diff(P.indptr))
            self.ending /= totals.reshape(self.ending.shape)

    def _name(self, row: Any) -> str:
        state, action = divmod(int(row), self.n_actions)
        return f"row {row} (state {state}, action {action})"


def distributions(name: str, value: Any, shape: validation.Shape) -> np.ndarray:
    """`value` as float64 probabilities that sum to 1 along the last axis."""
    chances = _not_negative(name, validation.floats(name, value, shape)).astype(float)
    totals = chances.sum(axis=-1, keepdims=True)
    if (bad := abs(totals - 1) > ROUNDING).any():
        which = f"row {bad.argmax()}" if chances.ndim > 1 else "it"
        raise ValueError(f"{name} must sum to 1, but {which} sums to {totals[bad][0]:.6g}")
    return chances / totals


def fraction(name: str, value: Any) -> float:
    """A number from 0 to 1."""
    number = float(validation.floats(name, value, ()))
    if not 0 <= number <= 1:
        raise ValueError(f"{name} must be from 0 to 1, got {number}")
    return number


def actions(name: str, value: Any, states: int, choices: int) -> np.ndarray:
    """One action for each state, as (S,) integers."""
    numbers = validation.floats(name, value, (states,))
    if (bad := (numbers < 0) | (numbers >= choices) | (numbers % 1 != 0)).any():
        raise ValueError(
            f"{name} must hold whole numbers from 0 to {choices - 1}, "
            f"got {numbers[bad][0]:g} for state {bad.argmax()}"
        )
    return numbers.astype(int)


def _not_negative(name: str, array: np.ndarray) -> np.ndarray:
    if array.min() < 0:
        raise ValueError(f"{name} must hold probabilities, got {array.min()} in it")
    return array


def _as_matrix(transitions: Any, S: int, A: int) -> sparse.csr_array:
    name = f"transitions, for rewards of shape ({S}, {A}),"
    if not sparse.issparse(transitions):
        array = validation.floats(name, transitions, (S, A, S), finite=False)
        return sparse.csr_array(array.reshape(S * A, S))
    validation.has_shape(f"Sparse {name}", transitions, (S * A, S))
    if transitions.dtype.kind not in "fiub":
        raise ValueError(f"transitions must hold real numbers, got {transitions.dtype}")
    return sparse.csr_array(transitions, copy=True)
