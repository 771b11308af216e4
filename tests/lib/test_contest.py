"""The capstone's task, its six contenders, and the measurements that ship with it."""

import numpy as np
import pytest

from lib.simulation import simulate
from lib.systems.pendulum import Pendulum
from lib.tasks.contest import results, swing_up
from lib.tasks.contest.contenders import CONTENDERS, small_network
from lib.tasks.contest.swing_up import PUSH_STEP, STEPS, Simulator, draw_starts, examine

STARTS = draw_starts(4, seed=0)


def pump(states, _):
    return 3 * states[..., 1:]


def test_another_mass_is_a_pendulum_of_that_mass():
    run = examine(pump, STARTS, mass=[1.3, 1.3, 0.8, 0.8])
    for mass, k in ((1.3, 0), (0.8, 3)):
        own = simulate(Pendulum(mass).step, lambda x, t: pump(x, t).clip(-2, 2), STARTS[k], STEPS)
        assert run.states[:, k] == pytest.approx(own.states)


def test_a_push_comes_once_and_to_either_side():
    change = examine(pump, STARTS, push=2).states - examine(pump, STARTS).states
    assert not change[: PUSH_STEP + 1].any()
    assert change[PUSH_STEP + 1] == pytest.approx(np.outer([1, -1, 1, -1], [0, 2]))


def test_a_batch_of_networks_is_each_network_alone():
    thetas = np.random.default_rng(0).normal(size=(3, 21))
    together = small_network(thetas, np.tile(STARTS, (3, 1, 1)))
    assert together == pytest.approx(np.array([small_network(theta, STARTS) for theta in thetas]))


@pytest.mark.parametrize("name", CONTENDERS)
def test_the_stored_results_are_this_codes(name):
    """If a method has changed, run `python -m benchmarks.contest --save` and reread the lesson."""
    stored, starts = results.load_results()[name], results.exam_starts(0)
    agent, bill = results.train_and_time(CONTENDERS[name], results.BUDGETS[0], seed=0)
    spent = stored.training_steps + stored.episode_steps
    assert (spent <= results.BUDGETS).all()
    # Rounding differs between machines, and a swing-up magnifies it.
    assert bill["training_steps"] + bill["episode_steps"] == pytest.approx(spent[0, 0], rel=0.3)
    cost, by_seed = swing_up.total_cost(examine(agent(starts), starts)), stored.costs[:, 0].mean(-1)
    assert 0.8 * by_seed.min() < cost.mean() < 1.25 * by_seed.max()


def test_the_simulator_counts_every_state_of_a_batch():
    simulator = Simulator()
    simulator.step(np.zeros((5, 3, 2)), np.zeros((5, 3, 1)))
    simulator.step(np.zeros(2), np.zeros(1))
    assert simulator.steps == 16


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: examine(pump, STARTS, mass=0), "mass must be"),
        (lambda: examine(pump, STARTS, push=[1, 2]), r"push must have shape \(4"),
        (lambda: CONTENDERS["MPPI"](Simulator(), 10, 0), "budget must be"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
