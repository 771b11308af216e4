import mujoco
import numpy as np
import pytest

from lib.methods import solve
from lib.problem import Problem
from lib.simulation import simulate
from lib.systems.mujoco_system import MujocoSystem

ARM_ON_A_BOX = """
<mujoco><worldbody><geom type="plane" size="5 5 1"/>
  <body name="box" pos="0 0 0.095"><freejoint/><geom type="box" size=".2 .1 .1"/>
    <site name="sole" type="box" size=".3 .2 .2"/>
    <body name="arm" pos=".1 0 .2"><joint name="shoulder" type="ball"/>
      <geom type="capsule" fromto="0 0 0 .3 0 0" size=".02"/>
      <site name="tip" pos=".3 0 0" euler="10 20 30"/></body></body></worldbody>
  <actuator><motor joint="shoulder" gear="0 1 0"/></actuator>
  <sensor><gyro name="gyro" site="tip"/><touch name="touch" site="sole"/></sensor>
</mujoco>"""
SATELLITE = """
<mujoco><option gravity="0 0 0" timestep="0.1"/><worldbody>
  <body name="hull" euler="40 -30 60"><freejoint/><geom type="box" size=".2 .15 .1" mass="20"/>
    <site name="wheels"/></body></worldbody>
  <actuator><motor site="wheels" gear="0 0 0 1 0 0" ctrlrange="-1 1"/>
    <motor site="wheels" gear="0 0 0 0 1 0" ctrlrange="-2 2"/>
    <motor site="wheels" gear="0 0 0 0 0 1" ctrlrange="-3 3"/></actuator>
</mujoco>"""


def system_of(xml):
    return MujocoSystem(mujoco.MjModel.from_xml_string(xml), threads=1)


def test_readings_agree_with_a_plain_forward_pass():
    robot = system_of(ARM_ON_A_BOX)
    states = robot.starts(6, seed=0).reshape(2, 3, -1)
    states[..., robot.model.nq :] *= 20
    states[..., 3:7] *= 1.1  # as a planner leaves a quaternion
    seen = robot.sense(states)
    for i in np.ndindex(2, 3):
        data, twist = robot.data_at(states[i]), np.zeros(6)
        for frame, own, kind in (
            (seen.body("arm"), data.body("arm"), mujoco.mjtObj.mjOBJ_XBODY),
            (seen.site("tip"), data.site("tip"), mujoco.mjtObj.mjOBJ_SITE),
        ):
            mujoco.mj_objectVelocity(robot.model, data, kind, own.id, twist, 0)
            np.testing.assert_allclose(frame.position[i], own.xpos)
            np.testing.assert_allclose(frame.rotation[i].ravel(), own.xmat)
            np.testing.assert_allclose(np.r_[frame.angular_velocity[i], frame.velocity[i]], twist)
        np.testing.assert_allclose(seen.centre_of_mass("box")[i], data.body("box").subtree_com)
        for name in ("gyro", "touch"):
            np.testing.assert_allclose(seen.sensor(name)[i], data.sensor(name).data, rtol=1e-6)
    assert seen.sensor("touch").max() > 0


def test_a_lost_state_reads_nan_and_spares_the_others():
    robot = system_of(ARM_ON_A_BOX)
    states = robot.starts(2, seed=0)
    states[0, 3] = np.nan
    tips = robot.sense(states).site("tip").position
    assert np.isnan(tips[0]).all()
    np.testing.assert_array_equal(tips[1], robot.sense(states[1]).site("tip").position)


def test_a_wrong_name_lists_the_right_ones():
    robot = system_of(ARM_ON_A_BOX)
    with pytest.raises(ValueError, match="no site named 'top'; it has sole, tip"):
        robot.sense(robot.start).site("top")


def test_starts_keep_quaternions_at_length_one():
    starts = system_of(ARM_ON_A_BOX).starts(20, seed=0)
    for quaternions in (starts[:, 3:7], starts[:, 7:11]):
        np.testing.assert_allclose(np.linalg.norm(quaternions, axis=-1), 1)
        assert quaternions[:, 1:].std(axis=0).min() > 0.005


@pytest.mark.parametrize("method", ["cem", "cmaes", "pi2", "mppi", "ilqr", "gps"])
def test_every_method_turns_a_free_body_upright(method):
    robot = system_of(SATELLITE)

    def tilt(x):
        return x[..., 4:7] / np.linalg.norm(x[..., 3:7], axis=-1, keepdims=True)

    problem = Problem(
        robot.step,
        lambda x, u: np.concatenate([tilt(x), 0.1 * x[..., 10:], 0.03 * u], axis=-1),
        robot.starts(2, seed=0),
        horizon=25,
        bounds=robot.bounds,
        features=lambda x: np.concatenate([tilt(x), x[..., 10:]], axis=-1),
    )
    controller = solve(problem, method, budget=200_000, seed=0)
    end = simulate(problem.step, controller, problem.starts, problem.horizon).states[-1]
    assert np.linalg.norm(tilt(problem.starts), axis=-1).min() > 0.5
    assert np.linalg.norm(tilt(end), axis=-1).max() < 0.1
