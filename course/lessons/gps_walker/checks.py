"""The exercises of 12_gps_walker."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from course.checks.compare import as_arrays, close, matches, need_shape, recorded
from course.checks.display import show
from course.checks.exercise import Case, Exercise, Wrong
from course.lessons.gps_walker import bench
from lib.derivatives import regress
from lib.systems.walker import Walker, views

LIBRARY = ("lib.derivatives", "lib.systems.walker", "lib.tasks")
BATCHES = ((), (2,), (3, 2), (2, 1, 3))

Function = Callable[..., Any]


def one_case() -> Iterator[Case]:
    yield {}


def no_more(_: np.random.Generator) -> list[Case]:
    return []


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
    otherwise="Centre both arrays on axis 0, and fit the values against the points.",
)


# walker_cliff


def cliff_visible() -> Iterator[Case]:
    yield {"mean": np.array([-9.0, 0, 9]), "sigma": 1.0, "jump": 0.0, "stiffness": 2.0}
    yield {"mean": np.array([-1.0, 0, 0.5]), "sigma": 0.5, "jump": 3.0, "stiffness": 0.0}


def cliff_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for shape, sigma in (((3,), 0.3), ((5,), 2.0), ((2, 3), 0.02)):
        yield {
            "mean": sigma * rng.uniform(-2, 2, shape),
            "sigma": sigma,
            "jump": rng.uniform(0.5, 2),
            "stiffness": rng.uniform(0.5, 2) / sigma,
        }


cliff_judge = recorded(
    otherwise="The first case has only the ramp, and the second only the jump. Far above the "
    "ground the slope must vanish, and deep inside it must be the ramp's own."
)


# walker_landing: judged by the swing that it leads to, and by what it charges for

SOFT, LIFT = 0.5, 0.1  # m/s and m
HARMLESS_SHARE = 0.05
MOTIONS = {  # clearance and upward speed
    "hits the ground at 1.5 m/s": (0.005, -1.5),
    "stands on the ground": (0, 0),
    "stands, pressed 1 cm into the ground": (-0.01, 0),
    "leaves the ground at 1.5 m/s": (0.005, 1.5),
    "rises through 3 cm at 1 m/s": (0.03, 1),
    "rises through 10 cm at 1 m/s": (0.1, 1),
    "is at the top of its swing": (0.15, 0),
    "comes down at 1 m/s while still 12 cm up": (0.12, -1),
}


def swing_with(landing: Function) -> Any:
    def residuals(clearance: np.ndarray, rising: np.ndarray) -> Any:
        result = landing(clearance.copy(), rising.copy())
        if np.size(result) != clearance.size:
            raise ValueError(f"{clearance.size} entries need one residual each, got {result!r:.60}")
        return result

    return bench.plan_swing(residuals)


def soft_judge(case: Case, result: Any) -> None:
    clearance, rising = as_arrays(result, ("clearance", "rising"))
    swing = show("the swing's clearance (cm):", (100 * clearance).round(1))
    if not clearance.max() >= LIFT:
        raise Wrong(
            f"The foot rises only {100 * clearance.max():.2f} cm, and should rise 10. "
            "Is your weight too large, or do you charge for harmless motion?",
            swing,
        )
    if clearance[-1] >= bench.LOW:
        raise Wrong(
            f"The foot ends {100 * clearance[-1]:.1f} cm above the ground. "
            "Is hovering cheaper than even a gentle landing?",
            swing,
        )
    if (speed := bench.landing_speed(clearance, rising)) > SOFT:
        raise Wrong(
            f"The foot lands at {speed:.2f} m/s, and the goal is {SOFT}. "
            "Is your residual large enough there, and does it begin early enough?",
            swing,
        )


def on_each_motion(landing: Function) -> Any:
    return landing(*np.array(list(MOTIONS.values())).T.reshape(2, 2, 4))


def fair_judge(case: Case, result: Any) -> None:
    (residuals,) = as_arrays(result)
    need_shape("the result for (2, 4) arguments", residuals, (2, 4))
    if not np.isfinite(residuals).all():
        raise Wrong("Every residual must be a finite number.", show("got:", residuals))
    hard, *others = residuals.ravel() ** 2
    if hard < 1e-6:
        raise Wrong(
            "A foot that hits the ground at 1.5 m/s costs nothing. It is tried just before it "
            "touches, with clearance = 0.005 and rising = -1.5."
        )
    for (motion, (_, rising)), cost in zip(list(MOTIONS.items())[1:], others, strict=True):
        if cost > HARMLESS_SHARE * hard:
            advice = (
                "Does your residual fade with height, which is in metres?"
                if rising < 0
                else "Does your residual vanish when the foot is not moving down?"
            )
            raise Wrong(
                f"A foot that {motion} costs {cost / hard:.0%} as much as a hard landing. "
                f"It does no harm, so the most is {HARMLESS_SHARE:.0%}. {advice}"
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


# walker_other_leg


def other_leg_visible() -> Iterator[Case]:
    gains = np.zeros((1, 6, 18))
    gains[0, 0, 2:4] = 5, -2
    yield {"states": np.arange(18.0)[None], "controls": np.arange(6.0)[None], "gains": gains}


def other_leg_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for T in (1, 3):
        shapes = {"states": (T, 18), "controls": (T, 6), "gains": (T, 6, 18)}
        yield {name: rng.normal(size=shape) for name, shape in shapes.items()}


other_leg_judge = recorded(
    parts=("the states", "the controls", "the gains"),
    otherwise="Exchange the legs of a state that is off the path. Is the new control the old one's "
    "with its legs exchanged?",
)


# walker_rounds: the policy is a number, which each iteration raises


def rounds_visible() -> Iterator[Case]:
    yield {"policy": 1.0, "rounds": [2, 1], "good_enough": 1000.0}
    yield {"policy": 1.0, "rounds": [2, 1, 3], "good_enough": 4.0}


def rounds_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for good_enough in (1e9, 10.0):
        counts = rng.integers(2, 4, 4).tolist()
        yield {"policy": rng.uniform(1, 2), "rounds": counts, "good_enough": good_enough}


def rounds(policy: Any, prepare: Function, improve: Function, counts: Sequence[int]) -> Any:
    history: list[Any] = []
    for index, count in enumerate(counts):
        if (stage := prepare(index, policy)) is None:
            break
        policy, records = improve(policy, stage, count)
        history += records
    return policy, history


def on_a_number(loop: Function, policy: float, rounds: list[int], good_enough: float) -> Any:
    stopped: list[int] = []

    def prepare(index: int, policy: float) -> float | None:
        if policy >= good_enough and not stopped:  # only once, as a lucky practice might
            stopped.append(index)
            return None
        return policy + index

    def improve(policy: float, stage: float, iterations: int) -> tuple[float, list[float]]:
        records = [policy + stage * (i + 1) for i in range(iterations)]
        return policy + stage * iterations + 1, records

    return loop(policy, prepare, improve, rounds)


def mistaken_rounds(change: Function) -> Function:
    """The loop, with `change(first policy, prepare, improve)` in place of the two steps."""

    def loop(first: float, prepare: Function, improve: Function, counts: list[int]) -> Any:
        prepare, improve = change(first, prepare, improve)
        return rounds(first, prepare, improve, counts)

    return lambda **case: on_a_number(loop, **case)


rounds_judge = matches(
    lambda **case: on_a_number(rounds, **case),
    {
        "Every stage is prepared for the first policy. Give `prepare` the latest.": mistaken_rounds(
            lambda first, prepare, improve: (lambda index, _: prepare(index, first), improve)
        ),
        "Every round improves the first policy again. Give `improve` the latest.": mistaken_rounds(
            lambda first, prepare, improve: (prepare, lambda _, *rest: improve(first, *rest))
        ),
        "The rounds are counted from 1. The first has the index 0.": mistaken_rounds(
            lambda first, prepare, improve: (lambda index, p: prepare(index + 1, p), improve)
        ),
    },
    parts=("the policy", "the records"),
    otherwise="Stop for good at the first None, and join all the rounds' records in one flat list.",
)


# All together


def fit_in_rounds(fit: Function, view: Function, loop: Function) -> Any:
    """A linear map from each view to a leg's first number, averaged over three batches."""
    rng = np.random.default_rng(0)

    def prepare(index: int, _: Any) -> tuple[np.ndarray, np.ndarray]:
        return rng.normal(size=(30 + index, 2)), rng.normal(size=(30 + index, 2, 3))

    def improve(policy: Any, stage: Any, iterations: int) -> tuple[np.ndarray, list[int]]:
        seen = np.reshape(view(*stage), (-1, 8))
        return (policy + np.asarray(fit(seen, stage[1].reshape(-1, 3)[:, :1]))) / 2, [iterations]

    return loop(np.zeros((1, 8)), prepare, improve, [1, 1, 1])[0]


def together_judge(case: Case, result: Any) -> None:
    if not close(as_arrays(result)[0], fit_in_rounds(slope, views, rounds)):
        raise Wrong(
            "Put together, your functions learn the wrong map. If each passes alone, look for a "
            "batch size that is written into one."
        )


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


def why_missed(missed: int, found: np.ndarray, high: np.ndarray) -> str:
    if missed + 1 in found:
        return "The step after it is reported. Is an index off by one?"
    if len(found) == 1 and found[0] < missed:
        return "Does the search go on after one footfall?"
    if not high[missed - 1]:
        return "The foot comes down over several steps. Is its lift remembered all the way down?"
    return "The foot is lifted in the step before it. Are the thresholds 0.05 m and 0.01 m?"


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
            missed = since + landed.argmax()
            raise Wrong(
                f"The footfall at step {missed} is missed. {why_missed(missed, found, high)}",
                details,
            )
        if step is not None and not high[since:step].any():
            raise Wrong(
                f"Step {step} is no footfall: the foot has not been lifted above 0.05 m since "
                f"{'its last footfall' if since else 'the start'}.",
                details,
            )
        since = 0 if step is None else step + 1


# walker_odometry: judged against the true state of a recorded walk

ESTIMATES = (("height", "m", 0.01), ("forward speed", "m/s", 0.1), ("upward speed", "m/s", 0.1))
GOOD_SHARE = 0.7  # of the moments; one leg alone stands for about half of them


def odometry_visible() -> Iterator[Case]:
    for pace, size in ((1.0, 1.0), (0.6, 0.8), (1.2, 1.1)):
        yield {"pace": pace, "size": size}


def on_a_walk(estimate: Function, pace: float, size: float) -> Any:
    places, velocities = bench.soles(Walker(threads=1), bench.recorded_walk().reshape(-1, 18))
    return estimate(size * places, size * pace * velocities)


def share_within(most: float, got: np.ndarray, right: np.ndarray) -> float:
    return float(np.mean(np.abs(got - right) <= most))


def odometry_judge(case: Case, result: Any) -> None:
    (estimates,), pace = as_arrays(result), case["pace"]
    true = bench.recorded_walk().reshape(-1, 18)[:, [1, 9, 10]] * [1, pace, pace] * case["size"]
    need_shape("the result", estimates, true.shape)
    for (name, unit, most), got, right in zip(ESTIMATES, estimates.T, true.T, strict=True):
        if (share := share_within(most, got, right)) >= GOOD_SHARE:
            continue
        if share_within(most, -got, right) >= GOOD_SHARE:
            raise Wrong(f"The {name} has the wrong sign. The arguments are relative to the hip.")
        if share_within(most, np.abs(got), np.abs(right)) >= GOOD_SHARE:
            raise Wrong(
                f"The {name} has the right size, but has lost its sign. It may be negative."
            )
        if any(share_within(most, other, right) >= GOOD_SHARE for other in estimates.T):
            raise Wrong(f"The {name} is in another column. The order is height, forward, upward.")
        if np.ptp(got) < 1e-9:
            advice = "Your estimate is the same at all moments. Treat each row by itself."
        elif name == "height" and np.mean(got > right - most) > 0.95:
            advice = "It errs on the high side. Is it a vertical distance, or a slanted one?"
        else:
            advice = "Which of the four points can you trust at each moment, and how can you tell?"
        raise Wrong(
            f"The {name} is within {most} {unit} at {share:.0%} of the moments, and the goal is "
            f"{GOOD_SHARE:.0%}. {advice}",
            show("every tenth estimate:", got[:100:10]),
            show("the true values:", right[:100:10]),
        )


EXERCISES = (
    Exercise("walker_slope", slope_visible, slope_hidden, slope_judge, LIBRARY, reference=slope),
    Exercise("walker_cliff", cliff_visible, cliff_hidden, cliff_judge),
    Exercise("walker_landing_soft", one_case, no_more, soft_judge,
             call=swing_with, part_of="walker_landing"),
    Exercise("walker_landing_fair", one_case, no_more, fair_judge,
             call=on_each_motion, part_of="walker_landing"),
    Exercise("walker_views", views_visible, views_hidden, views_judge, LIBRARY, reference=views),
    Exercise("walker_other_leg", other_leg_visible, other_leg_hidden, other_leg_judge),
    Exercise("walker_rounds", rounds_visible, rounds_hidden, rounds_judge, LIBRARY,
             call=on_a_number, reference=rounds),
    Exercise("gps_walker_together", one_case, no_more, together_judge, call=fit_in_rounds,
             uses=("walker_slope", "walker_views", "walker_rounds")),
    Exercise("walker_footfalls", footfalls_visible, footfalls_hidden, footfalls_judge),
    Exercise("walker_odometry", odometry_visible, no_more, odometry_judge, call=on_a_walk),
)  # fmt: skip
