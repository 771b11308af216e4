"""What the text of 00_tensors says, on three seeds."""

import itertools

import numpy as np
import pytest
import torch

from course.lessons.tensors import line_fit
from course.lessons.tensors.widgets import SHAPES, broadcasting, descent
from tests.lessons.reseeded import variables


@pytest.mark.parametrize("seed", range(3))
def test_the_story_holds(seed):
    lesson = variables("00_tensors", seed, skip=("timing", "broadcasting", "descent"))
    assert lesson.slide[-1, 0] < 0.7 * lesson.mark
    # A stone comes to rest at impulse / (mass × friction).
    assert lesson.guesses[lesson.best] == pytest.approx(lesson.mark * 20 * 0.7, rel=0.01)

    def miss(positions):
        return (positions[-1] - lesson.mark).abs().mean()

    assert miss(lesson.same_push) > 1
    assert miss(lesson.games["your loss"]) < 0.15
    assert miss(lesson.games["hasty loss"]) > miss(lesson.same_push)
    assert lesson.chosen["hasty loss"].std() < 0.1 * lesson.pushes.std()
    assert lesson.exact_miss < 0.02
    assert (lesson.chosen["your loss"] - lesson.exact).abs().mean() < 3

    assert lesson.miss_with(lesson.choose_pushes, lesson.her_test) < 0.5
    assert lesson.miss_with(lesson.choose_pushes, lesson.match) > 2
    assert lesson.miss_with(lesson.tensors_choose, lesson.match) < 0.3


def test_the_broadcasting_widget_agrees_with_pytorch():
    explorer = broadcasting()
    for a, b in itertools.product(SHAPES, repeat=2):
        explorer.controls["a"].value, explorer.controls["b"].value = a, b
        try:
            expected = f"shape {tuple(torch.broadcast_shapes(a, b))}"
        except RuntimeError:
            expected = "Error"
        assert expected in explorer.caption.value


def test_descent_diverges_within_the_sliders_range():
    explorer = descent()
    for rate, grows in ((0.3, False), (0.32, True), (0.35, True)):  # 1 / mean x² = 0.303
        explorer.controls["rate"].value = rate
        first, last = explorer.caption.value.split("from ")[1].rstrip(".").split(" to ")
        assert (float(last) > float(first)) == grows


def test_the_line_has_the_stated_curvatures_and_zigzags_along_the_sharper_one():
    w, b = line_fit.START - line_fit.BEST
    assert line_fit.loss(line_fit.START) == pytest.approx(np.mean((w * line_fit.POINTS + b) ** 2))
    for rate, factors in ((0.02, [0.868, 0.96]), (0.15, [0.01, 0.7]), (0.16, [-0.056, 0.68])):
        gaps = line_fit.path([rate], np.zeros((1, 2))) - line_fit.BEST
        assert gaps[1] / gaps[0] == pytest.approx(factors)


@pytest.mark.parametrize("seed", range(2))
def test_the_mean_loss_is_that_of_noisy_runs(seed):
    rates, noises = np.full(30, 0.1), np.random.default_rng(seed).normal(size=(1000, 30, 2))
    ends = [line_fit.loss(line_fit.path(rates, noise)[-1]) for noise in noises]
    assert np.mean(ends) == pytest.approx(line_fit.mean_losses(rates)[-1], rel=0.12)


def test_no_constant_rate_reaches_the_goal():
    for rate in np.linspace(0, 0.35, 351):
        assert line_fit.mean_losses(np.full(line_fit.STEPS, rate))[-1] > 1.3 * line_fit.GOAL
