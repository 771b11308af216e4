import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from lib.simulation import simulate
from lib.systems.gymnasium_env import ProblemEnv
from lib.systems.gymnasium_rules import LOCOMOTION, WITHOUT_FORCES
from lib.systems.gymnasium_system import GymnasiumSystem
from lib.systems.pendulum import Pendulum
from lib.systems.swimmer import Swimmer
from lib.systems.walker import Walker


@pytest.mark.parametrize(
    ("name", "options"),
    [(name, {}) for name in (*LOCOMOTION, "Reacher-v5", "InvertedPendulum-v5")]
    + [("Ant-v5", WITHOUT_FORCES)],
)
def test_a_system_agrees_with_its_environment_at_every_step(name, options):
    system, env = GymnasiumSystem(name, **options), gymnasium.make(name, **options)
    rng = np.random.default_rng(0)
    observation, _ = env.reset(seed=3)
    x = system.starts(1, seed=3)[0]
    np.testing.assert_array_equal(system.observe(x), observation)
    surplus = 0.0
    for _ in range(50):
        u = rng.uniform(*system.bounds)
        x[: system.physics.state_size] = env.unwrapped.state_vector()
        x = system.step(np.tile(x, (2, 1)), np.tile(u, (2, 1)))[1]
        observation, reward, terminated, *_ = env.step(u)
        np.testing.assert_allclose(system.observe(x), observation, atol=1e-4)
        # The ant's speed is from within the integrator's last stage. The errors do not add up.
        surplus += system.reward(x, u) - reward
        assert abs(surplus) < (0.1 if name == "Ant-v5" else 1e-4)
        assert system.failed(x) == terminated
        if terminated:
            break
    assert terminated == (name in ("Hopper-v5", "Walker2d-v5", "InvertedPendulum-v5"))


def test_the_total_cost_is_minus_the_return_with_the_environments_options():
    options = {"ctrl_cost_weight": 0.7, "forward_reward_weight": 3.0}
    problem = GymnasiumSystem("HalfCheetah-v5", **options).problem(starts=1, seed=5)
    controls = np.random.default_rng(0).uniform(-1, 1, (20, 6))
    run = simulate(problem.step, lambda _, t: controls[t], problem.starts[0], 20)
    env = gymnasium.make("HalfCheetah-v5", **options)
    env.reset(seed=5)
    total = sum(env.step(u)[1] for u in controls)
    assert problem.total_cost(run.states, run.controls) == pytest.approx(-total, abs=1e-3)


def test_a_cheaper_copy_moves_nearly_alike():
    exact, cheap = GymnasiumSystem("Hopper-v5"), GymnasiumSystem("Hopper-v5", timestep=0.004)
    x, u = exact.starts(3, seed=0), np.full((3, 3), 0.1)
    assert (cheap.physics.substeps, cheap.physics.dt) == (2, exact.physics.dt)
    np.testing.assert_allclose(cheap.step(x, u), exact.step(x, u), atol=0.02)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("Hoper-v5", {}, "Did you mean"),
        ("CartPole-v1", {}, "a MuJoCo environment"),
        ("Hopper-v5", {"timestep": 0.003}, "must divide"),
    ],
)
def test_what_cannot_be_a_system_is_refused(name, options, message):
    with pytest.raises(ValueError, match=message):
        GymnasiumSystem(name, **options)


@pytest.mark.filterwarnings("ignore:.*(infinity|symmetric and normalized)")
@pytest.mark.parametrize("system", [Pendulum, Swimmer, Walker])
def test_a_problem_passes_gymnasiums_checker(system):
    check_env(ProblemEnv(system().problem()), skip_render_check=True)


def test_an_episodes_return_is_minus_the_total_cost():
    problem = Pendulum().problem()
    env = ProblemEnv(problem)
    env.reset(seed=0)
    run = simulate(problem.step, lambda x, t: np.sin([t / 5]), env.state, problem.horizon)
    _, rewards, terminated, truncated, _ = zip(*map(env.step, run.controls), strict=True)
    assert sum(rewards) == pytest.approx(-problem.total_cost(run.states, run.controls))
    assert not any(terminated + truncated[:-1]) and truncated[-1]


def test_a_fall_ends_the_episode_and_saves_nothing():
    env = ProblemEnv(Walker().problem())
    env.reset(seed=0)
    rewards, terminated = [], False
    while not terminated:
        _, reward, terminated, truncated, _ = env.step(np.zeros(6))
        rewards.append(reward)
        assert not truncated
    assert rewards[-1] < (env.problem.horizon - len(rewards)) * np.median(rewards)
