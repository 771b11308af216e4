"""What the text of 04_cmaes says, on several seeds. Each seed of the lesson runs three searches."""

import numpy as np
import pytest

from course.lessons.cmaes import limits
from course.lessons.cmaes.widgets import MECHANISMS, descent
from lib.cem import CEM
from lib.cmaes import CMAES, Rates
from lib.systems.landscapes import rosenbrock, sphere
from lib.tasks.linear_balance import balance_cost
from tests.lessons.reseeded import FEW_SEEDS, variables

VALLEY = "Valley, first σ = 1"


@pytest.fixture(scope="module", params=FEW_SEEDS)
def lesson(request):
    return variables("04_cmaes", 3 * request.param, skip=("widths", "widget", "mended", "scored"))


def test_the_worked_answers_make_the_librarys_generation(lesson):
    search = CMAES(np.zeros(6), 1, seed=lesson.SEED)
    z = search.ask()  # at first, a sample is its own step and draw
    search.tell(z, z[:, 0])
    means, covariances = lesson.evolve(
        lambda samples: samples[:, 0], np.zeros(6), 1, z[None], lesson.cmaes_path
    )
    assert means[1] == pytest.approx(search.mean)
    assert covariances[1] == pytest.approx(search.covariance)


def test_only_the_order_of_the_costs_matters(lesson):
    rest = lesson.start, 1.0, lesson.normal_draws(20, 10, 10, lesson.SEED), lesson.cmaes_path
    plain, _ = lesson.evolve(sphere, *rest)
    squared, _ = lesson.evolve(lambda samples: 7 * sphere(samples) ** 2, *rest)
    assert (plain == squared).all()


def test_cem_is_slow_where_cmaes_is_quick(lesson):
    bowl, valley = map(np.array, lesson.by_cem.values())
    assert bowl.min() > 1e-3 and valley[:, : 15_000 // 140].min() > 1e-8
    assert CEM(lesson.start, 1).population == 140
    for name, (cost, _) in lesson.problems.items():
        assert all(cost(means[-1]) < 1e-9 for means, _ in lesson.mine[name])
    assert balance_cost(lesson.policies).max() < 36
    cem, cmaes = (rosenbrock(means[-1]) for means, _ in lesson.race.values())
    assert cmaes < 1e-3 < cem


def test_the_formula_for_the_path_agrees_with_simulation(lesson):
    ends = []
    for rate in (1.0, 0.3, 0.1):
        formula = [lesson.cmaes_signal(lesson.drift, 4, rate, g) for g in range(31)]
        simulated = lesson.simulated_signal(lesson.drift, lesson.four_equal, rate, 30)
        assert simulated == pytest.approx(formula, rel=0.1)
        ends.append(formula[-1])
    assert 10 < ends[0] < 11 < ends[1] < 20 < ends[2]
    unselected = lesson.simulated_signal(np.zeros(10), Rates.default(10).weights, 0.3, 30)
    assert unselected[10:].mean() == pytest.approx(10, rel=0.04)


def test_a_step_size_alone_solves_the_bowl_but_not_the_valley(lesson):
    for seed in lesson.seeds:
        distances, sigmas = lesson.round_search(sphere, 0.001, seed)
        ratios = (distances / sigmas)[80:]
        assert 0.2 < sigmas.max() < 1 and ratios.min() > 0.3 and ratios.max() < 15
        distances, sigmas = lesson.round_search(lesson.valley, 1, seed)
        assert distances[-1] > 1 and sigmas[-1] < 0.05


def test_the_shape_becomes_the_inverse_of_the_hessian(lesson):
    unit = np.eye(10)
    heights = lesson.valley(unit)
    hessian = lesson.valley(unit[:, None] + unit) - heights[:, None] - heights
    for _, covariances in lesson.mine[VALLEY]:
        assert 500 < np.linalg.cond(covariances[-1]) ** 0.5 < 2500
        root = np.linalg.cholesky(covariances[-1])
        assert np.linalg.cond(root.T @ hessian @ root) ** 0.5 < 4


def test_pairs_shrink_the_search_until_the_path_is_mended(lesson):
    def decades(paired, extend):
        seeds = range(10 * lesson.SEED, 10 * lesson.SEED + 10)
        return np.log10([lesson.size_under_noise(paired, extend, seed)[-1] for seed in seeds])

    faulty = decades(True, lesson.cmaes_path)
    assert faulty.max() < -0.5 and faulty.mean() < -1.5
    for sound in (decades(False, lesson.cmaes_path), decades(True, lesson.cmaes_paired)):
        assert sound.min() < 0 < sound.max() and abs(sound.mean()) < 0.6


def test_restarts_find_what_one_run_misses(lesson):
    assert all(result.best_cost > 0.9 for result in lesson.once)
    assert all(result.stop == "target" for result in lesson.again)


@pytest.mark.parametrize("problem", limits.PROBLEMS)
def test_ranking_by_violation_finds_the_limit_and_forbidding_does_not(lesson, problem):
    for seed in lesson.seeds:
        assert limits.distances(limits.search(lesson.forbid, problem, seed)[-1]) > 1
        assert limits.distances(limits.search(lesson.cmaes_score, problem, seed)[-1]) < limits.NEAR


@pytest.mark.parametrize("seed", range(3))
def test_the_widgets_answers(seed):
    def slowdown(problem, off):
        return descent(problem, (off,), seed)[0][-1] / descent(problem, (), seed)[0][-1]

    def elongation(off):
        evaluations, _, covariances = descent(steep, off, seed)
        return np.linalg.cond(covariances[evaluations == 1500][0]) ** 0.5

    bowl = {off: slowdown("bowl, σ too small", off) for off in MECHANISMS}
    assert 5 < bowl.pop("step_size") < 7 and max(bowl.values()) < 2
    long, steep = "one long direction", "one steep direction"
    assert slowdown(long, "rank_one") > 1.5 * slowdown(long, "rank_mu")
    assert slowdown(steep, "rank_mu") > 1.5 * slowdown(steep, "rank_one")
    assert slowdown(steep, "active") > max(1.6, *(slowdown(p, "active") for p in (long, "valley")))
    assert elongation(()) > 3 * elongation(("active",))


def test_the_shapes_rates_fall_about_as_the_square_of_the_dimension():
    small, large = Rates.default(100), Rates.default(1000)
    assert 50 < small.c_1 / large.c_1 < 150 and 50 < small.c_mu / large.c_mu < 150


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
