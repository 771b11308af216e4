"""What the text of 03_cem says, on five seeds."""

import numpy as np
import pytest

from course.lessons.cem.widgets import GENERATIONS, POPULATION, START, valley
from lib.cem import CEM
from lib.search import minimize
from lib.systems.landscapes import sphere
from tests.lessons.reseeded import variables


@pytest.fixture(scope="module", params=range(5))
def lesson(request):
    return variables("03_cem", request.param, skip=("collapse", "smoothing", "widget"))


def test_only_the_covariance_about_the_old_mean_reaches_the_bottom(lesson):
    downhill = lesson.start / np.linalg.norm(lesson.start)
    assert downhill @ lesson.about_new @ downhill < 0.5 < 1 < downhill @ lesson.about_old @ downhill
    stalled, _ = lesson.search(sphere, lesson.start, 1, 60, 12, 1, 12, about_new=True)
    arrived, _ = lesson.search(sphere, lesson.start, 1, 60, 12, 1, 12)
    assert sphere(stalled[-1]) > 5 and sphere(arrived[-1]) < 1e-3


def test_smoothing_stops_the_collapse(lesson):
    means, covariances = lesson.search(sphere, np.full(10, 3.0), 1, 50, 10, 1, 150)
    assert sphere(means[-1]) > 0.5 and np.linalg.cond(covariances[40]) > 1e10
    means, covariances = lesson.search(sphere, np.full(10, 3.0), 1, 50, 10, 0.2, 150)
    assert sphere(means[-1]) < 1e-4 and np.linalg.cond(covariances[-1]) < 10


def test_cem_beats_blind_guesses_and_pushes_away_from_the_centre(lesson):
    assert np.mean(lesson.blind > 1000) > 0.98
    assert lesson.learning[-1] < 40 < lesson.blind.min()
    assert lesson.means[-1, 0] > 0


def test_the_cautious_policy_balances_every_pole_at_a_price(lesson):
    bold, cautious = lesson.by_length
    assert bold[-1] > 1000 and cautious.max() < 200
    assert cautious[2] > bold[2]


@pytest.mark.parametrize("seed", range(5))
def test_in_the_widget_one_elite_needs_smoothing(seed):
    def end(rate):
        search = CEM(START, 1, population=POPULATION, elites=1, learning_rate=rate, seed=seed)
        return valley(minimize(search, valley, evaluations=GENERATIONS * POPULATION).mean)

    assert end(0.4) < 1e-5 < min(end(0.02), end(1))
