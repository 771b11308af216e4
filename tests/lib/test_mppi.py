import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import softmax

from lib import mppi
from lib.mppi import MPPI
from lib.simulation import simulate
from lib.systems.linear import LinearSystem
from lib.systems.pendulum import Pendulum


def drift(x, u):
    return x + u


def distance(x, u):
    return (x**2).sum(-1)


def small(dynamics=drift, cost=distance, covariance=((1.0,),), **settings):
    return MPPI(dynamics, cost, covariance, **{"horizon": 7, "samples": 64, "seed": 0} | settings)


@pytest.mark.parametrize("initial", [0.0, 0.3])
@pytest.mark.parametrize("control_weight", [None, 0.0])
def test_one_update_tends_to_the_linear_quadratic_optimum(initial, control_weight):
    """It minimises state cost + (λ/2) Σ uᵀΣ⁻¹u; without the pull, u counts from the old plan."""
    system = LinearSystem([[1.0, 0.2], [-0.1, 0.9]], [[0.3, 0.1], [0.0, 0.4]])
    covariance, temperature, start = np.array([[1.0, 0.4], [0.4, 0.5]]), 2.0, np.array([1.0, -0.5])

    def objective(flat):
        controls = flat.reshape(4, 2)
        states = simulate(system.step, lambda x, t: controls[t], start, 4).states[1:]
        offsets = controls - (0 if control_weight is None else initial)
        effort = np.sum(offsets @ np.linalg.inv(covariance) * offsets)
        return np.sum(states**2) + 3 * states[-1, 0] ** 2 + temperature / 2 * effort

    controller = MPPI(
        system.step, distance, covariance, horizon=4, samples=400_000, temperature=temperature,
        terminal_cost=lambda x: 3 * x[..., 0] ** 2, control_cost_weight=control_weight, seed=0,
    )  # fmt: skip
    controller.plan = np.full((4, 2), initial)
    best = minimize(objective, np.zeros(8)).x.reshape(4, 2)
    assert np.abs(best - initial).max() > 0.3
    np.testing.assert_allclose(controller.improve(start).plan, best, atol=0.025)


@pytest.mark.parametrize("seed", range(20))
def test_it_swings_the_pendulum_up(seed):
    rod = Pendulum()
    controller = MPPI(rod.step, rod.cost, [[4.0]], bounds=rod.bounds, seed=seed)
    run = simulate(rod.step, lambda x, _: controller.act(x), torch.tensor(rod.hanging), 120)
    assert run.states[-20:, 0].cos().min() > math.cos(0.2)


@given(st.lists(st.floats(-1e4, 1e4), min_size=1, max_size=20), st.floats(1e-3, 1e3))
def test_weights_are_a_softmax(costs, temperature):
    expected = softmax(-np.array(costs) / temperature)
    np.testing.assert_allclose(mppi.weights(costs, temperature), expected, atol=1e-7)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("temperature", [1.0, 1e-300])
def test_huge_costs_and_tiny_temperatures_give_finite_weights(dtype, temperature):
    weights = mppi.weights(torch.tensor([3e30, 1e30, math.nan, math.inf], dtype=dtype), temperature)
    assert weights.tolist() == [0, 1, 0, 0] and weights.dtype == dtype


def test_failed_samples_get_no_weight_and_are_counted():
    def brittle(x, u):
        return torch.where(u > 1.5, math.nan, x + u)

    controller = small(brittle)
    assert controller.act([1.0]).isfinite().all()
    update = controller.last_update
    failed = (update.controls > 1.5).any(dim=0)[:, 0]
    assert update.discarded == failed.sum() > 0 and not update.weights[failed].any()
    assert 1 <= update.effective_sample_size <= 64 - update.discarded
    with pytest.raises(ValueError, match="all 64 are NaN"):
        small(lambda x, u: x * math.nan).act([1.0])


def test_a_column_of_costs_and_numpy_functions_give_the_same_control():
    expected = small().act([1.0])
    assert small(cost=lambda x, u: x**2).act([1.0]) == expected
    assert (
        small(lambda x, u: np.asarray(x + u), lambda x, u: np.asarray(x)[..., 0] ** 2).act([1])
        == expected
    )


def test_a_network_leaves_no_graph():
    network = torch.nn.Linear(2, 1)
    controller = small(lambda x, u: network(torch.cat([x, u], -1)))
    control = controller.act(torch.ones(1))
    assert not (control.requires_grad or controller.plan.requires_grad)
    control += 1  # an ordinary tensor, although made in inference mode


@pytest.mark.parametrize(
    ("state", "dtype"),
    [
        ([1], torch.float64),
        (np.ones(1), torch.float64),
        (np.ones(1, np.float32), torch.float32),
        (torch.ones(1, dtype=torch.float64), torch.float64),
        (torch.ones(1, dtype=torch.int64), torch.float64),
    ],
)
def test_the_control_keeps_the_states_precision(state, dtype):
    assert small().act(state).dtype == dtype


@pytest.mark.parametrize("bounds", [(-1, 1), (0.5, 1)])
def test_smoothing_never_leaves_the_bounds(bounds):
    step = np.repeat([-1.0, 1.0], 6)
    assert (mppi.smoother(12, 7) @ step).max() > 1.05
    controller = small(covariance=1e-4, horizon=12, smoothing=7, bounds=bounds)
    controller.plan = step[:, None]
    for _ in range(3):
        sent = controller.act([0.0])
        for controls in (sent, controller.plan, controller.last_update.controls):
            assert bounds[0] <= controls.min() and controls.max() <= bounds[1]


@pytest.mark.parametrize("fill", ["zero", "repeat"])
def test_it_sends_the_first_control_and_shifts_once(fill):
    controller = small(fill=fill)
    sent, improved = controller.act([1.0]), controller.last_update.plan
    assert sent == improved[0] and torch.equal(controller.plan[:-1], improved[1:])
    assert controller.plan[-1] == (0 if fill == "zero" else improved[-1])


def test_a_seed_fixes_the_result_and_leaves_the_global_generator_alone():
    before = torch.get_rng_state()
    assert small(samples=1).act([1.0]) == small(samples=1).act([1.0]) != small(seed=1).act([1.0])
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize(
    ("settings", "state", "words"),
    [
        ({"temperature": 0}, [0], "temperature must be positive.*got 0"),
        ({"temperature": -1}, [0], "temperature must be positive"),
        ({"horizon": 0}, [0], "horizon must be a whole number"),
        ({"samples": 2.5}, [0], "samples must be a whole number"),
        ({"covariance": [[1, 2], [2, 1]]}, [0], "noise_covariance must be positive definite"),
        ({"covariance": [[1, 2, 3]]}, [0], r"noise_covariance must have shape.*\(1, 3\)"),
        ({"bounds": (1, -1)}, [0], "bounds must have low <= high"),
        ({"smoothing": 6}, [0], "smoothing must be odd"),
        ({"fill": "last"}, [0], "fill must be"),
        ({}, [], "state must not be empty"),
        ({}, [math.nan], "state must be finite"),
        ({}, [[0]], r"state must have shape \(n,\), got \(1, 1\)"),
        ({"cost": lambda x, u: x.sum()}, [0], r"result of cost must have shape \(7, 64\)"),
        ({"dynamics": lambda x, u: x[0]}, [0], r"result of dynamics must have shape \(64, 1\)"),
    ],
)
def test_bad_input_is_named(settings, state, words):
    with pytest.raises(ValueError, match=words):
        small(**settings).act(state)
