"""What the text of 11_gps_swimmer says of its figures, its saved comparison, and its widgets."""

import functools

import numpy as np
import pytest

from benchmarks import swimmer_baselines
from course.lessons.gps_swimmer.widgets import paddle
from tests.lessons.reseeded import variables


@functools.cache
def run(seed):
    return variables("11_gps_swimmer", seed, skip=("paddle", "strokes", "baselines"))


@pytest.fixture(params=range(5))
def lesson(request):
    return run(request.param)


def slowest(student, method):
    """The slowest start of each seed, in the saved comparison."""
    rows = [
        r for r in swimmer_baselines.saved() if (r["student"], r["method"]) == (student, method)
    ]
    assert [row["seed"] for row in rows] == list(swimmer_baselines.SEEDS)
    return np.array([min(row["speeds"]) for row in rows])


def distance(explorer):
    return float(explorer.caption.value.split("gets ")[1].split()[0])


def test_mppi_finds_a_wave_from_head_to_tail(lesson):
    head, tail = lesson.planned.states[55:, 3:5].T
    assert np.corrcoef(head[:-5], tail[5:])[0, 1] > 0.5


def test_training_brings_agreement_and_a_policy_that_passes(lesson):
    assert abs(lesson.before[-1, 0]) < 0.6 and lesson.speeds.min() > 0.4
    history = lesson.training.history[:20]
    assert history[-1].divergence < max(record.divergence for record in history) / 10
    assert history[-1].policy_cost == pytest.approx(history[-1].cost, rel=0.1)


def test_it_follows_a_slow_turn_and_not_a_fast_one(lesson):
    slow, fast = (tour[:, :2] @ [1, 1j] for tour in lesson.tours.values())
    lately = slow[-1] - slow[-201]  # its last 10 s, in whose middle the axes point at 2.2 rad
    assert abs(lately) > 4 and np.angle(lately) == pytest.approx(2.2, abs=0.5)
    assert np.abs(fast).max() < abs(slow[-1]) / 4


def test_a_wave_swims_only_if_one_joint_lags():
    explorer, distances = paddle(), []
    for lag in (-60, 0, 60):
        explorer.controls["lag"].value = lag
        distances.append(distance(explorer))
    assert distances[0] < -3 and distances[1] == 0 and distances[2] > 3


def test_the_strokes_widget_draws_each_end():
    lesson = run(0)
    explorer = lesson.strokes(lesson.task, lesson.stages)
    first, slider = bytes(explorer.image.value), explorer.controls["iteration"]
    slider.value = slider.max
    assert bytes(explorer.image.value) != first and distance(explorer) > 4


def test_the_saved_comparison_says_what_the_text_does():
    for student in ("network", "linear"):
        assert slowest(student, "gps").min() > 0.4 > slowest(student, "clone-mean").max()
        assert np.median(slowest(student, "cma-es")) > np.median(slowest(student, "gps"))
    assert np.median(slowest("network", "clone-samples") / slowest("network", "gps")) > 0.85
    for method in ("clone-samples", "dagger"):
        assert np.median(slowest("network", method)) > 0.4 > slowest("linear", method).min()


def test_the_saved_comparison_gives_cma_es_the_budget_of_gps():
    steps = {row["method"]: row["steps"] for row in swimmer_baselines.saved()}
    assert steps["gps"] == swimmer_baselines.train(swimmer_baselines.ONE_ROUND, "gps", 0)[1]
    assert steps["gps"] <= steps["cma-es"] < 1.02 * steps["gps"]


def test_cma_es_keeps_to_its_budget_and_gets_the_swimmer_moving(monkeypatch):
    monkeypatch.setattr(swimmer_baselines, "BUDGET", 50_000)
    task = swimmer_baselines.STUDENTS["linear"]
    policy, steps = swimmer_baselines.train(task, "cma-es", 0)
    robot = task.robot()
    before, after = (
        robot.simulate(task.controller(robot, p), robot.start, 100).states[-1, 0]
        for p in (task.untrained_policy(0), policy)
    )
    assert steps <= 50_000 and after > max(before, 0) + 0.2  # metres, from a ninth of the budget
