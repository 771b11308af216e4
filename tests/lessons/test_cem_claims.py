"""What the text of 03_cem says, on several seeds. Each seed of the lesson runs three searches."""

import numpy as np
import pytest
from scipy import optimize, stats

from course.lessons.cem import budget, random_starts
from course.lessons.cem.widgets import GENERATIONS, POPULATION, START, valley
from lib.cem import CEM
from lib.search import minimize
from lib.systems.landscapes import sphere
from lib.tasks.linear_balance import balance, balance_cost
from tests.lessons.reseeded import FEW_SEEDS, variables

PICTURES = ("fits", "collapse", "smoothing", "widget", "cautious-settings", "chosen-settings")


@pytest.fixture(scope="module", params=FEW_SEEDS)
def lesson(request):
    return variables("03_cem", 3 * request.param, skip=(*PICTURES, "finale-clip", "mended"))


def test_the_sensible_guess_lets_the_cart_run_away(lesson):
    assert abs(balance(lesson.guess).states[-1, 0]) > 2


def test_the_table_of_coins():
    heads = np.array([0.5, 0.8, 0.99])
    surprises = -np.log([heads, 1 - heads])
    assert surprises.round(2).tolist() == [[0.69, 0.22, 0.01], [0.69, 1.61, 4.61]]
    assert ([0.8, 0.2] @ surprises).round(2).tolist() == [0.69, 0.5, 0.93]


def test_each_update_minimises_the_cross_entropy_with_the_other_part_held(lesson):
    def cross_entropy(mean, root):
        root = np.reshape(root, (2, 2))
        density = stats.multivariate_normal(mean, root @ root.T)
        return -lesson.weights @ density.logpdf(lesson.samples)

    def best_covariance(centre):
        root = optimize.minimize(lambda r: cross_entropy(centre, r), [1, 0, 0, 1]).x.reshape(2, 2)
        return pytest.approx(root @ root.T, abs=1e-3)

    best_mean = optimize.minimize(cross_entropy, lesson.start, args=(np.eye(2),)).x
    assert lesson.moved == pytest.approx(best_mean, abs=1e-3)
    assert lesson.about_old == best_covariance(lesson.start)
    assert lesson.about_new == best_covariance(lesson.moved)
    step = lesson.moved - lesson.start
    assert lesson.about_old == pytest.approx(lesson.about_new + np.outer(step, step))


def test_the_laplace_fit_has_the_least_cross_entropy(lesson):
    rng = np.random.default_rng(lesson.SEED)
    samples, weights = rng.normal(size=(9, 1)), rng.dirichlet(np.ones(9))
    centres, scales = np.meshgrid(np.linspace(-3, 3, 300), np.linspace(0.05, 3, 300))
    on_grid = -stats.laplace.logpdf(samples[:, 0], centres[..., None], scales[..., None]) @ weights
    fitted = -weights @ stats.laplace.logpdf(samples[:, 0], *lesson.cem_laplace(samples, weights))
    assert on_grid.min() - 0.01 < fitted <= on_grid.min()


def test_only_the_covariance_about_the_old_mean_reaches_the_bottom(lesson):
    downhill = lesson.start / np.linalg.norm(lesson.start)
    assert downhill @ lesson.about_new @ downhill < 0.5 < 1 < downhill @ lesson.about_old @ downhill
    for seed in lesson.seeds:
        (stalled, _), (arrived, _) = lesson.descend(True, seed), lesson.descend(False, seed)
        assert sphere(stalled[-1]) > 5 and sphere(arrived[-1]) < 1e-3


def test_the_factors_on_a_straight_slope(lesson):
    slope = (lambda thetas: thetas[:, 0], [0.0], 1, 50_000, 10_000, 1)
    means, covariances = lesson.search(*slope, 10, about_new=True)
    assert means[[1, -1], 0] == pytest.approx([-1.40, -2.6], rel=0.03)
    assert covariances[1].item() ** 0.5 == pytest.approx(0.47, abs=0.015)
    assert lesson.search(*slope, 1)[1][1].item() ** 0.5 == pytest.approx(1.48, abs=0.02)


def test_smoothing_stops_the_collapse(lesson):
    for seed in lesson.seeds:
        means, covariances = lesson.search(sphere, np.full(10, 3.0), 1, 50, 10, 1, 150, seed)
        assert sphere(means[-1]) > 0.5 and np.linalg.cond(covariances[40]) > 1e10
        means, covariances = lesson.search(sphere, np.full(10, 3.0), 1, 50, 10, 0.2, 150, seed)
        assert sphere(means[-1]) < 1e-4 and np.linalg.cond(covariances[-1]) < 10


@pytest.mark.parametrize("seed", range(5))
def test_the_widgets_answers(seed):
    def run(elites, rate, cost=valley):
        search = CEM(START, 1, population=POPULATION, elites=elites, learning_rate=rate, seed=seed)
        minimize(search, cost, evaluations=GENERATIONS * POPULATION)
        return search

    line, smoothed, slow = run(1, 1), run(1, 0.4), run(1, 0.02)
    assert valley(line.mean) > 1 and np.trace(line.covariance) < 1e-9
    assert valley(smoothed.mean) < 1e-5 < valley(slow.mean) < 1
    assert 0.5 < np.sqrt(np.trace(slow.covariance) / 2) < 1.5
    assert run(POPULATION, 1).mean == pytest.approx(run(POPULATION, 1, sphere).mean)


@pytest.mark.parametrize("seed", range(5, 8))
def test_the_budget_is_missed_by_slowness_or_by_collapse(lesson, seed):
    costs, covariances = budget.spend(200, 40, 0.1, seed)
    assert costs[-1] > budget.TARGET and np.linalg.cond(covariances[-1]) < 10
    costs, covariances = budget.spend(40, 10, 0.6, seed)
    assert costs[-1] > budget.TARGET and np.linalg.cond(covariances[-1]) > 1e6
    assert budget.spend(*lesson.cem_settings(), seed)[0][-1] < budget.TARGET


def test_cem_beats_blind_guesses_and_pushes_away_from_the_centre(lesson):
    assert np.mean(lesson.blind > 1000) > 0.98
    assert lesson.learning[:, -1].max() < 40 < min(lesson.best_blind)
    assert all(means[-1, 0] > 0 for means in lesson.found)


def test_the_cautious_policies_balance_every_pole_at_a_price(lesson):
    assert lesson.bold_by_length[:, -1].min() > 1000 and lesson.cautious_by_length.max() < 200
    assert balance_cost(lesson.cautious).min() > lesson.learning[:, -1].max()


def test_common_starts_rank_the_policies_and_independent_starts_do_not(lesson):
    def outcome(average):
        ends = [random_starts.learn(lesson.search, average, seed)[-1] for seed in lesson.seeds]
        return ends, stats.spearmanr(*random_starts.one_generation(average, lesson.SEED)).statistic

    (faulty, confused), (mended, ranked) = map(outcome, (lesson.average_cost, lesson.cem_average))
    best = random_starts.true_costs(random_starts.BEST_KNOWN)[0]
    assert best < max(mended) < min(faulty) and max(mended) < 1.03 * best
    assert confused < 0.6 and ranked > 0.8
