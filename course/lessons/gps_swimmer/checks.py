"""The exercises of 11_gps_swimmer."""

import copy
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from course.checks.compare import as_arrays, close, matches, need_shape, recorded
from course.checks.display import show
from course.checks.exercise import Case, Exercise, Wrong
from lib.gps import Policy, load_policy
from lib.systems.mujoco_system import MujocoSystem
from lib.systems.swimmer import Swimmer
from lib.tasks import swimming

LIBRARY = ("lib.systems", "lib.simulation", "lib.tasks", "lib.gps", "lib.models")
SWIMMER = Swimmer(threads=1)
MOVING = np.array([2.0, 1.0, 0.3, 0.6, -0.3, 0.5, -0.2, 0.4, 1.0, -2.0])

Function = Callable[..., Any]


def random_states(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """With no entry so small that a mistake in it would go unseen."""
    return rng.uniform(0.3, 0.8, (*shape, 10)) * rng.choice([-1, 1], (*shape, 10))


# swimmer_run


def wriggle(state: np.ndarray, t: int) -> np.ndarray:
    """[cos(t), -0.5] - state[3:5]"""
    return np.array([np.cos(t), -0.5]) - np.asarray(state)[3:5]


def run_visible() -> Iterator[Case]:
    yield {"policy": wriggle, "start": MOVING, "steps": 2, "substeps": 3}


def run_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for steps, substeps in ((1, 2), (7, 1), (4, 2)):
        yield {"policy": wriggle, "start": random_states(rng), "steps": steps, "substeps": substeps}


def run(model: Any, policy: Function, start: Any, steps: int, substeps: int) -> np.ndarray:
    return MujocoSystem(model, substeps=substeps, threads=1).simulate(policy, start, steps).states


def on_the_swimmer(function: Function, **case: Any) -> Any:
    return function(copy.copy(SWIMMER.model), *case.values())


def swim(**case: Any) -> np.ndarray:
    return run(SWIMMER.model, **case)


def from_rest(start: np.ndarray, **case: Any) -> np.ndarray:
    return swim(start=start * (np.arange(10) < 5), **case)


run_judge = matches(
    swim,
    {
        "The start is missing: there are steps + 1 states, with the start first.": (
            lambda **case: swim(**case)[1:]
        ),
        "The last state is missing: record one more after the last step.": (
            lambda **case: swim(**case)[:-1]
        ),
        "Each control lasts for one step of the physics. Hold it for `substeps` of them.": (
            lambda substeps, **case: swim(substeps=1, **case)
        ),
        "The motors get no control: write it into `data.ctrl`.": (
            lambda policy, **case: swim(policy=lambda x, t: np.zeros(2), **case)
        ),
        "The policy always sees the start. Give it the latest state.": (
            lambda policy, **case: swim(policy=lambda x, t: policy(case["start"], t), **case)
        ),
        "The start's velocities are lost: they go into `data.qvel`.": from_rest,
        "The start's velocities are recorded, but never put into `data.qvel`.": (
            lambda **case: np.vstack([case["start"], from_rest(**case)[1:]])
        ),
    },
    otherwise="Load the start into one MjData. At each t = 0, 1, ..., set the control, step, and "
    "record a copy of qpos and qvel.",
)


# swimmer_stroke: judged by how it swims

STROKE_STEPS, MEASURED_STEPS = 600, 200
FAST_ENOUGH, STRAIGHT_ENOUGH = 0.3, 20  # m/s and degrees


def swims_visible() -> Iterator[Case]:
    yield {"turned_by": 0.0}


def steers_visible() -> Iterator[Case]:
    yield from ({"turned_by": angle} for angle in (0.7, -0.7))


def swim_with(stroke: Function, turned_by: float) -> Any:
    """The measured states, or the first result that is not a pair of controls."""
    x = SWIMMER.start
    x[2] += turned_by
    states = []
    for _ in range(STROKE_STEPS):
        result = stroke(float(SWIMMER.heading(x)), x[3:5].copy(), x[8:].copy())
        controls = np.asarray(result)
        if controls.shape != (2,) or controls.dtype.kind not in "fi" or np.isnan(controls).any():
            return result
        states.append(x := SWIMMER.step(x, controls.astype(float).clip(-1, 1)))
    return np.array(states[-MEASURED_STEPS - 1 :])


def travel(result: Any) -> tuple[np.ndarray, np.ndarray]:
    """The mean velocity, and the joints' angles along the way."""
    (states,) = as_arrays(result)
    if states.shape != (MEASURED_STEPS + 1, SWIMMER.state_size):
        raise Wrong("It must return two controls, neither of them nan.", show("got:", states))
    return (states[-1, :2] - states[0, :2]) / (MEASURED_STEPS * SWIMMER.dt), states[:, 3:5]


def swims_judge(case: Case, result: Any) -> None:
    (forwards, _), joints = travel(result)
    if forwards >= FAST_ENOUGH:
        return
    ranges = show(
        "each joint's lowest and highest angle:", np.percentile(joints, [0, 100], axis=0).T
    )
    if np.ptp(joints, axis=0).max() < 0.1:
        raise Wrong("The joints have come to rest. What should move them on from there?", ranges)
    if forwards < -0.1:
        raise Wrong(f"It goes backwards, at {-forwards:.2f} m/s. Which joint leads?", ranges)
    if np.ptp(joints, axis=0).min() < 0.1:
        advice = "Only one joint moves, and a wave needs both."
    elif abs(np.corrcoef(joints.T)[0, 1]) > 0.97:
        advice = "The joints move in step, which is a standing wave. One of them must lag."
    elif np.abs(joints).max() > 1.75:
        advice = "The joints hit their limits of 1.75 rad, so the loop is too large."
    else:
        advice = "Is the stroke too small or too slow, or does it veer to one side?"
    raise Wrong(f"It makes {forwards:.2f} m/s along x, and needs {FAST_ENOUGH}. {advice}", ranges)


def steers_judge(case: Case, result: Any) -> None:
    (forwards, sideways), _ = travel(result)
    course = np.degrees(np.arctan2(sideways, forwards))
    if np.hypot(forwards, sideways) > 0.1 and abs(course) > STRAIGHT_ENOUGH:
        start = np.degrees(case["turned_by"])
        if abs(course - start) < 15:
            advice = "It has hardly turned. How does the heading change the stroke?"
        elif abs(course) > 90:
            advice = "Does the stroke swim backwards, or does the steering turn it the wrong way?"
        else:
            advice = "How does the heading change the stroke? Try the other sign, or another gain."
        raise Wrong(
            f"It travels at {course:.0f}° to the x axis, after starting at {start:.0f}°. {advice}"
        )
    swims_judge(case, result)


# swimmer_features


def features_visible() -> Iterator[Case]:
    yield {"states": MOVING}
    yield {"states": np.stack([MOVING, -MOVING[::-1]])}


def features_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for shape in ((1,), (3, 2), (10, 10)):
        yield {"states": random_states(rng, *shape)}


def features(states: Any) -> np.ndarray:
    return SWIMMER.features(states)


def with_heading(head: float, tail: float, scale: float = 3.0) -> Function:
    """The features, had the heading these multiples of the two joints' angles in it."""

    def mistaken(states: np.ndarray) -> np.ndarray:
        result = features(states)
        result[..., 0, 0] = scale * (states[..., 2:5] @ [1, head, tail])
        return result

    return mistaken


features_judge = matches(
    features,
    {
        "The axis for the one view is missing: the shape must end in (1, 8).": (
            lambda states: features(states)[..., 0, :]
        ),
        "The heading is the middle link's angle alone. Average over the three links.": (
            with_heading(0, 0)
        ),
        "The head link's angle is the middle link's minus the head joint's, not plus.": (
            with_heading(1 / 3, 1 / 3)
        ),
        "The tail link's angle is the middle link's plus the tail joint's, not minus.": (
            with_heading(-1 / 3, -1 / 3)
        ),
        "Both joints count the wrong way. The head's is clockwise, and the tail's is not.": (
            with_heading(1 / 3, -1 / 3)
        ),
        "The heading is not multiplied by 3.": with_heading(-1 / 3, 1 / 3, 1),
        "Nothing is scaled.": lambda states: features(states) / [3, 2, 2, 2, 2, 0.5, 0.5, 0.5],
    },
    otherwise="Check the order and the scales against the table. Index the last axis, as in "
    "`states[..., 2]`, so that any batch works.",
)


# swimmer_residuals: any order and any signs will do


def residuals_case(first: Any, second: Any) -> Case:
    """Two rows of (speed, heading, joints, controls), and the row halfway between them."""
    rows = np.array([first, second, np.add(first, second) / 2])
    parts = rows[..., 0], rows[..., 1], rows[..., 2:4], rows[..., 4:]
    return dict(zip(("speed", "heading", "joints", "controls"), parts, strict=True))


def residuals_visible() -> Iterator[Case]:
    yield residuals_case([0.5, 1, 1, -1.5, 1, -1], [2, -0.4, -1, 0.5, 0, 0.2])


def residuals_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for shape in ((2,), (6,), (2, 4)):
        yield residuals_case(*2 * rng.normal(size=(2, *shape, 6)))


residuals = swimming.weigh


def squares(**case: Any) -> np.ndarray:
    return (residuals(**case) ** 2).sum(axis=-1)


def rescaled(*factors: float) -> Function:
    return lambda **case: ((np.array(factors) * residuals(**case)) ** 2).sum(axis=-1)


squares_match = matches(
    squares,
    {
        "The weights get squared along with the residuals, so each needs its square root.": (
            rescaled(1, 0.5, 0.15, 0.15, 0.3, 0.3)
        ),
        "These are squares already. The cost squares them again.": (
            lambda **case: (residuals(**case) ** 4).sum(axis=-1)
        ),
        "The speed's residual must be zero at 1 m/s, not at rest.": (
            lambda speed, **case: squares(speed=speed + 1, **case)
        ),
        "The controls are left out.": rescaled(1, 1, 1, 1, 0, 0),
        "The joints are left out.": rescaled(1, 1, 0, 0, 1, 1),
    },
    parts=("the sum of the squares",),
    otherwise="The squares of the residuals must add up to the bracket, without the ½ or the 2000.",
)


def residuals_judge(case: Case, result: Any) -> None:
    (got,) = as_arrays(result)
    if got.shape[:-1] != case["speed"].shape:
        raise Wrong(
            f"The shape is {got.shape}. It must be the shape of `speed`, {case['speed'].shape}, "
            "with one more axis at the end for the residuals."
        )
    squares_match(case, (got**2).sum(axis=-1))
    if not close((got[0] + got[1]) / 2, got[2]):
        raise Wrong(
            "The cost is right, but a residual is not linear in the arguments, so its tangent "
            "would mislead the teachers. Give each square its own residual, with its sign."
        )


# swimmer_act


def act_visible() -> Iterator[Case]:
    yield {
        "weights": [
            np.array([[1.0, -1.0, 0.5], [2.0, 0.0, 1.0]]),
            np.array([[-0.5], [1.0], [0.2]]),
        ],
        "biases": [np.array([-0.5, 0.2, 0.1]), np.array([0.1])],
        "features": np.array([[1.0, 0.5]]),
    }
    yield {
        "weights": [np.array([[3.0, -2.0], [0.0, 1.0]])],
        "biases": [np.array([0.5, 0.0])],
        "features": np.array([[1.0, 0.5]]),
    }


def act_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for sizes in ((3, 3, 3), (8, 16, 16, 2), (4, 5, 6, 7, 3)):
        yield {
            "weights": [rng.normal(size=shape) / shape[0] ** 0.5 for shape in pairwise(sizes)],
            "biases": [0.3 * rng.normal(size=size) for size in sizes[1:]],
            "features": rng.normal(size=(1, sizes[0])),
        }


def act(weights: Any, biases: Any, features: Any, limit: float = 1.0) -> np.ndarray:
    return Policy(weights, biases, np.eye(len(biases[-1])), limit=limit).act(features)


def without_relu(weights: Any, biases: Any, features: Any) -> np.ndarray:
    for W, b in zip(weights, biases, strict=True):
        features = act([W], [b], features, np.inf)[None]
    return features[0].clip(-1, 1)


act_judge = matches(
    act,
    {
        "The result still has the features' first axis. Return (m,).": (
            lambda **case: act(**case)[None]
        ),
        "The last layer has a ReLU too, so no torque could be negative.": (
            lambda **case: act(**case).clip(min=0)
        ),
        "The hidden layers lack their ReLU.": without_relu,
        "The biases are left out.": lambda biases, **case: act(
            biases=[0 * b for b in biases], **case
        ),
        "The controls are not clipped to ±1.": lambda **case: act(**case, limit=np.inf),
    },
    otherwise="Each layer is `h @ W + b`. There may be any number of them, even one.",
)


# swimmer_turned: judged by where MuJoCo puts the links, so the answer is written nowhere


def turned_visible() -> Iterator[Case]:
    yield {"state": MOVING, "direction": 0.5}


def turned_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for turns in (0, -1, 1):
        yield {"state": random_states(rng), "direction": rng.uniform(0.5, 2.5) + 2 * np.pi * turns}


def links(state: np.ndarray) -> np.ndarray:
    """Each link's origin and its unit vector, (2, 3), as complex numbers x + iy."""
    data = SWIMMER.data_at(state)
    return np.array([data.xpos[1:, :2], data.xmat[1:, [0, 3]]]) @ [1, 1j]


def vector_fault(seen: np.ndarray, true: np.ndarray, turn: complex) -> str:
    """What has happened to a vector that is not right."""
    new, old = seen @ [1, 1j], true @ [1, 1j]
    if close(new, old):
        return "It is unchanged."
    if close(new, old * turn):
        return "It is turned the wrong way: when the axes turn one way, it seems to turn the other."
    if not close(abs(new), abs(old)):
        return (
            "Its length changes, which no rotation does. Check the signs, and that the new y is "
            "not computed from the new x."
        )
    return "It is turned by another angle, or mirrored. Check the signs, and use radians."


def turned_judge(case: Case, result: Any) -> None:
    (seen,), state, turn = as_arrays(result), case["state"], np.exp(1j * case["direction"])
    need_shape("the result", seen, state.shape)
    if not (np.abs(seen) < 100).all():
        raise Wrong("The result must be a state: ten finite numbers.", show("got:", seen))
    (places, pointing), (true_places, true_pointing) = links(seen), links(state)
    for right, diagnosis in (
        (
            close(seen[3:5], state[3:5]),
            "The joints' angles change. A bend is the same from any side.",
        ),
        (close(seen[7:], state[7:]), "The angular rates change. The turned axes stand still."),
        (
            not close(pointing / turn, true_pointing),
            "It turns the wrong way. A swimmer that points along `direction` must get the angle 0.",
        ),
        (
            close(pointing * turn, true_pointing),
            "The links do not point as the turned axes see them. What becomes of entry 2?",
        ),
        (
            close(places * turn, true_places),
            "The position is not what the turned axes would measure.\n"
            + vector_fault(seen[:2], state[:2], turn),
        ),
    ):
        if not right:
            raise Wrong(diagnosis, show("got:", seen))
    later, truly_later = (links(x) for x in SWIMMER.step(np.array([seen, state]), np.zeros(2)))
    if not close(later * turn, truly_later):
        raise Wrong(
            "The pose is right, but from it the swimmer drifts the wrong way: the velocity is a "
            "vector, and turns as the position does.\n" + vector_fault(seen[5:7], state[5:7], turn),
            show("got:", seen),
        )


# swimmer_search


def search_visible() -> Iterator[Case]:
    directions = np.array([[[1.0, 0], [0, 1]]])
    yield {"theta": np.array([4.0, 5]), "directions": directions, "sigma": 0.5, "step": 1.0}


def search_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for shape in ((2, 3, 2), (9, 4, 3), (3, 8, 16)):
        yield {
            "theta": rng.normal(size=shape[-1]),
            "directions": rng.normal(size=shape),
            "sigma": rng.uniform(0.3, 0.6),
            "step": rng.uniform(0.3, 0.6),
        }


def on_a_made_up_cost(search: Function, **case: Any) -> Any:
    """The path, and whether the search met at least one new start for each iteration."""
    rng = np.random.default_rng(0)
    met: set[tuple[float, ...]] = set()

    def costs(thetas: Any, starts: Any) -> np.ndarray:
        met.update(map(tuple, np.atleast_2d(starts)))
        return np.sum(np.subtract(thetas, 1) ** 4, axis=-1) + 30 * np.square(starts).sum(axis=-1)

    path = search(costs, lambda count: rng.normal(size=(count, 10)), *case.values())
    return None if path is None else (path, len(met) >= len(case["directions"]))


search_judge = recorded(
    parts=("the path", "the use of new starts"),
    otherwise="Keep the update rule, and meet new starts in each iteration. What, besides the "
    "parameters, goes into each difference?",
)


# All together


def swim_the_shipped_policy(*functions: Function, steps: int) -> tuple[float, float]:
    """How far it gets, and the mean of its residuals' squares."""
    loop, sense, network, weigh = functions
    shipped = load_policy("swimmer")

    def policy(state: np.ndarray, _: int) -> np.ndarray:
        return np.asarray(network(shipped.weights, shipped.biases, np.asarray(sense(state))))

    x = np.asarray(loop(copy.copy(SWIMMER.model), policy, SWIMMER.start, steps, SWIMMER.substeps))
    controls = np.array([policy(state, 0) for state in x])
    errors = np.asarray(weigh(SWIMMER.speed(x), SWIMMER.heading(x), x[:, 3:5], controls))
    return x[-1, 0], (errors**2).sum(axis=-1).mean()


def together_judge(case: Case, result: Any) -> None:
    distance, cost = as_arrays(result, ("distance", "cost"))
    right = swim_the_shipped_policy(run, features, act, residuals, **case)
    advice = "If each passes alone, look for a size or a value that is kept between calls."
    if not close(distance, right[0], 0.02):
        raise Wrong(f"Run together, your functions do not swim as the policy should. {advice}")
    if not close(cost, right[1], 0.02):
        raise Wrong(f"Run together, your functions swim, but get the cost wrong. {advice}")


PARTS = (
    Exercise("swimmer_run", run_visible, run_hidden, run_judge, LIBRARY,
             call=on_the_swimmer, reference=run),
    Exercise("swimmer_features", features_visible, features_hidden, features_judge, LIBRARY,
             reference=features),
    Exercise("swimmer_act", act_visible, act_hidden, act_judge, LIBRARY, reference=act),
    Exercise("swimmer_residuals", residuals_visible, residuals_hidden, residuals_judge, LIBRARY,
             reference=residuals),
)  # fmt: skip
EXERCISES = (
    PARTS[0],
    Exercise("swimmer_stroke_swims", swims_visible, lambda _: [], swims_judge,
             call=swim_with, part_of="swimmer_stroke"),
    Exercise("swimmer_stroke_steers", steers_visible, lambda _: [], steers_judge,
             call=swim_with, part_of="swimmer_stroke"),
    *PARTS[1:],
    Exercise(
        "gps_swimmer_together", lambda: [{"steps": 60}], lambda _: [], together_judge,
        call=swim_the_shipped_policy, uses=tuple(part.name for part in PARTS),
    ),
    Exercise("swimmer_turned", turned_visible, turned_hidden, turned_judge, LIBRARY),
    Exercise("swimmer_search", search_visible, search_hidden, search_judge, call=on_a_made_up_cost),
)  # fmt: skip
