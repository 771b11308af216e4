"""Learn a policy from an expert: behaviour cloning, and DAgger (Ross, Gordon and Bagnell, 2011).

Cloning fits π(x) to the expert's control on the expert's states. But π is then used on the states
that π itself reaches, so DAgger lets π drive, asks the expert about those states, and fits again.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lib._support import validation
from lib._support.arrays import Array, as_floats, like, namespace
from lib._support.guards import pure
from lib.models.network import MLP, fit
from lib.simulation import Trajectory, simulate

Policy = Callable[[Array], Array]  # (K, n) states -> (K, m) controls
Dynamics = Callable[[Array, Array], Array]


@dataclass(frozen=True)
class Round:
    """A policy, and all the examples that it was trained on."""

    policy: Policy
    states: Array  # (N, n)
    labels: Array  # (N, m)


def drive(dynamics: Dynamics, policy: Policy, starts: Any, horizon: int) -> Trajectory:
    """Run a policy that has no clock from (K, n) starts."""
    validation.floats("starts", starts, ("K", "n"))
    horizon = validation.count("horizon", horizon)
    return simulate(dynamics, lambda state, _: policy(state), starts, horizon)


def cost_by_horizon(cost: Callable[[Array, Array], Array], run: Trajectory) -> Array:
    """J(1) ... J(T), where J(h) is ℓ(x_0, u_0) + ... + ℓ(x_{h-1}, u_{h-1}), the mean of K runs."""
    validation.has_shape("run.controls", run.controls, ("T", "K", "m"))
    costs = as_floats(pure(cost)(run.states[:-1], run.controls))
    validation.has_shape("the result of cost", costs, tuple(run.controls.shape[:2]))
    return costs.mean(1).cumsum(0)


def label(expert: Policy, states: Array) -> tuple[Array, Array]:
    """(..., n) states as (N, n) rows, and the (N, m) controls that the expert would use there."""
    states = as_floats(states)
    rows = states.reshape(-1, states.shape[-1])
    labels = like(pure(expert)(rows), rows)
    validation.has_shape("the result of expert", labels, (len(rows), "m"))
    return rows, labels


def clone(
    states: Any,
    labels: Any,
    *,
    hidden: tuple[int, ...] = (64, 64),
    steps: int = 1000,
    seed: int | None = None,
) -> Policy:
    """A new network, fitted by least squares to (N, n) states and (N, m) labels."""
    states = validation.floats("states", states, ("N", "n"))
    labels = validation.floats("labels", labels, (len(states), "m"))
    network_seed, fit_seed = map(int, np.random.default_rng(seed).integers(2**63, size=2))
    network = MLP((states.shape[1], *hidden, labels.shape[1]), seed=network_seed)
    network.standardise(states, labels)
    fit(network, states, labels, steps=steps, seed=fit_seed)
    return network.predict


def dagger(
    visit: Callable[[Policy], Array],
    expert: Policy,
    train: Callable[[Array, Array], Policy],
    rounds: int,
) -> Iterator[Round]:
    """Yield `rounds` policies, each as soon as it is trained. The first is the plain clone.

    `visit(policy)` lets a policy drive, and returns the (..., n) states that it reached.
    `train(states, labels)` returns a policy: `clone`, for one.
    """
    rounds = validation.count("rounds", rounds)

    def run() -> Iterator[Round]:
        driver, examples = expert, []
        for _ in range(rounds):
            examples.append(label(expert, pure(visit)(driver)))
            stack = namespace(examples[0][0]).vstack
            states, labels = map(stack, zip(*examples, strict=True))
            driver = pure(train)(states, labels)
            yield Round(driver, states, labels)

    return run()  # so that a bad argument is reported at the call, not at the first round
