"""The exercises of 13_capstone."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from course.checks.cases import Function, array, failed_together
from course.checks.compare import as_arrays, close, matches, need_shape
from course.checks.exercise import Case, Exercise, Wrong
from lib.tasks.contest import swing_up
from lib.tasks.contest.swing_up import MODEL, PUSH_STEP, STEPS

LIBRARY = ("lib.tasks.contest", "lib.simulation", "lib.problem")


# capstone_trial


def slide(x: np.ndarray, u: np.ndarray) -> np.ndarray:
    """f(x, u) = x + u"""
    return x + u


def distance_and_effort(x: np.ndarray, u: np.ndarray) -> np.ndarray:
    """cost(x, u) = x[:, 0]² + |u[:, 0]|"""
    return x[:, 0] ** 2 + np.abs(u[:, 0])


def hurry(x: np.ndarray, t: int) -> np.ndarray:
    """controller(x, t) = t / 4 - x[:, :1]"""
    return t / 4 - x[:, :1]


def trial_case(starts: np.ndarray, pushes: np.ndarray, limit: float) -> Case:
    functions = {"dynamics": slide, "cost": distance_and_effort, "controller": hurry}
    return functions | {"starts": starts, "pushes": pushes, "limit": limit}


def trial_visible() -> Iterator[Case]:
    yield trial_case(array([[5], [1]]), array([[[0], [1]], [[3], [0]]]), 2.0)


def trial_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for T, K, n in ((1, 3, 2), (4, 4, 4), (9, 1, 3)):
        yield trial_case(2 * rng.normal(size=(K, n)), rng.normal(size=(T, K, n)), 0.7)


def trial(
    dynamics: Function,
    cost: Function,
    controller: Function,
    starts: np.ndarray,
    pushes: np.ndarray,
    limit: float,
    seen: Function = lambda states, pushes: states[1:],
) -> np.ndarray:
    run = swing_up.run_pushed(dynamics, controller, starts, pushes, limit)
    return sum(map(cost, seen(run.states, pushes), run.controls))


trial_judge = matches(
    trial,
    {
        "The controls are not clipped.": lambda limit, **case: trial(**case, limit=np.inf),
        "The pushes are not applied.": lambda pushes, **case: trial(**case, pushes=0 * pushes),
        "The cost sees the state before the step. Step and push first, then pay.": (
            partial(trial, seen=lambda states, pushes: states[:-1])
        ),
        "The cost sees the state before the push. Push first, then pay.": (
            partial(trial, seen=lambda states, pushes: states[1:] - pushes)
        ),
        "The controller is always told that t = 0. iLQR's plan needs the true step.": (
            lambda controller, **case: trial(**case, controller=lambda x, _: controller(x, 0))
        ),
    },
    otherwise="At each step: ask, clip, step, add that step's push, and add up the cost.",
)


# capstone_interval


def interval_visible() -> Iterator[Case]:
    picks = np.array([[0, 1, 2], [0, 0, 1], [2, 2, 2], [1, 2, 2], [0, 0, 0]])
    yield {"costs": array([[1, 3], [4, 6], [10, 30]]), "picks": picks}


def interval_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for seeds, episodes, rounds in ((4, 4, 50), (10, 1, 200), (6, 9, 1000)):
        costs = rng.exponential(size=(seeds, episodes))
        yield {"costs": costs, "picks": rng.integers(seeds, size=(rounds, seeds))}


def interval(
    costs: np.ndarray, picks: np.ndarray, tail: float = 0.025, typical: Function = np.mean
) -> tuple[float, float]:
    low, high = np.quantile([typical(costs[row]) for row in picks], [tail, 1 - tail])
    return low, high


interval_match = matches(
    interval,
    {
        "This is a 90% interval. The 5% left out is shared by the two ends.": (
            partial(interval, tail=0.05)
        ),
        "np.percentile counts from 0 to 100, and np.quantile from 0 to 1.": (
            lambda **case: (interval(**case, tail=0.00025)[0], interval(**case, tail=0.00975)[0])
        ),
        "Each round is summed up by its median. Take its mean.": (
            partial(interval, typical=np.median)
        ),
        "This is the spread of the seeds themselves, and not of their mean. Use `picks`.": (
            lambda costs, picks: interval(costs, np.arange(len(costs))[:, None])
        ),
    },
    parts=("low", "high"),
    otherwise="Each row of `picks` gives one mean, over its seeds and all their episodes.",
)


def interval_judge(case: Case, result: Any) -> None:
    """One array of both ends is as good as a pair."""
    interval_match(case, list(result) if isinstance(result, np.ndarray) and result.ndim else result)


# capstone_wins


def wins_visible() -> Iterator[Case]:
    yield {"costs": array([[1, 5, 9, 2], [2, 6, 3, 2], [7, 7, 7, 7]])}


def wins_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for shape in ((1, 3), (4, 4), (6, 30)):
        yield {"costs": array(rng.integers(5, size=shape))}


def wins(costs: np.ndarray, tie: float = 0.5) -> np.ndarray:
    return array([np.heaviside(costs - own, tie).mean(axis=1) for own in costs])


wins_judge = matches(
    wins,
    {
        "Rows and columns are swapped. Entry [a, b] is how often a costs less than b.": (
            lambda costs: wins(costs).T
        ),
        "A tie counts as a loss. It is half a win.": partial(wins, tie=0),
        "A tie counts as a win. It is half of one.": partial(wins, tie=1),
        "These are counts. Divide by the number of episodes.": (
            lambda costs: wins(costs) * costs.shape[1]
        ),
        "The mean costs are compared. Compare episode by episode, and then average.": (
            lambda costs: wins(costs.mean(axis=1, keepdims=True))
        ),
    },
    otherwise="Compare every two rows in the same column, and average over the columns.",
)


# capstone_front


def front_visible() -> Iterator[Case]:
    yield {"points": array([[1, 9], [4, 4], [5, 6], [9, 1], [4, 7]])}
    yield {"points": array([[2, 2], [2, 2], [3, 3]])}


def front_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for shape in ((1, 2), (5, 1), (3, 3), (30, 4)):
        yield {"points": array(rng.integers(6, size=shape))}


def front(points: np.ndarray) -> np.ndarray:
    gains = (point - points for point in points)
    return np.array([not gain[gain.min(axis=1) >= 0].any() for gain in gains])


front_judge = matches(
    front,
    {
        "True must mark the methods that are kept, not the dominated ones.": (
            lambda points: ~front(points)
        ),
        "Larger is taken as better. Every column is a cost.": lambda points: front(-points),
        "Every method drops out, since each is as good as itself. One column must be better.": (
            lambda points: np.zeros(len(points))
        ),
        "A method that ties in one column and loses in the others is kept. It is dominated.": (
            lambda points: [not (points < point).all(axis=1).any() for point in points]
        ),
        "Only the winner of each column is kept. A good compromise belongs on the front too.": (
            lambda points: (points == points.min(axis=0)).any(axis=1)
        ),
    },
    otherwise="Drop a row only if another is no worse anywhere and better somewhere. Equals stay.",
)


# capstone_policy: any policy is right that gets the rod up and keeps it there

PASS_MARK = 0.85
WRAP = "Remember that an angle of 2π is upright too."


def policy_cases(rng: np.random.Generator, count: int = 600) -> Iterator[Case]:
    yield {"starts": swing_up.draw_starts(count, rng), **swing_up.draw_surprises(count, rng)}


def torques_of(policy: Function, starts: np.ndarray, **surprises: np.ndarray) -> np.ndarray:
    def controller(states: np.ndarray, _: int) -> np.ndarray:
        torques = array(policy(states.copy()))
        if torques.shape != (len(states), 1):
            raise ValueError(f"the torques must have shape ({len(states)}, 1), got {torques.shape}")
        return torques

    return swing_up.examine(controller, starts, **surprises).controls


def policy_judge(case: Case, result: Any) -> None:
    """The torques are played back here, so only they count."""
    (torques,) = as_arrays(result)
    need_shape("the torques", torques, (STEPS, len(case["starts"]), 1))
    if not np.isfinite(torques).all():
        raise Wrong("Some torques are NaN. Look for a division by zero.")
    run = swing_up.examine(lambda _, t: torques[t], **case)
    share = swing_up.ends_upright(run).mean()
    if share >= PASS_MARK:
        return
    near_top = np.cos(run.states[..., 0]) > 0.9
    if near_top.any(axis=0).mean() < PASS_MARK:
        advice = "Often it never gets near the top. It must swing to and fro to gather energy."
    elif near_top[PUSH_STEP - 10 : PUSH_STEP].all(axis=0).mean() < 0.5:
        advice = f"It gets near the top, but is often not held. Does it arrive too fast? {WRAP}"
    else:
        advice = f"It is often held at first, but is not back after the push. {WRAP}"
    raise Wrong(f"The rod ends upright in {share:.0%} of episodes, not {PASS_MARK:.0%}. {advice}")


# All together


def compare(*functions: Function, seed: int) -> np.ndarray:
    """A firm, a soft and an idle controller each try to hold the rod up."""
    run, bounds, beats, unbeaten = functions
    rng, gains = np.random.default_rng(seed), array([[20, 4], [8, 0.5], [0, 0]])
    starts, pushes = rng.normal(0, 0.05, (50, 2)), rng.normal(0, 0.005, (30, 50, 2))
    controllers = (lambda x, _, gain=gain: -x @ gain[:, None] for gain in gains)
    costs = array([run(MODEL.step, MODEL.cost, c, starts, pushes, 2.0) for c in controllers])
    picks = rng.integers(10, size=(100, 10))
    ends = array([bounds(row, picks) for row in np.log(costs).reshape(3, 10, 5)])
    kept = unbeaten(np.column_stack([ends[:, 1], gains[:, 0]]))
    return np.column_stack([ends, array(beats(costs)), array(kept)])


def comparison_judge(case: Case, result: Any) -> None:
    if not close(as_arrays(result)[0], compare(trial, interval, wins, front, **case)):
        raise Wrong(failed_together("misjudge three simple controllers"))


EXERCISES = (
    Exercise("capstone_trial", trial_visible, trial_hidden, trial_judge, LIBRARY, reference=trial),
    Exercise(
        "capstone_interval", interval_visible, interval_hidden, interval_judge, reference=interval
    ),
    Exercise("capstone_wins", wins_visible, wins_hidden, wins_judge, reference=wins),
    Exercise("capstone_front", front_visible, front_hidden, front_judge, reference=front),
    Exercise(
        "capstone_together", lambda: [{"seed": 0}], lambda _: [], comparison_judge, call=compare,
        uses=("capstone_trial", "capstone_interval", "capstone_wins", "capstone_front"),
    ),
    Exercise(
        "capstone_policy", lambda: policy_cases(np.random.default_rng(1)), policy_cases,
        policy_judge, call=torques_of,
    ),
)  # fmt: skip
