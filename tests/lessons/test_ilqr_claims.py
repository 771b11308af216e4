"""What the text of 09_ilqr says of its figures and its widgets, whatever the seed."""

import itertools

import matplotlib.pyplot as plt
import numpy as np
import pytest

from course.lessons.ilqr import detour
from course.lessons.ilqr.widgets import gate_tube
from tests.lessons.reseeded import variables
from tests.lessons.support import edited, sources

LESSON = "09_ilqr"


@pytest.fixture(scope="module")
def lesson():
    yield vars(variables(LESSON, 0, skip=("iterations", "gate")))
    plt.close("all")


def test_the_linear_model_holds_for_a_gentle_change_only(lesson):
    names = dict(lesson)
    exec(sources(LESSON)["ilqr-tangent"], names)
    gentle, strong = (
        np.abs(ax.lines[0].get_ydata() - ax.lines[1].get_ydata()) for ax in names["axes"]
    )
    assert gentle.max() < 0.02 and strong.max() > 2


def test_full_steps_fail_and_the_line_search_reaches_the_librarys_answer(lesson):
    assert (np.diff([lesson["total_cost"](*run) for run in lesson["greedy"]]) > 0).all()
    assert (np.diff(lesson["costs"]) < 0).all() and lesson["is_up"](lesson["states"][-1])
    assert np.allclose(lesson["runs"]["your iLQR"][0], lesson["runs"]["lib.ilqr"][0], atol=0.05)
    assert lesson["states"][:, 2].max() > np.pi + 0.5  # it swings the wrong way first


def test_the_answers_about_the_iterations(lesson):
    ends, costs = lesson["all_states"][:, -1], lesson["costs"]
    first, half = np.flatnonzero(np.abs(ends[:, 2]) < 0.5)[0], len(costs) // 2
    assert f"At iteration {first}." in sources(LESSON)["ilqr-iterations-answers"]
    assert lesson["final_cost"](ends[first]) > 10 * lesson["final_cost"](ends[half])
    assert costs[half] - costs[-1] < 0.01 * (costs[0] - costs[half])


def test_the_promise_holds_for_short_steps_and_near_the_end(lesson):
    (promised, real), (late_promise, late_fall) = lesson["falls"].values()
    assert real[1] == pytest.approx(promised[1], rel=0.2) and real[-1] < 0
    assert late_fall[1] == pytest.approx(late_promise[1], rel=0.05) and late_fall[-1] > 0


@pytest.mark.parametrize(("centre", "radius"), detour.PILLARS)
def test_a_fine_stops_the_puck_and_a_slope_takes_it_round_the_nearer_side(lesson, centre, radius):
    stuck = detour.plan(lesson["fine_for_collisions"], centre, radius)
    outcome = detour.measure(stuck, centre, radius)
    assert abs(outcome.clearance) < 0.05 and outcome.miss > 1 and not stuck[:, 1].any()
    path = detour.play(detour.plan(lesson["ilqr_detour"], centre, radius)).states
    assert path[10, 1] * centre[1] < 0


def test_the_rig_swings_up_only_with_the_mended_controller(lesson, capsys):
    for name, words in (("follow_plan", "does not end upright"), ("ilqr_track", "ends upright")):
        lesson["try_on_rig"](lesson[name])
        assert words in capsys.readouterr().out


@pytest.mark.parametrize("seed", range(5))
def test_feedback_survives_the_gusts_and_the_tube_holds_the_samples(lesson, seed):
    exec(edited(LESSON, "ilqr-feedback", "default_rng(SEED)", f"default_rng({seed})"), lesson)
    titles = [ax.get_title().split() for ax in lesson["axes"]]
    open_loop, closed_loop = (int(words[2]) for words in titles)
    assert open_loop < 20 and closed_loop > 95

    starts = np.tile(lesson["states"][0], (2000, 1))
    spread = lesson["q"].sample(lesson["f"], starts, seed=seed).states.std(axis=1)[:, ::2]
    assert np.allclose(spread**2, lesson["S"][:, [0, 2], [0, 2]], rtol=0.2)
    assert (spread.max(axis=0) > 1.5 * spread[-1]).all()


def test_the_controller_fails_from_most_starts_and_from_the_goal(lesson):
    assert 0.05 < lesson["succeeded"].mean() < 0.3
    assert not lesson["is_up"](lesson["from_goal"].states[-1])


def test_the_iterations_widget_draws_each_end(lesson):
    history = (lesson[name] for name in ("all_states", "all_controls", "costs"))
    explorer = lesson["iterations"](*history, 0.05)
    first, slider = bytes(explorer.image.value), explorer.controls["iteration"]
    slider.value = slider.max
    assert bytes(explorer.image.value) != first
    assert f"{lesson['costs'][-1]:.2f}" in explorer.caption.value


@pytest.fixture(scope="module")
def gate():
    return gate_tube()


def drawn_tube(gate, *settings):
    """The mean, and the half-width of the band, at each step."""
    for control, value in zip(gate.controls.values(), settings, strict=True):
        control.value = value
    (ax,) = gate._figure.axes
    times, mean = ax.lines[0].get_data()
    outline = ax.collections[0].get_paths()[0].vertices
    return mean, np.array([outline[outline[:, 0] == t, 1].max() for t in times]) - mean


def test_the_answers_about_the_gate(gate):
    mean, width = drawn_tube(gate, 0.05, 0.01, 2)
    assert np.abs(mean).max() < 0.05 and width[10] < width[20] < width[30]
    (cold_mean, cold), (mean, hot) = (drawn_tube(gate, tau, 100, 2) for tau in (0.001, 0.1))
    assert np.allclose(hot, 10 * cold) and np.allclose(mean, cold_mean) and hot[20] < hot[12]
    assert 25 < drawn_tube(gate, 0.05, 100, 1)[1].argmax() < 45
    assert 15 < drawn_tube(gate, 0.05, 100, 5)[1].argmax() < 35


def test_the_tube_stays_in_its_plot(gate):
    (ax,) = gate._figure.axes
    low, high = ax.get_ylim()
    hottest = 10 ** gate.controls["temperature"].max
    when = gate.controls["gate_time"]
    for price, time in itertools.product((0.01, 1, 1000), (when.min, 3, when.max)):
        mean, width = drawn_tube(gate, hottest, price, time)
        assert low < (mean - width).min() and (mean + width).max() < high
