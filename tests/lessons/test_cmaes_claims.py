"""What the text of 04_cmaes says, on five seeds."""

import numpy as np
import pytest

from course.lessons.cmaes.widgets import MECHANISMS, descent
from lib.cmaes import CMAES
from lib.systems.landscapes import rosenbrock, sphere
from lib.tasks.linear_balance import balance_cost
from tests.lessons.reseeded import variables


@pytest.fixture(scope="module", params=range(5))
def lesson(request):
    return variables("04_cmaes", request.param, skip=("walks", "round-figure", "widths", "widget"))


def test_the_worked_answers_make_the_librarys_generation(lesson):
    search = CMAES(np.zeros(6), 1, seed=lesson.SEED)
    rates, z = search.rates, search.ask()  # at first, a sample is its own step and draw
    search.tell(z, z[:, 0])
    w = lesson.cmaes_weights(z[:, 0], -rates.weights.clip(max=0).sum())
    p_sigma, p_c = (lesson.cmaes_path(np.zeros(6), z, w, c) for c in (rates.c_sigma, rates.c_c))
    sigma = lesson.cmaes_sigma(1, p_sigma, 2.35, rates.c_sigma / rates.d_sigma)
    C = lesson.reshape(np.eye(6), p_c, z, z, w, rates)
    assert sigma**2 * C == pytest.approx(search.covariance, rel=1e-3)


def test_cem_is_slow_where_cmaes_is_quick(lesson):
    bowl, valley = lesson.by_cem.values()
    assert bowl.best_cost > 1e-3 and valley.costs[valley.evaluations < 15_000][-1] > 1e-8
    for name, (cost, _) in lesson.problems.items():
        assert cost(lesson.mine[name][0][-1]) < 1e-9
    assert balance_cost(lesson.policies[-1]) < 36
    cem, cmaes = (rosenbrock(means[-1]) for means, _ in lesson.race.values())
    assert cmaes < 1e-3 < cem


def test_a_step_size_alone_solves_the_bowl_but_not_the_valley(lesson):
    means, covariances = lesson.evolve(sphere, lesson.start, 0.001, 200)
    sigmas = np.sqrt(covariances[:, 0, 0])
    ratios = (np.linalg.norm(means, axis=1) / sigmas)[80:]
    assert sigmas.max() > 0.2 and ratios.min() > 0.5 and ratios.max() < 15
    assert np.linalg.norm(lesson.evolve(lesson.valley, lesson.start, 1, 200)[0][-1]) > 1


def test_the_shape_becomes_the_valleys(lesson):
    _, covariances = lesson.mine["Valley, first σ = 1"]
    assert all(500 < np.linalg.cond(covariances[g]) ** 0.5 < 2500 for g in (450, 600))


def test_restarts_find_what_one_run_misses(lesson):
    assert lesson.once.best_cost > 0.9 and lesson.again.stop == "target"


@pytest.mark.parametrize("seed", range(5))
def test_each_mechanism_has_a_landscape_that_needs_it(seed):
    def slowdown(problem, off):
        return descent(problem, (off,), seed)[0][-1] / descent(problem, (), seed)[0][-1]

    bowl = {off: slowdown("bowl, σ too small", off) for off in MECHANISMS}
    assert bowl.pop("step_size") > 2 * max(bowl.values())
    long, steep = "one long direction", "one steep direction"
    assert slowdown(long, "rank_one") > 1.5 * slowdown(long, "rank_mu")
    assert slowdown(steep, "rank_mu") > 1.5 * slowdown(steep, "rank_one")
    assert slowdown(steep, "active") > max(1.5, slowdown(long, "active"))


def test_under_random_costs_the_step_size_has_no_drift():
    rng, changes = np.random.default_rng(0), []
    for seed in range(100):
        search = CMAES(np.zeros(10), 1, seed=seed)
        for generation in range(60):
            search.tell(search.ask(), rng.random(10))
            if generation == 20:  # the path began at zero, and has now filled up
                settled = search.sigma
        changes.append(np.log(search.sigma / settled))
    assert abs(np.mean(changes)) < 0.3 * np.std(changes)
