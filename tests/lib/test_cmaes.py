from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.cmaes_evaluations import our_evaluations, problems, pycma_evaluations
from lib.cmaes import CMAES, Rates, equations, minimize_with_restarts
from lib.search import minimize
from lib.systems.landscapes import ellipsoid, rastrigin, rotated, sphere


def test_published_defaults_in_ten_dimensions():
    rates = Rates.default(10)
    assert (len(rates.weights), (rates.weights > 0).sum()) == (10, 5)
    ours = rates.mu_eff, rates.c_sigma, rates.d_sigma, rates.c_c, rates.c_1, rates.c_mu
    published = 3.16730, 0.284429, 1.284429, 0.294990, 0.0152838, 0.0201543
    assert ours == pytest.approx(published, rel=3e-6)


@given(st.integers(1, 300), st.integers(2, 2000))
def test_negative_weights_cannot_make_the_covariance_indefinite(n, population):
    r = Rates.default(n, population)
    keep = 1 - r.c_1 - r.c_mu * r.weights.sum()
    assert keep + n * r.c_mu * r.weights.clip(max=0).sum() >= -1e-12


def test_first_generation_follows_the_tutorial():
    n, sigma, start = 5, 0.3, np.arange(5.0)
    search = CMAES(start, sigma, seed=0)
    r, samples = search.rates, search.ask()
    search.tell(samples, sphere(samples))

    y = (samples[sphere(samples).argsort()] - start) / sigma
    step = r.weights.clip(min=0) @ y
    p_sigma, p_c = (np.sqrt(c * (2 - c) * r.mu_eff) * step for c in (r.c_sigma, r.c_c))
    w = np.where(r.weights > 0, r.weights, r.weights * n / (y**2).sum(axis=1))
    C = (1 - r.c_1 - r.c_mu * r.weights.sum()) * np.eye(n)
    C += r.c_1 * np.outer(p_c, p_c) + r.c_mu * np.einsum("k,ki,kj->ij", w, y, y)
    growth = np.exp(r.c_sigma / r.d_sigma * (np.linalg.norm(p_sigma) / stats.chi(n).mean() - 1))
    assert search.mean == pytest.approx(start + sigma * step)
    assert search.sigma_path == pytest.approx(p_sigma)
    assert search.covariance_path == pytest.approx(p_c)
    assert search.sigma == pytest.approx(sigma * growth, rel=1e-3)
    assert search.covariance / search.sigma**2 == pytest.approx(C)


def test_orthogonal_draws_are_still_standard_normal():
    z = np.random.default_rng(0).standard_normal((6000, 3))
    z = equations.at_right_angles(z)
    gram = z[3:6] @ z[3:6].T
    assert gram == pytest.approx(np.diag(gram.diagonal()))
    assert all(stats.kstest(z[k::3, 0], "norm").pvalue > 0.001 for k in range(3))


@pytest.mark.parametrize(
    ("name", "pycma"), [("Sphere", 1630), ("Rotated ellipsoid", 4180), ("Rosenbrock", 5280)]
)
def test_evaluations_against_pycmas_in_ten_dimensions(name, pycma):
    assert np.median([our_evaluations(*problems(10)[name], s) for s in range(11)]) <= 1.1 * pycma


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", problems(2))
def test_evaluations_against_pycma_itself_in_two_dimensions(name):
    pytest.importorskip("cma")
    ours, theirs = (
        np.median([count(*problems(2)[name], seed) for seed in range(11)])
        for count in (our_evaluations, pycma_evaluations)
    )
    assert ours <= 1.1 * theirs


def test_the_covariance_becomes_the_inverse_hessian():
    search = CMAES(np.ones(6), 0.5, seed=0)
    minimize(search, ellipsoid, evaluations=10_000, target=1e-12)
    root = np.diag(np.sqrt(ellipsoid(np.eye(6))))
    assert np.linalg.cond(root @ search.covariance @ root) < 20  # it began at 1e6


def test_only_the_order_of_costs_matters():
    first, second = (
        minimize(CMAES(np.ones(4), 1, seed=0), cost, evaluations=400).mean
        for cost in (sphere, lambda x: np.log(sphere(x)) - 100)
    )
    assert (first == second).all()


@pytest.mark.parametrize("scale", [1e-30, 1e-8, 1e30])
def test_stopping_does_not_depend_on_units(scale):
    search = CMAES(np.full(3, scale), scale, seed=0)
    result = minimize(search, sphere, evaluations=10_000)
    assert result.stop == "converged" and result.best_cost < 1e-20 * scale**2


@pytest.mark.parametrize(
    ("start", "cost", "reason"),
    [
        (1, lambda x: np.ones(len(x)), "flat"),
        (1e9, lambda x: sphere(x - 1e9 - 1), "no effect"),
        (1, lambda x: ellipsoid(x, 1e20), "ill-conditioned"),
    ],
)
def test_stopping_rules(start, cost, reason):
    assert minimize(CMAES(np.full(3, start), 1, seed=0), cost, evaluations=10**5).stop == reason


def test_a_wild_sample_cannot_wreck_the_search():
    search = CMAES(np.zeros(4), 1, seed=0)
    samples = search.ask()
    samples[0] = 1e9
    search.tell(samples, np.arange(search.population))
    assert np.abs(search.mean).max() < 10 and search.covariance.max() < 100


def test_the_active_update_pays():
    cost, rates = rotated(ellipsoid, 10), Rates.default(10)
    active, passive = (
        minimize(CMAES(np.ones(10), 0.5, rates=r, seed=0), cost, evaluations=20_000, target=1e-10)
        for r in (rates, replace(rates, weights=rates.weights.clip(min=0)))
    )
    assert active.evaluations[-1] < 0.85 * passive.evaluations[-1]


@pytest.mark.parametrize("seed", range(3))
def test_restarts_solve_what_one_run_cannot(seed):
    start, limits = np.full(8, 3.0), {"evaluations": 200_000, "target": 1e-6}
    assert minimize(CMAES(start, 2, seed=seed), rastrigin, **limits).best_cost > 0.9
    result = minimize_with_restarts(rastrigin, start, 2, seed=seed, **limits)
    assert result.stop == "target" and result.best_cost == rastrigin(result.best_sample)
    assert (np.diff(result.costs) <= 0).all()
    populations = np.unique(np.diff(result.evaluations))
    assert populations.tolist() == [10 * 2**i for i in range(len(populations))]


def test_restarts_keep_to_the_budget():
    seen = []
    result = minimize_with_restarts(
        lambda x: seen.append(len(x)) or rastrigin(x), [3, 3], 1, evaluations=3000, seed=0
    )
    assert result.stop == "budget" and 2800 < sum(seen) == result.evaluations[-1] <= 3000


@pytest.mark.parametrize(
    "change", [{"c_1": 2}, {"c_mu": -1}, {"c_c": 0}, {"d_sigma": 0}, {"weights": [0.2, 0.8]}]
)
def test_bad_rates_are_named(change):
    with pytest.raises(ValueError, match=f"{next(iter(change))} must"):
        replace(Rates.default(3), **change)
