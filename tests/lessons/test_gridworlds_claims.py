"""What the text of 02_gridworlds says of its figures, and its widget."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from course.lessons.gridworlds.deliveries import MAPS, delivery
from course.lessons.gridworlds.solving import best_q
from course.lessons.gridworlds.trials import record_trials
from course.lessons.gridworlds.widgets import SWEEPS, GridPainter
from lib.plots.grids import plot_grid
from lib.systems.gridworld import ACTIONS, GridWorld
from lib.tabular import MDP, greedy_actions, value_iteration
from tests.course.lab import Notebook, running_lab
from tests.lessons.reseeded import variables

LESSON = "02_gridworlds"
WORLD = GridWorld.named("reinforcejs")
GOAL = WORLD.state(5, 5)


@pytest.fixture(scope="module")
def lesson():
    return variables(LESSON, 0, skip=("widget",))


def route(policy, moves):
    states, P = [WORLD.start], WORLD.mdp.dense_transitions()
    for _ in range(moves):
        states.append(P[states[-1], policy[states[-1]].argmax()].argmax())
    return states


def test_from_the_random_policy_to_the_best(lesson):
    assert lesson.P.shape == (88, 4, 88)
    assert np.flatnonzero(lesson.random_values >= 0).tolist() == [GOAL]
    assert (lesson.improved_values >= lesson.random_values).all()
    assert not lesson.R[route(lesson.improved, 100)].any()
    assert route(lesson.best_policy, 17)[16:] == [GOAL, WORLD.start]
    assert lesson.R[route(lesson.best_policy, 17)].min() == 0
    assert_allclose(lesson.best_values, value_iteration(WORLD.mdp, 0.9).values, atol=1e-8)


def test_the_error_is_about_sixty_times_the_change_and_below_the_bound(lesson):
    assert_allclose(lesson.error / lesson.change, 60, rtol=0.1)
    assert (lesson.error < 999 * lesson.change).all()


def test_only_the_explorer_learns_the_map_and_it_pays_in_traps(lesson):
    assert [len(runs) for runs in lesson.agents.values()] == [3, 3]
    for Q, errors, collected in lesson.agents[0.0]:
        assert (Q.max(axis=1) == 0).mean() > 0.3 and collected > 0
        assert errors[-1] == pytest.approx(errors[-5]) and errors[-1] > 0.1
    for Q, _, collected in lesson.agents[0.9]:
        assert_allclose(Q.max(axis=1), lesson.planned, atol=0.01)
        assert collected < 0


@pytest.mark.parametrize("seed", range(5))
def test_a_sweep_contracts_and_neither_it_nor_a_greedy_step_lowers_a_policys_values(lesson, seed):
    rng = np.random.default_rng(seed)
    P, R = rng.dirichlet(np.full(6, 0.2), (6, 3)), rng.normal(size=(6, 3))

    def swept(V):
        return lesson.grid_q(P, R, V, 0.9).max(axis=1)

    for U, V in 5 * rng.normal(size=(50, 2, 6)):
        assert abs(swept(U) - swept(V)).max() <= 0.9 * abs(U - V).max()
    V = lesson.grid_evaluate(P, R, rng.dirichlet(np.ones(3), 6), 0.9)
    improved = lesson.grid_evaluate(P, R, lesson.grid_greedy(lesson.grid_q(P, R, V, 0.9), 0), 0.9)
    best = value_iteration(MDP(P, R), 0.9).values
    assert (swept(V) >= V).all() and (improved >= V).all() and (improved <= best + 1e-7).all()
    assert_allclose(best_q(P, R, 0.9).max(axis=1), best, atol=1e-7)


def test_the_careless_reward_suits_the_hasty_robot_and_keeps_the_patient_one_circling(lesson):
    task = delivery("rooms")
    R = lesson.careless_reward(task.P, task.distance, task.traps)
    assert task.fault(R, "hasty") is None
    solution = value_iteration(MDP(task.P, R, ending=task.world.mdp.ending), 0.99)
    beside_goal = task.distance == 1
    assert_allclose(solution.values[beside_goal], 50, atol=0.5)
    assert (task.P[beside_goal, solution.policy[beside_goal]] @ task.distance == 2).all()


@pytest.mark.parametrize("name", MAPS)
def test_the_maps_are_as_the_task_says_and_the_worked_bonus_changes_no_choice(lesson, name):
    task = delivery(name)
    assert len(task.P) <= 50 and np.isfinite(task.safe_distance[~task.traps]).all()
    unshaped = np.tile(-1.0 - 1000 * task.traps[:, None], 4)
    shaped = lesson.grid_reward(task.P, task.distance, task.traps)
    assert (task.choices(shaped, "patient") == task.choices(unshaped, "patient")).all()


@pytest.mark.parametrize("seed", range(5))
def test_more_of_the_log_helps_only_the_mended_learner(lesson, seed):
    rng = np.random.default_rng(seed)
    log = record_trials(lesson.room_P, lesson.room_R, rows=16_000, rng=rng)

    def error(learner, rows):
        Q = learner(lesson.grid_q_update, log[:rows], lesson.room_R.shape, 0.5, 0.9)
        return abs(Q.max(axis=1) - lesson.room_values).max()

    assert min(error(lesson.colleagues_learner, rows) for rows in (4000, 16_000)) > 0.03
    assert error(lesson.grid_from_log, 16_000) < 1e-6


def test_a_deadline_changes_the_first_move(lesson):
    assert [ACTIONS[a] for a in lesson.plan[[-20, -8], lesson.ledge.start]] == ["up", "right"]


def test_the_written_answer(lesson):
    plain, raised = (value_iteration(MDP(lesson.P, lesson.R + c), 0.9) for c in (0, 2))
    assert_allclose(raised.values, plain.values + 20)
    assert (greedy_actions(raised.q) == greedy_actions(plain.q)).all()
    ending = GridWorld(WORLD.rows, episodic=True, goal_reward=3, trap_reward=1, step_reward=2)
    solution = value_iteration(ending.mdp, 0.9)
    assert_allclose(solution.values[[WORLD.start, GOAL]], [20, 3])


def test_the_widget_answers_its_four_questions():
    painter = GridPainter(WORLD)
    for sweep in range(18):
        painter.step.click()
        assert (painter.sweeps.value, painter.values[WORLD.start] > 0) == (sweep, sweep == 17)
    painter.sweeps.value = SWEEPS
    painter.paint(2, 5)
    assert painter.values[WORLD.start] == pytest.approx(0.9**20 / (1 - 0.9**21))
    painter.reset.click()
    painter.slip.value = 0.5
    blocked = WORLD.mdp.dense_transitions()[np.arange(88), :, np.arange(88)] == 1
    assert painter.world.rows == WORLD.rows and (painter.arrows & blocked).any()
    risks = painter.world.mdp.dense_transitions() @ (WORLD.mdp.rewards[:, 0] < 0)
    pushes = painter.arrows & blocked
    assert (pushes & (risks == 0) & risks.any(axis=1, keepdims=True)).any()
    painter.gamma.value = 0
    assert not painter.arrows.any()


def test_every_row_and_column_of_a_figure_has_its_number():
    ax = plot_grid(WORLD, ax=Figure(figsize=(2.5, 2.5)).subplots())
    assert set(range(10)) <= set(ax.get_xticks()) & set(ax.get_yticks())


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("text", [str(WORLD), "SG", ".."])
def test_every_brush_works_at_both_ends_of_every_slider(text):
    painter = GridPainter(GridWorld.from_text(text))
    for gamma, slip, sweeps in np.ndindex(2, 2, 2):
        painter.gamma.value, painter.slip.value = gamma * painter.gamma.max, slip
        painter.sweeps.value = sweeps * SWEEPS
        for brush in painter.brush.options.values():
            painter.brush.value = brush
            painter.paint(0, gamma)
            painter.paint(0, slip)
            assert np.isfinite(painter.values).all()
            assert str(painter.world).count("S") <= 1
        painter.reset.click()


def test_painting_in_jupyterlab(browser, tmp_path):
    with running_lab(tmp_path) as url:
        notebook = Notebook.open(browser, url, LESSON)
        output = notebook.run("gridworlds-setup", "gridworlds-world", "gridworlds-widget")

        def cell(row, column, shows=""):
            return output.get_by_label(f"row {row}, column {column}: {shows}")

        cell(0, 0, "start 0.22 right down").wait_for()
        column, row = output.locator(".grid-board span").filter(has_text="5").all()
        goal = cell(5, 5).bounding_box()
        assert 0 < column.bounding_box()["x"] - goal["x"] < goal["width"]
        assert 0 < row.bounding_box()["y"] - goal["y"] < goal["height"]
        cell(2, 5).click()
        output.get_by_text("The start is worth 0.137").wait_for()
        output.get_by_role("button", name="trap ×").click()
        cell(0, 2).hover()
        notebook.page.mouse.down()
        cell(0, 3).hover()
        notebook.page.mouse.up()
        cell(0, 4).hover()
        cell(1, 1).press("Enter")
        for row, column, kind in [(0, 2, "trap"), (0, 3, "trap"), (1, 1, "trap"), (0, 4, "floor")]:
            cell(row, column, kind).wait_for()
        output.get_by_role("button", name="Reset map").click()
        cell(0, 0, "start 0.22").wait_for()
        output.get_by_role("button", name="Next sweep").click()
        cell(5, 5, "goal 0.00").wait_for()
