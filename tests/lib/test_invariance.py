"""A result must not depend on how its problem is written down.

Each method runs on a plain problem, and again with careless functions, with lists for arrays, in
other units, or with a constant added to the cost.
"""

from dataclasses import dataclass, replace

import numpy as np
import pytest
import torch

from lib import derivatives, gps, imitation
from lib.cem import CEM
from lib.cmaes import CMAES
from lib.ilqr import Stop, ilqr
from lib.lqr import infinite_horizon, lqr
from lib.mppi import MPPI
from lib.pi2 import PI2
from lib.search import minimize
from lib.simulation import simulate
from lib.weighting import range_weights


def careless(function):
    """The same function, but it spoils its arguments and returns the same memory every time."""
    memory = {}

    def reused(index, result):
        kept = memory.setdefault((index, tuple(result.shape)), result + 0)
        kept[...] = result
        return kept

    def wrapped(*arguments):
        result = function(*arguments)
        if isinstance(result, tuple):
            result = [reused(*each) for each in enumerate(result)]
        else:
            result = reused(0, result)
        for argument in arguments:
            if isinstance(argument, np.ndarray | torch.Tensor):
                argument[...] = 777
        return result

    return wrapped


@dataclass(frozen=True)
class Writing:
    """One way to write down a pendulum. Each unit is how many of it make the plain one."""

    in_place: bool = False
    lists: bool = False
    x: tuple = (1.0, 1.0)
    u: float = 1.0
    J: float = 1.0
    constant: float = 0.0

    def function(self, function):
        if self.lists:
            return lambda *arguments: function(*arguments).tolist()
        return careless(function) if self.in_place else function

    def array(self, value):
        return np.asarray(value).tolist() if self.lists else np.array(value, float)

    def plain(self, x):
        return np.asarray(x) / self.x

    def step(self, x, u):
        angle, rate = np.moveaxis(self.plain(x), -1, 0)
        rate = rate + 0.1 * (3 * np.sin(angle) + np.asarray(u)[..., 0] / self.u)
        return np.stack([angle + 0.1 * rate, rate], axis=-1) * self.x

    def final_cost(self, x):
        angle, rate = np.moveaxis(self.plain(x), -1, 0)
        return self.J * (10 * (1 - np.cos(angle)) + rate**2 / 2) + self.constant

    def cost(self, x, u):
        return self.final_cost(x) + self.J * 0.1 * (np.asarray(u)[..., 0] / self.u) ** 2

    @property
    def functions(self):
        return tuple(map(self.function, (self.step, self.cost, self.final_cost)))

    def state(self, plain):
        return self.array(np.multiply(plain, self.x))


PLAIN = Writing()
WRITINGS = {
    "in place": Writing(in_place=True),
    "lists": Writing(lists=True),
    "mixed units": Writing(x=(1e3, 1e-2), u=1e2),
    "small units": Writing(x=(1e9, 1e9), u=1e6),
    "large units": Writing(x=(1e-5, 1e-5), u=1e-4),
    "small costs": Writing(J=1e-9),
    "large costs": Writing(J=1e9),
    "constant": Writing(constant=1e6),
    "negative constant": Writing(constant=-1e4),
}
START = (0.8, -0.3)


def writings(*, but=()):
    names = [name for name in WRITINGS if name not in but]
    return pytest.mark.parametrize("writing", [WRITINGS[name] for name in names], ids=names)


@writings(but=("small costs", "large costs", "constant", "negative constant"))
def test_simulate_gives_what_a_plain_loop_does(writing):
    expected = [np.array(START)]
    for _ in range(10):
        expected.append(PLAIN.step(expected[-1], -5 * expected[-1][:1]))
    policy = writing.function(lambda x, t: -5 * writing.plain(x)[:1] * writing.u)
    start = writing.state(START)
    run = simulate(writing.functions[0], policy, start, 10)
    np.testing.assert_allclose(writing.plain(run.states), expected, rtol=1e-12)
    np.testing.assert_allclose(run.controls / writing.u, -5 * np.array(expected)[:-1, :1])
    np.testing.assert_array_equal(start, writing.state(START))


@writings()
def test_derivatives_are_those_of_calculus(writing):
    step, cost, _ = writing.functions
    x, u = writing.state(START), writing.array([0.5 * writing.u])
    units, (angle, rate) = np.array([*writing.x, writing.u]), START
    slope = 0.3 * np.cos(angle)
    jacobian = np.hstack(derivatives.linearize(step, x, u)) * units / units[:2, None]
    np.testing.assert_allclose(jacobian, [[1 + slope / 10, 0.1, 0.01], [slope, 1, 0.1]], rtol=1e-5)
    g, H = derivatives.quadratize(cost, x, u)
    np.testing.assert_allclose(g * units / writing.J, [10 * np.sin(angle), rate, 0.1], rtol=1e-3)
    expected = np.diag([10 * np.cos(angle), 1, 0.2])
    np.testing.assert_allclose(H * np.outer(units, units) / writing.J, expected, atol=1e-2)


@writings(but=("small costs", "large costs", "constant", "negative constant"))
def test_linearising_by_sampling(writing):
    def jacobian(w):
        units = np.array([*w.x, w.u])
        spread = w.array(np.diag((0.3 * units) ** 2))
        x, u = w.state(START), w.array([0.5 * w.u])
        slopes = derivatives.linearize_by_sampling(w.functions[0], x, u, spread, seed=0)
        return np.hstack(slopes) * units / units[:2, None]

    np.testing.assert_allclose(jacobian(writing), jacobian(PLAIN), rtol=1e-9)


@writings()
@pytest.mark.parametrize("method", [CEM, CMAES, PI2])
def test_searches(method, writing):
    def found(w):
        def step_costs(thetas):
            return np.stack([w.final_cost(thetas), w.final_cost(thetas - w.x)], axis=-1)

        cost = step_costs if method is PI2 else lambda thetas: step_costs(thetas).sum(axis=-1)
        options = {"adapt": True, "weigh": w.function(range_weights)} if method is PI2 else {}
        search = method(w.state(START), w.state([0.5, 0.5]), seed=0, **options)
        result = minimize(search, w.function(cost), evaluations=8 * search.population)
        assert result.stop == "budget"
        covariance = search.covariance / np.outer(w.x, w.x)
        return np.vstack([w.plain(result.mean), w.plain(result.best_sample), covariance])

    np.testing.assert_allclose(found(writing), found(PLAIN), rtol=1e-5, atol=1e-9)


@writings()
@pytest.mark.parametrize("method", [CEM, CMAES])
def test_a_search_does_not_stop_short_of_the_minimum(method, writing):
    search = method(writing.state(START), writing.state([0.5, 0.5]), seed=0)
    result = minimize(search, writing.functions[2], evaluations=4000)
    np.testing.assert_allclose(writing.plain(result.mean), 0, atol=1e-4)


@writings()
def test_mppi(writing):
    def controls(w):
        step, cost, final_cost = w.functions
        controller = MPPI(
            step, cost, w.array([[w.u**2]]), terminal_cost=final_cost, horizon=8, samples=64,
            temperature=w.J, bounds=(w.array([-2 * w.u]), w.array([2 * w.u])), seed=0,
        )  # fmt: skip
        sent = [controller.act(w.state(START)).item() / w.u for _ in range(3)]
        return np.r_[sent, w.plain(controller.last_update.states).ravel()]

    np.testing.assert_allclose(controls(writing), controls(PLAIN), atol=1e-6)


@writings(but=("in place", "constant", "negative constant"))
def test_lqr(writing):
    def answers(w):
        x = np.array(w.x)
        A, B = (
            np.array([[1.03, 0.1], [0.3, 1]]) * x[:, None] / x,
            [[0.01], [0.1]] * x[:, None] / w.u,
        )
        Q, R = w.J * np.array([[10, 1], [1, 1]]) / np.outer(x, x), [[0.2 * w.J / w.u**2]]
        matrices = [w.array(matrix) for matrix in (A, B, Q, R)]
        solution = lqr(*matrices, 20, drift=w.state([0, 0.1]), q=w.array(w.J / x))
        K, P = infinite_horizon(*matrices)
        return np.r_[
            solution.control(w.state(START), 0) / w.u,
            solution.value(w.state(START)) / w.J,
            K[0] * x / w.u,
            (P * np.outer(x, x) / w.J).ravel(),
        ]

    np.testing.assert_allclose(answers(writing), answers(PLAIN), rtol=1e-7)


def solved_by_ilqr(w, **options):
    step, cost, final_cost = w.functions
    guess = w.array(np.zeros((20, 1)))
    return ilqr(step, cost, w.state(START), guess, terminal_cost=final_cost, **options)


@writings()
@pytest.mark.parametrize("limit", [np.inf, 4.0])
def test_ilqr(limit, writing):
    solution = solved_by_ilqr(writing, bounds=(-limit * writing.u, limit * writing.u))
    found, expected = solution.controller, solved_by_ilqr(PLAIN, bounds=(-limit, limit)).controller
    assert solution.reason == Stop.CONVERGED
    np.testing.assert_allclose(found.controls / writing.u, expected.controls, atol=5e-3)
    np.testing.assert_allclose(found.gains * writing.x / writing.u, expected.gains, atol=2e-2)


def test_ilqr_with_careless_derivatives():
    def linearize(x, u):
        return derivatives.linearize(PLAIN.step, x, u)

    def quadratize(x, u):
        return derivatives.quadratize(PLAIN.cost, x, u)

    given = {"linearize": careless(linearize), "quadratize": careless(quadratize)}
    solution, expected = solved_by_ilqr(PLAIN, **given), solved_by_ilqr(PLAIN)
    solved_by_ilqr(PLAIN, iterations=0, **given)  # which writes over their results
    np.testing.assert_array_equal(solution.controller.controls, expected.controller.controls)
    np.testing.assert_array_equal(solution.model.A, expected.model.A)
    np.testing.assert_array_equal(solution.model.gradient, expected.model.gradient)


def guided(w, method):
    step, cost, final_cost = w.functions
    problem = gps.Problem(
        step, cost=cost, final_cost=final_cost, starts=w.state([START, (-0.5, 0.2)]), horizon=8,
        start_covariance=w.array(np.diag(np.square(w.state([0.1, 0.1])))),
        features=w.function(w.plain), failed=w.function(lambda x: abs(w.plain(x)[..., 0]) > 9),
    )  # fmt: skip
    policy = gps.Policy.untrained((2, 1), noise=1.0, seed=0)
    equations = vars(gps.Equations()).copy()
    del equations["policy_loss"]  # PyTorch must be able to differentiate that one
    search = gps.Search(
        problem, policy, guess=w.function(lambda x, t: -w.plain(x)[..., :1]), method=method, seed=0,
        settings=gps.Settings(fit_steps=5),
        equations=gps.Equations(**{name: w.function(f) for name, f in equations.items()}),
    )  # fmt: skip
    return search.step()


def learned(w, state):
    q = state.trajectories.controller
    parts = q.controls, q.gains * w.x, q.covariances, state.duals, state.policy.weights[0]
    return np.concatenate([part.ravel() for part in (*parts, state.step_sizes)])


@writings(but=("small costs", "large costs"))  # the cost's unit is the weight of entropy
@pytest.mark.parametrize("method", ["gps", "dagger"])
def test_guided_policy_search(method, writing):
    writing = replace(writing, u=1.0)  # a network's outputs have no unit of their own
    found, expected = (learned(w, guided(w, method)) for w in (writing, PLAIN))
    np.testing.assert_allclose(found, expected, rtol=5e-3, atol=5e-3)


def test_guided_policy_search_refuses_a_bad_step_whatever_the_constant():
    def step_sizes(constant):
        problem = gps.Problem(
            lambda x, u: x + u + 3 * u**3,  # a linear model promises too much, and overshoots
            cost=lambda x, u: 100 * x[..., 0] ** 2 + constant,
            final_cost=lambda x: 100 * x[..., 0] ** 2 + constant,
            starts=[[2.0], [0.05]],
            horizon=1,
            start_covariance=[[1e-4]],
        )
        policy = gps.Policy.untrained((1, 1), noise=0.1, seed=0)
        options = {"guess": lambda x, t: 0 * x, "settings": gps.Settings(fit_steps=1), "seed": 0}
        return gps.Search(problem, policy, **options).step().step_sizes.tolist()

    assert step_sizes(0) == step_sizes(1e7) == step_sizes(-1e7) == [0.5, 1]


@pytest.mark.parametrize("name", ["in place", "lists"])
def test_dagger(name):
    def examples(w):
        def visit(policy):
            return imitation.drive(w.functions[0], policy, w.state([START]), 5).states

        def train(states, labels):
            gain = np.linalg.lstsq(states, labels)[0]
            if w.in_place:
                states[...] = labels[...] = 777
            return w.function(lambda x: x @ gain)

        expert = w.function(lambda x: -5 * np.sin(x[:, :1]))
        *_, last = imitation.dagger(visit, expert, train, 3)
        return np.hstack([last.states, last.labels])

    np.testing.assert_array_equal(examples(WRITINGS[name]), examples(PLAIN))
