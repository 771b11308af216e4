"""The exercises of 01_rl_vs_supervised."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from course.checks.compare import as_arrays, close, matches, need_shape, recorded
from course.checks.display import show
from course.checks.exercise import Case, Exercise, Wrong
from course.lessons.rl_vs_supervised import linear_driver
from lib import imitation
from lib._support.arrays import like
from lib.simulation import Trajectory

LIBRARY = ("lib.imitation", "lib.simulation")
SIZES = ((3, 3, 3), (1, 4, 2), (4, 1, 1), (9, 20, 4))  # (T, K, n)

tensor = partial(torch.tensor, dtype=torch.float64)


def push(x: Tensor, u: Tensor) -> Tensor:
    """f(x, u) = x + u"""
    return torch.as_tensor(x) + torch.as_tensor(u).sum(dim=-1, keepdim=True)


def halfway(x: Tensor) -> Tensor:
    """π(x) = -x / 2, for a batch with one state to a row"""
    x = torch.as_tensor(x)
    if x.ndim != 2:
        raise ValueError(f"a policy takes one state to a row, but got shape {tuple(x.shape)}")
    return -x[:, :2] / 2


def need_stacked(result: Any) -> None:
    if isinstance(result, list) and any(isinstance(part, list) for part in result):
        raise Wrong("It returns lists. Stack each into one tensor.")


# imitation_drive


def drive_visible() -> Iterator[Case]:
    yield {"dynamics": push, "policy": halfway, "starts": tensor([[8], [-16]]), "horizon": 3}


def drive_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for T, K, n in SIZES:
        starts = tensor(rng.normal(size=(K, n)))
        yield {"dynamics": push, "policy": halfway, "starts": starts, "horizon": T}


def driven(*arguments: Any, **case: Any) -> tuple[Tensor, Tensor]:
    run = imitation.drive(*arguments, **case)
    return run.states, run.controls


drive_match = matches(
    driven,
    {
        "The policy is always shown the starts. Show it the states that have been reached.": (
            lambda policy, **case: driven(policy=lambda _: policy(case["starts"]), **case)
        ),
        "Every step begins at the starts again. Feed each new state into the next step.": (
            lambda dynamics, **c: driven(dynamics=lambda _, u: dynamics(c["starts"], u), **c)
        ),
        "The starts are missing: there is one state more than there are controls.": (
            lambda **case: ((run := driven(**case))[0][1:], run[1])
        ),
        "The last state is missing: there is one state more than there are controls.": (
            lambda **case: ((run := driven(**case))[0][:-1], run[1])
        ),
        "Time and the batch are swapped: time is axis 0.": (
            lambda **case: [part.transpose(0, 1) for part in driven(**case)]
        ),
    },
    parts=("states", "controls"),
    otherwise="Each step asks the policy about the present states, and applies those controls.",
)


def drive_judge(case: Case, result: Any) -> None:
    drive_match(case, result)
    need_stacked(result)


# imitation_examples


def examples_visible() -> Iterator[Case]:
    yield {"expert": halfway, "states": tensor([[[2], [4], [6]], [[20], [40], [60]]])}


def examples_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for size in SIZES:
        yield {"expert": halfway, "states": tensor(rng.normal(size=size))}


def in_order(rows: np.ndarray) -> np.ndarray:
    return rows[np.argsort(rows[:, 0])]


def examples_judge(case: Case, result: Any) -> None:
    """The rows may come in any order."""
    rows, labels = as_arrays(result, ("inputs", "labels"))
    wanted, _ = imitation.label(case["expert"], case["states"].numpy())
    if rows.ndim == 3:
        raise Wrong("The inputs still have three axes. Merge time and the batch into one.")
    if rows.ndim == 2 and len(rows) < len(wanted) and rows.shape[1] == wanted.shape[1]:
        raise Wrong(f"There are {len(rows)} examples, of {len(wanted)} states. Use every state.")
    need_shape("inputs", rows, wanted.shape)
    if not close(in_order(rows), in_order(wanted)):
        raise Wrong(
            "The rows of the inputs are not the states. Return the inputs first, and keep each "
            "state's numbers together.",
            show("inputs:", rows),
        )
    _, expected = imitation.label(case["expert"], rows)
    need_shape("labels", labels, expected.shape)
    if not close(labels, expected):
        raise Wrong(
            "Row i of the labels must be the expert's control for row i of the inputs.",
            show("inputs:", rows),
            show("labels:", labels),
        )


# imitation_cost


def effort(x: Tensor, u: Tensor) -> Tensor:
    """ℓ(x, u) = x² + u²"""
    return torch.as_tensor(x).square().sum(dim=-1) + torch.as_tensor(u).square().sum(dim=-1)


def cost_visible() -> Iterator[Case]:
    states = tensor([[[1], [3]], [[2], [0]], [[4], [2]], [[10], [10]]])
    yield {
        "cost": effort,
        "states": states,
        "controls": tensor([[[0], [2]], [[1], [1]], [[0], [0]]]),
    }


def cost_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for T, K, n in SIZES:
        states, controls = rng.normal(size=(T + 1, K, n)), rng.normal(size=(T, K, 2))
        yield {"cost": effort, "states": tensor(states), "controls": tensor(controls)}


def running(cost: Callable[..., Tensor], states: Tensor, controls: Tensor) -> Tensor:
    return imitation.cost_by_horizon(cost, Trajectory(states, controls))


cost_judge = matches(
    running,
    {
        "Each control is paired with the state after it. Here u_t goes with x_t.": (
            lambda states, **case: running(states=states.roll(-1, 0), **case)
        ),
        "These are the costs of single steps. J adds up all the steps so far.": (
            lambda **case: running(**case).diff(prepend=tensor([0]))
        ),
        "The trajectories are added up. Take their mean.": (
            lambda **case: running(**case) * case["controls"].shape[1]
        ),
        "This is only J(T). Return the total after each number of steps.": (
            lambda **case: running(**case)[-1]
        ),
        "The axes are swapped: average over the trajectories, and accumulate over time.": (
            lambda cost, states, controls: cost(states[:-1], controls).mean(0).cumsum(0)
        ),
    },
    otherwise="Entry h - 1 is the cost of the first h steps, averaged over the trajectories.",
)


# imitation_slips


def slips_visible() -> Iterator[Case]:
    yield {"slip": 0.5, "recovery": 0.0, "horizon": 4}
    yield {"slip": 0.5, "recovery": 0.25, "horizon": 4}
    yield {"slip": 0.1, "recovery": 1.0, "horizon": 3}


def slips_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for horizon in (1, 6, 40):
        yield {
            "slip": rng.uniform(0.02, 0.2),
            "recovery": rng.uniform(0.1, 0.6),
            "horizon": horizon,
        }


# imitation_score


def score_visible() -> Iterator[Case]:
    costs = tensor([[0.1, 0.2], [0.2, 1], [0.1, 1], [0.3, 0.5]])
    yield {"costs": costs, "off_road": costs == 1}


def score_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for T, K in ((1, 3), (3, 3), (5, 1), (10, 8)):
        off_road = rng.uniform(size=(T, K)) < 0.2
        costs = np.where(off_road, 1, rng.uniform(size=(T, K)))
        yield {"costs": tensor(costs), "off_road": torch.tensor(off_road)}


# imitation_features


def features_tried(features: linear_driver.Features, cars: int) -> list[np.ndarray]:
    trial = linear_driver.clone_and_drive(features, cars)
    return [trial.controls, linear_driver.on_other_maps(features)]


def features_flaw(tables: np.ndarray) -> str:
    """What the features do on the maps of `on_other_maps`."""
    plain, moved, turned, mirrored = tables
    if not close(moved, plain):
        return "Your features change when the whole map is moved. Would the driver steer otherwise?"
    if not close(turned, plain):
        if close(np.cos(turned - plain), np.ones_like(plain)):
            return "A feature jumps by 2π at some headings. Keep each angle between -π and π."
        return "Your features change when the whole map is turned. Does it matter where north is?"
    if close(mirrored, plain):
        return "Your features are the same in a mirror, so they cannot tell left from right."
    return "Can a weighted sum of your features say both which way to turn and how hard?"


def features_judge(case: Case, result: Any) -> None:
    """Plays the controls back, so that the verdict comes from a simulation of our own."""
    controls, tables = as_arrays(result, ("the controls", "the features"))
    need_shape("the controls", controls, (linear_driver.HORIZON, case["cars"], 1))
    need_shape("the features", tables, (4, *tables.shape[1:]))
    if not np.isfinite(controls).all():
        raise Wrong("Some controls are not finite numbers.")
    states = linear_driver.road_trial(lambda _, t: controls[t], case["cars"]).states
    crashes = linear_driver.CIRCUIT.off_road(states).any(axis=0).sum()
    if crashes:
        raise Wrong(
            f"{crashes} of {case['cars']} cars leave the road.",
            features_flaw(tables),
            "`try_features` shows where they leave it.",
        )


# imitation_novelty


def novelty_visible() -> Iterator[Case]:
    yield {"points": tensor([[3, 4], [10, 2]]), "seen": tensor([[0, 0], [10, 0], [20, 0]])}


def novelty_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for N, K, d in ((3, 3, 3), (1, 4, 2), (5, 1, 1), (20, 12, 4)):
        yield {"points": tensor(rng.normal(size=(K, d))), "seen": tensor(rng.normal(size=(N, d)))}


def nearest(points: Tensor, seen: Tensor, norm: float = 2) -> Tensor:
    return torch.cdist(points, seen, norm).amin(dim=1)


novelty_judge = matches(
    nearest,
    {
        "These distances are squared. Take the root.": lambda **case: nearest(**case) ** 2,
        "This measures each seen point. Take the minimum along the other axis.": (
            lambda points, seen: nearest(seen, points)
        ),
        "This is the mean distance to the data. We want the distance to the nearest point.": (
            lambda points, seen: torch.cdist(points, seen).mean(dim=1)
        ),
        "The gaps in each coordinate are added up. Use the straight-line distance.": (
            lambda **case: nearest(**case, norm=1)
        ),
        "`min(dim=...)` returns the values and their indices. Keep the values, or use `amin`.": (
            lambda points, seen: torch.cdist(points, seen).min(dim=1)
        ),
    },
    otherwise="Find the (K, N) distances between all pairs, then the smallest in each row.",
)


# imitation_dagger: policy r is x -> r x, and the expert is number -1


def aggregated(visit: Any, expert: Any, examples: Any, train: Any, rounds: int) -> list[Any]:
    return [result.policy for result in imitation.dagger(visit, expert, train, rounds)]


def dagger_log(dagger: Callable[..., Any], rounds: int, seed: int) -> list[Any]:
    """Who drove, what each training was given, and which policies came back."""
    rng, one = np.random.default_rng(seed), tensor([[1]])
    drivers, visits, trainings = [], [], []

    def visit(policy: imitation.Policy) -> Tensor:
        drivers.append(policy(one).item())
        visits.append(tensor(rng.uniform(1, 2, size=(2, 3, 1))))
        return visits[-1].clone()

    def train(inputs: Tensor, labels: Tensor) -> imitation.Policy:
        trainings.append(torch.hstack([like(inputs, one), like(labels, one)]))
        return partial(torch.mul, other=len(trainings))

    def examples(expert: imitation.Policy, states: Tensor) -> tuple[Tensor, Tensor]:
        return imitation.label(expert, states)

    policies = dagger(visit, torch.neg, examples, train, rounds)
    listed = isinstance(policies, list | tuple) and all(map(callable, policies))
    return [drivers, visits, trainings, [p(one).item() for p in policies] if listed else None]


def dagger_judge(case: Case, result: Any) -> None:
    if not (isinstance(result, list) and len(result) == 4) or result[3] is None:
        raise Wrong("It must return a list of policies, one for each round.")
    drivers, visits, returned = as_arrays(
        [*result[:2], result[3]], ("drivers", "states", "policies")
    )
    trainings, rounds = result[2], case["rounds"]
    numbers = np.arange(1, rounds + 1)
    if not isinstance(trainings, list) or len(trainings) != rounds:
        raise Wrong(f"`train` must be called once in each round: {rounds} times here.")
    if drivers.ndim != 1 or len(drivers) < rounds or len(visits) != len(drivers):
        raise Wrong("`visit` must be called in every round, to gather new states.")
    if rounds > 1 and (drivers == -1).all():
        raise Wrong("The expert drives in every round, so the learner's mistakes are never seen.")
    if not close(drivers[:rounds], [-1, *numbers[:-1]]):
        raise Wrong("The expert must drive in the first round, and after that the newest policy.")
    for number, training in zip(numbers, trainings, strict=True):
        (data,), wanted = as_arrays(training), visits[:number].reshape(-1, 1)
        if data.shape == (6, 2) and number > 1:
            raise Wrong(f"Round {number} trains on one round's examples. Keep all the old ones.")
        if data.shape != (len(wanted), 2) or not close(in_order(data)[:, :1], in_order(wanted)):
            raise Wrong(
                f"Round {number} must train on the {len(wanted)} states visited so far, each once "
                "and one to a row. Join the rounds along axis 0, and pass the inputs first."
            )
        if number > 1 and np.isclose(data[:, 1], (number - 1) * data[:, 0]).any():
            raise Wrong(
                f"In round {number}, the labels are the learner's own controls, not the expert's. "
                "The driver changes, but the expert always gives the labels."
            )
        if not close(data[:, 1], -data[:, 0]):
            raise Wrong(f"In round {number}, some labels are not the expert's for their states.")
    if not close(returned, numbers):
        raise Wrong("Return each round's trained policy, in order, and not the expert.")


# imitation_shaky: judged by its effect, so the answer is written nowhere


def shaky_visible() -> Iterator[Case]:
    noise = tensor([[[1], [0]], [[-2], [3]], [[4], [1]]])
    yield {"dynamics": push, "expert": halfway, "starts": tensor([[8], [-16]]), "noise": noise}


def shaky_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for T, K, n in SIZES:
        starts, noise = rng.normal(size=(K, n)), rng.normal(size=(T, K, min(n, 2)))
        yield {
            "dynamics": push,
            "expert": halfway,
            "starts": tensor(starts),
            "noise": tensor(noise),
        }


def shaky_judge(case: Case, result: Any) -> None:
    states, labels = as_arrays(result, ("states", "labels"))
    starts, noise = case["starts"].numpy(), case["noise"].numpy()
    need_stacked(result)
    need_shape("states", states, (len(noise), *starts.shape))
    need_shape("labels", labels, noise.shape)
    details = show("states:", states), show("labels:", labels)
    if not close(states[0], starts):
        raise Wrong("The states must begin with the starts: record first, then step.", *details)
    advice = imitation.label(case["expert"], states)[1].reshape(noise.shape)
    if close(labels, advice + noise):
        raise Wrong("The labels include the noise. They must be what the expert meant.", *details)
    if close(labels, advice - noise):
        raise Wrong("The labels cancel the noise, which a clone cannot foresee.", *details)
    if not close(labels, advice):
        raise Wrong("labels[t] must be the expert's controls for states[t].", *details)
    for applied, diagnosis in (
        (advice + noise, None),
        (advice, "The noise never reaches the dynamics, so the expert stays on its line."),
        (noise, "Only the noise is applied. The expert must steer as well."),
    ):
        if close(states[1:], case["dynamics"](states[:-1], applied[:-1]).numpy()):
            if diagnosis:
                raise Wrong(diagnosis, *details)
            return
    raise Wrong("Step t must apply the expert's controls plus noise[t].", *details)


# All together


def learn_to_balance(*functions: Callable[..., Any], seed: int) -> Any:
    """J(40) of each round's policy on x' = 1.2 x + u + noise. The expert's data is all near 0."""
    drive, examples, cost, dagger = functions
    rng, starts = np.random.default_rng(seed), torch.zeros(30, 1, dtype=torch.float64)

    def world(x: Tensor, u: Tensor, noise: float = 0.1) -> Tensor:
        x = like(x, starts)
        return 1.2 * x + like(u, x) + tensor(rng.normal(scale=noise, size=x.shape))

    def visit(policy: imitation.Policy) -> Tensor:
        noise = 0.1 if policy(starts + 1).mean() != -0.5 else 0.0  # the expert has a still day
        return like(drive(partial(world, noise=noise), policy, starts, 10)[0], starts)

    def train(inputs: Tensor, labels: Tensor) -> imitation.Policy:
        x, u = like(inputs, starts), like(labels, starts)
        return partial(torch.mul, other=((x * u).sum() / ((x * x).sum() + 1)).item())

    policies = dagger(visit, partial(torch.mul, other=-0.5), examples, train, 3)
    runs = [[like(part, starts) for part in drive(world, p, starts, 40)] for p in policies]
    return [float(cost(effort, *run)[-1]) for run in runs]


def learn_to_balance_judge(case: Case, result: Any) -> None:
    (costs,) = as_arrays(result)
    need_shape("the result", costs, (3,))
    if not (costs[0] > 100 and 0.5 < costs[-1] < 2):
        raise Wrong(
            "Run together on an unstable system, your functions should take the cost from over "
            "100 to about 1. If each passes alone, look for a size that is written into one, or "
            "a value kept from an earlier call.",
            show("cost after each round:", costs),
        )


EXERCISES = (
    Exercise(
        "imitation_drive", drive_visible, drive_hidden, drive_judge, LIBRARY,
        reference=driven,
    ),
    Exercise(
        "imitation_examples", examples_visible, examples_hidden, examples_judge, LIBRARY,
        reference=imitation.label,
    ),
    Exercise("imitation_cost", cost_visible, cost_hidden, cost_judge, LIBRARY, reference=running),
    Exercise(
        "imitation_slips", slips_visible, slips_hidden,
        recorded(otherwise="With no recovery, your result must agree with the lesson's formula."),
    ),
    Exercise(
        "imitation_novelty", novelty_visible, novelty_hidden, novelty_judge,
        reference=nearest,
    ),
    Exercise(
        "imitation_dagger", lambda: [{"rounds": 3, "seed": 0}],
        lambda rng: [{"rounds": rounds, "seed": int(rng.integers(1000))} for rounds in (1, 2, 6)],
        dagger_judge, LIBRARY, call=dagger_log, reference=aggregated,
    ),
    Exercise(
        "rl_vs_supervised_together", lambda: [{"seed": 0}], lambda _: [], learn_to_balance_judge,
        call=learn_to_balance,
        uses=("imitation_drive", "imitation_examples", "imitation_cost", "imitation_dagger"),
    ),
    Exercise("imitation_shaky", shaky_visible, shaky_hidden, shaky_judge, LIBRARY),
    Exercise(
        "imitation_features", lambda: [{"cars": linear_driver.CARS}], lambda _: [],
        features_judge, call=features_tried,
    ),
    Exercise(
        "imitation_score", score_visible, score_hidden,
        recorded(otherwise="Test your scores against each of the three rules in turn."),
    ),
)  # fmt: skip
