"""What the text of 10_gps says of its figures, and its widgets."""

import functools
from functools import partial

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from course.lessons.gps import bargain
from course.lessons.gps.puck import PUCK, drive, exam
from course.lessons.gps.students import PositionStudent
from lib.gps.equations import gaussian_kl
from tests.lessons.reseeded import FEW_SEEDS, variables
from tests.lessons.support import edited


@functools.cache
def run(seed):
    return variables("10_gps", seed, skip=("iterations", "prices", "widths"))


@pytest.fixture(params=FEW_SEEDS)
def lesson(request):
    return run(request.param)


def train(lesson, improve=None, count=15):
    """The finale's search, on the functions that the lesson now holds."""
    improve = improve or partial(lesson.trajectory_step, lesson.problem)
    teach = partial(lesson.policy_step, np.random.default_rng(lesson.SEED))
    loop = lesson.trajectory_step.__globals__["gps_loop"]
    return loop(*lesson.beginning, improve, teach, lesson.divergences_of, 1.0, count)[-1][1]


def test_one_trajectory_fails_and_the_tube_teaches_the_feedback(lesson):
    assert all(np.abs(each.states[:, 0]).max() > 3 for each in lesson.plans[1:3])
    assert lesson.mean_rate < 0.25 and lesson.tube_rate > 0.9
    on_the_way, nudge = lesson.swing.states[8:30], np.array([0, 0.3])
    assert np.abs(lesson.mean_clone(on_the_way) - lesson.swing.controls[8:30]).max() < 0.2
    assert (lesson.tube_clone(on_the_way - nudge) > lesson.tube_clone(on_the_way + nudge)).all()


def test_the_pucks_clone_overshoots_and_a_gentler_gain_costs_far_less(lesson):
    assert lesson.copied.gain < 3 * lesson.best.gain < 0
    assert exam(lesson.copied) > 1.6 * lesson.least_cost
    runs = drive(lesson.copied, PUCK.starts[[0] * 200], np.random.default_rng(lesson.SEED))
    assert (np.diff(np.sign(runs.states[..., 0].mean(axis=1))) != 0).sum() >= 3
    assert lesson.puck_teachers[0].states[:, 0].min() > -0.1


def test_the_formula_for_the_kl_agrees_with_sampling(lesson):
    q, student = lesson.puck_teachers[0], PositionStudent(-3.0, 0.5, 2.0)
    x = q.sample(20_000, np.random.default_rng(lesson.SEED))
    sampled = gaussian_kl(
        student.mean(x), student.covariance(x), q.label(x), q.covariances[:, None]
    )
    np.testing.assert_allclose(lesson.divergences_of(q, student), sampled.mean(axis=1), rtol=0.05)


def test_the_trajectory_step_ends_where_the_lagrangian_is_lowest(lesson):
    rng, student = np.random.default_rng(lesson.SEED), PositionStudent(-3.0, 0.5, 2.0)
    q, duals = lesson.puck_teachers[0], rng.uniform(0.5, 5, PUCK.horizon)
    for _ in range(60):
        q = lesson.trajectory_step(PUCK, q, student, duals)

    def lagrangian(offsets, gains, covariances):
        q_new = lesson.make_teacher(
            PUCK, *lesson.roll_out(PUCK, q, offsets, gains), gains, covariances
        )
        *_, H, _, P = lesson.local_model(PUCK, q_new)
        K, S = q_new.gains, q_new.tube[:-1]
        spread = np.block([[S, S @ K.mT], [K @ S, K @ S @ K.mT + covariances]])
        cost = PUCK.total_cost(q_new.states, q_new.controls)
        cost += ((H * spread).sum() + (P * q_new.tube[-1]).sum()) / 2
        return cost - np.log(covariances).sum() / 2 + duals @ lesson.divergences_of(q_new, student)

    parts = [0 * q.controls, q.gains, q.covariances]
    for index, part in enumerate(parts):
        nudge = 1e-3 * rng.normal(size=part.shape)
        for moved in (part + nudge, part - nudge):
            assert lagrangian(*parts[:index], moved, *parts[index + 1 :]) > lagrangian(*parts)


def test_the_limits_of_a_low_and_of_a_high_price(lesson):
    q, student = lesson.puck_teachers[0], PositionStudent(-3.0, 0.5, 2.0)
    free, tied = (lesson.trajectory_step(PUCK, q, student, np.full(20, v)) for v in (0.0, 1e7))
    np.testing.assert_allclose(free.gains, q.gains, rtol=1e-3)
    np.testing.assert_allclose(free.covariances, q.covariances, rtol=1e-3)
    np.testing.assert_allclose(tied.gains, np.tile([-3.0, 0], (20, 1, 1)), atol=1e-3)
    np.testing.assert_allclose(tied.controls, student.mean(tied.states[:-1]), atol=1e-3)
    np.testing.assert_allclose(tied.covariances, student.variance, rtol=1e-3)


def test_the_network_serves_most_starts_and_agrees_with_its_teachers(lesson):
    cost = lesson.cost_alone(lesson.trained.mean)
    assert lesson.gps_rate > 0.8
    assert cost == pytest.approx(lesson.ilqr_cost, rel=0.01)
    assert cost == pytest.approx(lesson.library_cost, rel=0.01)
    kl, duals, widths = lesson.curves.values()
    assert kl[-1] < kl[0] / 50
    assert 0 < duals[-1] - duals[-2] < (duals[1] - duals[0]) / 3
    assert max(widths) > 1.4 * widths[0] and widths[-1] < 0.8 * max(widths)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("gps_backward", "duals[t] * np", "0 * np"),
        ("gps_loop", "rate * np", "0 * np"),
        ("gps_marginal", " + noise", ""),
        ("gps_disagreement", "np.outer(d, d) + ", ""),
        ("gps_variance", "4 * Q_uu", "2 * Q_uu"),
        ("gps_policy_loss", "(means - targets)", "(2 * means - targets)"),
    ],
)
def test_the_learners_own_functions_train_the_network(name, old, new):
    lesson = run(0)
    namespace, states = lesson.trajectory_step.__globals__, lesson.swing.states
    worked, right = namespace[name], lesson.stages[2][1].mean(states)
    np.testing.assert_array_equal(train(lesson, count=2).mean(states), right)
    try:
        exec(edited("10_gps", name, old, new), namespace)
        assert np.abs(train(lesson, count=2).mean(states) - right).max() > 1e-3
    finally:
        namespace[name] = worked


def test_the_band_widens_where_the_lines_differ_and_a_few_multipliers_grow_large(lesson):
    before, after = (stage[0][0] for stage in lesson.stages[:2])
    gaps = np.abs(before.controls - lesson.untrained.mean(before.states[:-1])).ravel()
    widening = (np.sqrt(after.covariances) - np.sqrt(before.covariances)).ravel()
    assert np.corrcoef(gaps, widening)[0, 1] > 0.9
    assert widening[:10].mean() > 3 * widening[-10:].mean()
    assert lesson.last_duals.max() > 3 * np.median(lesson.last_duals)


def test_the_network_learns_the_covariance_that_is_best_in_each_state(lesson):
    teacher, formula, network, constant = (np.ravel(v) for v in lesson.variances.values())
    np.testing.assert_allclose(formula[:20], teacher[:20], rtol=0.1)
    np.testing.assert_allclose(network, formula, rtol=0.1)
    assert np.abs(network - formula).mean() < np.abs(constant - formula).mean() / 3
    assert np.ptp(formula[-10:]) < np.ptp(teacher[-10:]) / 3
    assert teacher[15] < constant[0] < teacher[0]

    x, A = lesson.path[5], lesson.all_A.ravel()
    marginals = zip(lesson.all_means, lesson.all_tubes, strict=True)
    weights = lesson.all_duals * [multivariate_normal.pdf(x, *each) for each in marginals]
    candidates = formula[5] * np.array([0.99, 1, 1.01])
    assert np.argmin([weights @ (v / A - np.log(v)) for v in candidates]) == 1


def test_cloning_the_tubes_gives_the_network_the_same_cost(lesson):
    cloned = train(lesson, improve=lambda teacher, *_: teacher)
    assert lesson.cost_alone(cloned.mean) == pytest.approx(lesson.ilqr_cost, rel=0.01)


def test_the_constraint_decides_on_every_seed(lesson):
    ends = {method: costs[:, -1] for method, costs in lesson.exams.items()}
    assert {len(costs) for costs in ends.values()} == {10}
    assert ends["GPS"].max() < 1.06 * lesson.least_cost
    for method in ("cloning", "DAgger", "multipliers left at 1"):
        assert ends[method].min() > 1.5 * ends["GPS"].max()
    assert np.median(ends["fixed multipliers"]) < 1.1 * np.median(ends["GPS"])
    optimal = lesson.puck_teachers[0].gains.mean(axis=(0, 1))
    for history in lesson.histories["GPS"]:
        shares = history[-1][0][0].gains.mean(axis=(0, 1)) / optimal
        assert shares[0] < 0.4 and shares[1] < 0.25


def test_what_the_tuning_shows(lesson):
    good = {
        method: [value for value, cost in costs.items() if cost < 1.2 * lesson.least_cost]
        for method, costs in lesson.tried.items()
    }
    assert good == {
        "GPS": [3, 10, 30, 100],
        "fixed multipliers": [30, 100],
        "cloning": [],
        "DAgger": [],
    }
    assert lesson.tried["cloning"][0.01] < 1.1 * min(lesson.tried["cloning"].values())
    dagger = list(lesson.tried["DAgger"].values())
    assert dagger == sorted(dagger)
    assert dagger[0] == pytest.approx(lesson.tried["cloning"][0.01], rel=0.03)
    # On the student's own states the braking averages out, which leaves the teacher's push.
    _, student, _ = lesson.train_puck(lesson.SEED, adapts=False, visit_weight=1)[-1]
    assert student.gain < 0.9 * lesson.puck_teachers[0].gains[0, 0, 0] < 1.5 * lesson.copied.gain


def test_a_low_price_gives_no_agreement_and_a_high_one_no_progress(lesson):
    def costs_and_kl(price):
        history = lesson.train_puck(lesson.SEED, price=price)
        teachers, student, _ = history[-1]
        kl = np.mean([lesson.divergences_of(q, student) for q in teachers])
        return exam(history[0][1]), exam(student), kl

    _, last, kl = costs_and_kl(1.0)
    assert kl > 0.5 and last > exam(lesson.copied)
    first, last, kl = costs_and_kl(10_000.0)
    assert kl < 1e-4 and last > max(0.95 * first, 1.4 * lesson.least_cost)


@pytest.mark.parametrize("rate", np.geomspace(1, 1e8, 17))
def test_the_plain_dual_step_misses_the_goal_at_every_rate(rate):
    kl, errors = bargain.outcome(bargain.prices(partial(run(0).plain_rule, rate)))
    assert kl.max() > bargain.MOST_KL or errors.max() > bargain.MOST_ERROR


def test_the_faulty_fit_is_right_only_at_home(lesson):
    home = lesson.teachers_from(PUCK, [lesson.plan(PUCK, np.zeros(2))])[0]
    for q, is_right in ((home, True), (lesson.puck_teachers[0], False)):
        x = q.sample(20_000, np.random.default_rng(lesson.SEED))
        sampled = np.polyfit(x[..., 0].ravel(), q.label(x).ravel(), deg=1)
        given = (
            q.states[:-1],
            q.controls[:, 0],
            q.gains[:, 0],
            q.tube[:-1],
            np.ones(20),
            np.eye(1, 2),
        )
        np.testing.assert_allclose(lesson.gps_exact_fit(*given), sampled, rtol=0.02, atol=0.05)
        assert np.allclose(lesson.fit_by_moments(*given), sampled, rtol=0.02, atol=0.05) == is_right


def test_the_widgets_draw_each_end():
    lesson = run(0)
    stepper = lesson.iterations(lesson.problem, lesson.stages, lesson.divergences_of, 0.05)
    pictures = {bytes(stepper.image.value)}
    for slider in stepper.controls.values():
        slider.value = slider.max
        pictures.add(bytes(stepper.image.value))
    pricer = lesson.fixed_prices(partial(lesson.train_puck, 0), lesson.divergences_of, 250)
    for price in (0.1, 10_000):
        pricer.controls["price"].value = price
        pictures.add(bytes(pricer.image.value))
    assert len(pictures) == 5 and "KL 0.0" in stepper.caption.value
