"""What the text of 13_capstone says.

The whole contest is too slow for a test. So what the text reads off the stored results is checked
against them, some of their entries are made again, and the main findings are rerun on new seeds.
"""

import functools

import numpy as np
import pytest

from course.lessons.capstone.widgets import circumstances, scoreboard
from lib.tasks.contest.contenders import CONTENDERS
from lib.tasks.contest.results import (
    BUDGETS,
    MASSES,
    PUSHES,
    exam_starts,
    load_results,
    train_and_time,
)
from lib.tasks.contest.swing_up import MODEL, STEPS, examine, total_cost
from tests.lessons.reseeded import FEW_SEEDS, variables
from tests.lessons.support import define

LESSON, RESULTS = "13_capstone", load_results()
SEARCHES, WITH_MODEL = ("CEM", "CMA-ES", "PI²"), ("MPPI", "iLQR", "GPS")
PICTURES = ("first", "stress", "widget", "mended", "crane-clip", "scoreboard")
HANGING = 2400


@functools.cache
def lesson_with(seed):
    return variables(LESSON, seed, skip=PICTURES)


@pytest.fixture(params=FEW_SEEDS)
def lesson(request):
    return lesson_with(request.param)


@functools.cache
def rerun(name, seed, budget=BUDGETS[0]):
    """The controller and its costs on the model, by the steps that made the stored results."""
    agent, _ = train_and_time(CONTENDERS[name], budget, seed)
    controller = agent(exam_starts(seed))
    return controller, total_cost(examine(controller, exam_starts(seed)))


def assert_alike(costs, stored):
    """Rounding differs between machines, and can send an odd episode another way."""
    assert np.median(abs(costs / stored - 1)) < 0.02


# The stored results are this code's


@pytest.mark.parametrize("seed", FEW_SEEDS)
@pytest.mark.parametrize("name", CONTENDERS)
def test_stored_costs_at_the_smallest_budget_come_out_again(name, seed):
    assert_alike(rerun(name, seed)[1], RESULTS[name].costs[seed, 0])


@pytest.mark.parametrize("name", ["CEM", "GPS"])
def test_stored_costs_in_other_worlds_come_out_again(name):
    controller, costs = rerun(name, 0, BUDGETS[-1])
    assert_alike(costs, RESULTS[name].costs[0, -1])
    for i, j in np.ndindex(len(MASSES), len(PUSHES)):
        run = examine(controller, exam_starts(0), mass=MASSES[i], push=PUSHES[j])
        assert_alike(total_cost(run), RESULTS[name].stressed[0, i, j])


# The main findings, run again


@pytest.mark.parametrize("seed", FEW_SEEDS)
def test_on_the_smallest_budget_only_the_methods_that_use_the_model_do_well(seed):
    cost = {name: rerun(name, seed)[1].mean() for name in CONTENDERS}
    assert max(cost[name] for name in WITH_MODEL) < 0.5 * HANGING
    assert min(cost[name] for name in SEARCHES) > 0.7 * HANGING


@pytest.mark.parametrize("seed", FEW_SEEDS)
def test_a_heavier_rod_hurts_a_single_plan_most(seed):
    growth = {}
    for name in WITH_MODEL:
        controller, costs = rerun(name, seed)
        heavy = total_cost(examine(controller, exam_starts(seed), mass=1.15))
        growth[name] = heavy.mean() - costs.mean()
    assert growth["iLQR"] > max(growth["MPPI"], growth["GPS"]) > 0


def test_the_searches_need_about_a_million_steps_to_halve_the_cost_of_hanging():
    for name in SEARCHES:
        costs = [rerun(name, seed, 1_000_000)[1] for seed in FEW_SEEDS]
        assert 0.35 * HANGING < np.mean(costs) < 0.7 * HANGING


@pytest.mark.parametrize("seed", FEW_SEEDS)
def test_mppi_beats_ilqr_on_a_small_budget_and_a_large_one(seed):
    assert rerun("MPPI", seed)[1].mean() < rerun("iLQR", seed)[1].mean()
    assert rerun("MPPI", seed, 1_000_000)[1].mean() < rerun("iLQR", seed, 1_000_000)[1].mean()


def test_a_heavier_rod_doubles_the_cost_of_a_well_made_plan():
    right, heavy = [], []
    for seed in FEW_SEEDS:
        controller, costs = rerun("iLQR", seed, 1_000_000)
        right.append(costs)
        heavy.append(total_cost(examine(controller, exam_starts(seed), mass=1.15)))
    assert np.mean(heavy) > 2 * np.mean(right)


def test_mppi_and_gps_are_best_in_the_learners_own_round(lesson):
    best = np.array(lesson.names)[lesson.live.mean(axis=(1, 2)).argsort()[:2]]
    assert set(best) == {"MPPI", "GPS"}


def test_hanging_costs_2400_and_no_torque_can_catch_the_push():
    def lean_back(x, t):
        return -MODEL.max_torque * np.sign(x[:, :1] + x[:, 1:])

    hanging = examine(lambda x, t: np.zeros((1, 1)), np.array([MODEL.hanging]))
    assert total_cost(hanging) == pytest.approx(HANGING)
    pushed = examine(lean_back, np.zeros((2, 2)), push=2)
    assert (np.cos(pushed.states[..., 0]).min(axis=0) < 0).all()


# What the text reads off the stored results


def test_what_each_method_needs_to_get_good():
    cost = {name: np.median(r.costs.mean(axis=-1), axis=0) for name, r in RESULTS.items()}
    assert sorted(cost, key=lambda name: cost[name][0])[:3] == ["MPPI", "GPS", "iLQR"]
    for name in SEARCHES:
        assert cost[name][0] > 0.85 * HANGING and cost[name][1] > 0.7 * HANGING
        assert cost[name][2] == pytest.approx(HANGING / 2, rel=0.15)
    steps = {name: np.median(r.training_steps + r.episode_steps, 0) for name, r in RESULTS.items()}
    assert max(steps["iLQR"][-1], steps["GPS"][-1]) < 0.7 * BUDGETS[-1]
    time = {name: np.median(r.training_time, axis=0) for name, r in RESULTS.items()}
    assert all(time[name][-1] < time["GPS"][0] for name in SEARCHES)


def test_a_wrong_model_hurts_ilqr_most_and_mppi_and_gps_stay_best():
    stressed = np.array([r.stressed.mean(axis=(0, 3)) for r in RESULTS.values()])
    names = np.array(list(RESULTS))
    assert set(names[stressed.argsort(axis=0)[:2]].flat) == {"MPPI", "GPS"}
    assert (names[stressed[:, 1:].argmax(axis=0)] == "iLQR").all()
    right, heavier, _ = RESULTS["iLQR"].stressed[:, :, 0].mean(axis=(0, 2))
    assert heavier > 2 * right


def test_which_differences_are_significant(lesson):
    significant = {pair for pair, (low, high) in lesson.gaps.items() if not low < 0 < high}
    assert significant == {("iLQR", "MPPI"), ("GPS", "MPPI")}
    assert all(lesson.gaps[pair][0] > 0 for pair in significant)
    by_seed = {name: costs.mean(axis=1) for name, costs in lesson.final.items()}
    for name in SEARCHES:
        assert by_seed[name].min() < by_seed["iLQR"].min()
        assert by_seed[name].mean() > by_seed["iLQR"].mean()


def test_wins_and_means_disagree(lesson):
    cem, ilqr = map(lesson.names.index, ("CEM", "iLQR"))
    assert lesson.shares[cem, ilqr] > 1 / 3
    assert lesson.episodes[cem].mean() > 1.5 * lesson.episodes[ilqr].mean()
    assert lesson.episodes[ilqr].max() < HANGING / 2 and lesson.episodes[cem].max() > HANGING


def test_the_front(lesson):
    kept = set(np.array(lesson.names)[lesson.kept])
    assert kept & set(WITH_MODEL) == {"MPPI", "GPS"} and kept & set(SEARCHES)
    assert lesson.names[lesson.points[:, 1].argmin()] == "MPPI"


def test_the_widgets_answers():
    explorer = circumstances()
    assert explorer.still().count("MPPI has the lowest") == 1
    assert explorer.still().count("MPPI takes the least") == 1
    mppi, gps = RESULTS["MPPI"], RESULTS["GPS"]

    def time(r, episodes):
        each = r.planning_time + STEPS * r.control_time
        return np.median((r.training_time + episodes * each)[:, -1])

    assert time(gps, 6) > time(mppi, 6) and time(gps, 7) < time(mppi, 7)
    assert (time(gps, 0), time(mppi, 1)) == pytest.approx((2, 1 / 3), rel=0.1)
    moved = {name: np.diff(r.stressed[:, :2, 0], axis=1).mean() for name, r in RESULTS.items()}
    assert max(moved, key=moved.get) == "iLQR"


# Error bars and promises


def test_resampling_episodes_is_overconfident(lesson):
    assert lesson.covered["whole seeds"] == pytest.approx(0.9, abs=0.04)
    assert lesson.covered["single episodes"] == pytest.approx(0.75, abs=0.05)


def test_the_derived_allocation_lies_at_the_bottom_of_the_measured_curve(lesson):
    assert lesson.best_error == pytest.approx(min(lesson.measured), rel=0.07)
    assert 0.5 < lesson.episode_counts[np.argmin(lesson.measured)] / lesson.best_episodes < 2


def test_the_best_of_many_disappoints_unless_it_is_measured_apart(lesson):
    def gaps(pick):
        return np.array([np.diff(lesson.promised_and_delivered(pick, n))[0] for n in (1, 5, 100)])

    alone, few, many = gaps(lesson.pick_and_promise)
    assert abs(alone) < 7 and 20 < few < many
    assert abs(gaps(lesson.capstone_winner)).max() < 9


# The crane and the challenge


def test_both_methods_leave_less_swing_than_the_baseline(lesson):
    swing = {name: np.abs(run.states[-20:, 1]).max() for name, run in lesson.runs.items()}
    assert max(swing["MPPI"], swing["CMA-ES"]) < 0.6 * swing["trolley only"]
    assert all(abs(run.states[-1, 0] - 2) < 0.2 for run in lesson.runs.values())


def test_solve_beats_the_baseline_of_the_crane(lesson):
    simple = lesson.total_cost(lesson.crane_cost, lesson.runs["trolley only"])
    assert max(lesson.solved.values()) < 0.8 * simple


def test_a_few_lines_of_physics_beat_all_six(capsys):
    scoreboard(define(LESSON, "capstone_policy"))
    assert capsys.readouterr().out.splitlines()[0].startswith("Yours")


def test_the_scoreboard_waits_for_an_unwritten_policy(capsys):
    scoreboard(
        define(LESSON, "capstone_policy", "def capstone_policy(_): raise NotImplementedError")
    )
    assert "scores to beat" in capsys.readouterr().out
