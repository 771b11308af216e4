import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium
import mujoco
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis.extra.numpy import mutually_broadcastable_shapes

from lib.mppi import MPPI
from lib.systems.mujoco_system import MujocoSystem, total_cost
from lib.systems.swimmer import Swimmer
from lib.systems.walker import Walker

GYMNASIUM = Path(gymnasium.__file__).parent / "envs" / "mujoco" / "assets"
# Two quaternions, an activation, and one control with limits beside one without.
TUMBLER = """<mujoco><option timestep="0.01"/><worldbody>
  <body><freejoint/><geom type="box" size=".1 .2 .3"/>
    <body pos=".3 0 0"><joint name="ball" type="ball"/><geom size=".1" pos=".2 0 0"/>
      <body pos=".5 0 0"><joint name="hinge"/><geom size=".05" pos=".1 0 0"/></body>
  </body></body></worldbody>
  <actuator><general joint="ball" gear="1 2 0" dyntype="filter" dynprm=".1"/>
    <motor joint="hinge" gear=".1" ctrlrange="-1 1"/></actuator></mujoco>"""


def from_xml(xml, **options):
    return MujocoSystem(mujoco.MjModel.from_xml_string(xml), **options)


def case(name):
    """A system, a state in motion and a control."""
    rng = np.random.default_rng(0)
    if name == "tumbler":
        system = from_xml(TUMBLER, substeps=2)
        state = rng.normal(size=system.state_size)
        mujoco.mj_normalizeQuat(system.model, state[: system.model.nq])
    else:
        system = {"swimmer": Swimmer, "walker": Walker}[name]()
        state = system.starts(1, seed=0)[0]
    return system, state, rng.uniform(-0.5, 0.5, system.control_size)


every_kind = pytest.mark.parametrize("name", ["swimmer", "walker", "tumbler"])


@every_kind
def test_rollouts_are_those_of_a_plain_mujoco_loop(name):
    system, start, _ = case(name)
    controls = np.random.default_rng(1).uniform(-0.3, 0.3, (10, 3, system.control_size))
    data, expected = system.data_at(start), [start]
    for data.ctrl in controls[:, 2]:
        mujoco.mj_step(system.model, data, nstep=system.substeps)
        expected.append(system.state_of(data))
    open_loop = system.rollout(start, controls)
    closed_loop = system.simulate(lambda x, t: controls[t], np.tile(start, (3, 1)), 10)
    np.testing.assert_allclose(open_loop.states[:, 2], expected, atol=1e-10)
    np.testing.assert_allclose(closed_loop.states[:, 2], expected, atol=1e-6)
    np.testing.assert_array_equal(open_loop.controls, controls)
    assert data.time == pytest.approx(10 * system.dt)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(mutually_broadcastable_shapes(num_shapes=3, max_dims=3, max_side=3))
def test_each_member_of_a_batch_steps_as_it_would_alone(shapes):
    swimmer, rng = Swimmer(), np.random.default_rng(0)
    sizes = zip(shapes.input_shapes, [(10,), (2,), ()], strict=True)
    x, u, push = (rng.normal(size=shape + size) for shape, size in sizes)
    alone = np.vectorize(swimmer.step, signature="(n),(m),()->(n)")
    np.testing.assert_array_equal(swimmer.step(x, u, push), alone(x, u, push))


def test_results_keep_the_library_and_precision_of_the_state():
    swimmer = Swimmer()
    expected = swimmer.step([0, 0, 1, 0, 0, 0, 0, 0, 0, 0], [1, 0])
    assert expected.dtype == np.float64
    for state in (np.eye(10, dtype=np.float32)[2], torch.eye(10, requires_grad=True)[2]):
        for result in (swimmer.step(state, [1, 0]), swimmer.rollout(state, [[1, 0]]).states[1]):
            assert type(result) is type(state) and result.dtype == state.dtype
            np.testing.assert_allclose(result, expected, atol=1e-6)


def to_tangent(model, state):
    """The matrix that takes a change of the state to MuJoCo's coordinates for derivatives."""
    columns = []
    for nudge in 1e-7 * np.eye(len(state)):
        qpos, change = (state + nudge)[: model.nq], np.empty(model.nv)
        mujoco.mj_normalizeQuat(model, qpos)
        mujoco.mj_differentiatePos(model, change, 1, state[: model.nq], qpos)
        columns.append(np.r_[change, nudge[model.nq :]] / 1e-7)
    return np.transpose(columns)


@every_kind
@pytest.mark.parametrize("at_limit", [False, True])
def test_derivatives_agree_with_mujocos(name, at_limit):
    system, state, control = case(name)
    control[-1] = 1.0 if at_limit else control[-1]
    model, data = system.model, system.data_at(state)
    assert (data.ncon > 0) == (name == "walker")
    data.ctrl, size = control, 2 * model.nv + model.na
    expected_A, expected_B = np.eye(size), np.zeros((size, model.nu))
    for _ in range(system.substeps):
        A, B = np.empty_like(expected_A), np.empty_like(expected_B)
        mujoco.mjd_transitionFD(model, data, 1e-6, True, A, B, None, None)
        expected_A, expected_B = A @ expected_A, A @ expected_B + B
        mujoco.mj_step(model, data)
    A, B = system.linearize(state, control)
    before, after = to_tangent(model, state), to_tangent(model, system.state_of(data))
    np.testing.assert_allclose(after @ A, expected_A @ before, rtol=1e-5, atol=1e-5)
    np.testing.assert_allclose(after @ B, expected_B, rtol=1e-5, atol=1e-5)


def test_controls_saturate_at_the_bounds():
    system, state, _ = case("tumbler")
    np.testing.assert_array_equal(system.bounds, [[-np.inf, -1], [np.inf, 1]])
    np.testing.assert_array_equal(system.step(state, [0, 9]), system.step(state, [0, 1]))
    assert not system.linearize(state, [0, 9])[1][:, 1].any()


@pytest.mark.parametrize("bad", [1e11, np.inf, np.nan])
def test_a_blown_up_sample_costs_infinity_and_leaves_no_trace(bad, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    walker = Walker()
    good = walker.starts(3, seed=0)
    starts = good.copy()
    starts[1, 9] = bad
    expected = walker.rollout(good, np.zeros((4, 6))).states
    for run in (
        walker.simulate(lambda x, t: np.zeros((3, 6)), starts, 4),
        walker.rollout(starts, np.zeros((4, 6))),
    ):
        assert np.isnan(run.states[1:, 1]).all() and walker.fallen(run.states[-1, 1])
        np.testing.assert_allclose(run.states[:, ::2], expected[:, ::2], atol=1e-6)
        assert total_cost(lambda x, u: 1 + u[..., 0], run).tolist() == [4, np.inf, 4]
    assert np.isnan(walker.step(good[0], np.full(6, np.nan))).all()
    np.testing.assert_array_equal(walker.rollout(good, np.zeros((4, 6))).states, expected)
    assert not list(tmp_path.iterdir()) and capfd.readouterr() == ("", "")


def test_a_plain_loop_that_blows_up_warns_but_writes_no_file(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    walker = Walker()
    walker.step(walker.start, np.zeros(6))
    data = walker.initial_data(seed=0)
    data.qvel = 1e11
    mujoco.mj_step(walker.model, data)
    assert "unstable" in capfd.readouterr().err and not list(tmp_path.iterdir())


def test_mppi_gives_no_weight_to_samples_that_blow_up():
    system = from_xml(TUMBLER.replace('gear=".1" ctrlrange="-1 1"', 'gear="1e7"'))
    start = system.state_of(mujoco.MjData(system.model))
    controller = MPPI(system.step, lambda x, u: x[..., 2], np.eye(2), horizon=1, seed=0)
    update = controller.improve(start)
    blown_up = update.states[0].isnan().any(-1)
    assert 0 < update.discarded == blown_up.sum() < 1000
    assert not update.weights[blown_up].any() and update.plan.isfinite().all()


def test_a_trajectory_depends_on_no_earlier_rollout_and_no_thread_count():
    def trajectories(walker, seed, count, pushes=None):
        starts = walker.starts(count, seed)
        controls = np.random.default_rng(seed).uniform(-1, 1, (30, count, 6))
        open_loop = walker.rollout(starts, controls)
        closed_loop = walker.simulate(lambda x, t: controls[t], starts, 30, pushes=pushes)
        return open_loop.states, closed_loop.states

    expected, walker = trajectories(Walker(threads=1), 0, 4), Walker(threads=3)
    trajectories(walker, 1, 9, pushes=np.full(30, 300))
    np.testing.assert_array_equal(trajectories(walker, 0, 4), expected)
    with ThreadPoolExecutor(2) as pool:
        for result in pool.map(lambda _: trajectories(walker, 0, 4), range(4)):
            np.testing.assert_array_equal(result, expected)


def test_a_push_is_not_left_over_for_a_batch_of_another_shape():
    walker, controls = Walker(), np.zeros((3, 2, 2, 6))
    expected = walker.rollout(walker.start, controls).states
    for shape in [(2, 2), (4,), (7,), ()]:
        walker.step(walker.start, np.zeros((*shape, 6)), push=500)
        np.testing.assert_array_equal(walker.rollout(walker.start, controls).states, expected)


def test_edits_of_the_model_take_effect_and_copies_are_independent():
    system, state, control = case("walker")
    before = system.step(state, control)
    copies = [copy.deepcopy(system), pickle.loads(pickle.dumps(system))]
    system.model.opt.gravity = 0
    assert system.step(state, control)[10] > before[10] + 0.1
    for other in copies:
        np.testing.assert_array_equal(other.step(state, control), before)


def test_mppi_makes_gymnasiums_cheetah_run():
    cheetah = MujocoSystem(GYMNASIUM / "half_cheetah.xml", substeps=5)
    controller = MPPI(
        cheetah.step,
        lambda x, u: x[..., 2] ** 2 - x[..., 9],
        0.25 * np.eye(6),
        horizon=10,
        samples=32,
        temperature=0.1,
        bounds=cheetah.bounds,
        seed=0,
    )
    run = cheetah.simulate(lambda x, t: controller.act(x), np.zeros(18), 40)
    assert run.states[-1, 0] > 2  # m, in 2 s


@pytest.mark.parametrize("path", sorted(GYMNASIUM.glob("*.xml")), ids=lambda path: path.stem)
def test_every_gymnasium_model_steps_as_in_a_plain_loop(path):
    system = MujocoSystem(path, substeps=3)
    data = mujoco.MjData(system.model)
    data.ctrl = 0.1
    result = system.step(system.state_of(data), data.ctrl)
    mujoco.mj_step(system.model, data, nstep=3)
    np.testing.assert_array_equal(result, system.state_of(data))


@pytest.mark.parametrize("text", ["", "<mujoco><worldbody>", "<mujoco><wheel/></mujoco>", "\0\1"])
def test_a_malformed_file_is_named(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("robot.xml").write_text(text)
    with pytest.raises(ValueError, match="robot.xml is not a valid MuJoCo model"):
        MujocoSystem("robot.xml")
    assert [path.name for path in tmp_path.iterdir()] == ["robot.xml"]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="no MuJoCo model file at .*robot.xml"):
        MujocoSystem(tmp_path / "robot.xml")


DELAYED = TUMBLER.replace("<motor", '<motor delay=".02" nsample="3"')
SLEEPY = TUMBLER.replace('"0.01"/>', '"0.01"><flag sleep="enable"/></option>')
X, U = np.zeros(10), np.zeros(2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: MujocoSystem(3), "model must be an MjModel or the path"),
        (lambda s: MujocoSystem(TUMBLER), "got XML"),
        (lambda s: from_xml("<mujoco/>"), "a joint and an actuator"),
        (lambda s: from_xml(DELAYED), "uses delays"),
        (lambda s: from_xml(SLEEPY), "uses sleeping bodies"),
        (lambda s: from_xml(TUMBLER, substeps=0), "substeps must be"),
        (lambda s: from_xml(TUMBLER, threads=0), "threads must be"),
        (lambda s: s.step(X[1:], U), r"state must have shape \(..., 10\), got \(9,\)"),
        (lambda s: s.step([X] * 3, [U] * 2), r"\(3,\) for state, \(2,\) for control"),
        (lambda s: s.step(np.zeros((0, 10)), U), "must not be empty"),
        (lambda s: s.step(X, U, np.nan), "push must be finite"),
        (lambda s: s.rollout(X, U), "controls must have shape"),
        (lambda s: s.simulate(lambda x, t: U, X, 3, pushes=[0, 1]), r"pushes must have shape \(3"),
        (lambda s: s.observe(X), "data must be a mujoco.MjData"),
        (lambda s: s.observe(Walker().initial_data(0)), "the state in data must have shape"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(Swimmer())
