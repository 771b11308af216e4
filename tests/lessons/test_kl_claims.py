"""What the text of 04b_kl says. Its formulas are tested against sums and numerical searches."""

import numpy as np
import pytest
from scipy.optimize import brentq, minimize
from scipy.stats import entropy, multivariate_normal

from course.checks.cases import tilted_covariance
from course.lessons.kl.pillar import COSTS, HABIT, PLACES, SPACING
from course.lessons.kl.widgets import project, tilted, two_peaks
from tests.lessons.reseeded import variables


@pytest.fixture(scope="module", params=range(3))
def lesson(request):
    return variables("04b_kl", request.param, skip=("projections-widget", "tilting-widget"))


def price_of(budget, costs, lesson):
    return brentq(lambda t: entropy(lesson.kl_tilt(HABIT, costs, t), HABIT) - budget, 1e-4, 1e5)


def test_the_coins_divergences_differ_fourfold(lesson):
    fair, bent = lesson.fair, lesson.bent
    assert lesson.entropy(bent) == pytest.approx(entropy(bent))
    assert lesson.divergence(fair, bent) == pytest.approx(4 * entropy(bent, fair), rel=0.02)


def test_the_formulas_for_gaussians_are_the_expectations_that_define_them(lesson):
    rng = np.random.default_rng(lesson.SEED)
    p, q = (multivariate_normal(rng.normal(size=3), tilted_covariance(rng, 3)) for _ in range(2))
    u = p.rvs(200_000, random_state=rng)
    expected = np.mean(p.logpdf(u) - q.logpdf(u))
    assert lesson.kl_gaussians(p.mean, p.cov, q.mean, q.cov) == pytest.approx(expected, abs=0.02)
    assert np.log(np.linalg.det(2 * np.pi * np.e * p.cov)) / 2 == pytest.approx(p.entropy())
    assert lesson.kl_gaussians(np.array([3]), [[9]], np.array([0]), [[9]]) == pytest.approx(0.5)


def test_the_derived_projections_are_what_a_search_finds(lesson):
    p = np.zeros(3), tilted_covariance(np.random.default_rng(lesson.SEED), 3)
    orders = (
        lambda logs: lesson.kl_gaussians(np.zeros(3), np.diag(np.exp(logs)), *p),
        lambda logs: lesson.kl_gaussians(*p, np.zeros(3), np.diag(np.exp(logs))),
    )
    for kl, variances in zip(orders, lesson.kl_projections(p[1]), strict=True):
        assert np.exp(minimize(kl, np.zeros(3)).x) == pytest.approx(variances, rel=1e-3)


@pytest.mark.parametrize(("share", "side"), [(0.6, 1), (0.4, -1)])
def test_the_i_projection_takes_the_heavier_peak_and_the_m_projection_the_gap(share, side):
    inside, across = project(two_peaks(4, share))
    assert inside == pytest.approx([2 * side, 0.5], abs=0.03)
    assert across == pytest.approx([0.4 * side, np.sqrt(4.25 - 0.4**2)], abs=0.05)


@pytest.mark.parametrize(("distance", "tolerance"), [(0, 0), (1, 0.06)])
def test_the_projections_agree_once_the_peaks_have_merged(distance, tolerance):
    inside, across = project(two_peaks(distance, 0.6))
    assert inside == pytest.approx(across, abs=tolerance)


def test_any_other_distribution_is_worse_than_the_tilt_by_its_kl_from_it(lesson):
    rng = np.random.default_rng(lesson.SEED)
    q, temperature = rng.dirichlet(np.ones(len(HABIT))), rng.uniform(0.5, 3)
    best = lesson.kl_tilt(HABIT, COSTS, temperature)
    objective, least = (p @ COSTS + temperature * entropy(p, HABIT) for p in (q, best))
    assert objective - least == pytest.approx(temperature * entropy(q, best))
    assert tilted(temperature) == pytest.approx(best)


def test_the_answers_about_the_temperature(lesson):
    assert entropy(tilted(100), HABIT) < 0.001
    assert round(tilted(0.1)[PLACES > 0].sum(), 2) == 0.99
    assert tilted(0.1).max() / SPACING < 4.7  # the top of the widget's axis
    costs = [tilted(price_of(budget, COSTS, lesson)) @ COSTS for budget in (0.5, 2.5)]
    assert np.round([HABIT @ COSTS, *costs], 1).tolist() == [4.7, 2.2, 1.3]


@pytest.mark.parametrize("slope", [0, 1])
def test_only_the_mended_refit_finds_the_known_answers(lesson, slope):
    case = 0.0, 1.0, lesson.drawn, slope * lesson.drawn, 1.0
    assert lesson.kl_refit(*case) == pytest.approx([-slope, 1], abs=0.02)
    assert lesson.colleagues_refit(*case)[1] < 0.9


def test_dual_ascent_solves_the_tables_problem(lesson):
    def primal(price):
        return minimize(lambda x: x[0] ** 2 + price * (1 - x[0]), [0.0])

    assert [primal(price).fun for price in (1, 2, 3)] == pytest.approx([0.75, 1, 0.75])
    x, prices = lesson.kl_dual_ascent(lambda price: primal(price).x[0], lambda x: 1 - x, 0, 1, 30)
    assert (x, prices[-1]) == pytest.approx((1, 2), abs=1e-3)


@pytest.mark.parametrize("scale", [1, 1000, 0.001])
def test_a_fixed_rate_works_in_one_set_of_units_though_the_solution_is_the_same(lesson, scale):
    q, _ = lesson.within_budget(HABIT, scale * COSTS, 0.5, multiplier=1.0, rate=2.0)
    assert (abs(entropy(q, HABIT) - 0.5) < 0.01) == (scale == 1)
    assert price_of(0.5, scale * (COSTS + 1000), lesson) == pytest.approx(1.75 * scale, rel=0.01)


def test_the_finale_spends_its_budget_and_chooses_a_side_late(lesson):
    habits = np.array(lesson.habits)
    assert entropy(habits[1:], habits[:-1], axis=1) == pytest.approx(0.3, abs=0.005)
    right, pillar = habits @ (PLACES > 0), habits @ (abs(PLACES + 0.1) < 0.4)
    assert pillar[1] < pillar[0] / 4 and right[1] < 0.6 and right[-1] > 0.99
    spreads = np.sqrt(habits @ COSTS**2 - (habits @ COSTS) ** 2)
    prices = [
        lesson.within_budget(habit, COSTS, 0.3, spread, spread)[1][-1]
        for habit, spread in zip(habits[:-1], spreads, strict=False)
    ]
    assert (np.diff(prices) < 0).all() and (np.diff(spreads) < 0).all()
