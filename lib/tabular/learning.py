"""Q-learning: the best policy from sampled steps, by an agent that never reads the model."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lib._support import validation
from lib._support.compiling import compiled
from lib.mdp import MDP, fraction
from lib.tabular.bellman import Solution, discount
from lib.tabular.equations import Table, table
from lib.tabular.planning import policy_iteration

ENDED = -1  # the next state of a step that ends the episode
BLOCK = 2**15  # steps whose random numbers are drawn at once
RATE_DECAY = 0.6  # any power above 1/2, up to 1, converges; the lower ones forget sooner


@compiled
def q_update(
    q: float, reward: float, best_next: float, learning_rate: float, gamma: float
) -> float:
    """Q(s, a) + α [r + γ max_a' Q(s', a') - Q(s, a)]. After an episode's end, `best_next` is 0."""
    return q + learning_rate * (reward + gamma * best_next - q)


def q_learning(
    mdp: MDP,
    gamma: float,
    steps: int,
    *,
    epsilon: float = 0.5,
    learning_rate: float | None = None,
    episode_length: int = 200,
    seed: int | None = None,
) -> Solution:
    """Learn Q from that many steps, starting at zero. Unlike planning, it promises no accuracy.

    Each action is random with probability `epsilon`, and otherwise a best one so far. An episode
    starts from `mdp.start`, and is cut short after `episode_length` steps. By default the n-th
    update of an entry has the learning rate n^-0.6, which averages away the noise of random moves.
    """
    gamma, epsilon = discount(mdp, gamma), fraction("epsilon", epsilon)
    steps = validation.count("steps", steps)
    episode_length = validation.count("episode_length", episode_length)
    rate = 0.0
    if learning_rate is not None:
        rate = fraction("learning_rate", validation.positive("learning_rate", learning_rate))
    if gamma == 1:
        policy_iteration(mdp, gamma)  # raises if there are no finite values to learn
    rng, model, starts = np.random.default_rng(seed), table(mdp), np.cumsum(mdp.start)
    Q, visits = np.zeros((2, *mdp.rewards.shape))
    state, age = ENDED, 0
    for taken in range(0, steps, BLOCK):
        draws = rng.random((min(BLOCK, steps - taken), 4))
        state, age = _learn(
            model, starts, Q, visits, draws, state, age, gamma, epsilon, rate, episode_length
        )
    return Solution.of(mdp, Q, steps)


def simulator(
    mdp: MDP, *, seed: int | None = None
) -> Callable[[int, int], tuple[float, int, bool]]:
    """step(state, action) -> (reward, next state, done). When done, the next state is a start."""
    rng, model, starts = np.random.default_rng(seed), table(mdp), np.cumsum(mdp.start)

    def step(state: int, action: int) -> tuple[float, int, bool]:
        state = validation.count("state", state, least=0)
        action = validation.count("action", action, least=0)
        if state >= mdp.n_states or action >= mdp.n_actions:
            raise ValueError(
                f"(state, action) must be below {mdp.rewards.shape}, got {(state, action)}"
            )
        reward, successor = _step(model, state, action, rng.random())
        done = successor == ENDED
        return reward, _start(starts, rng.random()) if done else successor, done

    return step


@compiled
def _learn(
    model: Table,
    starts: np.ndarray,
    Q: np.ndarray,
    visits: np.ndarray,
    draws: np.ndarray,
    s: int,
    age: int,
    gamma: float,
    epsilon: float,
    rate: float,
    episode_length: int,
) -> tuple[int, int]:
    """A step for each row of uniform `draws`. Updates Q and visits, and returns where it got to."""
    for restart, explore, choice, outcome in draws:
        if s == ENDED or age == episode_length:
            s, age = _start(starts, restart), 0
        a = int(choice * Q.shape[1]) if explore < epsilon else _any_best(Q[s], choice)
        reward, s_next = _step(model, s, a, outcome)
        best_next = 0.0 if s_next == ENDED else Q[s_next].max()
        visits[s, a] += 1
        Q[s, a] = q_update(Q[s, a], reward, best_next, rate or visits[s, a] ** -RATE_DECAY, gamma)
        s, age = s_next, age + 1
    return s, age


@compiled
def _any_best(q: np.ndarray, draw: float) -> int:
    """Ties are broken at random, or an agent that knows nothing would repeat its first action."""
    best, ties = q.max(), 0
    for value in q:
        ties += value == best
    skip = int(draw * ties)
    for action in range(len(q)):
        skip -= q[action] == best
        if skip < 0:
            return action
    return 0


@compiled
def _step(model: Table, state: int, action: int, draw: float) -> tuple[float, Any]:
    first, successors, chances, R = model
    row = state * R.shape[1] + action
    for j in range(first[row], first[row + 1]):
        draw -= chances[j]
        if draw < 0:
            return R[state, action], np.int64(successors[j])
    return R[state, action], ENDED


@compiled
def _start(starts: np.ndarray, draw: float) -> int:
    return np.searchsorted(starts, draw * starts[-1], side="right")
