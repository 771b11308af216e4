"""What the text of 02b_gaussians says of its figures, and its widget."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal

from course.lessons.gaussians import sea
from course.lessons.gaussians.regions import measure, share_in_ellipse
from course.lessons.gaussians.widgets import covariance_ellipse
from tests.lessons.reseeded import variables

TWO_DEVIATIONS = pytest.approx(1 - np.exp(-2), abs=0.03)


@pytest.fixture(scope="module", params=(0, 10, 20))
def lesson(request):
    drawings = ("widget", "mended", "search-attempt", "searched")
    return variables("02b_gaussians", request.param, skip=drawings)


def test_only_the_cholesky_factor_keeps_the_correlation(lesson):
    assert_allclose(np.linalg.cholesky(lesson.wind_covariance), [[0.5, 0], [0.32, 0.24]])
    assert_allclose(np.cov(lesson.separate.T), np.diag([0.25, 0.16]), atol=0.025)
    for points in (lesson.drifts, lesson.sampled):
        assert_allclose(np.cov(points.T), lesson.wind_covariance, atol=0.025)


def test_the_forecast_fits_the_rafts_and_gives_their_average_cost(lesson):
    for hour in (1, 4, 12):
        gaussian = lesson.means[hour], lesson.covariances[hour]
        assert share_in_ellipse(lesson.rafts[hour], *gaussian) == TWO_DEVIATIONS
    assert lesson.raft_costs.mean() == pytest.approx(lesson.at_mean + lesson.for_spread, rel=0.04)


def test_the_colleague_is_right_for_one_hour_and_the_worked_answer_for_all(lesson):
    rafts = sea.drift(2000, 12, seed=lesson.SEED + 3, leeway=True)
    model = sea.START_COVARIANCE, sea.CURRENT, sea.WIND_COVARIANCE, sea.LEEWAY_COVARIANCE

    def inside(forecast, hour):
        return share_in_ellipse(rafts[hour], lesson.means[hour], forecast(*model, hour))

    assert inside(lesson.colleagues_forecast, 1) == TWO_DEVIATIONS
    assert inside(lesson.colleagues_forecast, 12) < 0.4
    assert [inside(lesson.gaussian_leeway, hour) for hour in (1, 4, 12)] == [TWO_DEVIATIONS] * 3


def test_the_gap_formula_gives_the_average_of_samples(lesson):
    rng = np.random.default_rng(lesson.SEED)
    mean, root, Q = rng.normal(size=4), rng.normal(size=(4, 4)), np.array([[2.0, 1], [1, 3]])
    x, y = np.split(rng.multivariate_normal(mean, root @ root.T, 100_000), 2, axis=1)
    average = np.einsum("ki,ij,kj->k", x - y, Q, x - y).mean()
    assert lesson.gaussian_gap(mean, root @ root.T, Q) == pytest.approx(average, rel=0.02)


def test_the_farther_sighting_is_the_more_likely(lesson):
    truth = multivariate_normal(lesson.means[-1], lesson.covariances[-1])
    assert_allclose(lesson.log_densities, truth.logpdf(lesson.sightings))
    far, near = np.linalg.norm(lesson.sightings - truth.mean, axis=1)
    assert far > near and lesson.log_densities[0] > lesson.log_densities[1] + np.log(100)


def test_a_search_is_measured_as_samples_would_measure_it(lesson):
    rng = np.random.default_rng(lesson.SEED)
    samples = rng.multivariate_normal(np.zeros(2), sea.WIND_COVARIANCE, 100_000)
    for sides in (lesson.gaussian_search(sea.WIND_COVARIANCE), *rng.normal(size=(3, 2, 2))):
        inside = (abs(np.linalg.solve(sides, samples.T)) <= 1).all(axis=0).mean()
        assert measure(sides, sea.WIND_COVARIANCE).chance == pytest.approx(inside, abs=0.006)
    assert measure(2.24 * np.eye(2), np.eye(2)).chance == pytest.approx(0.95, abs=0.001)
    assert measure(2.37 * np.eye(2), np.eye(2)).area == pytest.approx(1.2, abs=0.01)


def test_no_nearby_gaussian_is_more_likely_than_the_fit(lesson):
    rng, points = np.random.default_rng(lesson.SEED), lesson.drifts[:10]
    mean, covariance = lesson.gaussian_fit(points)
    best = multivariate_normal(mean, covariance).logpdf(points).sum()
    for shift, warp in zip(rng.normal(size=(30, 2)), rng.normal(size=(30, 2, 2)), strict=True):
        M = np.eye(2) + 0.01 * warp
        other = multivariate_normal(mean + 0.001 * shift, M @ covariance @ M.T)
        assert other.logpdf(points).sum() < best


def test_a_short_record_finds_far_fewer_than_it_promises(lesson):
    assert lesson.share_found(lesson.drifts) == pytest.approx(0.95, abs=0.02)
    assert np.mean(lesson.found[3]) < 50 and np.mean(lesson.found[10]) < 85
    fits = [lesson.gaussian_fit(piece)[1] for piece in np.split(lesson.drifts, 400)]
    assert np.mean(np.linalg.det(fits) < np.linalg.det(sea.WIND_COVARIANCE)) > 0.75


def test_the_written_answer(lesson):
    rng = np.random.default_rng(lesson.SEED)
    points = first = rng.normal(size=(5, 20))
    for _ in range(4):
        mean, covariance = lesson.gaussian_fit(points)
        points = rng.multivariate_normal(mean, covariance, 50)
        assert np.linalg.matrix_rank(np.vstack([first, points]) - mean, tol=1e-4) == 4
    assert np.linalg.matrix_rank(covariance + 0.01 * np.eye(20)) == 20


def test_the_widget_answers_its_three_questions():
    widget = covariance_ellipse()
    assert "Inside: 86%" in widget.caption.value or "Inside: 87%" in widget.caption.value
    inside = widget.caption.value.partition("Inside")[2]
    widget.controls["correlation"].value = 0.9
    assert "1.38 and 0.32" in widget.caption.value
    widget.controls["east"].value, widget.controls["north"].value = 2, 0.3
    assert widget.caption.value.endswith(inside)
    widget.controls["correlation"].value = 1
    assert "and 0.00" in widget.caption.value
