"""The exercises of 05_pi2."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from course.checks.cases import Function, array, failed_together
from course.checks.compare import as_arrays, matches, need_shape, recorded
from course.checks.exercise import Case, Exercise, Wrong
from course.lessons.pi2.button import (
    BUTTON,
    CLEARANCE,
    LAMP,
    REACH,
    SHORT_ARM,
    learned_path,
    nearest,
)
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


def overwritten(part: int, **case: Any) -> list[np.ndarray]:
    """One part of the movement has the last step's values at every step."""
    parts = list(movement(**case))
    parts[part] = np.broadcast_to(parts[part][:, -1:], parts[part].shape)
    return parts


IN_PLACE = (
    "Every step holds the last step's {}.\nThat happens when a list keeps one array, which an "
    "in-place update such as `+=` then overwrites. Make a new array in each step, or store a copy."
)
primitive_judge = matches(
    movement,
    {
        IN_PLACE.format("angles"): partial(overwritten, 0),
        IN_PLACE.format("accelerations"): partial(overwritten, 1),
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
        "Time is reversed once, and not twice: the sums are right, but in reverse order.": (
            lambda step_costs: pi2.cost_to_go(step_costs)[:, ::-1]
        ),
        "Time is reversed once, and not twice: reverse the costs before you add them, too.": (
            lambda step_costs: step_costs.cumsum(axis=1)[:, ::-1]
        ),
        "The sums run over the rollouts. Each must run along time, which is axis 1.": (
            lambda step_costs: pi2.cost_to_go(step_costs.T).T
        ),
        "A step's own cost is left out. The sum starts at j = i.": (
            lambda step_costs: pi2.cost_to_go(step_costs) - step_costs
        ),
    },
    otherwise="Column 0 must hold the whole cost, and the last column only the last step's.",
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


# pi2_loop


def toy_search(z: np.ndarray, target: np.ndarray) -> Case:
    """The pieces of a small PI², whose (K, N, n) noise is the same in every update."""

    def draw(theta: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        """θ plus fixed noise, scaled by Σ"""
        return theta + z @ np.linalg.cholesky(covariance).T

    def roll_out(samples: np.ndarray) -> np.ndarray:
        """each step's squared distance from a target"""
        return ((samples - target) ** 2).sum(axis=-1)

    def weigh(step_costs: np.ndarray) -> np.ndarray:
        """weights in proportion to 1 / (1 + cost)"""
        return 1 / (1 + step_costs) / (1 / (1 + step_costs)).sum(axis=0)

    def average(theta: np.ndarray, samples: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """half of the way from θ to the samples' weighted mean"""
        return (theta + np.einsum("ki,kin->n", weights, samples) / weights.sum()) / 2

    return {"draw": draw, "roll_out": roll_out, "weigh": weigh, "average": average}


def toy_adapt(theta: np.ndarray, samples: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """the weighted mean squared distance of the samples from θ, as a diagonal matrix"""
    return np.diag(np.einsum("ki,kin->n", weights, (samples - theta) ** 2) / weights.sum())


def loop_visible() -> Iterator[Case]:
    # A covariance that is adapted about a moved mean first shows in the third update.
    for adapt, updates in ((None, 2), (toy_adapt, 3)):
        pieces = toy_search(array([[[-1]], [[2]]]), array([4]))
        start = {"theta": array([0]), "covariance": array([[1]])}
        yield {**pieces, "adapt": adapt, **start, "updates": updates}


def loop_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for size, updates, adapt in zip(SIZES, (1, 3, 4, 5), (toy_adapt, None) * 2, strict=True):
        n = size[-1]
        pieces = toy_search(rng.normal(size=size), rng.normal(size=n))
        start = {"theta": rng.normal(size=n), "covariance": np.diag(rng.uniform(1, 2, n))}
        yield {**pieces, "adapt": adapt, **start, "updates": updates}


def loop(
    draw: Function,
    roll_out: Function,
    weigh: Function,
    average: Function,
    adapt: Function | None,
    theta: np.ndarray,
    covariance: np.ndarray,
    updates: int,
) -> np.ndarray:
    means = [theta]
    for _ in range(updates):
        samples = draw(means[-1], covariance)
        weights = weigh(roll_out(samples))
        if adapt is not None:
            covariance = adapt(means[-1], samples, weights)
        means.append(average(means[-1], samples, weights))
    return np.array(means)


def loop_with(case: Case, **changes: Any) -> np.ndarray:
    return loop(**case | changes)


def adapting_late(**case: Any) -> np.ndarray:
    def about_new_mean(theta: np.ndarray, *drawn: np.ndarray) -> np.ndarray:
        return case["adapt"](case["average"](theta, *drawn), *drawn)

    return loop_with(case, adapt=case["adapt"] and about_new_mean)


loop_judge = matches(
    loop,
    {
        "`adapt` is given the new mean. Call it with the old one.": adapting_late,
        "The covariance never changes. Keep what `adapt` returns, and draw with it.": (
            lambda **case: loop_with(case, adapt=None)
        ),
        "Every update draws around the first mean. Draw around the latest one.": (
            lambda **case: loop_with(case, draw=lambda _, Sigma: case["draw"](case["theta"], Sigma))
        ),
    },
    otherwise="Keep the first θ too. Each update draws, rolls out, weighs, adapts and averages.",
)


# pi2_entropy_weights


def entropy_visible() -> Iterator[Case]:
    for costs, bonus in (([0, 2, 4], 0.0), ([0, 0, 0], 1.0), ([0, 2, 4], 1.0)):
        yield {
            "costs": array(costs), "log_densities": array([-1, -5, -3]), "temperature": 3.0,
            "bonus": bonus,
        }  # fmt: skip


def entropy_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for K, level, log_level, outlier in ((4, 0, 0, 0), (9, 1e6, 0, 0), (30, 0, -1e4, 1e5)):
        costs = level + rng.uniform(0, 5, K)
        costs[-1] += outlier
        yield {
            "costs": costs, "log_densities": log_level - rng.uniform(0, 6, K),
            "temperature": rng.uniform(2, 3), "bonus": rng.uniform(0.5, 1.5),
        }  # fmt: skip


entropy_judge = recorded(
    otherwise="With no bonus, are these the usual weights? Is the best distribution divided by p₀?"
)


# pi2_local_mean


def local_visible() -> Iterator[Case]:
    yield {
        "theta": array([0, 0, 0, 0]), "samples": array([[[1, 1, 1, 1], [7, 7, 7, 7]]]),
        "weights": array([[1, 1]]), "features": array([[1, 0.25], [0, 0.5]]),
    }  # fmt: skip


def local_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for K, N, joints, bases in ((3, 4, 2, 3), (4, 4, 1, 4), (6, 12, 4, 2)):
        yield {
            "theta": rng.normal(size=joints * bases),
            "samples": rng.normal(size=(K, N, joints * bases)),
            "weights": rng.dirichlet(np.ones(K), N).T,
            "features": rng.uniform(0.1, 1, (N, bases)) ** 2,
        }


local_judge = recorded(
    otherwise="Do each parameter's shares add up to 1? Which feature goes with parameter 1?"
)


# pi2_cost


def rooms() -> Iterator[Case]:
    yield {"button": BUTTON.copy(), "lamp": LAMP.copy(), "seed": 0}
    yield {"button": array([0.8, 0.25]), "lamp": array([0.45, 0.74]), "seed": 1}


def try_cost(cost: Function, button: np.ndarray, lamp: np.ndarray, seed: int) -> tuple[Any, Any]:
    """The learned path, and the step costs of two misses, of which the second is the nearer."""
    misses = np.stack([SHORT_ARM.tip_path(SHORT_ARM.theta)] * 2)
    step = np.linalg.norm(misses[0] - button, axis=1).argmin()
    misses[1, step] = (misses[1, step] + button) / 2
    return learned_path(cost, button, lamp, seed), cost(misses, button.copy(), lamp.copy())


def about_two_misses(costs: np.ndarray) -> str:
    far, near = costs.reshape(2, -1).sum(axis=1)
    if near >= far:
        return (
            "Moving one step of the first guess halfway to the button changes your total cost by "
            f"{near - far:+.3g}. PI² can find the button only if a nearer miss is cheaper. Does "
            "your cost see that step of that rollout? Does another term outweigh the gain?"
        )
    return (
        "Your cost does prefer a nearer miss. Is that charged late enough to be in the cost-to-go "
        "of the steps that matter? Does another term outweigh it?"
    )


def touches_judge(case: Case, result: Any) -> None:
    path, two_misses = as_arrays(result, ("the tip's path", "the step costs"))
    need_shape("the tip's path", path, (ViaPointArm.steps, 2))
    if not (miss := nearest(path, case["button"])) <= REACH:
        raise Wrong(
            "The tip does not touch the button.",
            f"It comes no nearer than {100 * miss:.1f} cm.",
            about_two_misses(two_misses),
        )


def clears_judge(case: Case, result: Any) -> None:
    touches_judge(case, result)
    if not (gap := nearest(np.asarray(result[0]), case["lamp"])) >= CLEARANCE:
        raise Wrong(
            "The tip touches the button, but comes too near the lamp.",
            f"It passes {100 * gap:.1f} cm from its centre. Does your cost begin to object before "
            "the limit is reached, and strongly enough beside the button's term?",
        )


# All together

TASK = ViaPointTask(ViaPointArm(links=8), bases=3)


def learn(*functions: Function, seed: int) -> np.ndarray:
    move, to_go, weigh, mean_of, run, covariance_of = functions
    rng, arm, K, n = np.random.default_rng(seed), TASK.arm, 24, len(TASK.theta)

    def draw(theta: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        drawn = rng.multivariate_normal(theta, covariance, (K, 1), method="cholesky")
        return drawn.repeat(arm.steps, axis=1)

    def roll_out(samples: np.ndarray) -> np.ndarray:
        forces = TASK.primitive.features @ samples[:, 0].reshape(K, arm.links, -1).swapaxes(1, 2)
        return arm.step_costs(*map(array, move(forces, arm.start, arm.goal, arm.duration)))

    return run(
        draw,
        roll_out,
        lambda costs: array(weigh(array(to_go(costs)), 10.0)),
        lambda _, samples, weights: array(mean_of(samples, weights)),
        lambda *drawn: array(covariance_of(*drawn)) / 2 + 50**2 * np.eye(n),
        TASK.theta.copy(),
        100**2 * np.eye(n),
        10,
    )[-1]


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
    Exercise("pi2_loop", loop_visible, loop_hidden, loop_judge, LIBRARY, reference=loop),
    Exercise(
        "pi2_covariance", covariance_visible, covariance_hidden, covariance_judge, LIBRARY,
        reference=new_covariance,
    ),
    Exercise(
        "pi2_together", lambda: [{"seed": 0}], lambda _: [], learning_judge, call=learn,
        uses=(
            "pi2_primitive", "pi2_cost_to_go", "pi2_weights", "pi2_mean", "pi2_loop",
            "pi2_covariance",
        ),
    ),
    Exercise("pi2_entropy_weights", entropy_visible, entropy_hidden, entropy_judge),
    Exercise("pi2_local_mean", local_visible, local_hidden, local_judge),
    Exercise(
        "pi2_cost_touches", rooms, lambda _: [], touches_judge, call=try_cost,
        part_of="pi2_cost",
    ),
    Exercise(
        "pi2_cost_clears", rooms, lambda _: [], clears_judge, call=try_cost, part_of="pi2_cost"
    ),
)  # fmt: skip
