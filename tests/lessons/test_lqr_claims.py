"""What the text of 08_lqr says of its figures, its widget and its theorem."""

import re

import numpy as np
import pytest

from course.checks.linear_cases import positive_definite
from course.lessons.lqr import delivery
from course.lessons.lqr.widgets import cost_weights
from lib.mppi import MPPI
from tests.lessons.reseeded import variables


@pytest.fixture(scope="module", params=range(3))
def lesson(request):
    return variables("08_lqr", request.param, skip=("widget", "bowls", "failure-clip"))


def radius(matrix):
    return np.abs(np.linalg.eigvals(matrix)).max()


def test_gains_settle_and_the_value_is_exact_only_for_them(lesson):
    np.testing.assert_allclose(lesson.gains[0], lesson.steady_gain, rtol=1e-4)
    np.testing.assert_allclose(lesson.gains[-21], lesson.steady_gain, rtol=0.02)
    costs = lesson.Q, lesson.R, lesson.Q_final
    np.testing.assert_allclose(*lesson.lqr_value(lesson.hessians, *lesson.best, *costs))
    for run in lesson.guessed.values():
        predicted, paid = lesson.lqr_value(lesson.hessians, *run, *costs)
        assert (paid[:-1] > predicted[:-1]).all()


def test_the_example_on_paper_and_the_eigenvalues_of_the_guesses(lesson):
    one = np.eye(1)
    _, P = lesson.lqr_sweep(lesson.lqr_backup, one, one, one, one, 0 * one, 30)
    assert P[::-1, 0, 0][[1, 2, 3, 4, 30]] == pytest.approx([1, 1.5, 1.6, 1.615, 1.618], abs=5e-4)
    bouncy, sluggish = (
        np.linalg.eigvals(lesson.A + lesson.B @ [gain]) for gain in lesson.guesses.values()
    )
    assert bouncy.imag.all() and 0.95 < abs(bouncy[0]) < 1
    assert not sluggish.imag.any() and 0.95 < sluggish.max() < 1


def test_the_theorem_on_unstable_systems_and_with_a_price_on_position_alone(lesson):
    rng = np.random.default_rng(lesson.SEED)
    A, B, R = rng.normal(size=(3, 3)), rng.normal(size=(3, 1)), np.eye(1)
    unstable = 1.3 * A / radius(A), B, positive_definite(rng, 3)
    for A, B, Q in (unstable, (lesson.A, lesson.B, np.diag([1.0, 0.0]))):
        gains, rising = lesson.lqr_sweep(lesson.lqr_backup, A, B, Q, R, 0 * Q, 300)
        _, other = lesson.lqr_sweep(lesson.lqr_backup, A, B, Q, R, 1e4 * np.eye(len(A)), 300)
        P = rising[0]
        saving = A.T @ P @ B @ np.linalg.inv(R + B.T @ P @ B) @ B.T @ P @ A
        np.testing.assert_allclose(P, Q + A.T @ P @ A - saving, rtol=1e-6)
        np.testing.assert_allclose(P, other[0], rtol=1e-6)
        assert np.linalg.eigvalsh(rising[:-1] - rising[1:]).min() > -1e-9 * np.abs(P).max()
        assert radius(A + B @ gains[0]) < 1


def test_two_poles_have_a_settled_value_only_if_they_differ(lesson):
    far, near, equal = lesson.worst_values.values()
    assert far[-1] < 1.001 * far[-10] and near[-1] < 1.01 * near[-10] and near[-1] > 10 * far[-1]
    assert equal[-1] > 10 * equal[-10] and lesson.rank == 2


def test_the_answers_to_the_widgets_questions():
    widget = cost_weights()

    def show(force_price, speed_price, horizon):
        values = force_price, speed_price, horizon
        for control, value in zip(widget.controls.values(), values, strict=True):
            control.value = value
        position, _, plane = (ax.lines[-1] if ax.lines else None for ax in widget._figure.axes)
        force = float(re.search(r"force: (\S+)", widget.caption.value)[1])
        return position.get_ydata(), force, plane.get_xdata() + 1j * plane.get_ydata()

    path, force, eigenvalues = show(0.1, 0.1, 80)
    _, dear_force, dear_eigenvalues = show(10, 0.1, 80)
    assert (round(force, 1), round(dear_force, 1)) == (5.5, 0.6)
    assert abs(dear_eigenvalues - 1).max() < abs(eigenvalues - 1).min()
    assert path.min() < -0.03 and eigenvalues.imag.all()
    path, _, eigenvalues = show(0.1, 1, 80)
    assert path.min() > 0 and not eigenvalues.imag.any()
    assert show(10, 0.1, 5)[0].min() > 1.95


def test_gusts_cost_what_the_formula_says(lesson):
    np.testing.assert_allclose(lesson.average_costs, lesson.expected_costs, rtol=0.02)


def test_mppi_closes_in_as_one_over_the_root_of_its_samples(lesson):
    gaps = lesson.gaps.mean(axis=1)
    assert 0.07 < gaps[-1] < 0.14
    assert np.polyfit(np.log(lesson.counts[2:]), np.log(gaps[2:]), 1)[0] == pytest.approx(
        -0.5, abs=0.15
    )


def test_the_librarys_paired_noise_comes_much_closer(lesson):
    def cost(x, matrix):
        return lesson.quadratic_cost(np.asarray(x), matrix)

    controller = MPPI(
        lesson.puck.step, lambda x, u: cost(x, lesson.Q), 3 / lesson.R,
        terminal_cost=lambda x: cost(x, lesson.Q_final - lesson.Q),
        horizon=lesson.short, samples=10_000, temperature=3, seed=lesson.SEED,
    )  # fmt: skip
    for _ in range(5):
        controller.improve(lesson.start)
    assert np.abs(controller.plan.numpy()[:, 0] - lesson.best_forces).max() < 0.01


def test_the_gentle_force_builds_up_and_arrives_later(lesson):
    states, controls = lesson.best
    assert abs(lesson.z[1, 2]) < abs(controls[0, 0]) / 3 and lesson.z[15, 0] > states[15, 0]


def test_only_the_mended_controller_holds_the_goal_against_a_spring(lesson, capsys):
    def ends(controller):
        lesson.try_on_springs(controller)
        lesson.plt.close("all")
        return list(map(float, re.findall(r"ends at (\S+)", capsys.readouterr().out)))[-3:]

    free, *sprung = ends(lesson.go_to_goal)
    assert free == 1 and max(sprung) < 0.5 and ends(lesson.lqr_hold) == [1, 1, 1]


def test_no_price_of_force_alone_makes_the_delivery():
    for price in np.geomspace(0.01, 100, 25):
        outcome = delivery.measure(delivery.deliver(np.eye(4), [[price]]))
        assert outcome.lean > delivery.MAX_LEAN or outcome.arrival > delivery.DEADLINE


def test_the_tangent_holds_only_near_the_upright(lesson):
    assert abs(lesson.caught.states[-1, 2]) < 0.01 and lesson.caught.states[20, 0] > 0
    assert 0.4 <= max(lesson.held) < 0.8
    assert np.abs(lesson.balance(np.pi).states[-1]).max() > 1
