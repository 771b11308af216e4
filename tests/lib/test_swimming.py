from dataclasses import replace
from functools import partial

import mujoco
import numpy as np
import pytest

from lib.gps import load_policy
from lib.problem import Meter
from lib.simulation import Trajectory
from lib.systems.swimmer import Swimmer
from lib.tasks import swimming


def plain_loop_speed(policy, seed):
    robot = Swimmer(threads=1)
    data = robot.initial_data(seed=seed)
    start = data.body("torso").xpos[0]
    while data.time < 60:
        data.ctrl[:] = policy.act(robot.observe(data))
        mujoco.mj_step(robot.model, data, nstep=robot.substeps)
    return (data.body("torso").xpos[0] - start) / data.time


def test_the_shipped_policy_swims_in_a_plain_loop():
    policy = load_policy("swimmer", system="swimmer")
    assert (policy.notes["task"], policy.notes["method"]) == ("swimmer", "gps")
    assert policy.sizes[1:-1] == swimming.SWIMMER.hidden
    assert min(plain_loop_speed(policy, seed) for seed in range(20)) > 0.4


def test_an_untrained_policy_fails_the_exam():
    score = replace(swimming.SWIMMER.exam, seconds=10).take(swimming.SWIMMER.untrained_policy(0))
    assert not score.passed and np.abs(score.speeds).max() < 0.1


def test_only_a_slow_policy_gets_another_round():
    task, swims = replace(swimming.SWIMMER, horizon=5), load_policy("swimmer")
    timid = replace(swims, limit=0.1)
    assert 0 < task.exam.take(timid).median_speed < 0.4
    stages = [task.stage(task, 1, p, Meter(), np.random.default_rng(0)) for p in (swims, timid)]
    assert stages[0] is None and len(stages[1].starts) == task.trajectories


@pytest.mark.parametrize("count", [1, 3, 8])
def test_the_first_teachers_start_from_rest_and_all_round_the_stroke(count):
    robot = Swimmer(threads=1)
    task = replace(swimming.SWIMMER, robot=lambda: robot, trajectories=count, horizon=20)
    run = robot.simulate(task.controller(robot, load_policy("swimmer")), robot.start, 110)
    make = partial(swimming.stage, strokes=Trajectory(run.states, run.controls))
    stage = make(task, 0, task.untrained_policy(0), Meter(), np.random.default_rng(0))

    under_way = stage.starts[:, 0] > 0.5
    assert len(stage.starts) == count and under_way.sum() == max(count - 2, 1)
    phases = np.arctan2(*stage.starts[under_way, 3:5].T)
    assert count < 8 or abs(np.exp(1j * phases).mean()) < 0.3
    ends = robot.simulate(stage.guess, stage.starts, task.horizon).states[-1]
    assert (robot.speed(ends) > 0.1).all()
