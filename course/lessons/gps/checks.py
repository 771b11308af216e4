"""The exercises of 10_gps."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch

from course.checks.compare import as_arrays, close, matches
from course.checks.exercise import Case, Exercise, Wrong
from course.checks.linear_cases import SIZES, positive_definite, random_problem, small_problem
from lib.derivatives import sigma_points
from lib.gps import equations

LIBRARY = ("lib.gps", "lib.ilqr", "lib.models", "lib.derivatives", "torch.distributions")
BATCHES = (3, 2, 5, 4, 7)  # one for each of SIZES
TILTED, ROUND = np.array([[2.0, 1.0], [1.0, 3.0]]), np.array([[0.5, 0.0], [0.0, 1.0]])

Function = Callable[..., Any]


def covariances(rng: np.random.Generator, count: int, m: int) -> np.ndarray:
    return np.stack([rng.uniform(0.3, 3) * positive_definite(rng, m) for _ in range(count)])


# gps_marginal


def marginal_visible() -> Iterator[Case]:
    problem = small_problem()
    yield {
        "S": np.diag([1.0, 4.0]),
        "f_x": problem["A"],
        "f_u": problem["B"],
        "K": np.array([[-1.0, -0.5]]),
        "A": np.array([[4.0]]),
        "noise": ROUND,
    }


def marginal_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for n, m in SIZES:
        problem = random_problem(rng, n, m)
        slopes = {"f_x": problem["A"], "f_u": problem["B"], "K": rng.normal(size=(m, n))}
        yield {"S": problem["Q"], **slopes, "A": problem["R"], "noise": positive_definite(rng, n)}


def marginal(
    S: np.ndarray, f_x: np.ndarray, f_u: np.ndarray, K: np.ndarray, A: np.ndarray, noise: np.ndarray
) -> np.ndarray:
    """Lesson 9's equation, in this lesson's letters."""
    return equations.next_state_covariance(S, f_x, f_u, K, A, noise)


marginal_judge = matches(
    marginal,
    {
        "The feedback is left out: a deviation moves by f_x + f_u K, not by f_x.": (
            lambda K, **case: marginal(K=0 * K, **case)
        ),
        "The feedback has the wrong sign: the minus sign is inside K already.": (
            lambda K, **case: marginal(K=-K, **case)
        ),
        "The teacher's own noise, A, is left out. It enters through f_u.": (
            lambda A, **case: marginal(A=0 * A, **case)
        ),
        "A is a covariance already: do not square it.": lambda A, **case: marginal(A=A @ A, **case),
        "The world's noise is left out.": lambda noise, **case: marginal(noise=0 * noise, **case),
        "The transpose is on the wrong side: F x has the covariance F S Fᵀ.": (
            lambda f_x, K, **case: marginal(f_x=(f_x + case["f_u"] @ K).T, K=0 * K, **case)
        ),
    },
    otherwise="Add three covariances: the old deviation's, the teacher's noise's, the world's.",
)


# gps_kl


def kl_case(*arguments: Any) -> Case:
    names = ("mean_p", "covariance_p", "mean_q", "covariance_q")
    return {name: np.array(value, float) for name, value in zip(names, arguments, strict=True)}


def kl_visible() -> Iterator[Case]:
    yield kl_case([1], [[2]], [4], [[5]])
    yield kl_case([0, 1], ROUND, [2, -1], TILTED)


def kl_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for m, scale in ((2, 1.0), (3, 1e-4), (1, 50.0), (6, 1.0)):
        means, pair = np.sqrt(scale) * rng.normal(size=(2, m)), scale * covariances(rng, 2, m)
        yield kl_case(means[0], pair[0], means[1], pair[1])


kl = equations.gaussian_kl


def log_ratio(covariance_p: np.ndarray, covariance_q: np.ndarray, **_: Any) -> float:
    return np.log(np.linalg.det(covariance_q) / np.linalg.det(covariance_p))


def entrywise_trace(**case: Any) -> np.ndarray:
    product = np.linalg.inv(case["covariance_q"]) * case["covariance_p"]
    return kl(**case) + (product.trace() - product.sum()) / 2


kl_judge = matches(
    kl,
    {
        "This is KL(q ‖ p). It is q's covariance that is inverted.": (
            lambda mean_p, covariance_p, mean_q, covariance_q: kl(
                mean_q, covariance_q, mean_p, covariance_p
            )
        ),
        "The factor ½ is missing.": lambda **case: 2 * kl(**case),
        "The term -m is missing: the KL of a Gaussian from itself must be zero.": (
            lambda **case: kl(**case) + len(case["mean_p"]) / 2
        ),
        "It subtracts 1, where it should subtract the number of dimensions, m.": (
            lambda **case: kl(**case) + (len(case["mean_p"]) - 1) / 2
        ),
        "The determinants are the wrong way round: q's is on top.": (
            lambda **case: kl(**case) - log_ratio(**case)
        ),
        "The distance between the means is left out.": (
            lambda mean_p, **case: kl(mean_p=case["mean_q"], **case)
        ),
        "The trace is of a matrix product: use `@`, not `*`.": entrywise_trace,
    },
    otherwise="Check each of the four terms. Both inverses are of q's covariance, as a matrix.",
)


# gps_dual_step


def dual_visible() -> Iterator[Case]:
    yield {
        "duals": np.array([1.0, 2.0, 4.0]),
        "divergences": np.array([3.0, 0.0, 1.0]),
        "rate": 0.5,
    }


def dual_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for shape, rate in (((2,), 0.0), ((4, 3), rng.uniform(2, 9)), ((9, 2), rng.uniform(0.1, 0.5))):
        duals, divergences = rng.uniform(0.1, 20, size=(2, *shape))
        yield {"duals": duals, "divergences": divergences, "rate": float(rate)}


dual_step = equations.dual_update
dual_judge = matches(
    dual_step,
    {
        "The multipliers fall. This step climbs: disagreement must become dearer.": (
            lambda rate, **case: dual_step(rate=-rate, **case)
        ),
        "The rate η is not used.": lambda rate, **case: dual_step(rate=1.0, **case),
        "The old multipliers are forgotten. Each keeps all that it has gained so far.": (
            lambda duals, **case: dual_step(0 * duals, **case)
        ),
        "All multipliers rise alike. Each must answer to its own step's KL.": (
            lambda duals, divergences, rate: dual_step(duals, divergences.mean(), rate)
        ),
    },
    otherwise="Move each multiplier along its own slope of the Lagrangian, times the rate.",
)


# gps_variance


def variance_visible() -> Iterator[Case]:
    for Q_uu, M, dual in ((4.0, 3.0, 2.0), (4.0, 3.0, 0.0), (2.0, 0.1, 1.0)):
        yield {"Q_uu": Q_uu, "M": M, "dual": dual}


def variance_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for dual in (0.3, 5.0, 40.0):
        Q_uu, M, factor = rng.uniform((0.5, 0.2, 0.5), (30, 5, 2)).tolist()
        yield {"Q_uu": Q_uu, "M": M, "dual": factor * dual}


def variance(Q_uu: float, M: float, dual: float) -> float:
    return equations.controller_covariance(
        np.array([[Q_uu]]), np.array([[M]]), np.array(dual)
    ).item()


variance_judge = matches(
    variance,
    {
        "This is the negative root. A variance is the positive one.": (
            lambda **case: (1 - case["dual"]) / case["Q_uu"] - variance(**case)
        ),
        "The middle coefficient has the wrong sign. It is λ - 1, and the formula negates it.": (
            lambda **case: variance(**case) + (case["dual"] - 1) / case["Q_uu"]
        ),
        "The root is not divided by its leading coefficient, Q_uu.": (
            lambda **case: variance(**case) * case["Q_uu"]
        ),
        "It is twice too large: the quadratic formula has a 2 below the line.": (
            lambda **case: 2 * variance(**case)
        ),
        "This is the standard deviation. Return the variance, A.": (
            lambda **case: np.sqrt(variance(**case))
        ),
    },
    otherwise="Put your result back into the equation. At λ = 0 it should be 1 / Q_uu.",
)


# gps_disagreement: judged against the controls at points of q(x), so the answer is written nowhere


def disagreement_visible() -> Iterator[Case]:
    yield {
        "d": np.array([1.0, -2.0]),
        "K": np.array([[1.0, 2.0], [0.0, -1.0]]),
        "J": np.array([[0.0, 1.0], [2.0, 1.0]]),
        "S": TILTED,
        "policy_covariance": ROUND,
    }


def disagreement_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for n, m in SIZES:
        K, J = rng.normal(size=(2, m, n))
        spreads = {"S": positive_definite(rng, n), "policy_covariance": positive_definite(rng, m)}
        yield {"d": rng.normal(size=m), "K": K, "J": J} | spreads


def measured_gap(d: Any, K: Any, J: Any, S: Any, policy_covariance: Any) -> np.ndarray:
    deviations = sigma_points(np.zeros(len(S)), S, seed=0)[:, None]
    noises = sigma_points(0 * d, policy_covariance, seed=0)
    gaps = ((deviations @ J.T + noises) - (d + deviations @ K.T)).reshape(-1, len(d))
    return gaps.T @ gaps / len(gaps)


disagreement_judge = matches(
    measured_gap,
    {
        "The policy's own noise is left out.": (
            lambda **case: measured_gap(**case) - case["policy_covariance"]
        ),
        "The gap at the mean state, d, is left out.": (
            lambda d, **case: measured_gap(0 * d, **case)
        ),
        "d enters as one number. For a vector, `d @ d` is the inner product: see `np.outer`.": (
            lambda d, **case: measured_gap(0 * d, **case) + d @ d
        ),
        "The slopes are left out. Two controllers that agree at the mean may differ around it.": (
            lambda J, **case: measured_gap(J=case["K"], **case)
        ),
        "Only the teacher's slope counts here. The policy reacts to a deviation too, by J.": (
            lambda J, **case: measured_gap(J=0 * J, **case)
        ),
        "The slopes are added. A policy with the teacher's own slope must add no gap.": (
            lambda J, **case: measured_gap(J=-J, **case)
        ),
    },
    otherwise="Write the gap as a constant, plus a matrix times δx, plus noise. "
    "The last two have mean zero, and are independent.",
)


# gps_policy_loss


def loss_case(*arrays: Any) -> Case:
    names = ("means", "targets", "weights")
    return {name: torch.tensor(np.array(a, float)) for name, a in zip(names, arrays, strict=True)}


def loss_visible() -> Iterator[Case]:
    yield loss_case([[1], [2], [0]], [[3], [1], [0]], [[[2]], [[5]], [[1]]])
    yield loss_case([[1, 0], [2, 1]], [[0, 2], [0, 0]], [TILTED, ROUND])


def loss_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for count, (m, _) in zip(BATCHES, SIZES, strict=True):
        yield loss_case(*rng.normal(size=(2, count, m)), covariances(rng, count, m))


def policy_loss(means: Any, targets: Any, weights: Any) -> Any:
    return equations.policy_loss(means, targets, weights)


def with_gradient(function: Function, means: Any, targets: Any, weights: Any) -> tuple[Any, bool]:
    """The loss, and whether training could follow it back to the means."""
    with torch.enable_grad():
        loss = function(means.requires_grad_(), targets, weights)
    return loss, getattr(loss, "requires_grad", False)


loss_match = matches(
    policy_loss,
    {
        "The factor ½ is missing.": lambda **case: 2 * policy_loss(**case),
        "It is the sum over the examples. Return their mean.": (
            lambda **case: len(case["means"]) * policy_loss(**case)
        ),
        "It also averages over the m controls. Sum over those, and average over the N examples.": (
            lambda **case: policy_loss(**case) / case["means"].shape[1]
        ),
        "The weights are not used.": lambda weights, **case: policy_loss(
            weights=torch.eye(weights.shape[1]), **case
        ),
        "The weights are inverted, but they hold the inverse of A already.": (
            lambda weights, **case: policy_loss(weights=weights.inverse(), **case)
        ),
        "Only the weights' diagonals are used. Each is a full matrix.": (
            lambda weights, **case: policy_loss(
                weights=weights * torch.eye(weights.shape[1]), **case
            )
        ),
    },
    otherwise="Each example gives one number, ½ eᵀ W e, with its own error e and its own W.",
)


def loss_judge(case: Case, result: Any) -> None:
    if not isinstance(result, list) or len(result) != 2:
        raise Wrong("It must return one number, as a tensor.")
    loss_match(case, result[0])
    if result[1] is not True:
        raise Wrong(
            "The value is right, but no gradient flows through it, so nothing could learn. "
            "Return a tensor, without `.item()`, `.detach()` or NumPy."
        )


# gps_policy_covariance


def covariance_visible() -> Iterator[Case]:
    yield {"covariances": np.array([[[1.0]], [[4.0]]]), "duals": np.array([1.0, 3.0])}
    yield {"covariances": np.stack([TILTED, ROUND, 2 * TILTED]), "duals": np.array([2.0, 1.0, 4.0])}


def covariance_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for count, (m, _) in zip(BATCHES, SIZES, strict=True):
        yield {"covariances": covariances(rng, count, m), "duals": rng.uniform(0.5, 9, count)}


policy_covariance = equations.policy_covariance
covariance_judge = matches(
    policy_covariance,
    {
        "It averages the covariances. Average their inverses, so that narrow steps count most.": (
            lambda covariances, duals: np.average(covariances, axis=0, weights=duals)
        ),
        "The multipliers are not used. They are the weights of the average.": (
            lambda covariances, duals: policy_covariance(covariances, 1 + 0 * duals)
        ),
        "The weighted sum is not divided by the sum of the multipliers.": (
            lambda **case: policy_covariance(**case) / case["duals"].sum()
        ),
        "This is the inverse of Σ_π. Invert it once more.": (
            lambda **case: np.linalg.inv(policy_covariance(**case))
        ),
    },
    otherwise="Invert each A_t as a matrix, with `np.linalg.inv`: `1 / A` inverts its entries.",
)


# All together


def search_on_a_line(*functions: Function, best_gain: float) -> list[float]:
    """The whole search for x' = x + u, whose Q is a parabola about u = best_gain x."""
    spread, divergence, raise_dual, widen, loss, pool = functions
    Q_uu, one = 4.0, np.ones((1, 1))
    J, noise, A, S, dual = 0.5, 1.0, 1.0, 1.0, 1.0
    for _ in range(8):
        K = (Q_uu * best_gain + dual / A * J) / (Q_uu + dual / A)
        S = np.asarray(spread(S * one, one, one, K * one, A * one, 0.1 * one)).item()
        A = float(widen(Q_uu, noise + (K - J) ** 2 * S, dual))

        x, slope = torch.tensor([[-1.0], [1.0]]) * S**0.5, torch.tensor(J, requires_grad=True)
        with torch.enable_grad():
            loss(slope * x, K * x, torch.full((2, 1, 1), dual / A)).backward()
        J -= 0.5 * np.asarray(slope.grad).item() * A / (dual * S)  # half of Newton's step
        noise = np.asarray(pool(A * one[None], dual * one[0])).item()

        gap = divergence(J * S**0.5 * one[0], noise * one, K * S**0.5 * one[0], A * one)
        dual = np.asarray(raise_dual(dual * one[0], float(gap) * one[0], 2.0)).item()
    return [J, noise, S, dual]


def together_judge(case: Case, result: Any) -> None:
    names = ("the policy's gain", "the policy's noise", "the tube", "the multiplier")
    right = search_on_a_line(*REFERENCES, **case)
    for name, got, expected in zip(names, as_arrays(result, names), right, strict=True):
        if not close(got, expected, 0.01):
            raise Wrong(
                f"Run together, your functions get {name} wrong. If each passes alone, look for a "
                "size, a precision or a value that is kept between calls."
            )


REFERENCES = (marginal, kl, dual_step, variance, policy_loss, policy_covariance)
PARTS = (
    Exercise("gps_marginal", marginal_visible, marginal_hidden, marginal_judge, LIBRARY,
             reference=marginal),
    Exercise("gps_kl", kl_visible, kl_hidden, kl_judge, LIBRARY, reference=kl),
    Exercise("gps_dual_step", dual_visible, dual_hidden, dual_judge, LIBRARY, reference=dual_step),
    Exercise("gps_disagreement", disagreement_visible, disagreement_hidden, disagreement_judge,
             LIBRARY),
    Exercise("gps_variance", variance_visible, variance_hidden, variance_judge, LIBRARY,
             reference=variance),
    Exercise("gps_policy_loss", loss_visible, loss_hidden, loss_judge, LIBRARY,
             call=with_gradient, reference=policy_loss),
    Exercise("gps_policy_covariance", covariance_visible, covariance_hidden, covariance_judge,
             LIBRARY, reference=policy_covariance),
)  # fmt: skip
EXERCISES = (
    *PARTS,
    Exercise(
        "gps_together", lambda: [{"best_gain": -0.6}], lambda _: [], together_judge,
        call=search_on_a_line, uses=tuple(part.name for part in PARTS if part.reference),
    ),
)  # fmt: skip
