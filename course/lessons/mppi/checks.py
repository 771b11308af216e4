"""The exercises of 06_mppi."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from course.checks.cases import tensor, tilted_covariance
from course.checks.compare import as_arrays, matches, need_shape, recorded
from course.checks.display import show
from course.checks.exercise import Case, Exercise, Wrong
from course.lessons.mppi.push import Push
from course.lessons.mppi.short_sighted import swing_with
from lib import mppi, weighting
from lib._support.arrays import like
from lib.simulation import simulate
from lib.systems.pendulum import Pendulum

LIBRARY = ("lib.mppi", "lib.weighting")
SIZES = ((3, 4, 2), (4, 4, 4), (1, 5, 1), (9, 40, 3))  # (T, K, m)


def add(x: Tensor, u: Tensor) -> Tensor:
    """f(x, u) = x + u"""
    return torch.as_tensor(x) + torch.as_tensor(u)


def nonlinear_dynamics(rng: np.random.Generator, n: int, m: int) -> Callable[..., Tensor]:
    A, B = tensor(rng.normal(size=(n, n)) / n), tensor(rng.normal(size=(m, n)))

    def dynamics(x: Tensor, u: Tensor) -> Tensor:
        """A nonlinear f(x, u)"""
        x = like(x, A)
        return torch.sin(x) @ A + x / 2 + like(u, B) @ B

    return dynamics


# mppi_rollout


def rollout_visible() -> Iterator[Case]:
    controls = tensor([[[1], [-1]], [[2], [0]], [[3], [5]]])
    yield {"dynamics": add, "state": tensor([10]), "controls": controls}


def rollout_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for T, K, m in SIZES:
        yield {
            "dynamics": nonlinear_dynamics(rng, 4, m),
            "state": tensor(rng.normal(size=4)),
            "controls": tensor(rng.normal(size=(T, K, m))),
        }


def from_the_start(dynamics: Callable[..., Tensor], state: Tensor, controls: Tensor) -> Tensor:
    return torch.cat(
        [state.expand(1, controls.shape[1], -1), mppi.rollout(dynamics, state, controls)]
    )


rollout_judge = matches(
    mppi.rollout,
    {
        "The result includes the start. Return x_1 … x_T only: one state for each control.": (
            from_the_start
        ),
        "Each state is stored before its step is taken, so you have x_0 … x_{T-1}. Step first.": (
            lambda **case: from_the_start(**case)[:-1]
        ),
        "Every step begins at the start again. Feed each new state into the next step.": (
            lambda dynamics, state, controls: dynamics(state, controls)
        ),
        "Time and samples are swapped: stack the steps along axis 0, to get (T, K, n).": (
            lambda **case: mppi.rollout(**case).transpose(0, 1)
        ),
        "Only the last state comes back. Keep the state after every step.": (
            lambda **case: mppi.rollout(**case)[-1]
        ),
    },
    otherwise="These are not the states that the controls reach. Step t must use controls[t].",
)


# mppi_clip


def clip_visible() -> Iterator[Case]:
    noise = tensor([[[1], [-1], [0.25]], [[1], [-2], [0]]])
    yield {"plan": tensor([[1.5], [-1]]), "noise": noise, "low": -2.0, "high": 2.0}


def clip_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for T, K, m in SIZES:
        yield {
            "plan": tensor(rng.uniform(-0.5, 1.5, size=(T, m))),
            "noise": tensor(2 * rng.normal(size=(T, K, m))),
            "low": -0.5,
            "high": 1.5,
        }


def clipped(plan: Tensor, noise: Tensor, low: float, high: float) -> Tensor:
    return noise.clamp(low - plan[:, None], high - plan[:, None])


clip_judge = matches(
    clipped,
    {
        "The noise is clipped by itself. The limits apply to the control, plan + noise.": (
            lambda plan, noise, low, high: noise.clamp(low, high)
        ),
        "These are the clipped controls. Return the noise that is left: subtract the plan.": (
            lambda plan, **rest: clipped(plan, **rest) + plan[:, None]
        ),
        "The lower limit is taken to be -high. Use `low`: limits need not be symmetric.": (
            lambda plan, noise, low, high: clipped(plan, noise, -high, high)
        ),
        "Only the upper limit is applied.": (
            lambda plan, noise, low, high: clipped(plan, noise, -math.inf, high)
        ),
    },
    otherwise="plan + result must be the clipped control. Is the plan lined up with the time axis?",
)


# mppi_scores


def scores_visible() -> Iterator[Case]:
    yield {
        "step_costs": tensor([[1, 2, 3], [4, 0, 1]]),
        "final_costs": tensor([10, 20, 30]),
        "plan": tensor([[1], [2]]),
        "noise": tensor([[[1], [-1], [0]], [[2], [0], [-4]]]),
        "noise_covariance": tensor([[4]]),
        "temperature": 3.0,
    }


def scores_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for T, K, m in SIZES:
        root = rng.uniform(0.3, 1, size=(m, m))
        yield {
            "step_costs": tensor(rng.uniform(size=(T, K))),
            "final_costs": tensor(rng.uniform(size=K)),
            "plan": tensor(rng.normal(size=(T, m))),
            "noise": tensor(rng.normal(size=(T, K, m))),
            "noise_covariance": tensor(root @ root.T + np.eye(m) / 2),
            "temperature": rng.uniform(2, 3),
        }


def scores(
    step_costs: Tensor,
    final_costs: Tensor,
    plan: Tensor,
    noise: Tensor,
    noise_covariance: Tensor,
    temperature: float,
    invert: Callable[[Tensor], Tensor] = torch.linalg.inv,
) -> Tensor:
    control = mppi.control_costs(plan, noise, invert(noise_covariance))
    return step_costs.sum(dim=0) + final_costs + temperature * control


scores_judge = matches(
    scores,
    {
        "The control term λ uᵀΣ⁻¹ε is missing.": (
            lambda temperature, **c: scores(**c, temperature=0)
        ),
        "The control term lacks its factor λ.": (
            lambda temperature, **c: scores(**c, temperature=1)
        ),
        "The control term has the wrong sign.": (
            lambda temperature, **c: scores(**c, temperature=-temperature)
        ),
        "The control term has no factor ½: that cancels in the derivation.": (
            lambda temperature, **c: scores(**c, temperature=temperature / 2)
        ),
        "The control term uses Σ where it needs the inverse of Σ.": (
            lambda **c: scores(**c, invert=lambda matrix: matrix)
        ),
        "1 / Σ inverts each entry by itself. You need the inverse of the matrix.": (
            lambda **c: scores(**c, invert=torch.reciprocal)
        ),
        "Only the diagonal of Σ is used, but the noise may be correlated.": (
            lambda **c: scores(**c, invert=lambda matrix: torch.diag(1 / matrix.diag()))
        ),
        "The final cost is missing.": (
            lambda final_costs, **c: scores(**c, final_costs=0 * final_costs)
        ),
        "The step costs are averaged over time. Add them up.": (
            lambda step_costs, **c: scores(step_costs / len(step_costs), **c)
        ),
    },
    otherwise="Sum over time and over the control's components, and keep the samples apart.",
)


# mppi_weights


def weights_visible() -> Iterator[Case]:
    yield {"costs": tensor([1, 2, 4]), "temperature": 2.0}
    yield {"costs": tensor([10001, 10000, 10003]), "temperature": 1.0}
    yield {"costs": tensor([0, 1, 1000]), "temperature": 1.0}


def weights_hidden(rng: np.random.Generator) -> Iterator[Case]:
    """Every number is exact in float32, so that an answer may work in either precision."""
    yield {"costs": tensor([7]), "temperature": 0.5}
    yield {"costs": tensor([3, 3, 3, 3]), "temperature": 2.0**-20}
    for K, offset, temperature, outlier in (
        (4, 0, 2.0**-6, 1024),
        (5, -8192, 0.25, 0),
        (5, 0, 2.0**-30, 2.0**-10),
        (6, 2**20, 4096.0, 0),
        (6, 16384, 2.0**-4, 65536),
        (500, 512, 0.5, 16384),
    ):
        costs = offset + temperature * rng.permutation(4 * K)[:K] / 4
        costs[rng.integers(K)] += outlier
        yield {"costs": tensor(costs), "temperature": temperature}


weights_match = matches(
    mppi.weights,
    {
        "The costliest sample gets the most weight: the exponent needs a minus sign.": (
            lambda costs, temperature: mppi.weights(-costs, temperature)
        ),
        "The weights add up to more than 1, and not to 1. Divide by η, their sum.": (
            lambda **case: (w := mppi.weights(**case)) / w.max()
        ),
        "The costs are multiplied by the temperature. Divide by it.": (
            lambda costs, temperature: mppi.weights(costs, 1 / temperature)
        ),
        "The temperature is not used.": lambda costs, temperature: mppi.weights(costs, 1),
        "The weights do not sum to 1. Divide by η, their sum, not by the number of samples.": (
            lambda **case: (w := mppi.weights(**case)) / w.max() / len(w)
        ),
        "The costs are rescaled by their range. Here the temperature alone sets the scale.": (
            lambda costs, temperature: mppi.weights(costs / np.ptp(costs.numpy()), temperature)
        ),
    },
    otherwise="A sample that costs λ more than another must weigh e times less, at any scale.",
)


def weights_judge(case: Case, result: Any) -> None:
    (got,) = as_arrays(result)
    if got.shape == case["costs"].shape and (not np.isfinite(got).all() or not got.any()):
        raise Wrong(
            "exp overflows or underflows on these costs. Does the largest exponent come to 0? "
            "For that, subtract the smallest cost, not the mean or the largest.",
            show("got:", got),
        )
    weights_match(case, result)


# mppi_update


def update_visible() -> Iterator[Case]:
    noise = tensor([[[4], [-4], [0]], [[0], [8], [2]]])
    yield {"plan": tensor([[1], [2]]), "noise": noise, "weights": tensor([0.75, 0.25, 0])}


def update_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for T, K, m in SIZES:
        yield {
            "plan": tensor(rng.normal(size=(T, m))),
            "noise": tensor(rng.normal(size=(T, K, m))),
            "weights": tensor(rng.dirichlet(np.ones(K))),
        }


def updated(plan: Tensor, noise: Tensor, weights: Tensor) -> Tensor:
    return plan + mppi.weighted_noise(noise, weights)


update_judge = matches(
    updated,
    {
        "This is only the change. Add it to the plan.": (
            lambda plan, noise, weights: mppi.weighted_noise(noise, weights)
        ),
        "The weighted noise is averaged. The weights already sum to 1, so add the terms up.": (
            lambda plan, noise, weights: plan + mppi.weighted_noise(noise, weights / len(weights))
        ),
        "The plan moves away from the good samples: add the weighted noise.": (
            lambda plan, noise, weights: plan - mppi.weighted_noise(noise, weights)
        ),
        "The weights are not used.": lambda plan, noise, weights: plan + noise.mean(dim=1),
        "Only the best sample is used. Every sample counts, by its weight.": (
            lambda plan, noise, weights: plan + noise[:, weights.argmax()]
        ),
    },
    otherwise="The weights must multiply the noise along its sample axis, which is axis 1.",
)


# mppi_loop


def nudge(state: Tensor, plan: Tensor) -> Tensor:
    """improve(x, plan) = plan + [[1], [2], [3]] - x / 2"""
    return torch.as_tensor(plan) + tensor([[1], [2], [3]]) - torch.as_tensor(state) / 2


def loop_visible() -> Iterator[Case]:
    plan = tensor([[0], [10], [20]])
    yield {"world": add, "improve": nudge, "state": tensor([2]), "plan": plan, "steps": 5}


def loop_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for T, steps, m in ((3, 7, 2), (1, 3, 1), (6, 1, 3), (4, 12, 4)):
        gains = tensor(rng.normal(size=(T, m, 4)) / 8)

        def improve(state: Tensor, plan: Tensor, gains: Tensor = gains) -> Tensor:
            """A new plan that depends on the state and on the old plan"""
            return 0.8 * like(plan, gains) + torch.cos(gains @ like(state, gains))

        yield {
            "world": nonlinear_dynamics(rng, 4, m),
            "improve": improve,
            "state": tensor(rng.normal(size=4)),
            "plan": tensor(rng.normal(size=(T, m))),
            "steps": steps,
        }


def loop(
    world: Callable[..., Tensor],
    improve: Callable[..., Tensor],
    state: Tensor,
    plan: Tensor,
    steps: int,
    advance: Callable[[Tensor], Tensor] = mppi.shift,
    sent: int = 0,
) -> tuple[Tensor, Tensor]:
    def policy(x: Tensor, _: int) -> Tensor:
        nonlocal plan
        improved = improve(x, plan)
        plan = advance(improved)
        return improved[sent]

    run = simulate(world, policy, state, steps)
    return run.states, run.controls


def shifted_in_place(improve: Callable[..., Tensor], **case: Any) -> tuple[Tensor, Tensor]:
    """The right states, with what each kept `plan[0]` holds once its plan has been shifted."""
    plans = []

    def keeping(state: Tensor, plan: Tensor) -> Tensor:
        plans.append(improve(state, plan))
        return plans[-1]

    states, _ = loop(improve=keeping, **case)
    return states, torch.stack([mppi.shift(plan)[0] for plan in plans])


loop_judge = matches(
    loop,
    {
        "Shifting the plan in place overwrites the controls in your list: `plan[0]` is a view of "
        "the plan, and not a copy. Store `plan[0].clone()`, or make a new tensor to shift.": (
            shifted_in_place
        ),
        "The plan is never shifted, so it falls one step behind at every step.": (
            lambda **case: loop(**case, advance=lambda plan: plan)
        ),
        "The control that was sent wraps round to the end of the plan. Put zeros there.": (
            lambda **case: loop(**case, advance=lambda plan: plan.roll(-1, 0))
        ),
        "The plan's last control is repeated. In this exercise the new last control is zero.": (
            lambda **case: loop(**case, advance=lambda plan: mppi.shift(plan, "repeat"))
        ),
        "The plan is shifted before its first control is sent. Send first, then shift.": (
            lambda **case: loop(**case, sent=1)
        ),
        "The improved plan is thrown away. Shift it, and start the next step from that.": (
            lambda **case: loop(**case, advance=lambda _: case["plan"])
        ),
        "The start is missing: `states` has one row more than `controls`.": (
            lambda **case: ((run := loop(**case))[0][1:], run[1])
        ),
        "Every plan is made for the starting state. Pass `improve` the state that you are in.": (
            lambda improve, **case: loop(improve=lambda _, p: improve(case["state"], p), **case)
        ),
    },
    parts=("states", "controls"),
    otherwise="Each step must improve the plan once, send its first control, then shift it once.",
)


# mppi_temperature: judged by its effect, so the answer is written nowhere


def temperature_visible() -> Iterator[Case]:
    yield {"costs": tensor([1, 2, 3, 4, 5]), "size": 2.0}
    yield {"costs": tensor([100, 400, 200, 900]), "size": 3.0}


def temperature_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for K, offset, scale, size in ((6, 0, 2**-13, 1.5), (8, 0, 2**13, 7), (300, 4096, 2**-6, 30)):
        yield {"costs": tensor(offset + scale * rng.permutation(2 * K)[:K]), "size": float(size)}


def temperature_judge(case: Case, result: Any) -> None:
    (temperature,) = as_arrays(result)
    need_shape("the result", temperature.squeeze(), ())
    if not 0 < temperature.item() < math.inf:
        raise Wrong("The temperature must be positive and finite.", show("got:", temperature))
    size = weighting.effective_sample_size(mppi.weights(case["costs"], temperature.item()))
    if abs(size / case["size"] - 1) <= 0.01:
        return
    if not 2e-6 < temperature.item() < 4e5:
        diagnosis = (
            "The search ran to one end. Does it move the right way (a higher temperature gives a "
            "larger size)? Is the size 1 / Σ w², of weights that sum to 1 and that subtract the "
            "smallest cost?"
        )
    elif np.ptp(case["costs"].numpy()) < 0.01:
        diagnosis = (
            "These costs lie close together, and need a very small temperature. Search all of "
            "1e-6 … 1e6. Are your trials as fine near 1e-4, in proportion, as they are near 1?"
        )
    else:
        diagnosis = (
            "The effective sample size misses by more than 1%. Search all of 1e-6 … 1e6, "
            "for enough steps, and measure the size as 1 / Σ w² of weights that sum to 1."
        )
    raise Wrong(diagnosis, f"your temperature {temperature.item():.4g} gives a size of {size:.4g}.")


# mppi_correction


def correction_visible() -> Iterator[Case]:
    yield {
        "plan": tensor([[3]]),
        "noise": tensor([[[0], [2], [-4]]]),
        "noise_covariance": tensor([[4]]),
        "base_mean": tensor([[1]]),
        "base_covariance": tensor([[2]]),
        "temperature": 3.0,
    }


def correction_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for T, K, m in SIZES[:3]:
        yield {
            "plan": tensor(rng.normal(size=(T, m))),
            "noise": tensor(rng.normal(size=(T, K, m))),
            "noise_covariance": tensor(3 * tilted_covariance(rng, m)),
            "base_mean": tensor(rng.normal(size=(T, m))),
            "base_covariance": tensor(tilted_covariance(rng, m) / 2),
            "temperature": rng.uniform(2, 3),
        }


correction_judge = recorded(
    otherwise="With base_mean = 0 and equal covariances, does it give exercise 3's control term?"
)


# mppi_cost: the runs are fixed, so a design near the limit gets one verdict on every seed

UPRIGHT = 0.3  # rad


def swings(steps: int) -> Callable[[], list[Case]]:
    return lambda: [{"start": start, "steps": steps} for start in ((math.pi, 0.0), (-2.5, 1.0))]


# States at which a cost is looked up, to say why it has failed.
LANDMARKS = {
    "upright at rest": (0.0, 0.0),
    "upright after a full turn": (2 * math.pi, 0.0),
    "hanging at rest": (math.pi, 0.0),
    "swinging through the bottom at 2 rad/s": (math.pi, 2.0),
    "level at rest": (math.pi / 2, 0.0),
    "passing the top at 2 rad/s": (0.0, 2.0),
    "passing the top at -2 rad/s": (0.0, -2.0),
}


def swing(cost: Callable[[Tensor], Tensor], **case: Any) -> Any:
    landmarks = tensor(list(LANDMARKS.values()))[None]
    return swing_with(cost, **case).states, cost(landmarks)


def about_landmarks(result: Any) -> Iterator[str]:
    costs = np.ravel(result[1])
    need_shape("the costs", costs, (len(LANDMARKS),))
    upright, turned, hanging, swinging, *_ = costs
    rounding = 1e-5 * np.abs(costs).max()
    if abs(turned - upright) > rounding:
        yield f"Your cost is {upright:.3g} at the angle 0 and {turned:.3g} at 2π. Both are upright."
    elif costs.min() < upright - rounding:
        cheapest = list(LANDMARKS)[costs.argmin()]
        yield f"By your cost, a rod that is {cheapest} is better than one that is upright at rest."
    if swinging >= hanging:
        yield "At the bottom, your cost does not prefer a swinging rod to one at rest."
    else:
        yield "Your cost does favour a swing. Check its constants, and the sizes of its terms."


def leans(case: Case, result: Any) -> np.ndarray:
    """The angle from upright at each step, from 0 to π."""
    states, _ = as_arrays(result, ("states", "costs"))
    need_shape("states", states, (case["steps"] + 1, 2))
    return np.arccos(np.cos(states[:, 0]))


def rises_judge(case: Case, result: Any) -> None:
    if not (nearest := leans(case, result).min()) < UPRIGHT:
        raise Wrong(
            "The rod does not reach the top within 4 s.",
            f"It comes no nearer than {nearest:.2f} rad. Does a push that builds up the swing "
            "lower your cost within 0.25 s?",
            *about_landmarks(result),
        )


def balances_judge(case: Case, result: Any) -> None:
    lean = leans(case, result)
    if not lean.min() < UPRIGHT:
        raise Wrong(
            "The rod never reaches the top, so it cannot stay there.",
            f"It comes no nearer than {lean.min():.2f} rad.",
            *about_landmarks(result),
        )
    if not (furthest := lean[-31:].max()) < UPRIGHT:
        speed = abs(np.asarray(result[0])[lean.argmin(), 1])
        raise Wrong(
            "The rod reaches the top, but is not there from 4.5 s to the end.",
            f"In that time it is up to {furthest:.2f} rad away. When it was nearest, it moved at "
            f"{speed:.1f} rad/s. Is your cost lowest when the rod is upright and at rest?",
            *about_landmarks(result),
        )


# mppi_robust


def squares(states: Tensor) -> Tensor:
    """cost(x) = the sum of the squares of x"""
    return torch.as_tensor(states).square().sum(dim=-1)


def robust_visible() -> Iterator[Case]:
    yield {
        "models": [Push(1), Push(3)],
        "cost": squares,
        "state": tensor([-2]),
        "plan": tensor([[1]]),
        "noise": tensor([[[1], [0], [-1]]]),
        "temperature": 2.0,
    }


def robust_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for (T, K, m), models in zip(SIZES, (3, 4, 1, 2), strict=True):
        yield {
            "models": [Push(gain) for gain in rng.uniform(0.2, 1.5, models)],
            "cost": squares,
            "state": tensor(rng.normal(size=m)),
            "plan": tensor(rng.normal(size=(T, m)) / 4),
            "noise": tensor(rng.normal(size=(T, K, m))),
            "temperature": T * m * rng.uniform(2, 3),
        }


robust_judge = recorded(otherwise="What does a sample weigh if it is bad on just one model?")


# All together


def swing_up(*functions: Callable[..., Any], seed: int) -> Any:
    rollout, clip, score, weigh, update, run = functions
    pendulum, rng = Pendulum(), np.random.default_rng(seed)
    covariance, zeros = tensor([[4]]), torch.zeros(20, 1, dtype=torch.float64)

    def improve(state: Tensor, plan: Tensor) -> Tensor:
        state, plan = like(state, zeros), like(plan, zeros)
        drawn = tensor(rng.normal(scale=2, size=(len(plan), 50, 1)))
        noise = like(clip(plan, drawn, *pendulum.bounds), plan)
        controls = plan[:, None] + noise
        states = like(rollout(pendulum.step, state, controls), plan)
        costs = pendulum.cost(states, controls)
        total = like(score(costs, costs[-1], plan, noise, covariance, 1.0), plan)
        return update(plan, noise, like(weigh(total, 1.0), plan))

    return run(pendulum.step, improve, tensor([math.pi, 5.0]), zeros, 50)[0]


def swing_up_judge(case: Case, result: Any) -> None:
    (states,) = as_arrays(result)
    need_shape("states", states, (51, 2))
    lean = np.arccos(np.cos(states[-5:, 0])).max()
    if not lean < 0.5:
        raise Wrong(
            f"Run together, your functions leave the pendulum {lean:.2f} rad from upright. "
            "If each passes alone, look for a size that is written into one, or a value kept "
            "from an earlier call."
        )


EXERCISES = (
    Exercise(
        "mppi_rollout", rollout_visible, rollout_hidden, rollout_judge, LIBRARY,
        reference=mppi.rollout,
    ),
    Exercise("mppi_clip", clip_visible, clip_hidden, clip_judge, LIBRARY, reference=clipped),
    Exercise("mppi_scores", scores_visible, scores_hidden, scores_judge, LIBRARY, reference=scores),
    Exercise(
        "mppi_weights", weights_visible, weights_hidden, weights_judge, LIBRARY,
        reference=mppi.weights,
        may_change=("costs",),  # a constant taken from all costs changes no weight
    ),
    Exercise(
        "mppi_update", update_visible, update_hidden, update_judge, LIBRARY, reference=updated
    ),
    Exercise(
        "mppi_loop", loop_visible, loop_hidden, loop_judge, LIBRARY, reference=loop,
        may_change=("plan",),  # the loop owns it
    ),
    Exercise(
        "mppi_together", lambda: [{"seed": 0}], lambda _: [], swing_up_judge, call=swing_up,
        uses=(
            "mppi_rollout", "mppi_clip", "mppi_scores", "mppi_weights", "mppi_update", "mppi_loop",
        ),
    ),
    Exercise(
        "mppi_temperature", temperature_visible, temperature_hidden, temperature_judge,
        may_change=("costs",),
    ),
    Exercise("mppi_correction", correction_visible, correction_hidden, correction_judge),
    Exercise(
        "mppi_cost_rises", swings(80), lambda _: [], rises_judge, call=swing, part_of="mppi_cost"
    ),
    Exercise(
        "mppi_cost_balances", swings(120), lambda _: [], balances_judge, call=swing,
        part_of="mppi_cost",
    ),
    Exercise("mppi_robust", robust_visible, robust_hidden, robust_judge),
)  # fmt: skip
