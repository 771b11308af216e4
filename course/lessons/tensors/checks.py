"""The exercises of 00_tensors."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from types import FrameType
from typing import Any

import numpy as np
import torch
from torch import Tensor

from course.checks.compare import as_arrays, matches, need_shape
from course.checks.display import show
from course.checks.exercise import Case, Exercise, Judge, Wrong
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
    """A call's result, and what plain data would hide: its type, and how many lines ran."""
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
    return {"value": value, "type": kind, "lines": lines}


def batched(
    name: str,
    visible: Callable[[], Iterator[Case]],
    hidden: Callable[[np.random.Generator], Iterator[Case]],
    judge: Judge,
    reference: Callable[..., Tensor] | None = None,
) -> Exercise:
    """An exercise that must return a tensor, with no loop over the batch."""

    def strict_judge(case: Case, result: Any) -> None:
        if not isinstance(result, dict) or result.keys() != {"value", "type", "lines"}:
            raise Wrong("It must return a tensor.")
        judge(case, result["value"])
        if result["type"] != "Tensor":
            raise Wrong(
                f"The numbers are right, but come as `{result['type']}`. Return one tensor: "
                "stack a list, and leave out `.item()` and `.numpy()`, which lose the gradient."
            )
        if not isinstance(result["lines"], int) or result["lines"] >= MANY:
            raise Wrong(
                f"The numbers are right, but {result['lines']} lines of Python ran: it loops over "
                "the batch. Let each operation work on all the rows at once."
            )

    return Exercise(
        name, visible, hidden, strict_judge, LIBRARY, call=observed, reference=reference
    )


# tensors_step and tensors_step_each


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


def with_own_matrices(cases: Iterator[Case]) -> Iterator[Case]:
    """The same cases, in which system k has k + 1 times the matrices."""
    for case in cases:
        factors = torch.arange(1, len(case["states"]) + 1)[:, None, None]
        yield case | {"A": factors * case["A"], "B": factors * case["B"]}


def stepped(A: Tensor, B: Tensor, states: Tensor, controls: Tensor) -> Tensor:
    """For shared matrices, or a pair for each row."""
    return (A * states[:, None]).sum(dim=-1) + (B * controls[:, None]).sum(dim=-1)


def stepped_alike(A: Tensor, B: Tensor, states: Tensor, controls: Tensor) -> Tensor:
    """For shared matrices only. It is lent to learners, and must not solve a later exercise."""
    return torch.addmm(controls.mm(B.t()), states, A.t())


STEP_MISTAKES: dict[str, Callable[..., Any]] = {
    "The controls have no effect: the term B u is missing.": (
        lambda B, **case: stepped(B=0 * B, **case)
    ),
    "This is Aᵀx, not A x. The states are rows here, so check which side needs a transpose.": (
        lambda A, **case: stepped(A.mT, **case)
    ),
    "The old state is added on top. A x is already the whole state, not its change.": (
        lambda **case: stepped(**case) + case["states"]
    ),
}

step_judge = matches(
    stepped,
    STEP_MISTAKES
    | {
        "The states come back as columns, (n, K). Return one state to a row, (K, n).": (
            lambda **case: stepped(**case).T
        ),
    },
    otherwise="Row k of the result must be A x + B u, for row k of the states and of the controls.",
)

step_each_judge = matches(
    stepped,
    STEP_MISTAKES
    | {
        "Each state is still a column, so the shape is (K, n, 1). Drop that last axis.": (
            lambda **case: stepped(**case)[..., None]
        ),
        "Every row is moved by the first pair of matrices. Row k needs A[k] and B[k].": (
            lambda A, B, **case: stepped(A[0], B[0], **case)
        ),
        "An axis of size 1 is lost: `squeeze()` drops them all. Name the one axis to drop.": (
            lambda **case: stepped(**case).squeeze()
        ),
    },
    otherwise="Row k of the result must use A[k], B[k], states[k] and controls[k], and no others.",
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


# tensors_network


def network_visible() -> Iterator[Case]:
    layers = {
        "W1": tensor([[1, -1, 2]]),
        "b1": tensor([0, 1, -1]),
        "W2": tensor([[1], [10], [-2]]),
        "b2": tensor([0.5]),
    }
    yield {"inputs": tensor([[2], [-1]])} | layers
    yield {"inputs": torch.linspace(-1, 1, MANY)[:, None]} | layers


def network_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for (N, n, m), h in zip(SIZES, (3, 6, 1, 16), strict=True):
        yield normal(rng, inputs=(N, n), W1=(n, h), b1=(h,), W2=(h, m), b2=(m,))


def outputs(
    inputs: Tensor,
    W1: Tensor,
    b1: Tensor,
    W2: Tensor,
    b2: Tensor,
    bend: Callable[[Tensor], Tensor] = torch.relu,
) -> Tensor:
    return torch.addmm(b2, bend(torch.addmm(b1, inputs, W1)), W2)


network_judge = matches(
    outputs,
    {
        "The relu is missing. Without it, two layers are just one linear map.": (
            lambda **case: outputs(**case, bend=torch.clone)
        ),
        "The output goes through relu too, so it is never negative. Only the hidden layer does.": (
            lambda **case: outputs(**case).relu()
        ),
        "b1 is added after the relu. It belongs inside, where it sets the place of each bend.": (
            lambda b1, **case: outputs(b1=0 * b1, **case, bend=lambda h: h.relu() + b1)
        ),
        "The bias b1 is missing.": lambda b1, **case: outputs(b1=0 * b1, **case),
        "The bias b2 is missing.": lambda b2, **case: outputs(b2=0 * b2, **case),
    },
    otherwise="Multiply by W1, add b1, apply relu, multiply by W2 and add b2, in that order.",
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


# tensors_hits: the judge sorts and searches, so the exercise's answer is written nowhere


def hits_visible() -> Iterator[Case]:
    yield {"stops": tensor([2, 5.5, 6.25, 7, 9]), "mark": 6.0, "tolerances": tensor([0.5, 2, 3.5])}
    yield {"stops": torch.arange(MANY) / 32, "mark": 6.0, "tolerances": tensor([0.1, 1.1])}


def hits_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for K, R, _ in SIZES:  # in eighths, which no rounding can move across a tolerance
        stops, tolerances = (
            tensor(rng.integers(40, size=K) / 8),
            tensor(rng.integers(24, size=R) / 8),
        )
        yield {"stops": stops, "mark": float(rng.integers(1, 5)), "tolerances": tolerances}


def share_up_to(misses: Tensor, tolerances: Tensor, inclusive: bool = True) -> Tensor:
    return torch.searchsorted(misses.sort().values, tolerances, right=inclusive) / len(misses)


def hits(stops: Tensor, mark: float, tolerances: Tensor, inclusive: bool = True) -> Tensor:
    return share_up_to(abs(stops - mark), tolerances, inclusive)


hits_judge = matches(
    hits,
    {
        "Every stone that falls short counts as a hit. Compare the size of the miss.": (
            lambda stops, mark, tolerances: share_up_to(stops - mark, tolerances)
        ),
        "A miss that equals the tolerance is a hit too.": partial(hits, inclusive=False),
        "These are counts. Return shares, from 0 to 1.": lambda **c: hits(**c) * len(c["stops"]),
    },
    otherwise="Compare every miss with every tolerance, and average over the stones.",
)


# All together


def learn_to_push(*functions: Callable[..., Any], seed: int) -> Tensor:
    """How far 60 stones miss by, before and after a network learns what push reaches what goal."""
    step, rollout, score, step_each, network, error, descend = functions
    A, B = tensor([[1, 0.5], [0, 0.5]]), tensor([[0], [1]])
    pushes = torch.linspace(-1, 1, 60)[:, None]

    def slide(move: Callable[..., Tensor], pushes: Tensor) -> Tensor:
        controls = torch.cat([pushes[None], torch.zeros(15, 60, 1)])
        return like(rollout(move, torch.zeros(60, 2), controls), A)

    reached = slide(partial(step, A, B), pushes)[-1, :, :1]
    drawn = normal(np.random.default_rng(seed), W1=(1, 24), b1=(24,), W2=(24, 1), b2=(1,))
    parameters = [0.3 * p for p in drawn.values()]

    def miss() -> Tensor:
        move = partial(step_each, A.repeat(60, 1, 1), B.repeat(60, 1, 1))
        stops = slide(move, network(tensor([[0.5]] * 60), *parameters).detach())[-1:]
        return like(score(stops, tensor([0.5, 0]), torch.ones(2)), A).mean().sqrt()

    def loss(*parameters: Tensor) -> Tensor:
        return error(network(reached, *parameters), pushes[:, 0])

    before = miss()
    for _ in range(60):
        leaves = [like(p, A).detach().requires_grad_() for p in parameters]
        parameters = descend(loss, leaves, 0.1)
    return torch.stack([before, miss()])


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
    batched("tensors_step", step_visible, step_hidden, step_judge, stepped_alike),
    batched("tensors_rollout", rollout_visible, rollout_hidden, rollout_judge, rolled),
    batched("tensors_costs", costs_visible, costs_hidden, costs_judge, costs),
    batched(
        "tensors_step_each", lambda: with_own_matrices(step_visible()),
        lambda rng: with_own_matrices(step_hidden(rng)), step_each_judge, stepped,
    ),
    batched("tensors_network", network_visible, network_hidden, network_judge, outputs),
    batched("tensors_loss", loss_visible, loss_hidden, loss_judge, mean_square),
    Exercise(
        "tensors_descend", descend_visible, descend_hidden, descend_judge, LIBRARY,
        reference=descended,
    ),
    Exercise(
        "tensors_together", lambda: [{"seed": 0}], lambda _: [], learn_to_push_judge,
        call=learn_to_push,
        uses=(
            "tensors_step", "tensors_rollout", "tensors_costs", "tensors_step_each",
            "tensors_network", "tensors_loss", "tensors_descend",
        ),
    ),
    batched("tensors_hits", hits_visible, hits_hidden, hits_judge),
)  # fmt: skip
