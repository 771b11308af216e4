"""The exercises of 12_gps_walker."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from course.checks.compare import as_arrays, close, matches, need_shape
from course.checks.display import show
from course.checks.exercise import Case, Exercise, Wrong
from lib.derivatives import regress
from lib.gps import load_policy
from lib.systems.walker import Walker, leg_features, torso_features, views
from lib.systems.walker_cost import body_residuals, foot_residuals, residuals

LIBRARY = ("lib.derivatives", "lib.systems.walker", "lib.systems.walker_cost", "lib.tasks")
BATCHES = ((), (2,), (3, 2), (2, 1, 3))
STATE = np.array([7, 1.5, 0.15, 0.3, -0.7, 0.1, -0.2, -0.4, 0.4, 1, 0.5, -2, 1, 2, 3, -4, -5, -6])

Function = Callable[..., np.ndarray]


def altered(function: Function, columns: Any, change: Function) -> Function:
    """The function, with `change(**case)` in these columns of its result."""

    def mistaken(**case: Any) -> np.ndarray:
        result = function(**case)
        result[..., columns] = change(**case)
        return result

    return mistaken


# walker_slope


def slope_visible() -> Iterator[Case]:
    yield {"points": np.array([[1.0], [2], [3], [6]]), "values": np.array([[5.0], [5], [9], [13]])}
    points = np.array([[0.0, 0], [1, 0], [1, 1], [2, 3]])
    yield {"points": points, "values": points @ [[1, 2, 3], [4, 5, 6]] + 10}


def slope_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for N, d, k in ((8, 3, 3), (6, 2, 1), (48, 24, 18)):
        points = rng.normal(size=(N, d)) + rng.normal(size=(N, 1)) + 2
        yield {"points": points, "values": np.abs(points @ rng.normal(size=(d, k))) + 3}


def slope(points: np.ndarray, values: np.ndarray) -> np.ndarray:
    return regress(points, values)[0]


slope_judge = matches(
    slope,
    {
        "The fit is forced through the origin. Subtract the mean point and the mean value first.": (
            lambda points, values: np.linalg.lstsq(points, values, rcond=None)[0].T
        ),
        "The values are centred, but the points are not. Subtract the mean point too.": (
            lambda points, values: np.linalg.lstsq(points, values - values.mean(0), rcond=None)[0].T
        ),
        "The slope is transposed. It has a row for each output: (k, d).": (
            lambda **case: slope(**case).T
        ),
        "Each input is fitted by itself, but the inputs may be correlated. Fit them together.": (
            lambda points, values: values.T @ (z := points - points.mean(0)) / (z**2).sum(0)
        ),
    },
    otherwise="This is not the least-squares slope. Is each mean taken over the N points, axis 0?",
)


# walker_body_residuals


def body_visible() -> Iterator[Case]:
    yield {"x": STATE, "u": np.array([1, -1, 0.4, 0, 0.2, -0.8]), "height": np.array(0.8)}


def body_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for batch in BATCHES:
        x, u = rng.normal(size=(*batch, 18)), rng.uniform(-1, 1, (*batch, 6))
        yield {"x": x, "u": u, "height": rng.uniform(0.6, 1, batch)}


body_judge = matches(
    body_residuals,
    {
        "The residuals are squared. Return them as they are: the task squares them.": (
            lambda **case: body_residuals(**case) ** 2
        ),
        "Keep the signs: a linear fit cannot follow the corner of an absolute value.": (
            lambda **case: np.abs(body_residuals(**case))
        ),
        "x[1] is measured from the level of the start, so a hill would cost. Use `height`.": (
            lambda x, u, height: body_residuals(x, u, x[..., 1])
        ),
        "The first residual uses the position, x[0]. The forward speed is x[9].": (
            altered(body_residuals, 0, lambda x, **_: x[..., 0] - 1.3)
        ),
        "The first residual has the opposite sign. Write speed minus target, as in the table.": (
            altered(body_residuals, 0, lambda x, **_: 1.3 - x[..., 9])
        ),
        "The torso is asked to lean backwards. Its angle should be -0.05, so add 0.05.": (
            altered(body_residuals, 2, lambda x, **_: 3 * (x[..., 2] - 0.05))
        ),
        "The last six use the joints' angles. Their rates are x[12:].": (
            altered(body_residuals, slice(10, None), lambda x, **_: 0.02 * x[..., 3:9])
        ),
    },
    otherwise="Compare each entry with its row of the table: the order, the weight and the target.",
)


# walker_foot_residuals


def foot_visible() -> Iterator[Case]:
    yield {
        "ahead": np.array([[0.05, -0.05], [-0.4, 0.3], [-0.1, 0.1]]),
        "speed": np.array([[1, 0.5], [0, 1], [3, -0.5]]),
        "clearance": np.array([[0.04, 0], [0, 0.02], [0.2, -0.02]]),
    }


def foot_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for batch in (*BATCHES, (40,)):
        ranges = {"ahead": (-0.45, 0.45), "speed": (-1, 3), "clearance": (-0.03, 0.16)}
        yield {name: rng.uniform(*limits, (*batch, 2)) for name, limits in ranges.items()}


def gap(pair: np.ndarray) -> np.ndarray:
    return np.abs(pair[..., 0] - pair[..., 1])


foot_judge = matches(
    foot_residuals,
    {
        "A short stride is charged too. Only the excess counts: (a)₊ is max(0, a).": (
            altered(foot_residuals, 0, lambda ahead, **_: 3 * (gap(ahead) - 0.55))
        ),
        "The stride has a sign, so only one leg's long strides cost. Take its absolute value.": (
            altered(
                foot_residuals, 0, lambda ahead, **_: 3 * (-np.diff(ahead)[..., 0] - 0.55).clip(0)
            )
        ),
        "The lift and the swing are charged all the time. Multiply both by `passing`.": (
            altered(
                foot_residuals,
                slice(1, 3),
                lambda ahead, **rest: foot_residuals(0 * ahead, **rest)[..., 1:3],
            )
        ),
        "A foot that has sunk into the ground counts for more than 1. Use (clearance)₊.": (
            altered(
                foot_residuals,
                slice(3, None),
                lambda ahead, speed, clearance: 0.2 * speed * np.exp(-clearance / 0.04),
            )
        ),
        "A foot's speed is charged in the air as well. It should fade with the clearance.": (
            altered(foot_residuals, slice(3, None), lambda speed, **_: 0.2 * speed)
        ),
    },
    otherwise="Compare each entry with the table. Are all three differences absolute values?",
)


# walker_leg_features


def leg_visible() -> Iterator[Case]:
    clearance = np.array([[-0.01, 0], [0.02, 0.1]])
    yield {"x": STATE, "ahead": np.array([0.2, -0.3]), "clearance": clearance}


def leg_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for batch in BATCHES:
        yield {
            "x": rng.normal(size=(*batch, 18)),
            "ahead": rng.uniform(-0.4, 0.4, (*batch, 2)),
            "clearance": rng.uniform(-0.03, 0.08, (*batch, 2, 2)),
        }


leg_judge = matches(
    leg_features,
    {
        "The usual angles are not subtracted.": (
            altered(
                leg_features, slice(3), lambda **c: leg_features(**c)[..., :3] + [0.6, -1.5, 0.3]
            )
        ),
        "The legs' joints are mixed up. x holds the left leg's three, and then the right leg's.": (
            lambda x, **rest: leg_features(
                x[..., np.r_[:3, 3:9:2, 4:9:2, 9:12, 12:18:2, 13:18:2]], **rest
            )
        ),
        "The rates come from the wrong place. The joints' rates are x[12:].": (
            lambda x, **rest: leg_features(x[..., np.r_[:12, 9:15]], **rest)
        ),
        "Touch rises above 1 when a foot sinks into the ground. Use (clearance)₊.": (
            altered(leg_features, slice(9, None), lambda clearance, **_: np.exp(-clearance / 0.02))
        ),
    },
    otherwise="Compare each of a leg's 11 entries with the table: order, scale and offset.",
)


# walker_views


def views_visible() -> Iterator[Case]:
    yield {"torso": np.array([9.0]), "legs": np.array([[1.0, 2], [3, 4]])}


def views_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for batch, (a, b) in zip(BATCHES, ((5, 11), (2, 2), (5, 11), (1, 3)), strict=True):
        yield {"torso": rng.normal(size=(*batch, a)), "legs": rng.normal(size=(*batch, 2, b))}


def with_other_leg(other: Function) -> Function:
    def mistaken(torso: np.ndarray, legs: np.ndarray) -> np.ndarray:
        return np.concatenate([views(torso, legs)[..., : -legs.shape[-1]], other(legs)], axis=-1)

    return mistaken


views_judge = matches(
    views,
    {
        "Each view holds its own leg twice. The last part is the other leg.": (
            with_other_leg(lambda legs: legs)
        ),
        "A leg's features are reversed. Reverse the axis of the two legs, which is -2.": (
            with_other_leg(lambda legs: legs[..., ::-1])
        ),
        "The batch is reversed, where the legs should be. Count axes from the end.": (
            with_other_leg(lambda legs: legs[::-1])
        ),
        "The views are swapped. View 0 drives the left leg, so there the left leg comes first.": (
            lambda torso, legs: views(torso, legs[..., ::-1, :])
        ),
    },
    otherwise="Each view is the torso, then its own leg, then the other leg.",
)


# All together


def walk(*functions: Function, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The shipped policy walks on the learner's features, and is charged the learner's cost."""
    body, foot, leg, view = functions
    walker, policy = Walker(), load_policy("walker")

    def controller(x: np.ndarray, _: int) -> np.ndarray:
        feet = walker.feet(x)
        legs = np.asarray(leg(x, feet.ahead, feet.clearance))
        return policy.act(view(torso_features(x, walker.height(x)), legs))

    run = walker.simulate(controller, walker.starts(8, seed), 75)
    x, feet = run.states[:-1], walker.feet(run.states[:-1])
    of_feet = foot(feet.ahead, feet.speed, feet.clearance.min(axis=-1))
    return x, run.controls, np.concatenate([body(x, run.controls, walker.height(x)), of_feet], -1)


def walk_judge(case: Case, result: Any) -> None:
    x, u, found = as_arrays(result, ("states", "controls", "residuals"))
    need_shape("states", x, (75, 8, 18))
    need_shape("controls", u, (75, 8, 6))
    walker = Walker()
    advice = "If each passes alone, look for a batch size that is written into one."
    if walker.fallen(x).any() or x[-1, :, 0].min() < 1.4:
        raise Wrong(f"Put together, your features do not let a trained policy walk. {advice}")
    if not close(found, residuals(walker, x, u)):
        raise Wrong(f"Put together, your residuals give a walk the wrong cost. {advice}")


# walker_footfalls: each record is made up around known landings, so the answer is written nowhere


def footfalls_visible() -> Iterator[Case]:
    yield {"clearance": np.array([0.1, 0.03, 0, 0, 0.03, 0.08, 0.02, -0.01])}
    yield {"clearance": np.array([0, 0.1, 0, 0.02, 0, 0.1])}


def footfalls_hidden(rng: np.random.Generator) -> Iterator[Case]:
    def stretch(low: float, high: float) -> np.ndarray:
        return rng.uniform(low, high, rng.integers(1, 4))

    for strides in (0, 1, 3, 12):
        parts = [stretch(0.012, 0.045), stretch(-0.02, 0.008)]
        for _ in range(strides):
            parts += [stretch(0.012, 0.045), stretch(0.055, 0.15), stretch(0.012, 0.045)]
            parts += [stretch(-0.02, 0.008), stretch(0.012, 0.045), stretch(-0.02, 0.008)]
        yield {"clearance": np.concatenate(parts)}


def footfalls_judge(case: Case, result: Any) -> None:
    (found,) = as_arrays(result)
    clearance, details = case["clearance"], show("got:", found)
    if found.ndim != 1 or not np.isin(found, range(len(clearance))).all():
        raise Wrong("It must return a list of steps, each an index into `clearance`.", details)
    if (np.diff(found) <= 0).any():
        raise Wrong("The steps must be in order, each of them once.", details)
    high, low, since = clearance > 0.05, clearance < 0.01, 0
    for step in [*found.astype(int), None]:
        # The steps in this stretch at which the foot is down, with a lift somewhere before.
        landed = low[since:step] & np.logical_or.accumulate(high[since:step])
        if step is not None and not low[step]:
            raise Wrong(f"At step {step} the foot is not down: that means under 0.01 m.", details)
        if landed.any():
            raise Wrong(f"The footfall at step {since + landed.argmax()} is missed.", details)
        if step is not None and not high[since:step].any():
            raise Wrong(
                f"Step {step} is no footfall: the foot has not been lifted above 0.05 m since "
                f"{'its last footfall' if since else 'the start'}.",
                details,
            )
        since = 0 if step is None else step + 1


EXERCISES = (
    Exercise("walker_slope", slope_visible, slope_hidden, slope_judge, LIBRARY, reference=slope),
    Exercise(
        "walker_body_residuals", body_visible, body_hidden, body_judge, LIBRARY,
        reference=body_residuals,
    ),
    Exercise(
        "walker_foot_residuals", foot_visible, foot_hidden, foot_judge, LIBRARY,
        reference=foot_residuals,
    ),
    Exercise(
        "walker_leg_features", leg_visible, leg_hidden, leg_judge, LIBRARY, reference=leg_features
    ),
    Exercise("walker_views", views_visible, views_hidden, views_judge, LIBRARY, reference=views),
    Exercise(
        "walker_together", lambda: [{"seed": 0}], lambda _: [], walk_judge, call=walk,
        uses=(
            "walker_body_residuals", "walker_foot_residuals", "walker_leg_features", "walker_views",
        ),
    ),
    Exercise("walker_footfalls", footfalls_visible, footfalls_hidden, footfalls_judge),
)  # fmt: skip
