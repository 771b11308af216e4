"""What the text of 05_pi2 says, on several seeds. tests/lib/test_pi2.py has claims 1 and 2."""

from functools import partial

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax
from scipy.stats import entropy

from course.lessons.pi2 import button
from lib import pi2, weighting
from tests.lessons.reseeded import variables

SKIP = (
    "slow-figure", "widget", "finale-clip", "findings-figure", "adaptation", "local-symptoms",
    "local-figure", "cost-figure", "limits-figure",
)  # fmt: skip


@pytest.fixture(scope="module", params=range(3))
def lesson(request):
    return variables("05_pi2", request.param, skip=SKIP)


def test_the_worked_answers_are_the_librarys_method(lesson):
    task, samples = lesson.task, lesson.draw(lesson.rng, lesson.task.theta, np.eye(50), 6, False)
    costs = lesson.arm.step_costs(*lesson.move(samples))
    assert costs == pytest.approx(task.step_costs(samples))
    search = pi2.PI2(task.theta, 1, population=6, noisy_steps=50, adapt=True, base_sigma=0)
    search.tell(samples, costs)
    P = lesson.pi2_weights(lesson.pi2_cost_to_go(costs), 10)
    assert lesson.pi2_mean(samples, P) == pytest.approx(search.mean)
    assert lesson.pi2_covariance(task.theta, samples, P) == pytest.approx(search.covariance)


def test_the_ranking_changes_once_the_via_point_is_past(lesson):
    P, via = lesson.P, lesson.arm.via_step
    assert P[lesson.step_costs[:, via].argmin(), 0] > 0.9 * P[:, 0].max()
    assert np.abs(P[:, via] - P[:, 0]).max() < 0.15 < np.abs(P[:, via + 1 :].T - P[:, 0]).max()


def test_fresh_noise_crawls_unless_it_is_far_larger(lesson):
    held, fresh, larger = (
        lesson.task.cost(lesson.improve(sigma, 10, 50, held)[-1])
        for sigma, held in ((30, True), (30, False), (200, False))
    )
    assert held < fresh / 4 and larger < fresh / 2


def test_the_finale_passes_through_the_via_point(lesson):
    first, last = lesson.means[[0, -1]]
    assert lesson.task.miss(last) < 0.03 and lesson.task.cost(last) < lesson.task.cost(first) / 15


def test_more_parameters_cost_rollouts_only_where_they_all_matter(lesson):
    (via_few, copy_few), (via_many, copy_many) = (
        lesson.both_tasks(D, lesson.SEED) for D in (2, 32)
    )
    assert via_many < via_few and copy_many > 4 * copy_few


def widgets_run(lesson, sigma, eliteness=10, noisy_steps=None):
    """The means, and the last rollouts' step costs, of the search that the widget makes."""
    weigh = partial(weighting.range_weights, eliteness=eliteness)
    settings = {"population": 10, "seed": lesson.SEED, "noisy_steps": noisy_steps, "weigh": weigh}
    search, means = pi2.PI2(lesson.task.theta, sigma, **settings), [lesson.task.theta]
    for _ in range(40):
        samples = search.ask()
        search.tell(samples, costs := lesson.task.step_costs(samples))
        means.append(search.mean)
    return np.array(means), costs


def effort(lesson, step_costs):
    return np.delete(step_costs, lesson.arm.via_step, axis=-1).sum(axis=-1).mean()


def test_small_noise_is_slow_and_large_noise_is_violent(lesson):
    task = lesson.task
    small, good, large = (widgets_run(lesson, sigma)[0] for sigma in (3, 30, 300))
    assert (np.diff(task.cost(small[::10])) < 0).all()
    assert min(task.cost(small[-1]), task.cost(large[-1])) > 4 * task.cost(good[-1])
    assert effort(lesson, task.step_costs(large[-1])) > 10 * effort(
        lesson, task.step_costs(good[-1])
    )


def test_large_fresh_noise_learns_but_its_rollouts_are_rough(lesson):
    (slow, gentle), (fast, rough) = (widgets_run(lesson, s, noisy_steps=50) for s in (30, 200))
    assert lesson.task.cost(fast[-1]) < lesson.task.cost(slow[-1]) / 2
    assert effort(lesson, rough) > 10 * effort(lesson, gentle)


def test_with_nearly_equal_weights_the_mean_makes_a_random_walk(lesson):
    means, _ = widgets_run(lesson, 30, eliteness=0.1)
    assert (means[-1] - means[0]).std() == pytest.approx(30 * np.sqrt(40 / 10), rel=0.3)
    assert lesson.task.cost(means[-1]) > lesson.task.cost(means[0]) / 3


def test_adaptation_protects_but_the_smallest_fixed_noise_ends_lowest():
    lesson = variables("05_pi2", 0, skip=set(SKIP) - {"adaptation"})  # it runs ten seeds
    fixed, adapted, noise = (
        np.median([runs[sigma][:, -1] for sigma in (10, 100, 1000)], axis=1)
        for runs in (lesson.fixed, lesson.adapted, lesson.noise)
    )
    assert noise.max() < 1.5 * noise.min()
    assert adapted[0] < adapted[2] < fixed[2] / 10
    assert fixed[0] < min(*fixed[1:], *adapted)


@pytest.mark.parametrize("bonus", [0.0, 0.7])
def test_the_derived_weights_give_the_distribution_that_a_search_finds(lesson, bonus):
    rng = np.random.default_rng(lesson.SEED)
    base, costs = rng.dirichlet(np.full(5, 3)), rng.uniform(0, 3, 5)

    def objective(logs):
        p = softmax(logs)
        return p @ costs + 2 * entropy(p, base) - bonus * entropy(p)

    weighed = base * lesson.pi2_entropy_weights(costs, np.log(base), 2.0, bonus)
    best = softmax(minimize(objective, np.zeros(5)).x)
    assert weighed / weighed.sum() == pytest.approx(best, abs=1e-4)


def test_a_bonus_stops_the_width_from_shrinking(lesson):
    widths = lesson.refitted_widths(0.0)
    assert widths[30] < 0.8 * widths[15]
    for bonus in (0.16, 0.36):
        assert lesson.refitted_widths(bonus)[-1] == pytest.approx(bonus**0.5, rel=0.1)


def test_the_colleagues_average_learns_slowly_until_it_is_mended(lesson):
    hers, mended = (
        partial(mean, features=lesson.features)
        for mean in (lesson.colleagues_mean, lesson.pi2_local_mean)
    )
    slow, plain, fast = (
        lesson.task.cost(lesson.improve(30, 10, 50, average=average)[-1])
        for average in (hers, lesson.temporal_average, mended)
    )
    assert 4 * max(plain, fast) < slow < lesson.task.cost(lesson.task.theta)
    raised = np.zeros(50), np.ones((1, 50, 50)), np.ones((1, 50))
    assert mended(*raised) == pytest.approx(1)
    assert np.ptp(hers(*raised).reshape(5, 10), axis=1).max() == 0


def test_the_worked_cost_reaches_both_goals_on_other_seeds_than_the_checks(lesson):
    path = button.learned_path(lesson.pi2_cost, button.BUTTON, button.LAMP, 10 + lesson.SEED)
    assert button.nearest(path, button.BUTTON) < button.REACH
    assert button.nearest(path, button.LAMP) > button.CLEARANCE
