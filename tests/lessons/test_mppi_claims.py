"""What the text of 06_mppi says of its figures and its widget, on three seeds."""

import math

import pytest
import torch

from course.lessons.mppi.widgets import FALLING, update_with
from lib.mppi import MPPI, rollout
from lib.systems.pendulum import Pendulum
from tests.lessons.reseeded import variables

SEEDS = range(3)


@pytest.fixture(scope="module", params=SEEDS)
def lesson(request):
    return variables("06_mppi", request.param, skip=("widget", "weights-figure", "finale-clip"))


def test_neither_full_torque_nor_noise_lifts_the_rod(lesson):
    assert lesson.pushing.states[:, 0].cos().max() < 0
    assert lesson.futures[..., 0].cos().max() < 0


def test_a_fixed_plan_works_on_the_model_only(lesson):
    heights = {name: run.states[:, 0].cos().max() for name, run in lesson.playbacks.items()}
    assert heights["the model"] > 0.9 and heights["20% heavier"] < 0.6


def test_replanning_recovers_from_the_knock_and_smoothing_calms_it(lesson):
    assert math.cos(lesson.states[119][0]) > 0.98 and math.cos(lesson.states[-1][0]) > 0.98
    assert lesson.states[120:, 0].cos().min() < -0.9
    assert lesson.jitter["smoothed"] < 0.8 * lesson.jitter["raw"]


def test_too_cold_is_noisy_and_too_hot_stays_down(lesson):
    totals, jitter, sizes = lesson.sweep.unbind(-1)
    cold, one, three, hot = slice(2), 2, 3, slice(4, None)
    assert sizes[cold].max() < 5 and totals[cold].max() < 1000
    assert jitter[cold].mean(dim=1).min() > 2 * jitter[one].mean()
    assert sizes[one].min() > 20 and sizes[one].max() < 100
    assert totals[one].mean() < 1.05 * totals[cold].mean()
    assert totals[three].min() > 1.3 * totals[one].max()
    hanging_throughout = 120 * 20
    assert sizes[hot].min() > 450 and totals[hot].min() > 0.99 * hanging_throughout
    assert jitter[hot].max() < jitter[one].min()


def test_a_chosen_size_works_in_any_units_and_beats_no_tuned_temperature(lesson):
    (too_hot, tuned, too_cold), chosen = lesson.tuned.values()
    assert too_hot[:, 0].min() > 2300 and too_cold[:, 1].mean() > 2 * tuned[:, 1].mean()
    assert chosen[..., 0].max() < 1100
    assert tuned[:, 0].mean() < chosen[1, :, 0].mean() < 1.2 * tuned[:, 0].mean()


def test_the_general_control_term_finds_the_exact_mean_at_any_width(lesson):
    for sigma, (old, new) in lesson.means.items():
        assert new == pytest.approx(1.5, abs=0.03)
        assert old == pytest.approx(3 * sigma**2 / (1 + sigma**2), abs=0.03)


def test_a_short_horizon_needs_a_shaped_cost(lesson):
    assert lesson.short_run.states[:, 0].cos().max() < 0.5
    assert lesson.shaped_run.states[90:, 0].cos().min() > math.cos(0.3)


def test_the_colleague_crashes_the_heavy_cart_and_the_mended_update_crashes_none(lesson):
    assert lesson.colleagues_reach[0] < 1.2 and lesson.colleagues_reach[2] > 1.3
    assert max(lesson.mended_reach) < 1.2


def test_the_widgets_answers():
    pendulum, draws = Pendulum(), range(21)
    cold = [update_with(0.1, 1, seed) for seed in draws]
    assert torch.tensor([update.effective_sample_size for update in cold]).median() < 1.1
    assert torch.stack([update.plan for update in cold]).std(dim=0).mean() > 0.7
    for seed in draws:
        hot = update_with(1000, 1, seed)
        assert hot.effective_sample_size > 95 and hot.plan.abs().mean() < 0.15
        for temperature in (0.1, 10, 1000):
            timid = update_with(temperature, 0.1, seed)
            assert timid.controls.abs().max() < 0.5
            states = rollout(pendulum.step, torch.tensor(FALLING), timid.plan[:, None])
            assert states[..., 0].max() > 2


@pytest.mark.parametrize("seed", SEEDS)
def test_lib_draws_pairs_except_around_a_plan_of_zeros(seed):
    planner = MPPI(Pendulum().step, Pendulum().cost, [[4.0]], samples=100, seed=seed)
    assert planner.draw_noise(torch.ones(30, 1)).mean(dim=1).abs().max() < 1e-6
    assert planner.draw_noise(torch.zeros(30, 1)).mean(dim=1).abs().max() > 0.1
