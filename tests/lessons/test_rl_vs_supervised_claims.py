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
    return variables(
        "01_rl_vs_supervised", request.param, skip=("widget", "finale-clip", "comparison")
    )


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


def test_the_breeze_helps_cloning_and_dagger_does_better(lesson):
    def after_four_rounds(gust):
        policies = lesson.four_rounds(
            lambda _, s: lesson.record(lesson.expert, gust, s), lesson.SEED
        )
        return lesson.total(lesson.trial(policies[-1]))

    dagger = lesson.total(lesson.trials[-1])
    assert 2 * dagger < after_four_rounds(lesson.BREEZE) < 0.7 * after_four_rounds(0)


def test_the_expert_survives_the_strongest_gusts(lesson):
    assert lesson.crashes(lesson.trial(lesson.expert, gust=1.5)) < 20


def test_slips_cost_the_square_of_the_horizon_unless_the_driver_recovers(lesson):
    slips = lesson.imitation_slips
    slipped = torch.rand(20000, 199, generator=torch.Generator().manual_seed(lesson.SEED)) < 0.001
    simulated = (slipped.cumsum(1) > 0).sum(1).double().mean().item()
    assert slips(0.001, 0, 200) == pytest.approx(simulated, rel=0.06)
    assert round(slips(0.001, 0, 200)) == 19
    assert slips(0.001, 0, 200) / slips(0.001, 0, 100) == pytest.approx(4, rel=0.05)
    assert slips(0.001, 0.5, 200) / slips(0.001, 0.5, 100) == pytest.approx(2, rel=0.05)


def test_the_faulty_score_rewards_a_crash_and_the_mended_one_does_not(lesson):
    faulty, mended = map(lesson.scores_by, (lesson.race_score, lesson.imitation_score))
    assert faulty["hard left"] < faulty["expert"]
    assert mended["expert"] < mended["clone"] < mended["hard left"]
