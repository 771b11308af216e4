"""What the text of 13_capstone says of the stored results, and of the crane on five seeds."""

import numpy as np
import pytest

from course.lessons.capstone.widgets import scoreboard
from lib.tasks.contest.results import load_results
from tests.lessons.reseeded import variables
from tests.lessons.support import define

LESSON, RESULTS = "13_capstone", load_results()
SEARCHES, WITH_MODEL = ("CEM", "CMA-ES", "PI²"), ("MPPI", "iLQR", "GPS")
SKIP = ("first", "stress", "widget", "live", "finale", "crane-clip", "scoreboard")


@pytest.fixture(scope="module", params=range(5))
def lesson(request):
    return variables(LESSON, request.param, skip=SKIP)


def test_what_each_method_needs_to_get_good():
    cost = {name: np.median(r.costs.mean(axis=-1), axis=0) for name, r in RESULTS.items()}
    assert cost["MPPI"][0] < 700
    assert all(cost[name][0] < 1000 for name in ("iLQR", "GPS"))
    assert all(cost[name][1] > 1500 and cost[name][2] < 1300 for name in SEARCHES)
    time = {name: np.median(r.training_time[:, -1]) for name, r in RESULTS.items()}
    assert all(time[name] < time["GPS"] for name in SEARCHES)


def test_a_wrong_model_hurts_ilqr_most_and_mppi_and_gps_stay_best():
    stressed = np.array([r.stressed.mean(axis=(0, 3)) for r in RESULTS.values()])
    names = np.array(list(RESULTS))
    assert set(names[stressed.argsort(axis=0)[:2]].flat) == {"MPPI", "GPS"}
    assert (names[stressed[:, 1:].argmax(axis=0)] == "iLQR").all()


def test_which_intervals_overlap(lesson):
    def overlap(a, b):
        (lows, highs) = np.transpose([lesson.intervals[a], lesson.intervals[b]])
        return lows.max() < highs.min()

    assert not any(overlap("MPPI", name) for name in ("iLQR", *SEARCHES))
    assert overlap("CEM", "CMA-ES") and overlap("GPS", "iLQR")
    best = {name: costs.mean(axis=1).min() for name, costs in lesson.final.items()}
    assert all(best[name] < best["iLQR"] for name in SEARCHES)


def test_wins_and_means_disagree(lesson):
    cem, ilqr = map(lesson.names.index, ("CEM", "iLQR"))
    assert lesson.shares[cem, ilqr] > 1 / 3
    assert lesson.episodes[cem].mean() > 1.5 * lesson.episodes[ilqr].mean()
    assert lesson.episodes[ilqr].max() < 1200 and lesson.episodes[cem].max() > 2400


def test_the_front(lesson):
    kept = set(np.array(lesson.names)[lesson.kept])
    assert kept & set(WITH_MODEL) == {"MPPI", "GPS"} and kept & set(SEARCHES)


def test_both_methods_stop_the_cranes_swing(lesson):
    swing = {name: np.abs(run.states[-20:, 1]).max() for name, run in lesson.runs.items()}
    assert max(swing["MPPI"], swing["CMA-ES"]) < 0.6 * swing["trolley only"]
    assert all(abs(run.states[-1, 0] - 2) < 0.2 for run in lesson.runs.values())


def test_solve_beats_the_simple_controller_of_the_crane(lesson):
    simple = lesson.total_cost(lesson.crane_cost, lesson.runs["trolley only"])
    assert max(lesson.solved.values()) < 0.8 * simple


def test_a_few_lines_of_physics_are_a_strong_contender(capsys):
    scoreboard(define(LESSON, "capstone_policy"))
    assert capsys.readouterr().out.splitlines()[0].startswith("Yours")


def test_the_scoreboard_waits_for_an_unwritten_policy(capsys):
    scoreboard(
        define(LESSON, "capstone_policy", "def capstone_policy(_): raise NotImplementedError")
    )
    assert "scores to beat" in capsys.readouterr().out
