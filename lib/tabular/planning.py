"""The best policy from a known model: value iteration and policy iteration."""

import numpy as np

from lib._support import validation
from lib.mdp import MDP
from lib.tabular import episodes
from lib.tabular.bellman import Solution, discount, q_values, solve_values
from lib.tabular.equations import sweep, table

EPSILON = float(np.finfo(float).eps)


class NotConverged(RuntimeError):
    """The values could not be brought within `tol` of the truth."""


@np.errstate(over="ignore", invalid="ignore")  # that is reported as `NotConverged`
def value_iteration(
    mdp: MDP, gamma: float, *, tol: float = 1e-8, max_iterations: int = 1_000_000
) -> Solution:
    """Repeat V ← max_a Q(s, a) until every value is certainly within `tol` of the best.

    At gamma = 1 no size of change bounds the error, so exact policy iteration takes over.
    """
    gamma, goal = discount(mdp, gamma), _Goal(mdp, tol, max_iterations)
    if gamma == 1:
        return _exactly(mdp, gamma, goal)
    model, V = table(mdp), np.zeros(mdp.n_states)
    while True:
        V_new, _ = sweep(model, V, gamma)
        if solution := goal.reached(V, V_new, gamma):
            return solution
        V = V_new


@np.errstate(over="ignore", invalid="ignore")
def policy_iteration(
    mdp: MDP,
    gamma: float,
    *,
    sweeps: int | None = None,
    tol: float = 1e-8,
    max_iterations: int = 1_000_000,
) -> Solution:
    """Evaluate a policy, make it greedy, and repeat until every value is within `tol` of the best.

    Evaluation is exact, or is that many `sweeps` after each improvement: none at all is value
    iteration. At gamma = 1 it is always exact.
    """
    gamma, goal = discount(mdp, gamma), _Goal(mdp, tol, max_iterations)
    if sweeps is not None:
        sweeps = validation.count("sweeps", sweeps, least=0)
    if sweeps is None or gamma == 1:
        return _exactly(mdp, gamma, goal)
    model, V = table(mdp), np.zeros(mdp.n_states)
    while True:
        V_new, policy = sweep(model, V, gamma)
        if solution := goal.reached(V, V_new, gamma):
            return solution
        rows = mdp.n_actions * np.arange(mdp.n_states) + policy
        V, R_pi, gamma_P_pi = V_new, mdp.rewards.take(rows), gamma * mdp.transitions[rows]
        for _ in range(sweeps):
            V = R_pi + gamma_P_pi @ V


class _Goal:
    """When to stop sweeping."""

    def __init__(self, mdp: MDP, tol: float, max_iterations: int) -> None:
        self.mdp, self.tol = mdp, validation.positive("tol", tol)
        self.max_iterations = validation.count("max_iterations", max_iterations)
        self._can_end, self._iterations = mdp.ending.any(), 0

    def reached(self, V: np.ndarray, V_new: np.ndarray, gamma: float) -> Solution | None:
        """If a sweep changes every value by between `low` and `high`, the next changes each by
        between γ low and γ high. So all the change still to come is γ/(1-γ) times that range.
        """
        self._iterations += 1
        change = V_new - V
        low, high, ahead = float(change.min()), float(change.max()), gamma / (1 - gamma)
        if self._can_end:  # the end is one more state, whose value never changes
            low, high = min(low, 0.0), max(high, 0.0)
        error = ahead * (high - low)
        if not error > self.tol / 2:  # the other half is left for rounding
            V = V_new + ahead * min(max(0.0, low), high)  # the part of that change which is certain
            _need_precision(V, gamma, self.tol)
            return Solution.of(self.mdp, q_values(self.mdp, V, gamma), self._iterations)
        if self._iterations % 1024 == 0:  # rounding may keep the change from getting small enough
            _need_precision(V_new, gamma, self.tol)
        if self._iterations == self.max_iterations:
            raise NotConverged(
                f"After max_iterations = {self.max_iterations:,} the error may still be "
                f"{error:.3g}, above tol = {self.tol:g}. For a gamma near 1, use policy_iteration "
                "with exact evaluation."
            )
        return None


def _exactly(mdp: MDP, gamma: float, goal: _Goal) -> Solution:
    tol, max_iterations = goal.tol, goal.max_iterations
    states = np.arange(mdp.n_states)
    policy = episodes.ending_policy(mdp) if gamma == 1 else mdp.rewards.argmax(axis=1)
    for iteration in range(1, max_iterations + 1):
        try:
            V = solve_values(mdp, policy, gamma)
        except episodes.NeverEnds as endless:  # only a loop that pays can beat a policy that ends
            raise episodes.NeverEnds(endless.state, "rewards can be earned for ever") from None
        _need_finite(V)
        q = q_values(mdp, V, gamma)
        best = q.argmax(axis=1)
        # A tie keeps the old action. Otherwise rounding could swap equal actions for ever, or at
        # gamma = 1 swap one that leads to the goal for one that only waits.
        tie = max(tol * (1 - gamma) / 2, (1e-12 if gamma == 1 else 8 * EPSILON) * abs(V).max())
        better = q[states, best] > q[states, policy] + tie
        if not better.any():
            _need_precision(V, gamma if gamma < 1 else 0, tol)
            return Solution.of(mdp, q, iteration, policy)
        policy = np.where(better, best, policy)
    raise NotConverged(f"The policy still changes after max_iterations = {max_iterations:,}")


def _need_finite(V: np.ndarray) -> None:
    if not np.isfinite(V).all():
        raise NotConverged("The values overflow: scale the rewards down")


def _need_precision(V: np.ndarray, gamma: float, tol: float) -> None:
    """Each backup rounds its result, and the discount lets 1/(1-γ) such errors add up."""
    _need_finite(V)
    largest = abs(V).max()
    rounding = EPSILON * largest / (1 - gamma)
    if rounding > tol:
        raise NotConverged(
            f"tol = {tol:g} is too fine for values that reach {largest:.3g}: rounding alone may "
            f"be {rounding:.1g}. Pass a larger tol, or scale the rewards down."
        )
