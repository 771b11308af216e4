"""The walker's tasks, exams and shipped policies. Lesson 12's tests train it a second time."""

from dataclasses import replace

import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course.cli import main
from lib.gps import Settings, load_policy
from lib.problem import Meter
from lib.systems.walker import Walker
from lib.systems.walker_cost import residuals
from lib.tasks import TASKS, Training
from lib.tasks.evaluation import Push, run_episode, run_episodes
from lib.tasks.walking import PUSHES, WALKER
from lib.tasks.walking.demonstration import PERIOD, demonstrate
from lib.tasks.walking.practice import Practice
from lib.tasks.walking.pushes import pushed_runs, since_passing, survival_map

WALKING = ["walker", "walker-terrain", "walker-pushes", "walker-rough"]
MIRROR = np.r_[:3, 6:9, 3:6, 9:12, 15:18, 12:15]
TINY = replace(WALKER, trajectories=3, horizon=4, hidden=(4,), settings=Settings(fit_steps=2))


def plain_loop(robot, policy, seconds, seed, force=0.0, at=2.0):
    """Every MjData field that the tests need, by step, with none of `lib.tasks`."""
    data, positions, soles = robot.initial_data(seed), [], []
    names = [f"{side}_{end}" for side in ("left", "right") for end in ("heel", "toe")]
    ids = [robot.model.geom(name).id for name in names]
    for t in range(round(seconds / 0.02)):
        data.ctrl[:] = policy.act(robot.observe(data))
        data.body("torso").xfrc_applied[0] = force * (0 <= t - round(at / 0.02) < 5)
        mujoco.mj_step(robot.model, data, nstep=robot.substeps)
        assert np.abs(data.qfrc_actuator).max() <= 150
        positions.append(data.qpos.copy())
        soles.append(data.geom_xpos[ids])
    return np.array(positions), np.array(soles)


@pytest.mark.parametrize(("options", "method"), [([], "receding"), (["--method", "gps"], "gps")])
def test_course_train_makes_a_walker_from_nothing(tmp_path, options, method):
    assert not main(["train", "walker", "--seed", "7", "--out", str(tmp_path / "w"), *options])
    assert load_policy(tmp_path / "w").notes["method"] == method
    assert WALKER.exam.take(load_policy(tmp_path / "w", system="walker"), seed=1).passed


@pytest.mark.parametrize("name", WALKING)
def test_shipped_policy_passes_an_exam_that_the_results_page_did_not_use(name):
    policy = load_policy(name, system="walker")
    assert (policy.notes["task"], policy.notes["seed"], policy.notes["method"]) == (name, 0, "gps")
    assert TASKS[name].exam.take(policy, seed=3).passed


@pytest.mark.parametrize("name", WALKING)
def test_it_alternates_and_lifts_its_feet_and_neither_hops_nor_skates(name):
    _, soles = plain_loop(Walker(), load_policy(name), 8, seed=5)
    x, z = soles[100:, :, 0], soles[100:, :, 2] - 0.03
    feet = z.reshape(-1, 2, 2).min(axis=-1)
    assert (feet.max(axis=0) > 0.1).all() and feet.min() > -0.03  # the ground is soft
    assert (feet.min(axis=1) > 0.005).mean() < 0.02
    lead = x[:, 0] - x[:, 2]
    assert 10 <= np.count_nonzero(np.diff(lead > 0)) <= 18
    assert lead.max() > 0.35 and lead.min() < -0.35
    down = (z[1:] < 0) & (z[:-1] < 0)
    assert np.abs(np.diff(x, axis=0))[down].mean() / 0.02 < 0.15  # m/s


def finer(walker):
    walker.model.opt.timestep /= 2
    walker.substeps *= 2


def harder_ground(walker):
    walker.model.opt.timestep /= 5
    walker.substeps *= 5
    walker.model.geom_solref[:, 0] = 0.005


def scaled(factors):
    def change(walker):
        walker.model.body_mass[1:] *= factors
        walker.model.body_inertia[1:] *= np.reshape(factors, (-1, 1))
        mujoco.mj_setConst(walker.model, mujoco.MjData(walker.model))

    return change


@pytest.mark.parametrize(
    "change",
    [finer, harder_ground, scaled(0.95), scaled(1.05), scaled([1.05] * 4 + [0.95] * 3)],
    ids=["half the time step", "harder ground", "lighter", "heavier", "lopsided"],
)
def test_flat_policy_does_not_depend_on_the_details_of_the_model(change):
    walker = Walker()
    change(walker)
    exam = replace(WALKER.exam, robot=lambda _: walker, seconds=15, trials=10)
    assert exam.take(load_policy("walker"), seed=2).passed


@pytest.mark.parametrize("name", WALKING)
def test_no_policy_needs_its_feet_to_sink(name):
    exam, policy = TASKS[name].exam, load_policy(name)

    def on_hard_ground(rng):
        harder_ground(walker := exam.robot(rng))
        return walker

    harder_ground(level := Walker())
    assert plain_loop(level, policy, 8, seed=5)[1][100:, :, 2].min() - 0.03 > -0.01
    shorter = {"trials": min(exam.trials, 50), "seconds": min(exam.seconds, 10)}
    assert replace(exam, robot=on_hard_ground, **shorter).take(policy, seed=2).rate >= 0.9


def test_episodes_abreast_are_the_plain_loop():
    walker, policy = Walker([5, -8, 3]), load_policy("walker-rough")
    starts = np.vstack([walker.starts(1, seed) for seed in (3, 4, 5)])
    pushes = [Push(0.5, -400), None, Push(0.1, 9000)]
    pushed, calm, felled = run_episodes(walker, policy, starts, [1.0, 0.6, 3.0], pushes)
    positions, _ = plain_loop(walker, policy, 1, seed=3, force=-400, at=0.5)
    np.testing.assert_allclose(pushed.states[1:, :9], positions, atol=1e-3)
    np.testing.assert_allclose(
        calm.states, run_episode(walker, policy, 0.6, seed=4).states, atol=1e-2
    )
    assert (pushed.fell, calm.fell, felled.fell) == (False, False, True)
    assert walker.fallen(felled.states).tolist() == [False] * len(felled.controls) + [True]
    assert np.isnan(felled.speed())


@pytest.mark.parametrize("name", WALKING)
def test_an_untrained_network_fails_every_trial(name):
    score = replace(TASKS[name].exam, trials=12).take(WALKER.untrained_policy(0))
    assert score.successes.tolist() == [False] * 12 and not score.passed


@given(st.integers(0, 10**6))
def test_cost_and_demonstration_treat_both_legs_alike(seed):
    walker, rng = Walker(), np.random.default_rng(seed)
    x, u, t = walker.start + 0.3 * rng.normal(size=18), rng.uniform(-1, 1, 6), seed % 100
    costs = [(residuals(walker, *pair) ** 2).sum() for pair in ((x, u), (x[MIRROR], np.roll(u, 3)))]
    assert costs[0] == pytest.approx(costs[1])
    later = demonstrate(walker, x[MIRROR], t + PERIOD // 2)
    np.testing.assert_allclose(np.roll(later, 3), demonstrate(walker, x, t), atol=1e-9)


def test_pushed_runs_and_the_map_agree_with_single_episodes():
    walker, policy = Walker(), load_policy("walker")
    controller, starts = WALKER.controller(walker, policy), walker.starts(1, 0)
    states = pushed_runs(walker, controller, starts, 40, np.array([10]), np.array([200.0]))
    alone = run_episode(walker, policy, 0.8, seed=0, push=Push(0.2, 200))
    np.testing.assert_allclose(states[:, 0], alone.states, atol=1e-6)

    moments, survived = survival_map(controller, [-3000, 0, 3000], seed=0)
    np.testing.assert_allclose(moments, 0.02 * np.arange(len(moments)))
    assert 0.3 < moments[-1] < 0.6
    assert survived.mean(axis=1).tolist() == [0, 1, 0]
    with pytest.raises(ValueError, match="must walk"):
        survival_map(lambda x, t: np.zeros((len(x), 6)), [0])


def test_since_passing_restarts_when_the_other_foot_takes_the_lead():
    states = np.zeros((6, 1, 18))
    states[:, 0, 3] = [0.2, 0.1, -0.1, -0.2, -0.1, 0.1]
    assert since_passing(Walker(), states)[:, 0] / 0.02 == pytest.approx([0, 1, 0, 1, 2, 0])


def test_practice_starts_from_before_the_policys_falls():
    task, policy = replace(PUSHES, trajectories=12), load_policy("walker")
    stage = Practice(push=900, episodes=30)(task, 2, policy, Meter(), np.random.default_rng(0))
    assert stage.starts.shape == (12, 18) and not stage.robot.fallen(stage.starts).any()
    assert ((np.abs(stage.pushes[:, 1]) > 400) & (np.abs(stage.pushes[:, 1]) < 900)).all()
    run = stage.robot.simulate(task.controller(stage.robot, policy), stage.starts, 150)
    assert stage.robot.fallen(run.states).any(axis=0).tolist()[:9] == [0] * 2 + [1] * 6 + [0]


def test_training_ends_early_once_practice_finds_no_trouble():
    task = replace(TINY, stage=Practice(episodes=4, ramp=1, enough=1.0), rounds=(1, 1, 1))
    notes = {"task": "walker", "seed": 0, "method": "gps", "rounds": 1}
    training = Training(task, resume=replace(load_policy("walker"), notes=notes))
    policy = training.run(progress=False)
    assert training.finished and not training.history and training.simulator_steps == 4 * 150
    assert policy.weights[0].tolist() == load_policy("walker").weights[0].tolist()


def test_a_settling_round_keeps_half_of_its_change_and_resumes_exactly():
    whole = replace(TINY, stage=Practice(episodes=1), rounds=(1, 1))
    training = Training(task := replace(whole, settling=1))
    training.step()
    before, after = training.checkpoint, Training(whole).run(progress=False)
    resumed = Training(task, resume=before).run(progress=False)
    for kept in (training.run(progress=False), resumed):
        layers = zip(*(p.weights + p.biases for p in (before, kept, after)), strict=True)
        for old, middle, new in layers:
            assert np.abs(new - old).max() > 1e-4
            np.testing.assert_allclose(middle - old, new - middle, atol=1e-6)
    with pytest.raises(ValueError, match="settling"):
        replace(whole, settling=0)


@pytest.mark.parametrize("count", [1, 3])
def test_a_few_trajectories_and_a_policy_that_always_falls_still_train(count):
    stage = Practice(push=100, slope=5, episodes=1)
    training = Training(replace(TINY, stage=stage, rounds=(1, 1), trajectories=count))
    training.run(progress=False)
    assert len(training.history) == 2


@pytest.mark.parametrize("bad", [{"push": -1}, {"slope": np.nan}, {"episodes": 0}, {"enough": 0}])
def test_practice_names_a_bad_setting(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        Practice(**bad)
