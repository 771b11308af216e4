"""Drive the car to a pose, by MPPI on a model that was learned from noisy measurements."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lib._support import validation
from lib._support.arrays import Array, like, namespace
from lib._support.guards import pure
from lib.models.dynamics import LearnedDynamics, learn_dynamics
from lib.mppi import MPPI
from lib.poses import seen_from, wrap
from lib.simulation import Trajectory, simulate
from lib.systems.car import Car

SENSOR_NOISE = (0.002, 0.002, 0.005, 0.01)  # standard deviations of x, y, heading and speed
CLEARANCE = 0.33  # m, from the middle of the car to an obstacle: its corners and a little more


def drive_at_random(
    car: Car,
    *,
    runs: int = 20,
    steps: int = 150,
    bounds: tuple[Any, Any] | None = None,
    seed: int | None = None,
) -> Trajectory:
    """Runs side by side, (steps + 1, runs, 4), from the origin in all directions.

    Controls are uniform within `bounds`, by default the car's. Each is held for four steps on
    average, which gives the motor time to reach its speed.
    """
    runs, steps = validation.count("runs", runs), validation.count("steps", steps)
    low, high = validation.bounds(car.bounds if bounds is None else bounds, 2)
    rng = np.random.default_rng(seed)
    drawn = torch.tensor(rng.uniform(low, high, (steps + 1, runs, 2)), dtype=torch.float32)
    held = torch.tensor(np.cumsum(rng.random((steps, runs, 2)) < 0.25, axis=0))
    controls = drawn.gather(0, held)
    starts = torch.zeros(runs, 4)
    starts[:, 2] = math.tau * torch.arange(runs) / runs
    return simulate(car.step, lambda _, t: controls[t], starts, steps)


def measure(states: Any, *, seed: int | None = None) -> Tensor:
    """(..., 4) states as sensors report them: with noise, and the heading between -π and π."""
    states = validation.floats("states", states, (..., 4))
    measured = np.random.default_rng(seed).normal(states, SENSOR_NOISE)
    measured[..., 2] = wrap(measured[..., 2])
    return torch.from_numpy(like(measured, states))


def learn_car(car: Car, *, seed: int | None = None) -> LearnedDynamics:
    """A model of the car, from five minutes of random driving."""
    driver, sensors, trainer = map(int, np.random.SeedSequence(seed).generate_state(3))
    log = drive_at_random(car, seed=driver)
    states = measure(log.states, seed=sensors)
    return learn_dynamics(states[:-1], log.controls, states[1:], seed=trainer)


def random_goals(count: int, *, seed: int | None = None) -> Tensor:
    """(count, 3) poses, uniform over the disc of 3 m around the origin and over all headings."""
    area, bearing, heading = np.random.default_rng(seed).random(
        (3, validation.count("count", count))
    )
    place = 3 * np.sqrt(area) * np.exp(1j * math.tau * bearing)
    return torch.tensor(np.c_[place.real, place.imag, wrap(math.tau * heading)]).float()


def pose_cost(states: Array, goal: Any, sideways: float = 3.0) -> Array:
    """A distance from the goal, (...), in which an error across it counts `sideways` times.

    A radian counts as a metre. Unlike its square, a distance keeps pulling near the goal.
    """
    ahead, left, turn = seen_from(goal, states)
    return namespace(ahead).sqrt(ahead**2 + (sideways * left) ** 2 + turn**2)


def obstacle_cost(states: Tensor, obstacles: Any, wheelbase: float) -> Tensor:
    """How deep the car is within the clearance of each (x, y, radius), summed: (...), in m."""
    x, y, heading, _ = states.unbind(-1)
    x, y = x + wheelbase / 2 * heading.cos(), y + wheelbase / 2 * heading.sin()
    depth = torch.zeros_like(x)
    for centre_x, centre_y, radius in obstacles:
        depth += (radius + CLEARANCE - torch.hypot(x - centre_x, y - centre_y)).relu_()
    return depth


def arrived(state: Array, goal: Any) -> bool:
    """Within 0.08 m and 0.2 rad, and under 0.1 m/s: the car then coasts to rest within 0.1 m."""
    ahead, left, turn = seen_from(goal, state)
    return bool(math.hypot(ahead, left) < 0.08 and abs(turn) < 0.2 and abs(state[3]) < 0.1)


def goal_cost(car: Car, goal: Any, obstacles: Any = ()) -> Callable[[Tensor, Tensor], Tensor]:
    """The step cost of parking at (x, y, heading), among (N, 3) circles (x, y, radius)."""
    goal = torch.tensor(validation.floats("goal", goal, (3,)))
    circles = validation.floats("obstacles", obstacles, ("N", 3)).tolist() if len(obstacles) else []
    for *_, radius in circles:
        validation.positive("an obstacle's radius", radius)

    def cost(states: Tensor, _: Tensor) -> Tensor:
        distance = pose_cost(states, goal)
        if not circles:
            return distance
        return distance + 200 * obstacle_cost(states, circles, car.wheelbase)

    return cost


def planner(
    dynamics: Callable[[Tensor, Tensor], Array],
    cost: Callable[[Tensor, Tensor], Array],
    bounds: tuple[Any, Any] | None,
    **settings: Any,
) -> MPPI:
    """MPPI with T = 30 and K = 1,000, tuned for the car. `settings` replace any of its options."""
    tuned: dict[str, Any] = {
        "noise_covariance": torch.tensor([0.4, 0.25]).square().diag(),
        "temperature": 0.2,
        "control_cost_weight": 0.0,
        "smoothing": 15,
        "fill": "repeat",
    }
    return MPPI(dynamics, cost, bounds=bounds, **tuned | settings)


@dataclass(frozen=True)
class Attempt(Trajectory):
    """States (steps + 1, 4) and controls (steps, 2), up to the arrival or the time limit."""

    arrived: bool


def park(
    car: Car,
    controller: MPPI,
    goal: Any,
    *,
    start: Any = Car.parked,
    steps: int = 150,
    stop: Callable[[Tensor, Tensor], Any] = arrived,
) -> Attempt:
    """Let the controller drive the true car until `stop(state, goal)`, for `steps` at most."""
    steps = validation.count("steps", steps)
    goal = torch.tensor(validation.floats("goal", goal, (3,))).float()
    states = [torch.tensor(validation.floats("start", start, (4,))).float()]
    controls = torch.empty(steps, 2)
    while not (done := bool(pure(stop)(states[-1], goal))) and (t := len(states) - 1) < steps:
        controls[t] = controller.act(states[-1])
        states.append(car.step(states[-1], controls[t]))
    return Attempt(torch.stack(states), controls[: len(states) - 1], done)


@dataclass(frozen=True)
class Trial:
    """For each goal: how long the car drove, and how far off it was once it had coasted to rest."""

    seconds: np.ndarray
    distances: np.ndarray  # m
    turns: np.ndarray  # rad


def trial(car: Car, model: LearnedDynamics, goals: Any, *, seed: int | None = None) -> Trial:
    """Park at each of (N, 3) goals from `parked`, planning on the model within its bounds."""
    rng, rows = np.random.default_rng(seed), []
    for goal in validation.floats("goals", goals, ("N", 3)):
        cost = goal_cost(car, goal)
        controller = planner(model.step, cost, model.bounds, seed=int(rng.integers(2**32)))
        attempt = park(car, controller, goal)
        rest = simulate(car.step, lambda *_: (0, 0), attempt.states[-1], 20).states[-1]
        ahead, left, turn = seen_from(goal, rest)
        rows.append((len(attempt.controls) * car.dt, math.hypot(ahead, left), abs(float(turn))))
    return Trial(*np.array(rows).T)
