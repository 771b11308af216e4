"""The exercises of 13_capstone."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import count
from typing import Any

import numpy as np

from course.checks.cases import Function, array, failed_together
from course.checks.compare import as_arrays, close, matches, need_shape, recorded
from course.checks.exercise import Case, Exercise, Wrong
from lib.tasks.contest import swing_up
from lib.tasks.contest.swing_up import MODEL, PUSH_STEP, STEPS

LIBRARY = ("lib.tasks.contest", "lib.simulation", "lib.problem")


# capstone_trial


def slide(x: np.ndarray, u: np.ndarray) -> np.ndarray:
    """f(x, u) = u - 2 x"""
    return u - 2 * x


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
    for T, K, n in ((1, 3, 2), (4, 4, 4), (6, 1, 3)):
        yield trial_case(rng.normal(size=(K, n)), rng.normal(size=(T, K, n)), 0.7)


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


# capstone_contest


def contest_visible() -> Iterator[Case]:
    yield {"methods": [1, 2], "seeds": [3, 5, 7], "draws": array([[0, 1], [2, 3], [4, 5]])}


def contest_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for M, N, E in ((1, 2, 3), (3, 3, 3), (4, 2, 1)):
        seeds = rng.choice(np.arange(10, 99), N, replace=False).tolist()
        yield {"methods": list(range(2, 2 + M)), "seeds": seeds, "draws": rng.normal(size=(N, E))}


def toy_contest(run: Function, methods: list[int], seeds: list[int], draws: np.ndarray) -> Any:
    """An episode costs method × seed + start. Each call for starts gets the next row of `draws`."""
    calls = count()

    def new_starts() -> np.ndarray:
        laps, row = divmod(next(calls), len(draws))
        return draws[row] + 100 * laps

    return run(methods, seeds, lambda method, seed: method * seed, new_starts, lambda c, x: c + x)


def contest(
    methods: list[Any], seeds: list[int], train: Function, new_starts: Function, referee: Function
) -> np.ndarray:
    tests = [(seed, new_starts()) for seed in seeds]
    return array([[referee(train(m, seed), starts) for seed, starts in tests] for m in methods])


def unshared_by_method(methods: list[Any], seeds: list[int], *rest: Function) -> np.ndarray:
    return np.vstack([contest([method], seeds, *rest) for method in methods])


def unshared_by_seed(methods: list[Any], seeds: list[int], *rest: Function) -> np.ndarray:
    return np.hstack([unshared_by_method(methods, [seed], *rest) for seed in seeds])


CONTEST_MISTAKES: dict[str, Function] = {
    "Each method meets other starts. Draw them once for each seed, and share them.": (
        unshared_by_seed
    ),
    "The starts are drawn anew for each method. All methods must share a seed's starts.": (
        unshared_by_method
    ),
    "All seeds meet the same starts. Draw new ones for each seed.": (
        lambda methods, seeds, train, draw, run: contest(methods, seeds, train, cache(draw), run)
    ),
    "The methods get 0, 1, 2, ... as their seeds. Use the entries of `seeds`.": (
        lambda methods, seeds, *rest: contest(methods, list(range(len(seeds))), *rest)
    ),
    "The seeds are on the first axis. The result is (methods, seeds, episodes).": (
        lambda *arguments: contest(*arguments).swapaxes(0, 1)
    ),
}

contest_judge = matches(
    partial(toy_contest, contest),
    {words: partial(toy_contest, mistake) for words, mistake in CONTEST_MISTAKES.items()},
    otherwise="Here an episode costs method × seed + start, and `draws` are the starts.",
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
        "Each resample is summed up by its median. Take its mean.": (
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


# capstone_allocate


def allocation_case(*values: float) -> Case:
    names = ("seed_spread", "episode_spread", "training_time", "episode_time", "total_time")
    return dict(zip(names, map(float, values), strict=True))


def allocate_visible() -> Iterator[Case]:
    yield allocation_case(2, 6, 16, 4, 400)


def allocate_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for _ in range(4):
        yield allocation_case(*rng.uniform((1, 3, 20, 0.2, 500), (3, 9, 90, 5, 5000)))


allocate_judge = recorded(
    parts=("seeds", "episodes", "error"),
    order=("episodes", "seeds", "error"),
    otherwise="N seeds, each with its E episodes, must take the total time. And how many "
    "independent draws of each kind of luck does the overall mean average?",
)


# capstone_winner: any procedure is right that chooses well, and promises what it delivers

TABLES, CANDIDATES, TRIES, LUCK = 600, 40, 20, 200
MOST_BIAS, LEAST_GAIN, MOST_SCATTER = 15, 50, 110


def winner_cases(level: float = 700) -> Iterator[Case]:
    for spread in (0, 60):
        yield {"level": level, "spread": spread}


def made_up_costs(level: float, spread: float) -> tuple[np.ndarray, np.ndarray]:
    """The candidates' true means, and their costs. The luck is fixed, and so is a verdict."""
    rng = np.random.default_rng(0)
    usual = level + rng.uniform(0, 1000, (TABLES, 1))
    truth = usual + spread * rng.normal(size=(TABLES, CANDIDATES))
    return truth, truth[..., None] + LUCK * rng.normal(size=(TABLES, CANDIDATES, TRIES))


def winners_of(choose: Function, **case: float) -> tuple[list[Any], list[Any]]:
    choices, promises = zip(*map(choose, made_up_costs(**case)[1]), strict=True)
    return list(choices), list(promises)


def source_of(promises: np.ndarray, choices: np.ndarray, means: np.ndarray) -> str:
    """What the promises were made from, where the (tables, candidates) means show it."""
    chosen = means[np.arange(TABLES), choices]
    if close(promises, means.mean(axis=1)):
        return "The promise is the mean of all candidates, but the chosen one is better than that."
    if close(promises, chosen):
        return "The promise is the chosen row's whole mean, with the luck that got it chosen."
    if (promises - chosen).std() < 25:
        return (
            "The promise is the chosen row's mean plus a margin. No fixed margin will do, since "
            "the winner's luck depends on how much the candidates differ."
        )
    if (choices == means.argmin(axis=1)).all():
        return "Every episode has a say in the choice, so all of the chosen row's costs are lucky."
    return ""


def winner_judge(case: Case, result: Any) -> None:
    choices, promises = as_arrays(result, ("choices", "promises"))
    if choices.shape != (TABLES,) or not np.isin(choices, range(CANDIDATES)).all():
        raise Wrong("The choice must be the number of one row of `costs`.")
    if promises.shape != (TABLES,) or not np.isfinite(promises).all():
        raise Wrong("The promise must be one finite number.")
    truth, costs = made_up_costs(**case)
    delivered = truth[np.arange(TABLES), choices.astype(int)]
    bias, gain = (promises - delivered).mean(), truth.mean() - delivered.mean()
    scatter = (promises - delivered).std()
    source = source_of(promises, choices.astype(int), costs.mean(axis=-1))
    if scatter > MOST_SCATTER:
        raise Wrong(
            f"The promises scatter too widely: their errors have a deviation of {scatter:.0f}.",
            f"The limit is {MOST_SCATTER}. Does a promise rest on enough episodes?",
        )
    if bias < -MOST_BIAS:
        raise Wrong(
            f"The promises are too low, by {-bias:.0f} on average.\n"
            + (source or "Did the costs behind a promise take part in choosing something?"),
        )
    if case["spread"] and gain < LEAST_GAIN:
        raise Wrong(
            f"The choice saves {gain:.0f} over the average candidate, and must save {LEAST_GAIN}.",
            "Does it look for a low cost, and on enough episodes?",
        )
    if bias > MOST_BIAS:
        raise Wrong(
            f"The promises are too high, by {bias:.0f} on average.\n"
            + (source or "Is the promise a mean cost of the candidate that was chosen?"),
        )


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
    yield {"points": array([[2, 2], [2, 2], [3, 3], [1, 5]])}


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
        "Every method drops out. A winner must be no worse in all columns, and better in one.": (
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


def policy_cases(rng: np.random.Generator, size: int = 600) -> Iterator[Case]:
    yield {"starts": swing_up.draw_starts(size, rng), **swing_up.draw_surprises(size, rng)}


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
        advice = (
            "Often it never gets near the top. It must swing to and fro to gather energy. Does "
            "your torque add energy while some is missing?"
        )
    elif near_top[PUSH_STEP - 10 : PUSH_STEP].all(axis=0).mean() < 0.5:
        advice = (
            "It gets near the top, but is often not held. Does it arrive too fast? Once it is "
            f"there, does the torque oppose both the angle and the velocity, and firmly? {WRAP}"
        )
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
        "capstone_contest", contest_visible, contest_hidden, contest_judge, call=toy_contest,
        reference=contest,
    ),
    Exercise(
        "capstone_interval", interval_visible, interval_hidden, interval_judge, reference=interval
    ),
    Exercise("capstone_allocate", allocate_visible, allocate_hidden, allocate_judge),
    Exercise(
        "capstone_winner", winner_cases, lambda rng: winner_cases(rng.uniform(500, 5000)),
        winner_judge, call=winners_of,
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
