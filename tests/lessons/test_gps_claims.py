"""What the text of 10_gps says of its figures, and its widgets."""

import functools

import numpy as np
import pytest

from course.lessons.gps.widgets import TORQUES, bell, project
from lib.gps import Search
from tests.lessons.reseeded import variables


@functools.cache
def run(seed):
    """The linear student's fit is convex, so one seed stands for all."""
    linear = ("weak", "adapted") if seed else ()
    return variables("10_gps", seed, skip=("projections", "iterations", "widths", *linear))


@pytest.fixture(params=range(5))
def lesson(request):
    return run(request.param)


def test_one_trajectory_fails_and_the_tube_teaches_the_feedback(lesson):
    assert lesson.mean_rate < 0.25 and lesson.tube_rate > 0.9
    on_the_way, nudge = lesson.q.states[8:30], np.array([0, 0.3])
    assert np.abs(lesson.mean_clone(on_the_way) - lesson.q.controls[8:30]).max() < 0.2
    assert (lesson.tube_clone(on_the_way - nudge) > lesson.tube_clone(on_the_way + nudge)).all()


def test_the_network_serves_most_starts_and_agrees_with_its_teachers(lesson):
    assert lesson.gps_rate > 0.7
    assert lesson.last.policy_cost == pytest.approx(lesson.last.cost, rel=0.05)
    kl, duals, widths = lesson.curves.values()
    assert kl[-1] < kl[0] / 50
    assert duals[-1] - duals[-6] < (duals[5] - duals[0]) / 5
    assert max(widths) > 1.5 * widths[0] and widths[-1] < 0.8 * max(widths)


def test_cloning_the_tubes_gives_the_large_network_the_same_cost():
    lesson = run(0)
    options = {"guess": lesson.teachers.act, "settings": lesson.settings, "seed": 0}
    search = Search(lesson.problem, lesson.network, method="clone-samples", **options)
    cost = search.run(15, progress=False).history[-1].policy_cost
    assert cost == pytest.approx(lesson.last.policy_cost, rel=0.01)


def test_an_adapted_teacher_pushes_harder_stays_wide_and_helps_the_linear_student():
    lesson = run(0)
    best, ends = lesson.best.cost.mean(), (lesson.cloned, lesson.adapted)
    cloned, adapted = (end.history[-1] for end in ends)
    assert cloned.policy_cost > 1.5 * best
    assert adapted.policy_cost - best < (cloned.policy_cost - best) / 4
    assert adapted.width > 1.5 * cloned.width
    before, after = (end.trajectories.controller.controls[0, 0, 0] for end in ends)
    assert after < 1.2 * before < 0


def test_the_middle_teachers_fall_first_and_the_toy_teacher_comes_most_of_the_way():
    lesson = run(0)
    assert (np.abs(lesson.teachers.states[:, 1:3, 0]).max(axis=0) > 3).all()
    teacher, student, dual = np.array(lesson.toy).T
    assert student[-1] == 1 < teacher[-1] < 1.5 and (np.diff(dual) > 0).all()


def test_the_i_projection_takes_one_valley_and_the_m_projection_the_ridge():
    inside, across = project(-np.log(0.4 * bell(-2.5, 0.5) + 0.6 * bell(2.5, 0.5)))
    np.testing.assert_allclose(inside, bell(2.5, 0.5), atol=0.05)
    assert TORQUES[across.argmax()] == pytest.approx(0.5)
    np.testing.assert_allclose(*project(-np.log(bell(0, 0.5))), atol=0.05)


def test_the_iterations_widget_draws_each_end():
    lesson = run(0)
    explorer = lesson.iterations(lesson.problem, lesson.stages, 0.05)
    pictures = {bytes(explorer.image.value)}
    for slider in explorer.controls.values():
        slider.value = slider.max
        pictures.add(bytes(explorer.image.value))
    assert len(pictures) == 3 and "KL 0.0" in explorer.caption.value
