"""The exercises of 07_learned_dynamics."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from course.checks.cases import tensor
from course.checks.compare import as_arrays, matches, need_shape
from course.checks.exercise import Case, Exercise, Wrong
from lib._support.arrays import like
from lib.models.dynamics import advance, change, features
from lib.poses import seen_from, wrap
from lib.simulation import simulate
from lib.systems.car import Car
from lib.tasks import parking

LIBRARY = ("lib.poses", "lib.models.dynamics", "lib.tasks.parking")
BATCHES = ((), (4,), (4, 4), (3, 7))
NORTH, ALMOST_WEST = math.pi / 2, math.pi - 0.1
X, Y, HEADING, SPEED = range(4)


def random_states(rng: np.random.Generator, batch: tuple[int, ...]) -> Tensor:
    return tensor(rng.uniform(-1, 1, (*batch, 4)) * (3, 3, math.pi, 0.75))


def replaced(vectors: Tensor, index: int | slice, values: Any) -> Tensor:
    result = vectors.clone()
    result[..., index] = values
    return result


# car_change


def change_visible() -> Iterator[Case]:
    yield {"states": tensor([1, 2, NORTH, 0.5]), "next_states": tensor([0.5, 4, 2, 0.75])}
    yield {
        "states": tensor([[0, 0, ALMOST_WEST, 0.5], [0, 0, -ALMOST_WEST, 0.5]]),
        "next_states": tensor([[-1, 0, -ALMOST_WEST, 0.5], [-1, 0, ALMOST_WEST, 0.5]]),
    }


def change_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for batch in BATCHES:
        states = random_states(rng, batch)
        moved = states + random_states(rng, batch) / 2
        yield {"states": states, "next_states": replaced(moved, HEADING, wrap(moved[..., HEADING]))}


def change_along(heading: Any, states: Tensor, next_states: Tensor) -> Tensor:
    """The change, with its displacement seen along another heading than the car's."""
    displacement = change(replaced(states, HEADING, heading), next_states)[..., :2]
    return replaced(change(states, next_states), slice(2), displacement)


change_judge = matches(
    change,
    {
        "The displacement is still in the world's frame. Turn it into the car's.": (
            lambda **case: change_along(0, **case)
        ),
        "The displacement is turned the wrong way: check the signs of the sines.": (
            lambda **case: change_along(-case["states"][..., HEADING], **case)
        ),
        "The frame is that of the next state. Use the heading before the step.": (
            lambda **case: change_along(case["next_states"][..., HEADING], **case)
        ),
        "The turn is not wrapped: from π - 0.1 to -π + 0.1 is a turn of 0.2 rad.": (
            lambda states, next_states: replaced(
                change(states, next_states), HEADING, (next_states - states)[..., HEADING]
            )
        ),
        "The turn is wrapped to 0 … 2π. A right turn must come out negative.": (
            lambda **case: replaced(c := change(**case), HEADING, c[..., HEADING] % math.tau)
        ),
        "The last number is the next speed. Return the change of speed.": (
            lambda **case: replaced(change(**case), SPEED, case["next_states"][..., SPEED])
        ),
    },
    otherwise="The last axis must hold ahead, left, turn and change of speed, in that order.",
)


# car_step


def simple_network(inputs: Tensor) -> Tensor:
    """predict(v, a, b) = (a, v, b, a - v)"""
    return torch.as_tensor(inputs).double() @ tensor([[0, 1, 0, -1], [1, 0, 0, 1], [0, 0, 1, 0]])


def step_visible() -> Iterator[Case]:
    state, control = tensor([1, 2, NORTH, 0.5]), tensor([2, 0.25])
    yield {"predict": simple_network, "states": state, "controls": control}


def step_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for batch in BATCHES:
        weights = tensor(rng.normal(size=(3, 4)))

        def predict(inputs: Tensor, weights: Tensor = weights) -> Tensor:
            """A network from (..., 3) to (..., 4)"""
            return torch.tanh(like(inputs, weights) @ weights + 0.5)

        controls = tensor(rng.uniform(-1, 1, (*batch, 2)))
        yield {"predict": predict, "states": random_states(rng, batch), "controls": controls}


def step(
    predict: Callable[[Tensor], Tensor],
    states: Tensor,
    controls: Tensor,
    along: Callable[[Tensor, Tensor], Any] = lambda heading, turn: heading,
) -> Tensor:
    changes = predict(features(states, controls))
    heading = along(states[..., HEADING], changes[..., HEADING])
    moved = advance(replaced(states, HEADING, heading), changes)
    return replaced(moved, HEADING, (states + changes)[..., HEADING])


step_match = matches(
    step,
    {
        "Ahead and left are added to x and y as they are. Turn them into the world's frame.": (
            lambda **case: step(**case, along=lambda heading, turn: 0)
        ),
        "The displacement is turned the wrong way. This must undo the rotation of exercise 1.": (
            lambda **case: step(**case, along=lambda heading, turn: -heading)
        ),
        "The displacement is turned by the new heading. Use the one before the step.": (
            lambda **case: step(**case, along=torch.add)
        ),
        "The network's inputs are in the wrong order: the speed comes first, then the control.": (
            lambda predict, **case: step(lambda inputs: predict(inputs.roll(-1, -1)), **case)
        ),
        "The network's last output is a change of speed. Add it to the speed.": (
            lambda **c: replaced(x := step(**c), SPEED, (x - c["states"])[..., SPEED])
        ),
        "This is only the change. Add it to the state.": (
            lambda **case: step(**case) - case["states"]
        ),
    },
    otherwise="The last axis must hold the next x, y, heading and speed. Check each sine's sign.",
)


def step_judge(case: Case, result: Any) -> None:
    """A heading is right whatever whole turns it includes."""
    (got,), expected = as_arrays(result), step(**case).numpy()
    if got.shape == expected.shape:
        turns = np.round((got - expected)[..., HEADING] / math.tau)
        unwound = got - math.tau * turns[..., None] * np.eye(4)[HEADING]
        if np.allclose(unwound[..., HEADING], expected[..., HEADING], atol=1e-3):
            got = unwound
    step_match(case, got)


# car_test_drives

# The signs of speed and steering: forward, backward, left, right, still.
MANOEUVRES = tensor([[1, 0], [-1, 0], [1, 1], [1, -1], [0, 0]])


def simple_car(states: Tensor, controls: Tensor) -> Tensor:
    """f(x, u) = x + (u[0], 0, u[1], 0)"""
    effect = tensor([[1, 0, 0, 0], [0, 0, 1, 0]])
    return like(states, effect) + like(controls, effect) @ effect


def drives_visible() -> Iterator[Case]:
    start = tensor([10, 0, 0, 0])
    yield {"dynamics": simple_car, "start": start, "speed": 2.0, "steering": 0.25, "steps": 3}


def drives_hidden(rng: np.random.Generator) -> Iterator[Case]:
    def dynamics(states: Tensor, controls: Tensor) -> Tensor:
        """A car on a slope, which creeps along x"""
        return Car(dt=0.5).step(states, controls) + like([0.1, 0, 0, 0], states)

    for steps in (1, 5, 12):
        speed, steering = rng.uniform(0.5, 0.75), rng.uniform(0.2, 0.34)
        yield {
            "dynamics": dynamics,
            "start": random_states(rng, ()),
            "speed": speed,
            "steering": steering,
            "steps": steps,
        }


def drives(
    dynamics: Callable[..., Tensor],
    start: Tensor,
    speed: float,
    steering: float,
    steps: int,
    signs: Tensor = MANOEUVRES,
) -> Tensor:
    controls = signs * tensor([speed, steering])
    return simulate(dynamics, lambda *_: controls, start.expand(5, 4), steps).states


drives_judge = matches(
    drives,
    {
        "Left and right are swapped: positive steering turns left.": (
            lambda **case: drives(**case, signs=MANOEUVRES[[0, 1, 3, 2, 4]])
        ),
        "The turns have no speed. A car cannot turn on the spot: drive forward while steering.": (
            lambda **case: drives(**case, signs=tensor([[1, 0], [-1, 0], [0, 1], [0, -1], [0, 0]]))
        ),
        "The start is missing: the result has one row more than there are steps.": (
            lambda **case: drives(**case)[1:]
        ),
        "Time and tests are swapped: stack the steps along axis 0.": (
            lambda **case: drives(**case).transpose(0, 1)
        ),
        "Every step begins at the start again. Feed each prediction into the next step.": (
            lambda steps, **case: drives(**case, steps=1)[[0] + [1] * steps]
        ),
    },
    otherwise="Hold each control throughout, in the order forward, backward, left, right, still.",
)


# car_cost


def cost_visible() -> Iterator[Case]:
    states = tensor([[1, 4, NORTH, 0], [2, 2, NORTH, 0.5], [1, 3, 0, 0], [1, 2, NORTH, 0]])
    yield {"states": states, "goal": tensor([1, 2, NORTH]), "sideways": 3.0}
    states = tensor([[0, 0, -ALMOST_WEST, 0]])
    yield {"states": states, "goal": tensor([0, 0, ALMOST_WEST]), "sideways": 3.0}


def cost_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for batch in BATCHES:
        states = random_states(rng, batch)
        states[..., HEADING] += math.tau * tensor(rng.integers(-3, 4, batch))
        yield {"states": states, "goal": random_states(rng, ())[:3], "sideways": rng.uniform(4, 6)}


def cost_along(heading: Any, states: Tensor, goal: Tensor, sideways: float) -> Tensor:
    """The cost, with ahead and left measured along another heading than the goal's."""
    frames = replaced(goal.expand(*states.shape[:-1], 3), HEADING, heading)
    turned = replaced(states, HEADING, states[..., HEADING] - goal[HEADING] + heading)
    return parking.pose_cost(turned, frames, sideways)


def cost_unwrapped(states: Tensor, goal: Tensor, sideways: float) -> Tensor:
    aligned = parking.pose_cost(replaced(states, HEADING, goal[HEADING]), goal, sideways)
    return aligned.hypot(states[..., HEADING] - goal[HEADING])


cost_judge = matches(
    parking.pose_cost,
    {
        "The square root is missing.": lambda **case: parking.pose_cost(**case) ** 2,
        "`sideways` is not used.": lambda states, goal, sideways: parking.pose_cost(
            states, goal, 1
        ),
        "`sideways` multiplies the squared error. Multiply first, then square.": (
            lambda states, goal, sideways: parking.pose_cost(states, goal, math.sqrt(sideways))
        ),
        "The errors are along the world's axes. Sideways means across the goal's heading.": (
            lambda **case: cost_along(0, **case)
        ),
        "The errors are in the car's frame. Here the frame is the goal's.": (
            lambda **case: cost_along(case["states"][..., HEADING], **case)
        ),
        "The error in heading is not wrapped: π - 0.1 and -π + 0.1 are 0.2 rad apart.": (
            cost_unwrapped
        ),
    },
    otherwise="Check the rotation's signs, and that headings of any number of turns are wrapped.",
)


# car_arrived: every state is a clear pass, or misses one condition clearly

# (x, y, heading, speed) less the goal
NEAR_MISSES = tensor([
    [0.05, 0, 0.1, 0.05], [0.07, 0.07, 0, 0], [0, 0, 0.3, 0], [0, 0, -0.3, 0],
    [0, 0, 0, 0.2], [0, 0, 0, -0.2], [0, 0, 0.1 - math.tau, 0],
])  # fmt: skip


def arrived_visible() -> Iterator[Case]:
    yield {"states": NEAR_MISSES + tensor([1, 2, 3.1, 0]), "goal": tensor([1, 2, 3.1])}


def arrived_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for batch in (*BATCHES, (200,)):
        goal = replaced(random_states(rng, ()), SPEED, 0)
        limits = rng.choice([0.2, 0.95, 0.95, 1.05], (3, *batch)) * rng.choice([-1, 1], (3, *batch))
        place = 0.08 * limits[0] * np.exp(1j * rng.uniform(0, math.tau, batch))
        turn = 0.2 * limits[1] + math.tau * rng.integers(-2, 3, batch)
        errors = tensor(np.stack([place.real, place.imag, turn, 0.1 * limits[2]], axis=-1))
        yield {"states": goal + errors, "goal": goal[:3]}


def arrived(states: Tensor, goal: Tensor, **ways: Callable[[Tensor], Tensor]) -> Tensor:
    """`ways` replaces how the distance, the turn or the speed is measured."""
    distance = ways.get("distance", lambda errors: errors.norm(dim=-1))(states[..., :2] - goal[:2])
    turn = ways.get("turn", lambda error: wrap(error).abs())(states[..., HEADING] - goal[HEADING])
    return (distance < 0.08) & (turn < 0.2) & (ways.get("speed", abs)(states[..., SPEED]) < 0.1)


arrived_judge = matches(
    arrived,
    {
        "The speed is not tested, so a car that rushes through the goal counts as parked.": (
            lambda **case: arrived(**case, speed=torch.zeros_like)
        ),
        "A car that reverses fast counts as slow: test the size of the speed.": (
            lambda **case: arrived(**case, speed=torch.positive)
        ),
        "The error in heading is not wrapped.": lambda **case: arrived(**case, turn=abs),
        "Any error to the right passes: test the size of the error in heading.": (
            lambda **case: arrived(**case, turn=wrap)
        ),
        "The limit applies to the distance itself, not to its square or to x and y apart.": (
            lambda **case: arrived(**case, distance=lambda errors: errors.square().sum(dim=-1))
        ),
    },
    otherwise="All three must hold: under 0.08 m away, under 0.2 rad off, and under 0.1 m/s.",
)


# car_drift: the model errs by a known amount at each step, so its drift needs no rollout


def biased(states: Tensor, controls: Tensor) -> Tensor:
    """f(x, u) = x + (1 + u[0], u[1], 1, 0), where the log follows x + (1, 0, 0, 0)"""
    effect = tensor([[1, 0, 0, 0], [0, 1, 0, 0]])
    return like(states, effect) + like(controls, effect) @ effect + tensor([1, 0, 1, 0])


def drift_case(controls: Any, horizon: int) -> Case:
    states = torch.arange(len(controls) + 1)[:, None] * tensor([1, 0, 0, 0])
    return {"dynamics": biased, "states": states, "controls": tensor(controls), "horizon": horizon}


def drift_visible() -> Iterator[Case]:
    yield drift_case([[3, 4], [9, 1], [0, 11]], 2)


def drift_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for steps, horizon in ((4, 1), (5, 5), (8, 4), (40, 30)):
        yield drift_case(rng.uniform(-1, 2, (steps, 2)), horizon)


def drift_errors(controls: Tensor, horizon: int, **_: Any) -> Tensor:
    """(starts, 2, horizon). The error of `biased` is the sum of the controls since its start."""
    return controls.unfold(0, horizon, 1).cumsum(dim=-1)


def drift_distances(**case: Any) -> Tensor:
    return drift_errors(**case).norm(dim=1)


drift_judge = matches(
    lambda **case: drift_distances(**case).mean(dim=0),
    {
        "Each step starts from the log again. Feed the model its own predictions.": (
            lambda controls, horizon, **_: controls.unfold(0, horizon, 1).norm(dim=1).mean(dim=0)
        ),
        "Only the first start is used. Average over all that have `horizon` steps after them.": (
            lambda **case: drift_distances(**case)[0]
        ),
        "The last start is missing: t = N - horizon still has enough steps after it.": (
            lambda **case: drift_distances(**case)[:-1].mean(dim=0)
        ),
        "The errors are averaged as vectors, so they can cancel. Take each distance first.": (
            lambda **case: drift_errors(**case).mean(dim=0).norm(dim=0)
        ),
        "The heading and the speed are counted too. Compare only the positions.": (
            lambda **c: drift_distances(**c).hypot(1.0 + torch.arange(c["horizon"])).mean(dim=0)
        ),
    },
    otherwise="From the start t, step h uses controls[t + h], and aims at states[t + h + 1].",
)


# All together

START, GOAL = (2.0, 1.0, math.pi - 0.2, 0.0), (1.2, 1.0, -math.pi + 0.2)


def learn_and_park(*functions: Callable[..., Any], seed: int) -> Tensor:
    """The lesson in small, with least squares in place of the network."""
    change_of, step_with, cost_of, has_arrived = functions
    car, goal = Car(), torch.tensor(GOAL)
    log = parking.drive_at_random(car, runs=50, steps=10, seed=seed)

    def terms(inputs: Tensor) -> Tensor:
        inputs = like(inputs, goal)
        return torch.cat([inputs, inputs[..., :2] * inputs[..., 2:]], dim=-1)

    targets = like(change_of(log.states[:-1].clone(), log.states[1:].clone()), goal)
    known = terms(features(log.states[:-1], log.controls)).flatten(0, 1)
    weights = known.pinverse() @ targets.reshape(-1, 4)
    controller = parking.planner(
        lambda x, u: step_with(lambda inputs: terms(inputs) @ weights, x, u),
        lambda x, _: cost_of(x, goal, 3.0),
        car.bounds, horizon=12, samples=200, smoothing=None, temperature=0.05, seed=seed,
    )  # fmt: skip
    attempt = parking.park(car, controller, goal, start=START, steps=40, stop=has_arrived)
    return torch.cat([attempt.states[-1], torch.tensor([attempt.arrived])])


def together_judge(case: Case, result: Any) -> None:
    (outcome,) = as_arrays(result)
    need_shape("the result", outcome, (5,))
    ahead, left, turn = seen_from(GOAL, outcome)
    miss = math.hypot(ahead, left)
    if not (outcome[-1] and miss < 0.1 and abs(turn) < 0.25):
        raise Wrong(
            f"Run together, your functions do not park the car: it ends {miss:.2f}"
            f" m and {abs(turn):.2f} rad from the goal. If each passes alone, look for a size that "
            "is written into one, or a value kept from an earlier call."
        )


EXERCISES = (
    Exercise("car_change", change_visible, change_hidden, change_judge, LIBRARY, reference=change),
    Exercise("car_step", step_visible, step_hidden, step_judge, LIBRARY, reference=step),
    Exercise("car_test_drives", drives_visible, drives_hidden, drives_judge, reference=drives),
    Exercise(
        "car_cost", cost_visible, cost_hidden, cost_judge, LIBRARY,
        reference=parking.pose_cost,
    ),
    Exercise(
        "car_arrived", arrived_visible, arrived_hidden, arrived_judge, LIBRARY,
        reference=arrived,
    ),
    Exercise(
        "car_together", lambda: [{"seed": 0}], lambda _: [], together_judge, call=learn_and_park,
        uses=("car_change", "car_step", "car_cost", "car_arrived"),
    ),
    Exercise("car_drift", drift_visible, drift_hidden, drift_judge),
)  # fmt: skip
