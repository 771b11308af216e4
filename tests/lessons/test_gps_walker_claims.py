"""What 12_gps_walker says, on a seed other than its own, and its widget."""

import json
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import results
from course.lessons.gps_walker.widgets import Playground
from lib.gps import Settings, load_policy
from lib.tasks import Training
from tests.lessons.reseeded import variables


@pytest.fixture(scope="module")
def lesson():
    return variables("12_gps_walker", seed=1, skip=("widget",))


def test_finite_differences_are_zero_or_enormous_where_the_sampled_slope_is_useful(lesson):
    above_the_cliff = np.flatnonzero((lesson.gaps[:, 0] > 1.3) & (lesson.gaps[:, 0] < 2))
    assert np.abs(lesson.derivatives[above_the_cliff]).max() < 1e-6
    assert np.abs(lesson.derivatives[40]) > 1000
    sampled = np.ravel(lesson.sampled)
    assert sampled[above_the_cliff // 2].max() < -0.1
    assert np.abs(np.diff(sampled)).max() < 0.05


def test_the_learners_walker_trains_and_lifts_its_feet_but_falls_on_hills(lesson):
    first, *_, last = lesson.training.history
    assert 0.1 < last.divergence < first.divergence / 3
    assert lesson.score.passed
    assert (lesson.clearances.max(axis=0) > 0.1).all()
    assert -0.03 < lesson.clearances.min() < -0.005
    assert lesson.stumble.fell and not lesson.climb.fell and not lesson.shoved.fell


def test_the_map(lesson):
    size, flat, pushed = np.abs(lesson.forces), *lesson.survived.values()
    assert 0.55 < flat[(size >= 300) & (size <= 500)].mean() < 0.8
    assert pushed[size <= 500].mean() > 0.95
    assert pushed[(size >= 600) & (size <= 700)].mean() > 0.7
    assert 0.3 < pushed[size >= 1000].mean() < 0.9


def test_what_it_says_of_the_baselines(lesson):
    def rate(task, method, exam):
        return lesson.first_seed[task, method]["exams"][exam]["rate"]

    def passing(units, method):
        key = ("walker", units, method)
        runs = [r for r in lesson.results if (r["task"], r["units"], r["method"]) == key]
        return np.mean([run["exams"]["walker"]["passed"] for run in runs])

    assert rate("walker", "gps", "walker-terrain") < 0.1
    assert rate("walker-pushes", "gps", "walker-terrain") > 0.9
    assert rate("walker", "clone-samples", "walker-pushes") > rate("walker", "gps", "walker-pushes")
    assert passing(64, "gps") == passing(64, "clone-samples") == 1
    assert passing(64, "clone-mean") < 0.25
    for method in ("clone-mean", "clone-samples", "dagger"):
        assert rate("walker-rough", method, "walker-rough") < 0.8
    assert rate("walker-rough", "gps", "walker-rough") > 0.9
    assert passing(12, "gps") > passing(12, "clone-samples")
    forces = np.abs(lesson.first_seed["walker-pushes", "gps"]["pushes"])[:, 1]
    assert 130 < len(forces) < 170 and forces.max() <= 550


def test_training_runs_on_the_learners_cost(lesson):
    task = replace(lesson.task, trajectories=1, horizon=3, settings=Settings(fit_steps=1))
    namespace, costs = lesson.residuals.__globals__, []
    right = namespace["walker_foot_residuals"]
    for function in (lambda *arguments: 10 + right(*arguments), right):
        namespace["walker_foot_residuals"] = function
        (training := Training(task)).step()
        costs.append(training.history[0].cost)
    assert costs[0] > 10 * costs[1]


def test_each_control_of_the_playground_reaches_the_simulation():
    widget = Playground({name: load_policy(name) for name in ("walker-rough", "walker")})
    assert "still up" in widget.caption.value
    first = widget.player.svg
    widget.force.value = 100
    for control in (widget.force, widget.time, *widget.slopes):
        usual, clips = control.value, set()
        for end in (control.min, control.max):
            control.value = end
            clips.add(widget.player.svg)
        control.value = usual
        assert len(clips) == 2, control.description
    widget.force.value = 0
    assert widget.player.svg == first
    widget.policy.value, widget.force.value = "walker", 1500
    assert "falls" in widget.caption.value


def test_the_results_page_shows_the_data():
    page, data = results.PAGE.read_text(encoding="utf-8"), json.loads(results.DATA.read_bytes())
    assert results.filled(page, data) == page != results.filled(page, data[1:])
    assert all(any(run.matches(result) for run in results.planned()) for result in data)
