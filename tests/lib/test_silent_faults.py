"""Inputs on which a wrong number would go unnoticed, each against an independent answer."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import mujoco
import numpy as np
import pytest
import torch

import lib
from lib import derivatives, gps
from lib.cmaes import CMAES
from lib.ilqr import Stop, ilqr
from lib.mppi import MPPI
from lib.search import minimize
from lib.simulation import simulate
from lib.systems.car import Car
from lib.systems.mujoco_system import MujocoSystem
from lib.systems.walker import Walker
from lib.tasks import parking

FAR = 5e6  # metres north of the equator


def puck_in_place(x, u):
    x[..., 0] += 0.1 * x[..., 1]
    x[..., 1] += 0.1 * u[..., 0]
    return x


@pytest.mark.parametrize("constant", [0, 1e6, -1e6, 1e9])
@pytest.mark.parametrize("array", [np.array, torch.from_numpy])
def test_ilqr_finds_the_least_squares_answer(array, constant):
    A, B, start, T = np.array([[1, 0.1], [0, 1]]), np.array([0, 0.1]), np.array([1.0, 0.0]), 15
    powers = [np.linalg.matrix_power(A, t) for t in range(T)]
    effects = np.array([[(s < t) * powers[t - 1 - s] @ B for s in range(T)] for t in range(T)])
    G = effects.swapaxes(1, 2).reshape(-1, T)
    expected = -np.linalg.solve(G.T @ G + np.eye(T), G.T @ (powers @ start).ravel())

    def cost(x, u):
        x *= x
        return x.sum(-1) + u[..., 0] ** 2 + constant

    solution = ilqr(puck_in_place, cost, array(start), np.zeros((T, 1)))
    assert solution.reason == Stop.CONVERGED
    np.testing.assert_allclose(solution.controller.controls[:, 0], expected, atol=2e-3)


def test_derivatives_far_from_the_origin():
    x, u = np.array([[FAR + 0.5], [FAR - 2], [FAR]]), np.zeros((3, 1))
    A, B = derivatives.linearize(lambda x, u: x + np.sin(x - FAR) + u, x, u)
    np.testing.assert_allclose(A[..., 0], 1 + np.cos(x - FAR), rtol=1e-4)
    np.testing.assert_allclose(B, 1, rtol=1e-3)
    g, H = derivatives.quadratize(lambda x: np.cos(x[..., 0] - FAR), x)
    np.testing.assert_allclose(g, -np.sin(x - FAR), atol=1e-4)
    np.testing.assert_allclose(H[..., 0], -np.cos(x - FAR), atol=1e-4)


@pytest.mark.parametrize("constant", [0, 1, 1e4])
def test_a_point_that_is_merely_near_zero_keeps_its_derivatives(constant):
    points = np.random.default_rng(0).normal(size=(20, 2))
    for x in np.concatenate([size * points for size in (1e-4, 1e-7, 1e-10, 1e-20)]):
        g, H = derivatives.quadratize(lambda x: (1 - np.cos(x)).sum(-1) + constant, x)
        np.testing.assert_allclose(g, x, atol=1e-7)
        np.testing.assert_allclose(H, np.eye(2), atol=1e-4)
        A, _ = derivatives.linearize(lambda x, u: np.exp(x) - 1 + constant, x, [0.0])
        np.testing.assert_allclose(A, np.diag(np.exp(x)), atol=1e-6)


def test_ilqr_far_from_the_origin():
    def controls(goal):
        def cost(x, u):
            return np.hypot(1, x[..., 0] - goal) + 0.1 * u[..., 0] ** 2

        return ilqr(puck_in_place, cost, [goal + 3, 0], np.zeros((20, 1))).controller.controls

    np.testing.assert_allclose(controls(FAR), controls(0), atol=5e-3)


@pytest.mark.parametrize("name", ["dynamics", "policy"])
def test_a_function_that_returns_nothing_is_named(name):
    functions = {"dynamics": lambda x, u: x + u, "policy": lambda x, t: -x, name: lambda *_: None}
    with pytest.raises(ValueError, match=f"{name} must return its result"):
        simulate(**functions, start=[1.0], steps=3)


def test_a_rule_for_stopping_cannot_move_the_car():
    def stop(state, goal):
        state[:3] -= goal
        return False

    car, goal = Car(), [2.0, 1.0, 0.0]
    controller = parking.planner(car.step, parking.goal_cost(car, goal), car.bounds, samples=8)
    attempt = parking.park(car, controller, goal, steps=1, stop=stop)
    np.testing.assert_array_equal(attempt.states[0], Car.parked)


@pytest.mark.parametrize("sigma", [[1e-4, 1, 1e4], [1e-12, 1e12, 1]])
def test_cmaes_converges_on_the_sphere_that_matches_its_sigma(sigma):
    search = CMAES(sigma, sigma, seed=0)
    result = minimize(search, lambda x: ((x / sigma) ** 2).sum(-1), evaluations=5000)
    assert result.stop == "converged" and result.best_cost < 1e-20


@pytest.mark.parametrize("state", [[FAR + 1, 0.0], (FAR + 1, 0.0), [5_000_001, 0]])
def test_mppi_takes_pythons_numbers_in_full_precision(state):
    def control(state, goal):
        controller = MPPI(puck_in_place, lambda x, u: (x[..., 0] - goal) ** 2, [[1.0]], seed=0)
        return controller.act(state).item()

    assert control(state, FAR) == pytest.approx(control(np.array([1.0, 0.0]), 0), abs=1e-6)


def system_of(xml):
    return MujocoSystem(mujoco.MjModel.from_xml_string(xml))


TETHERED = """<mujoco><worldbody>
  <body name="shelf" mocap="true" pos="0 0 -1"><geom type="box" size="1 .1 .1"/></body>
  <body name="ball"><joint name="z" type="slide"/><geom size=".1"/></body></worldbody>
  <equality><joint joint1="z" active="false"/></equality>
  <actuator><motor joint="z"/></actuator></mujoco>"""


@pytest.mark.parametrize(
    "edits",
    [
        {"body_pos": (1, [0, 0, -0.19])},
        {"body_quat": (1, [0.5**0.5, 0, 0.5**0.5, 0])},
        {"eq_active0": (0, True)},
        {"dof_damping": (0, 50.0)},
        {"actuator_gear": (0, 9.0)},
    ],
    ids=" ".join,
)
def test_an_edit_of_the_model_gives_what_plain_mujoco_does(edits):
    system, x, u = system_of(TETHERED), np.array([-0.01, -0.1]), np.ones(1)
    before = system.step(np.tile(x, (4, 1)), u)[0]
    for name, (row, value) in edits.items():
        getattr(system.model, name)[row] = value
    data = mujoco.MjData(system.model)
    data.qpos, data.qvel, data.ctrl = *x, u
    mujoco.mj_step(system.model, data)
    expected = np.r_[data.qpos, data.qvel]
    assert abs(expected - before).max() > 1e-3
    np.testing.assert_allclose(system.step(x, u), expected, atol=1e-12)
    np.testing.assert_allclose(system.rollout(x, [u]).states[1], expected, atol=1e-12)


def raft(kilobytes):
    """36 balls, whose contacts need much memory once they touch the ground."""
    balls = "".join(f'<geom size=".05" pos="{i // 6} {i % 6} 0"/>' for i in range(36))
    return system_of(f"""<mujoco><size memory="{kilobytes}K"/><worldbody>
      <geom type="plane" size="9 9 1"/><body><joint name="z" type="slide"/>{balls}</body>
      </worldbody><actuator><motor joint="z"/></actuator></mujoco>""")


def test_a_sample_that_runs_out_of_memory_is_nan_and_spares_the_others():
    starts, controls = np.array([[1, 0], [0.04, 0], [2, 0]]), np.zeros((3, 1))
    expected, outcomes = raft(1000).rollout(starts, controls).states, set()
    for kilobytes in range(16, 64, 2):
        system = raft(kilobytes)
        data = mujoco.MjData(system.model)
        data.qpos = starts[1, 0]
        try:
            mujoco.mj_step(system.model, data)
            outcome = "warns" if data.warning.number.any() else "fits"
        except mujoco.FatalError:
            outcome = "raises"
        outcomes.add(outcome)
        wanted = expected.copy()
        wanted[1:, 1] *= 1 if outcome == "fits" else np.nan
        np.testing.assert_allclose(system.step(starts, controls[0]), wanted[1])
        np.testing.assert_allclose(system.rollout(starts, controls).states, wanted)
        np.testing.assert_allclose(system.step(starts[1], controls[0]), wanted[1, 1])
        np.testing.assert_allclose(system.step(starts[::2], controls[0]), expected[1, ::2])
    assert outcomes == {"warns", "raises", "fits"}


def test_a_robot_observes_only_data_of_a_model_like_its_own():
    walker, heavier, bigger_feet = Walker(), Walker(), Walker()
    heavier.model.body_mass *= 1.1
    expected = walker.features(walker.start)
    np.testing.assert_array_equal(walker.observe(heavier.data_at(walker.start)), expected)
    bigger_feet.model.geom_size[-1] *= 2
    chain = '<body><joint/><geom size="1"/></body>' * 9
    strangers = [mujoco.MjModel.from_xml_string(f"<mujoco><worldbody>{chain}</worldbody></mujoco>")]
    for model in [*strangers, Walker([5, 5]).model, bigger_feet.model]:
        with pytest.raises(ValueError, match="data must be of this system's model"):
            walker.observe(mujoco.MjData(model))


def run_python(code, **options):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_it_works_where_numba_can_write_no_cache(tmp_path):
    # A file in the place of each folder stops the superuser too, as permissions would not.
    ignore = shutil.ignore_patterns("__pycache__")
    copy = shutil.copytree(Path(lib.__file__).parent, tmp_path / "lib", ignore=ignore)
    for path in [tmp_path / "home", *(p.with_name("__pycache__") for p in copy.rglob("*.py"))]:
        path.touch()
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "home"))
    code = "import lib.lqr, lib.tabular as t; print(t.q_update(1., 2., 4., .5, .5), t.__file__)"
    value, *where = run_python(code, cwd=tmp_path, env=os.environ | homes)
    assert float(value) == 2.5 and Path(" ".join(where)).is_relative_to(copy)


def test_the_early_lessons_do_not_load_mujoco():
    modules = "lib.tasks.linear_balance, lib.tasks.via_point, lib.tasks.parking, lib.gps, lib.ilqr"
    assert run_python(f"import sys, {modules}; print('mujoco' in sys.modules)") == ["False"]


# x grows by a tenth at each step, and passes 2 after 8 steps from x = 1: past the horizon.
DRIFTING = gps.Problem(
    lambda x, u: 1.1 * x + 1e-9 * u,
    lambda x, u: np.concatenate([x, 1e-3 * u], axis=-1),
    [[1.0], [0.1]],
    horizon=5,
    start_covariance=[[1e-4]],
    failed=lambda x: x[..., 0] > 2,
)


def first_record(problem):
    policy, settings = gps.Policy.untrained((1, 1), noise=1, seed=0), gps.Settings(fit_steps=1)
    search = gps.Search(problem, policy, settings=replace(settings, tail=2), seed=0)
    return search.step().history[-1]


def test_the_log_of_gps_shows_a_fall_after_the_horizon():
    record = first_record(DRIFTING)
    costs = (np.outer(1.1 ** np.arange(15), [1, 0.1]) ** 2).mean(axis=1) / 2
    assert record.policy_cost == pytest.approx(costs[:5].sum(), rel=1e-4)
    assert record.later_cost == pytest.approx(costs[10:].sum(), rel=1e-4)
    assert record.failures == 0.5 and "50% fail" in gps.log.summary(record)


def test_the_log_of_gps_counts_the_starts_whose_teachers_fail_too():
    assert first_record(replace(DRIFTING, starts=[[1.9], [0.1]])).failures == 0.5
