"""What the text of 00_tensors says, on five seeds."""

import itertools

import pytest
import torch

from course.lessons.tensors.widgets import SHAPES, broadcasting, descent
from tests.lessons.reseeded import variables


@pytest.mark.parametrize("seed", range(5))
def test_the_story_holds(seed):
    lesson = variables("00_tensors", seed, skip=("timing", "broadcasting", "descent"))
    assert lesson.slide[-1, 0] < 0.7 * lesson.mark
    # A stone comes to rest at impulse / (mass × friction).
    assert lesson.guesses[lesson.best] == pytest.approx(lesson.mark * 20 * 0.7, rel=0.01)

    def miss(positions):
        return (positions[-1] - lesson.mark).abs().mean()

    assert miss(lesson.same_push) > 1
    assert miss(lesson.games["your loss"]) < 0.15
    assert miss(lesson.games["hasty loss"]) > 1
    assert lesson.chosen.std() < 0.1 * lesson.pushes.std()  # the hasty network's pushes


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
