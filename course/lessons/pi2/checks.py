"""The exercises of 05_pi2."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from course.checks.cases import Function, array, failed_together
from course.checks.compare import as_arrays, close, matches, need_shape
from course.checks.display import show
from course.checks.exercise import Case, Exercise, Wrong
from lib import pi2, weighting
from lib.models.movement_primitive import DAMPING, STIFFNESS
from lib.systems.via_point_arm import ViaPointArm
from lib.tasks.via_point import ViaPointTask

LIBRARY = ("lib.pi2", "lib.weighting", "lib.models.movement_primitive")
SIZES = ((3, 1, 2), (4, 4, 4), (2, 5, 1), (12, 20, 6))  # (K, N, n)


# pi2_primitive


def primitive_visible() -> Iterator[Case]:
    forces = array([[[0], [0], [0]], [[100], [-100], [0]]])
    yield {"forces": forces, "start": array([1]), "goal": array([2]), "duration": 3.0}


def primitive_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for K, N, joints in ((1, 20, 3), (5, 30, 5), (20, 20, 2)):
        start, goal = rng.normal(size=(2, joints))
        forces = 50 * rng.normal(size=(K, N, joints))
        yield {"forces": forces, "start": start, "goal": goal, "duration": rng.uniform(0.3, 0.7)}


def movement(
    forces: np.ndarray,
    start: np.ndarray,
    goal: np.ndarray,
    duration: float,
    damping: float = DAMPING,
    stale: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """In time measured in durations. A `stale` step moves at the speed that it began with."""
    N = forces.shape[1]
    q, speed, history = start + 0 * forces[:, 0], 0 * forces[:, 0], []
    for force in forces.swapaxes(0, 1):
        change = force + STIFFNESS * (goal - q) - damping * speed
        q = q + (speed if stale else speed + change / N) / N
        speed = speed + change / N
        history.append((q, change / duration**2))
    positions, accelerations = np.stack(history, axis=2)
    return positions, accelerations


primitive_judge = matches(
    movement,
    {
        "The angle moves at the old velocity. Update the velocity first, and use the new one.": (
            lambda **case: movement(**case, stale=True)
        ),
        "The damping term has lost its factor τ.": (
            lambda **case: movement(**case, damping=DAMPING / case["duration"])
        ),
        "The forces are not used.": lambda forces, **case: movement(0 * forces, **case),
        "The joints start at zero. They must start at `start`.": (
            lambda start, **case: movement(**case, start=0 * start)
        ),
        "Time comes first in the results. They must be (K, N, D), like the forces.": (
            lambda **case: [part.swapaxes(0, 1) for part in movement(**case)]
        ),
    },
    parts=("angles", "accelerations"),
    otherwise="Divide by τ² for the acceleration, step by τ / N, and only then record the angle.",
)


# pi2_cost_to_go


def cost_to_go_visible() -> Iterator[Case]:
    yield {"step_costs": array([[1, 20, 300], [5, 0, 2]])}


def cost_to_go_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for K, N, _ in SIZES:
        yield {"step_costs": rng.normal(size=(K, N))}


cost_to_go_judge = matches(
    pi2.cost_to_go,
    {
        "This is the cost so far. Step i needs the costs from i to the end.": (
            lambda step_costs: step_costs.cumsum(axis=1)
        ),
        "The sums are in reverse order: column 0 must hold the whole rollout's cost.": (
            lambda step_costs: pi2.cost_to_go(step_costs)[:, ::-1]
        ),
        "A step's own cost is left out. The sum starts at j = i.": (
            lambda step_costs: pi2.cost_to_go(step_costs) - step_costs
        ),
    },
    otherwise="Add along time, which is axis 1, and keep each rollout to itself.",
)


# pi2_weights


def weights_visible() -> Iterator[Case]:
    yield {"costs_to_go": array([[10, 4], [30, 2], [20, 3.5]]), "eliteness": 2.0}
    yield {"costs_to_go": array([[1, 7], [2, 7]]), "eliteness": 1.0}


def weights_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for (K, N, _), scale in zip(SIZES, (1e8, 1e-3, 1.0, 1e4), strict=True):
        costs = scale * (rng.permuted(np.tile(np.arange(K), (N, 1)), axis=1).T + rng.normal(size=N))
        yield {"costs_to_go": costs, "eliteness": rng.uniform(1, 10)}


def step_weights(costs_to_go: np.ndarray, eliteness: float) -> np.ndarray:
    return weighting.range_weights(costs_to_go.T, eliteness).T


weights_judge = matches(
    step_weights,
    {
        "The costliest rollout has the most weight: the exponent needs its minus sign.": (
            lambda costs_to_go, eliteness: step_weights(-costs_to_go, eliteness)
        ),
        "The steps of a rollout are compared. Compare the rollouts at each step: axis 0.": (
            lambda costs_to_go, eliteness: weighting.range_weights(costs_to_go, eliteness)
        ),
        "One range serves all the steps. Each step has its own least and greatest cost.": (
            lambda costs_to_go, eliteness: (
                weighting.exponential_weights(costs_to_go.T, np.ptp(costs_to_go) / eliteness).T
            )
        ),
        "Where all rollouts cost the same, this divides 0 by 0. They must share equally.": (
            lambda **c: np.where(np.ptp(c["costs_to_go"], axis=0) > 0, step_weights(**c), np.nan)
        ),
        "The weights are not normalised: each column must sum to 1.": (
            lambda **case: step_weights(**case) / step_weights(**case).max(axis=0)
        ),
    },
    otherwise="In each column the weights sum to 1, and the best is e^h times the worst.",
)


# pi2_mean and pi2_covariance


def mean_visible() -> Iterator[Case]:
    samples = array([[[0, 3], [6, 0]], [[12, 3], [30, 9]], [[6, 6], [0, 0]]])
    yield {"samples": samples, "weights": array([[0.5, 0], [0.5, 1], [0, 0]])}


def mean_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for K, N, n in SIZES:
        yield {"samples": rng.normal(size=(K, N, n)), "weights": rng.dirichlet(np.ones(K), N).T}


def covariance_visible() -> Iterator[Case]:
    return ({"theta": array([3, 0]), **case} for case in mean_visible())


def covariance_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for case in mean_hidden(rng):
        yield {"theta": rng.normal(size=case["samples"].shape[-1]), **case}


def averaged(
    theta: np.ndarray, samples: np.ndarray, weights: np.ndarray, shares: Function
) -> tuple[np.ndarray, np.ndarray]:
    """The new mean and covariance, where `shares(N)` weighs the steps."""
    flat = (weights * shares(weights.shape[1])).ravel()
    return weighting.weighted_update(theta, samples.reshape(len(flat), -1), flat)


def new_mean(
    samples: np.ndarray, weights: np.ndarray, shares: Function = pi2.temporal_weights
) -> np.ndarray:
    return averaged(np.zeros(samples.shape[-1]), samples, weights, shares)[0]


def new_covariance(
    theta: np.ndarray,
    samples: np.ndarray,
    weights: np.ndarray,
    shares: Function = pi2.temporal_weights,
) -> np.ndarray:
    return averaged(theta, samples, weights, shares)[1]


def mistakes_in_time(function: Function) -> dict[str, Function]:
    wrong_shares: dict[str, Function] = {
        "All steps count alike. Step i counts N - i times.": lambda N: np.full(N, 1 / N),
        "The late steps count most. It is the early ones that affect most of the rollout.": (
            lambda N: pi2.temporal_weights(N)[::-1]
        ),
        "The last step has no share. Steps are counted from 0, so it has N - i = 1.": (
            lambda N: np.append(pi2.temporal_weights(N - 1), 0)
        ),
        "The sum over time is not divided by the sum of N - i.": lambda N: np.arange(N, 0, -1),
    }
    return {
        words: lambda shares=shares, **case: function(**case, shares=shares)
        for words, shares in wrong_shares.items()
    }


mean_judge = matches(
    new_mean,
    mistakes_in_time(new_mean),
    otherwise="Average over the rollouts with each step's own weights, and then over the steps.",
)
covariance_judge = matches(
    new_covariance,
    mistakes_in_time(new_covariance)
    | {
        "The samples are measured from the new mean. Use the old one, `theta`.": (
            lambda theta, **case: new_covariance(new_mean(**case), **case)
        ),
        "The samples are measured from zero. Subtract `theta`.": (
            lambda theta, **case: new_covariance(0 * theta, **case)
        ),
    },
    otherwise="Each pair (k, i) adds one (n, n) outer product, with its weight used once.",
)


# pi2_window: the answer is nowhere in lib, and is judged by how a window slides


def window_visible() -> Iterator[Case]:
    yield {"step_costs": array([[1, 20, 300, 4000], [5, 0, 2, 1]]), "horizon": 2}


def window_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for (K, N, _), horizon in zip(SIZES, (1, 4, 7, 6), strict=True):
        yield {"step_costs": rng.normal(size=(K, N)), "horizon": horizon}


def slides(sums: np.ndarray, costs: np.ndarray, horizon: int) -> bool:
    """One step on, a window has lost its first cost and gained the one beyond its end, if any."""
    gained = np.pad(costs, ((0, 0), (0, horizon)))[:, horizon:]
    return close(np.diff(sums, append=0), gained - costs, tolerance=1e-5)


def window_judge(case: Case, result: Any) -> None:
    (sums,), costs, T = as_arrays(result), case["step_costs"], case["horizon"]
    need_shape("the result", sums, costs.shape)
    if slides(sums, costs, T):
        return
    mistakes = {
        "Each window is one step too long.": slides(sums, costs, T + 1),
        "Each window is one step too short.": slides(sums, costs, T - 1),
        "The windows look back. They must look ahead.": slides(sums[:, ::-1], costs[:, ::-1], T),
        "The horizon is ignored: this is the whole cost-to-go.": close(sums, pi2.cost_to_go(costs)),
    }
    named = (words for words, made in mistakes.items() if made)
    otherwise = "Column i must add steps i to i + T - 1, or as many of them as there are."
    raise Wrong(next(named, otherwise), show("got:", sums))


# All together

TASK = ViaPointTask(ViaPointArm(links=8), bases=3)


def learn(*functions: Function, seed: int) -> np.ndarray:
    move, to_go, weigh, mean_of, covariance_of = functions
    rng, arm, K, n = np.random.default_rng(seed), TASK.arm, 24, len(TASK.theta)
    theta, covariance = TASK.theta, 100**2 * np.eye(n)
    for _ in range(10):
        drawn = rng.multivariate_normal(theta, covariance, (K, 1), method="cholesky")
        samples = drawn.repeat(arm.steps, axis=1)
        forces = TASK.primitive.features @ drawn.reshape(K, arm.links, -1).swapaxes(1, 2)
        costs = arm.step_costs(*map(array, move(forces, arm.start, arm.goal, arm.duration)))
        weights = array(weigh(array(to_go(costs)), 10.0))
        covariance = array(covariance_of(theta, samples, weights)) / 2 + 50**2 * np.eye(n)
        theta = array(mean_of(samples, weights))
    return theta


def learning_judge(case: Case, result: Any) -> None:
    (theta,) = as_arrays(result)
    need_shape("θ", theta, TASK.theta.shape)
    if not (np.isfinite(theta).all() and TASK.miss(theta) < TASK.miss(TASK.theta) / 2):
        raise Wrong(failed_together("do not bring the arm's tip near the via-point"))


EXERCISES = (
    Exercise(
        "pi2_primitive", primitive_visible, primitive_hidden, primitive_judge, LIBRARY,
        reference=movement,
    ),
    Exercise(
        "pi2_cost_to_go", cost_to_go_visible, cost_to_go_hidden, cost_to_go_judge, LIBRARY,
        reference=pi2.cost_to_go,
    ),
    Exercise(
        "pi2_weights", weights_visible, weights_hidden, weights_judge, LIBRARY,
        reference=step_weights,
    ),
    Exercise("pi2_mean", mean_visible, mean_hidden, mean_judge, LIBRARY, reference=new_mean),
    Exercise(
        "pi2_covariance", covariance_visible, covariance_hidden, covariance_judge, LIBRARY,
        reference=new_covariance,
    ),
    Exercise(
        "pi2_together", lambda: [{"seed": 0}], lambda _: [], learning_judge, call=learn,
        uses=("pi2_primitive", "pi2_cost_to_go", "pi2_weights", "pi2_mean", "pi2_covariance"),
    ),
    Exercise("pi2_window", window_visible, window_hidden, window_judge, LIBRARY),
)  # fmt: skip
