"""The exercises of 00_tensors."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from types import FrameType
from typing import Any

import numpy as np
import torch
from torch import Tensor

from course.checks.compare import as_arrays, matches, need_shape, recorded
from course.checks.display import show
from course.checks.exercise import Case, Exercise, Judge, Wrong
from course.lessons.tensors import line_fit
from lib._support.arrays import like
from lib.simulation import simulate

LIBRARY = ("lib.models", "lib.mppi", "lib.simulation", "lib.systems")
SIZES = ((3, 3, 3), (1, 2, 1), (5, 1, 4), (7, 4, 2))  # (K, n, m)
MANY = 400  # a batch so large that a loop over it shows in the number of lines run


def tensor(values: Any) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)


def normal(rng: np.random.Generator, **shapes: tuple[int, ...]) -> Case:
    return {name: tensor(rng.normal(size=shape)) for name, shape in shapes.items()}


def observed(function: Callable[..., Any], /, **case: Any) -> dict[str, Any]:
    """A call's result, and what plain data would hide: its type, and whether it loops."""
    lines = 0

    def count(frame: FrameType, event: str, _: object) -> Any:
        nonlocal lines
        lines += event == "line"
        return count if frame.f_globals.get("__name__") == "__main__" else None

    previous = sys.gettrace()
    sys.settrace(count)
    try:
        value = function(*case.values())
    finally:
        sys.settrace(previous)
    kind = "Tensor" if isinstance(value, Tensor) else type(value).__name__
    # The count itself would differ between two answers that make the same mistake.
    return {"value": value, "type": kind, "loops": lines >= MANY}


def batched(
    name: str,
    visible: Callable[[], Iterator[Case]],
    hidden: Callable[[np.random.Generator], Iterator[Case]],
    judge: Judge,
    reference: Callable[..., Tensor],
) -> Exercise:
    """An exercise that must return a tensor, with no loop over the batch."""

    def strict_judge(case: Case, result: Any) -> None:
        if not isinstance(result, dict) or result.keys() != {"value", "type", "loops"}:
            raise Wrong("It must return a tensor.")
        judge(case, result["value"])
        if result["type"] != "Tensor":
            raise Wrong(
                f"The numbers are right, but come as `{result['type']}`. Return one tensor: "
                "stack a list, and leave out `.item()` and `.numpy()`, which lose the gradient."
            )
        if result["loops"]:
            raise Wrong(
                "The numbers are right, but hundreds of lines of Python ran: it loops over "
                "the batch. Let each operation work on all the rows at once."
            )

    return Exercise(
        name, visible, hidden, strict_judge, LIBRARY, call=observed, reference=reference
    )


# tensors_step


def step_visible() -> Iterator[Case]:
    yield {
        "A": tensor([[1, 2], [0, 1]]),
        "B": tensor([[0], [10]]),
        "states": tensor([[0, 1], [5, 0], [1, 1]]),
        "controls": tensor([[1], [0], [2]]),
    }
    yield normal(np.random.default_rng(0), A=(2, 2), B=(2, 1), states=(MANY, 2), controls=(MANY, 1))


def step_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for K, n, m in SIZES:
        yield normal(rng, A=(n, n), B=(n, m), states=(K, n), controls=(K, m))


def stepped(A: Tensor, B: Tensor, states: Tensor, controls: Tensor) -> Tensor:
    return states @ A.T + controls @ B.T


step_judge = matches(
    stepped,
    {
        "The controls have no effect: the term B u is missing.": (
            lambda B, **case: stepped(B=0 * B, **case)
        ),
        "This is Aᵀx, not A x. The states are rows here, so check which side needs a transpose.": (
            lambda A, **case: stepped(A.T, **case)
        ),
        "The old state is added on top. A x is already the whole state, not its change.": (
            lambda **case: stepped(**case) + case["states"]
        ),
        "The states come back as columns, (n, K). Return one state to a row, (K, n).": (
            lambda **case: stepped(**case).T
        ),
    },
    otherwise="Row k of the result must be A x + B u, for row k of the states and of the controls.",
)


# tensors_rollout


def halve_and_push(x: Tensor, u: Tensor) -> Tensor:
    """step(x, u) = x / 2 + u"""
    return x / 2 + u.sum(dim=-1, keepdim=True)


def rollout_visible() -> Iterator[Case]:
    controls = tensor([[[1], [0]], [[2], [0]], [[3], [5]]])
    yield {"step": halve_and_push, "starts": tensor([[8], [16]]), "controls": controls}
    many = normal(np.random.default_rng(0), starts=(MANY, 1), controls=(2, MANY, 1))
    yield {"step": halve_and_push} | many


def rollout_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for T, (K, n, m) in zip((3, 4, 1, 12), SIZES, strict=True):
        yield {"step": halve_and_push} | normal(rng, starts=(K, n), controls=(T, K, m))


def rolled(step: Callable[..., Tensor], starts: Tensor, controls: Tensor) -> Tensor:
    return simulate(step, lambda _, t: controls[t], starts, len(controls)).states


rollout_judge = matches(
    rolled,
    {
        "The starts are missing. T controls give T + 1 states, x_0 first.": (
            lambda **case: rolled(**case)[1:]
        ),
        "The last state is missing. T controls give T + 1 states.": (
            lambda **case: rolled(**case)[:-1]
        ),
        "Every step begins at the starts again. Feed each new state into the next step.": (
            lambda step, starts, controls: rolled(lambda _, u: step(starts, u), starts, controls)
        ),
        "Time and the batch are swapped: time is axis 0.": (
            lambda **case: rolled(**case).transpose(0, 1)
        ),
        "The steps are joined end to end. `cat` extends an axis; `stack` makes a new one.": (
            lambda **case: rolled(**case).flatten(0, 1)
        ),
    },
    otherwise="These are not the states that the controls reach. Step t must use controls[t].",
)


# tensors_costs


def costs_visible() -> Iterator[Case]:
    states = tensor([[[0, 0], [3, 0], [5, 1]], [[1, 2], [3, 0], [2, -1]]])
    yield {"states": states, "goal": tensor([3, 0]), "weights": tensor([1, 10])}
    many = normal(np.random.default_rng(0), states=(2, MANY, 2), goal=(2,))
    yield many | {"weights": tensor([1, 10])}


def costs_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for K, n, T in SIZES:
        yield normal(rng, states=(T, K, n), goal=(n,)) | {"weights": tensor(rng.uniform(1, 3, n))}


def cost_terms(states: Tensor, goal: Tensor, weights: Tensor) -> Tensor:
    return weights * (states - goal) ** 2


def costs(states: Tensor, goal: Tensor, weights: Tensor) -> Tensor:
    return cost_terms(states, goal, weights).sum(dim=(0, 2))


costs_judge = matches(
    costs,
    {
        "The weights are not used.": lambda weights, **case: costs(weights=weights**0, **case),
        "The weights are squared too. Square the gap, then weigh it.": (
            lambda weights, **case: costs(weights=weights**2, **case)
        ),
        "The gaps are not squared, so too far and too short cancel.": (
            lambda states, goal, weights: ((states - goal) @ weights).sum(dim=0)
        ),
        "Everything is added into one number. Keep axis 1: each trajectory has its own cost.": (
            lambda **case: costs(**case).sum()
        ),
        "There is still a cost for each step. Sum over time too, which is axis 0.": (
            lambda **case: cost_terms(**case).sum(dim=2)
        ),
        "The sum runs over the trajectories, axis 1. That is the one axis to keep.": (
            lambda **case: cost_terms(**case).sum(dim=(1, 2))
        ),
    },
    otherwise="Take each gap to the goal, square it, weigh it, and sum over time and components.",
)


# tensors_loss


def loss_visible() -> Iterator[Case]:
    yield {"predictions": tensor([[1], [2], [6]]), "targets": tensor([1, 4, 3])}
    yield normal(np.random.default_rng(0), predictions=(MANY, 1), targets=(MANY,))


def loss_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for N in (1, 2, 50):
        yield normal(rng, predictions=(N, 1), targets=(N,))


def errors(predictions: Tensor, targets: Tensor) -> Tensor:
    return predictions.flatten() - targets


def mean_square(predictions: Tensor, targets: Tensor) -> Tensor:
    return errors(predictions, targets).square().mean()


loss_judge = matches(
    mean_square,
    {
        "Every prediction is compared with every target. What shape has their difference?": (
            lambda predictions, targets: (predictions - targets).square().mean()
        ),
        "The squared errors are added up. Take their mean.": (
            lambda **case: errors(**case).square().sum()
        ),
        "The mean is squared, so errors of opposite sign cancel. Square first.": (
            lambda **case: errors(**case).mean().square()
        ),
        "There is still one error for each example. Return their mean, a single number.": (
            lambda **case: errors(**case).square()
        ),
    },
    otherwise="Pair prediction i with target i, square each difference, and take the mean.",
)


# tensors_descend


def bowl(*parameters: Tensor) -> Tensor:
    """loss = the sum of the squares of all the entries"""
    return torch.stack([p.square().sum() for p in parameters]).sum()


def ridge(*parameters: Tensor) -> Tensor:
    """A loss in which each parameter's gradient depends on all the others"""
    return torch.stack([p.sigmoid().sum() for p in parameters]).sum().square()


def descend_visible() -> Iterator[Case]:
    parameters = [tensor([1, -2]).requires_grad_(), tensor([3]).requires_grad_()]
    yield {"loss": bowl, "parameters": parameters, "rate": 0.1}


def descend_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for shapes in ([(2,), ()], [(2, 3), (3,), (3, 1), (1,)]):
        parameters = [tensor(rng.normal(size=shape)).requires_grad_() for shape in shapes]
        yield {"loss": ridge, "parameters": parameters, "rate": rng.uniform(0.2, 0.5)}


def moved(
    move: Callable[..., Tensor], loss: Callable[..., Tensor], parameters: list[Tensor], rate: float
) -> list[Tensor]:
    gradients = torch.autograd.grad(loss(*parameters), parameters)
    return [move(p, g, rate) for p, g in zip(parameters, gradients, strict=True)]


descended = partial(moved, lambda p, g, rate: p.sub(g, alpha=rate))

DESCEND_MISTAKES = {
    "The step goes uphill. The gradient points to where the loss rises.": (
        partial(moved, lambda p, g, rate: p + rate * g)
    ),
    "The rate is not used.": partial(moved, lambda p, g, rate: p - g),
    "This is only the change. Apply it to the parameters.": (
        partial(moved, lambda p, g, rate: -rate * g)
    ),
    "The parameters have not moved. Inside a loop, `p = ...` does not change the list.": (
        partial(moved, lambda p, g, rate: p)
    ),
}


def descend_judge(case: Case, result: Any) -> None:
    matches(
        descended,
        DESCEND_MISTAKES,
        parts=[f"parameter {i}" for i in range(len(case["parameters"]))],
        otherwise="Take all the gradients at the old parameters, then move each against its own.",
    )(case, result)


# tensors_train


def distance_to_rows(rows: Tensor, *parameters: Tensor) -> Tensor:
    """loss = the sum of (entry - mean of the row numbers)²"""
    return bowl(*(p - rows.float().mean() for p in parameters))


def one_step(loss: Callable[..., Tensor], parameters: list[Tensor], rate: float) -> list[Tensor]:
    """a right tensors_descend"""
    if not all(p.requires_grad and p.is_leaf for p in parameters):
        raise ValueError("before every step, mark each parameter with .detach().requires_grad_()")
    return descended(loss, parameters, rate)


def train_visible() -> Iterator[Case]:
    yield {
        "descend": one_step,
        "loss": distance_to_rows,
        "parameters": [tensor([8])],
        "batches": torch.tensor([[0, 0], [1, 3], [9, 9]]),
        "rate": 0.25,
    }


def train_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for steps, shapes in ((1, [(2,), ()]), (6, [(2, 3), (3,), (1,)])):
        yield {
            "descend": one_step,
            "loss": distance_to_rows,
            "parameters": [tensor(rng.normal(size=shape)) for shape in shapes],
            "batches": torch.tensor(rng.integers(20, size=(steps, 4))),
            "rate": rng.uniform(0.05, 0.2),
        }


def trained(
    descend: Callable[..., Any],
    loss: Callable[..., Tensor],
    parameters: list[Tensor],
    batches: Tensor,
    rate: float,
) -> tuple[list[Tensor], Tensor]:
    losses = []
    for rows in batches:
        marked = [p.detach().requires_grad_() for p in parameters]
        losses.append(loss(rows, *marked).item())
        parameters = descend(partial(loss, rows), marked, rate)
    return parameters, tensor(losses)


def flat_training(**case: Any) -> list[Tensor]:
    parameters, losses = trained(**case)
    return [losses, *parameters]


def never_carried(batches: Tensor, **case: Any) -> list[Tensor]:
    steps = [flat_training(batches=rows[None], **case) for rows in batches]
    return [torch.cat([step[0] for step in steps]), *steps[-1][1:]]


def noted_late(batches: Tensor, **case: Any) -> list[Tensor]:
    after = [trained(batches=batches[: s + 1], **case)[0] for s in range(len(batches))]
    losses = [case["loss"](rows, *p) for rows, p in zip(batches, after, strict=True)]
    return [torch.stack(losses), *after[-1]]


TRAIN_MISTAKES: dict[str, Callable[..., Any]] = {
    "Every step begins at the first parameters again. Keep what `descend` returns.": never_carried,
    "Each loss is noted after its step. Note it before the step.": noted_late,
    "Every step uses the first minibatch. Step s must use batches[s].": (
        lambda batches, **case: flat_training(batches=batches[[0] * len(batches)], **case)
    ),
}


def train_judge(case: Case, result: Any) -> None:
    count = len(case["parameters"])
    is_pair = isinstance(result, list) and len(result) == 2
    if not (is_pair and isinstance(result[0], list) and len(result[0]) == count):
        raise Wrong("It must return two things: the list of parameters, and then the losses.")
    matches(
        flat_training,
        TRAIN_MISTAKES,
        parts=["the losses", *(f"parameter {i}" for i in range(count))],
        otherwise="For each minibatch: mark the parameters, note the loss, and take one step.",
    )(case, [result[1], *result[0]])


# tensors_hits


def hits_visible() -> Iterator[Case]:
    yield {"stops": tensor([2, 5.5, 6.25, 7, 9]), "mark": 6.0, "tolerances": tensor([0.5, 2, 3.5])}


def hits_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for K, R, _ in SIZES:  # in eighths, which no rounding can move across a tolerance
        stops, tolerances = rng.integers(40, size=K) / 8, rng.integers(24, size=R) / 8
        mark = float(rng.integers(1, 5))
        yield {"stops": tensor(stops), "mark": mark, "tolerances": tensor(tolerances)}


# tensors_aim


def aim_visible() -> Iterator[Case]:
    stones = {"masses": tensor([20, 10]), "frictions": tensor([0.5, 0.25])}
    yield stones | {"speeds": tensor([0, 0]), "distance": 6.0, "seconds": 1.0}
    yield stones | {"speeds": tensor([1, 2]), "distance": 6.0, "seconds": 2.0}


def aim_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for K in (1, 5):
        yield {
            "masses": tensor(rng.uniform(15, 25, K)),
            "frictions": tensor(rng.uniform(0.4, 1, K)),
            "speeds": tensor(rng.uniform(-1, 1, K)),
            "distance": rng.uniform(4, 9),
            "seconds": 0.2 * int(rng.integers(6, 15)),
        }


# tensors_rates


def rates_judge(case: Case, result: Any) -> None:
    (rates,) = as_arrays(result)
    need_shape("the rates", rates, (case["steps"],))
    if not (rates >= 0).all():
        raise Wrong("Every rate must be a number that is zero or more.")
    losses = line_fit.mean_losses(rates)
    if losses[-1] <= line_fit.GOAL:
        return
    measured = f"The mean loss ends at {losses[-1]:.3g}, and must be at most {line_fit.GOAL}."
    if not losses.max() <= losses[0]:
        raise Wrong("The loss rises above where it began. Which rates make a gap grow?", measured)
    if np.ptp(rates) == 0:
        raise Wrong("The rate never changes, and no constant rate reaches the goal.", measured)
    without_noise = line_fit.loss(line_fit.path(rates, np.zeros((len(rates), 2)))[-1])
    if without_noise > losses[-1] / 2:
        raise Wrong(
            "Most of the final loss is distance that was never covered. "
            "Are the rates large enough, for long enough?",
            measured,
        )
    raise Wrong(
        "Most of the final loss comes from the noise. How much of it do the last steps let in?",
        measured,
    )


# tensors_choose


def weigh_columns(inputs: Tensor) -> Tensor:
    """network(z) = 1 z[0] + 2 z[1] + ..., for each row z"""
    inputs = torch.as_tensor(inputs)
    return inputs @ torch.arange(1, inputs.shape[1] + 1, dtype=inputs.dtype)[:, None]


def choose_visible() -> Iterator[Case]:
    examples = {"records": tensor([[10, 1], [20, 2], [30, 3]]), "pushes": tensor([40, 50, 60])}
    yield {"network": weigh_columns} | examples | {"wishes": tensor([[30, 2], [40, 5]])}


def choose_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for N, K, d in ((5, 3, 3), (4, 1, 2), (12, 6, 3)):
        yield {
            "network": weigh_columns,
            "records": tensor(rng.uniform(1, 9, (N, d))),
            "pushes": tensor(rng.uniform(20, 180, N)),
            "wishes": tensor(rng.uniform(3, 12, (K, d))),
        }


# All together


def learn_to_push(*functions: Callable[..., Any], seed: int) -> Tensor:
    """How far 60 stones miss by, before and after a line is fitted to what push goes how far."""
    step, rollout, score, error, descend, train = functions
    A, B = tensor([[1, 0.5], [0, 0.5]]), tensor([[0], [1]])
    pushes, rng = torch.linspace(-1, 1, 60)[:, None], np.random.default_rng(seed)

    def ends(pushes: Tensor) -> Tensor:
        controls = torch.cat([pushes[None], torch.zeros(15, 60, 1)])
        return like(rollout(partial(step, A, B), torch.zeros(60, 2), controls), A)[-1:]

    def miss(slope: Tensor, offset: Tensor) -> Tensor:
        chosen = (torch.full((60, 1), 0.5) * slope + offset).detach()
        return like(score(ends(chosen), tensor([0.5, 0]), torch.ones(2)), A).mean().sqrt()

    reached = ends(pushes)[0, :, :1]

    def loss(rows: Tensor, slope: Tensor, offset: Tensor) -> Tensor:
        return error(reached[rows] * slope + offset, pushes[rows, 0])

    before = miss(tensor([-1]), tensor([0.3]))
    batches = torch.tensor(rng.integers(60, size=(60, 20)))
    parameters, _ = train(descend, loss, [tensor([-1]), tensor([0.3])], batches, 0.2)
    return torch.stack([before, miss(*(like(p, A) for p in parameters))])


def learn_to_push_judge(case: Case, result: Any) -> None:
    (misses,) = as_arrays(result)
    need_shape("the result", misses, (2,))
    if not misses[1] < min(0.05, misses[0] / 4):
        raise Wrong(
            "Run together, your functions do not learn to stop a stone on its mark. If each passes "
            "alone, look for a size written into one, or a value kept from an earlier call.",
            show("miss in metres, before and after training:", misses),
        )


EXERCISES = (
    batched("tensors_step", step_visible, step_hidden, step_judge, stepped),
    batched("tensors_rollout", rollout_visible, rollout_hidden, rollout_judge, rolled),
    batched("tensors_costs", costs_visible, costs_hidden, costs_judge, costs),
    batched("tensors_loss", loss_visible, loss_hidden, loss_judge, mean_square),
    Exercise(
        "tensors_descend", descend_visible, descend_hidden, descend_judge, LIBRARY,
        reference=descended,
    ),
    Exercise("tensors_train", train_visible, train_hidden, train_judge, LIBRARY, reference=trained),
    Exercise(
        "tensors_together", lambda: [{"seed": 0}], lambda _: [], learn_to_push_judge,
        call=learn_to_push,
        uses=(
            "tensors_step", "tensors_rollout", "tensors_costs", "tensors_loss", "tensors_descend",
            "tensors_train",
        ),
    ),
    Exercise(
        "tensors_hits", hits_visible, hits_hidden,
        recorded(otherwise="Count the hits of the first tolerance by hand."),
    ),
    Exercise(
        "tensors_aim", aim_visible, aim_hidden,
        recorded(otherwise="Test your formula on the stone for which the search found 84 N."),
    ),
    Exercise("tensors_rates", lambda: [{"steps": line_fit.STEPS}], lambda _: [], rates_judge),
    Exercise(
        "tensors_choose", choose_visible, choose_hidden,
        recorded(otherwise="What did the network receive for each record while it was trained?"),
    ),
)  # fmt: skip
