"""What the text of 01_rl_vs_supervised says of its figures and its widget."""

import functools

import pytest
import torch
from scipy.stats import spearmanr

from course.lessons.rl_vs_supervised.widgets import road_test
from tests.lessons import test_widgets
from tests.lessons.reseeded import FEW_SEEDS, variables


@pytest.fixture(scope="module", params=FEW_SEEDS)
def lesson(request):
    return variables("01_rl_vs_supervised", request.param, skip=("widget", "finale-clip"))


def test_networks_are_right_inside_their_data_and_confidently_wrong_outside(lesson):
    angles = lesson.angles
    error = (lesson.how_much.predict(angles) - angles.sin()).abs()
    assert error[angles.abs() < 1.4].max() < 0.05 and error.max() > 2
    belief = lesson.which_way.predict(angles).sigmoid()
    assert belief[angles > 0.2].min() > 0.999 and belief[angles < -0.2].max() < 0.001


def test_the_clone_passes_its_test_and_crashes(lesson):
    assert lesson.test_error < 0.02 * lesson.expert(lesson.unseen).abs().mean()
    assert lesson.circuit.offset(lesson.recorded).abs().max() < 0.02
    assert lesson.crashes(lesson.breezy["expert"]) == lesson.crashes(lesson.still["clone"]) == 0
    assert lesson.crashes(lesson.breezy["clone"]) > 50


def test_errors_compound(lesson):
    for day in ("still", "breezy"):
        assert 3.5 < lesson.growth[day, "expert"] < 5.5
        assert 4**1.5 < lesson.growth[day, "clone"] < 4**2.5


def test_the_clone_drifts_from_its_data_and_steers_worse_there(lesson):
    medians = lesson.novelty.median(dim=1).values
    assert medians[-1] > 10 * medians[0]
    assert spearmanr(lesson.novelty.flatten(), lesson.mistakes.flatten()).statistic > 0.7


def test_other_states_help_and_more_of_the_same_does_not(lesson):
    assert lesson.crashes(lesson.well_read) > 50
    assert torch.equal(lesson.trials[0][0], lesson.breezy["clone"][0])
    assert lesson.crashes(lesson.trials[-1]) == lesson.crashes(lesson.shaken) == 0


def test_the_widgets_questions_have_the_answers_that_the_text_expects(lesson):
    explorer = road_test(lesson.policies)

    def crashes(**values):
        for name, value in values.items():
            explorer.controls[name].value = value
        return int(explorer.caption.value.split()[0])

    assert crashes(gust=0) == 0
    assert crashes(offset=1) > 5
    assert crashes(number=4) == 0
    assert crashes(gust=1.5) > 5


def test_the_widget_works_at_the_ends_of_its_controls(lesson):
    make = functools.partial(road_test, lesson.policies)
    test_widgets.test_each_control_changes_the_picture_and_works_at_both_ends(make)
