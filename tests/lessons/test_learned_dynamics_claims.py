"""What the text of 07_learned_dynamics says of its figures, tested on the lesson's own cells."""

import numpy as np
import pytest
import torch

from course.lessons.learned_dynamics import widgets
from course.lessons.learned_dynamics.figures import OUTLINE
from lib.mppi import rollout
from lib.poses import seen_from
from tests.course.lab import Notebook, running_lab
from tests.lessons.reseeded import FEW_SEEDS, variables


@pytest.fixture(scope="module", params=FEW_SEEDS)
def lesson(request):
    return variables("07_learned_dynamics", request.param, skip=("widget", "finale-clip"))


def test_the_law_is_plain_in_the_cars_frame_only(lesson):
    columns = [lesson.inputs[:, 0], lesson.world_changes[:, 0], lesson.targets[:, 0]]
    _, world, own = torch.stack(columns).corrcoef()[0].abs()
    assert world < 0.5 and own > 0.95


def test_the_network_beats_its_sensors(lesson):
    network = (lesson.network(lesson.fresh_inputs) - lesson.true_changes).norm(dim=0)
    assert (network < (lesson.sensed_changes - lesson.true_changes).norm(dim=0) / 2).all()


def test_the_axles_motion_is_recovered_from_the_cameras(lesson):
    true = lesson.car_change(lesson.log.states[:-1], lesson.log.states[1:])[..., :3]
    assert torch.allclose(lesson.axle_changes, true, atol=1e-5)
    assert true[..., 1].abs().max() < 0.004 and lesson.camera_changes[..., 1].abs().max() > 0.02


def test_a_small_bias_in_the_turn_puts_the_car_16_cm_off(lesson):
    state, change = torch.zeros(4), torch.tensor([0.075, 0, 0.005, 0])
    for _ in range(30):
        state = lesson.car_step(lambda _: change, state, torch.zeros(2))
    assert state[1] == pytest.approx(0.16, abs=0.005)


def test_the_five_drives_tell_the_models_apart(lesson):
    assert lesson.misses["Your model"].max() < 0.1
    assert lesson.misses["World's frame"].max() > 3 * lesson.misses["Your model"].max()
    forward, backward, left, right, still = lesson.misses["Timid driver"]
    assert max(forward, left, right) < 0.1
    assert backward > 0.5 and still > 0.15


def test_all_four_goals_are_reached_and_two_need_both_gears(lesson):
    assert all(run.arrived for run in lesson.runs.values())
    for name in ("Sideways", "Turn around"):
        speeds = lesson.runs[name].states[:, 3]
        assert speeds.min() < -0.3 and speeds.max() > 0.3


def test_each_part_earns_its_place(lesson):
    assert lesson.ablations["c = 1"].states[:, :2].norm(dim=-1).max() < 0.2
    assert lesson.ablations["no smoothing"].arrived and lesson.ratio > 1.5
    endless = lesson.ablations["no stopping"]
    assert (endless.states[-20:, :2] - lesson.beside[:2]).norm(dim=-1).max() < 0.08
    assert endless.controls[-20:, 1].diff().abs().mean() > 0.002


def test_plans_hold_within_the_data_only(lesson):
    assert lesson.gaps["Clipped to the data"] < 0.05
    assert lesson.gaps["Clipped to the hardware"] > 0.25


def test_retraining_on_its_own_drives_mends_the_timid_model(lesson):
    assert lesson.parked[0] <= 1 < lesson.parked[1] and lesson.parked[2] == 6
    assert lesson.errors[2].mean() < lesson.errors[0].mean() / 2


def test_how_good_a_model_is_depends_on_who_drives(lesson):
    exploited, at_home, retrained = (drift[-1] for drift in lesson.drifts.values())
    assert exploited > 10 * at_home and exploited > 3 * retrained


def test_the_right_features_extrapolate_and_the_network_does_not(lesson):
    real, features, network = lesson.turns.values()
    assert (features - real).norm() < 0.05 * real.norm()
    assert (network - real).norm() > 0.5 * real.norm()


def test_the_colleagues_model_fails_only_on_a_log_unlike_its_data(lesson):
    on_random, on_timid = lesson.colleagues_errors
    assert on_random < 8 and on_timid > 40
    assert max(lesson.mended_errors) < 4


def test_the_widgets_samples_reverse_to_a_goal_behind(lesson):
    lot = widgets.ParkingLot(lesson.model, lesson.car.bounds)
    lot.goal = [-3.8, -1, 0]
    ends = lot.controller.last_update.states[-1, :, 0]
    assert (ends < widgets.START[0]).float().mean() > 0.9
    assert rollout(lesson.model, lot.state, lot.controller.plan[:, None])[-1, 0, 0] < -2.7


def test_the_widget_misses_an_obstacle_dropped_half_a_metre_ahead(lesson):
    lot = widgets.ParkingLot(lesson.model, lesson.car.bounds)
    lot.obstacles, lot.driving = [], True
    for _ in range(15):
        lot.step()
    x, y, heading, speed = lot.state
    nose, radius = 0.44, 0.25
    reach = nose + 0.5 + radius
    lot.obstacles = [[float(x + reach * heading.cos()), float(y + reach * heading.sin()), radius]]
    assert speed > 0.6
    bodywork = np.linspace(OUTLINE, np.roll(OUTLINE, 1, axis=0), 20)
    for _ in range(40):
        lot.step()
        centre = seen_from(lot.state, np.array([*lot.obstacles[0][:2], 0]))[:2]
        assert np.linalg.norm(bodywork - centre, axis=-1).min() > radius


def test_the_widget_parks_past_its_obstacle_and_stops_short_of_one_dead_ahead(lesson, monkeypatch):
    monkeypatch.setattr(widgets, "PATIENCE", 100)
    lot = widgets.ParkingLot(lesson.model, lesson.car.bounds)

    def drive():
        while not lot.frame["resting"]:
            lot.step()
        return lot.frame["caption"]

    assert drive().startswith("Parked")
    lot.goal, lot.obstacles = [1.5, -1, 0], [[-0.5, -1, 0.25]]
    lot.reset()
    assert drive().startswith("Gave up") and -2 < lot.state[0] < -1


def test_dragging_and_driving_in_jupyterlab(browser, tmp_path):
    with running_lab(tmp_path) as url:
        notebook = Notebook.open(browser, url, "07_learned_dynamics")
        notebook.write("learned_dynamics-widget", "ParkingLot(Car().step, Car().bounds)")
        output = notebook.run("learned_dynamics-setup", "learned_dynamics-widget")
        lot, obstacles = output.get_by_label("Parking lot"), output.locator(".obstacles circle")
        lot.click(position={"x": 650, "y": 400})
        obstacles.nth(1).click()
        obstacles.nth(1).wait_for(state="detached")
        output.locator(".goal rect").drag_to(lot, target_position={"x": 240, "y": 315})
        output.get_by_role("button", name="Clear obstacles").click()
        output.get_by_role("button", name="Drive").click()
        output.get_by_text("Parked.").wait_for()
        car = output.locator(".car").get_attribute("transform")
        x, y = map(float, car.split("(")[1].split(")")[0].split(","))
        assert (x, y) == pytest.approx((-1.5, -1), abs=0.15)
