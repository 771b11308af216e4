"""The exercises of 04b_kl."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import rel_entr
from scipy.stats import norm

from course.checks.cases import Function, array, failed_together, tilted_covariance
from course.checks.compare import as_arrays, matches, need_shape, recorded
from course.checks.exercise import Case, Exercise, Wrong
from lib.gps.equations import gaussian_kl
from lib.weighting import exponential_weights

LIBRARY = ("lib.gps", "lib.weighting")


# kl_gaussians


def gaussians_visible() -> Iterator[Case]:
    yield {
        "mean_p": array([3, 0]), "covariance_p": array([[4, 0], [0, 1]]),
        "mean_q": array([1, 0]), "covariance_q": array([[1, 0], [0, 2]]),
    }  # fmt: skip


def gaussians_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for m in (1, 2, 3, 5):
        yield {
            "mean_p": rng.normal(size=m), "covariance_p": 3 * tilted_covariance(rng, m),
            "mean_q": rng.normal(size=m), "covariance_q": tilted_covariance(rng, m),
        }  # fmt: skip


def swapped(
    mean_p: np.ndarray, covariance_p: np.ndarray, mean_q: np.ndarray, covariance_q: np.ndarray
) -> np.ndarray:
    return gaussian_kl(mean_q, covariance_q, mean_p, covariance_p)


gaussians_judge = matches(
    gaussian_kl,
    {
        "This is KL(q ‖ p). The covariance to invert is the second one, q's.": swapped,
        "The distance between the means is not counted.": (
            lambda **case: gaussian_kl(**case | {"mean_p": case["mean_q"]})
        ),
        "The term -m is missing, so two equal Gaussians would not give 0.": (
            lambda **case: gaussian_kl(**case) + len(case["mean_p"]) / 2
        ),
    },
    otherwise="Two equal Gaussians must give 0, and only q's covariance is inverted.",
)


# kl_projections


def projections_visible() -> Iterator[Case]:
    yield {"covariance": array([[2, 1], [1, 4]])}


def projections_hidden(rng: np.random.Generator) -> Iterator[Case]:
    return ({"covariance": tilted_covariance(rng, m)} for m in (1, 2, 3, 6))


projections_judge = recorded(
    parts=("the I-projection's variances", "the M-projection's variances"),
    otherwise="In each order of the KL, which covariance is inverted? Which terms hold a variance?",
)


# kl_tilt


def tilt_visible() -> Iterator[Case]:
    yield {"base": array([0.5, 0.25, 0.25]), "costs": array([4, 2, 0]), "temperature": 2.0}


def tilt_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for size, offset, spread in ((2, 0, 1), (5, 1e4, 1), (8, -1e4, 1), (40, 0, 1e4)):
        yield {
            "base": rng.dirichlet(np.full(size, 3)),
            "costs": offset + spread * rng.uniform(0, 3, size),
            "temperature": rng.uniform(1.5, 3),
        }


def tilt(base: np.ndarray, costs: np.ndarray, temperature: float) -> np.ndarray:
    return exponential_weights(costs - temperature * np.log(base), temperature)


tilt_match = matches(
    tilt,
    {
        "The base is not used. Each option starts from its probability under the base.": (
            lambda base, **case: exponential_weights(**case)
        ),
        "Costly options gain probability: the exponent needs its minus sign.": (
            lambda costs, **case: tilt(costs=-costs, **case)
        ),
        "The costs are multiplied by the temperature. Divide them by it.": (
            lambda temperature, **case: tilt(temperature=1 / temperature, **case)
        ),
    },
    otherwise="Take the smallest cost from all costs first, and divide by the sum last.",
)


def tilt_judge(case: Case, result: Any) -> None:
    (got,) = as_arrays(result)
    if got.shape == case["costs"].shape and (not np.isfinite(got).all() or not got.any()):
        raise Wrong(
            "The result is nan, inf or all zeros, as it is when exp overflows or underflows.",
            "Does the largest exponent come to 0? For that, subtract the smallest cost, and not "
            "the mean or the largest, before you divide by the temperature.",
        )
    if got.shape == case["costs"].shape and abs(got.sum() - 1) > 1e-3:
        raise Wrong(
            "The probabilities do not add up to 1.",
            f"Their sum is {got.sum():.4g}. Divide by Z last, once the base is in the product.",
        )
    tilt_match(case, result)


# kl_refit


def refit_visible() -> Iterator[Case]:
    for costs in ([0, 0, 0], [0, 2, 4]):
        yield {
            "mean": 1.0, "sigma": 2.0, "samples": array([-1, 1, 4]), "costs": array(costs),
            "temperature": 2.0,
        }  # fmt: skip


def refit_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for K, offset in ((6, 0), (20, 1e4), (200, 0)):
        mean, sigma = rng.uniform(3, 5), rng.uniform(1.5, 2)
        samples = rng.normal(mean, sigma, K)
        costs = offset + samples + rng.normal(size=K)
        costs[-1] += 1e4  # one sample is far worse than the others
        yield {
            "mean": mean, "sigma": sigma, "samples": samples, "costs": costs,
            "temperature": rng.uniform(1.5, 3),
        }  # fmt: skip


refit_judge = recorded(
    parts=("the new mean", "the new σ"),
    otherwise="What should come back when all costs are equal? What is an M-projection's variance?",
)


# kl_dual_ascent


def at_least(bound: float, curvature: float) -> Case:
    """The problem of the least curvature x² / 2, such that x ≥ bound."""

    def minimise(multiplier: float) -> float:
        return multiplier / curvature

    def violation(x: float) -> float:
        return bound - x

    minimise.__doc__, violation.__doc__ = f"x = λ / {curvature:.3g}", f"g(x) = {bound:.3g} - x"
    return {"minimise": minimise, "violation": violation}


def ascent_visible() -> Iterator[Case]:
    yield {**at_least(1, 2), "multiplier": 1.0, "rate": 3.0, "steps": 2}
    yield {**at_least(1, 2), "multiplier": 6.0, "rate": 0.5, "steps": 2}
    yield {**at_least(-1, 2), "multiplier": 3.0, "rate": 1.0, "steps": 3}


def ascent_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for bound, steps in ((4, 1), (6, 5), (-2, 12)):
        problem = at_least(bound * rng.uniform(1, 2), rng.uniform(2, 4))
        rate = rng.uniform(0.3, 0.6)
        yield {**problem, "multiplier": rng.uniform(1, 3), "rate": rate, "steps": steps}


def dual_ascent(
    minimise: Function,
    violation: Function,
    multiplier: float,
    rate: float,
    steps: int,
    lowest: float = 0.0,
) -> tuple[Any, np.ndarray]:
    multipliers = [multiplier]
    for _ in range(steps):
        slope = violation(minimise(multipliers[-1]))
        multipliers.append(max(lowest, multipliers[-1] + rate * slope))
    return minimise(multipliers[-1]), np.array(multipliers)


def stale_solution(**case: Any) -> tuple[Any, np.ndarray]:
    _, multipliers = dual_ascent(**case)
    return case["minimise"](multipliers[-2]), multipliers


def minimised_once(minimise: Function, **case: Any) -> tuple[Any, np.ndarray]:
    return dual_ascent(lambda _: minimise(case["multiplier"]), **case)


ascent_judge = matches(
    dual_ascent,
    {
        "The multiplier descends. It must rise while the constraint is broken.": (
            lambda rate, **case: dual_ascent(rate=-rate, **case)
        ),
        "The multiplier goes below zero. Stop it at 0.": (
            lambda **case: dual_ascent(**case, lowest=-np.inf)
        ),
        "x belongs to the last multiplier but one. Minimise once more at the end.": stale_solution,
        "x is found only once. Each new multiplier needs a new x.": minimised_once,
    },
    parts=("x", "the multipliers"),
    order=("the multipliers", "x"),
    otherwise="Keep the first multiplier too. In each step, find x and then move the multiplier.",
)


# kl_dual_rule

RULE_STEPS, RULE_TOLERANCE = 100, 0.05
SHAPE = norm.ppf(np.linspace(0.005, 0.995, 200))  # of the costs: a bell, with σ near 1


def rule_cases() -> Iterator[Case]:
    for scale, budget in ((1.0, 0.5), (1e3, 0.5), (1e-3, 0.5), (1e3, 0.01), (1e-3, 1.5)):
        yield {"cost_scale": scale, "budget": budget}


def divergence_at(multiplier: float, cost_scale: float) -> float:
    q = exponential_weights(cost_scale * SHAPE, multiplier)
    return max(float(rel_entr(q, 1 / len(q)).sum()), 1e-15)  # rounding can take it below zero


def follow_rule(rule: Function, cost_scale: float, budget: float) -> Any:
    """The last ten multipliers, or else the first result that is no multiplier."""
    multipliers = [1.0]
    for _ in range(RULE_STEPS):
        proposed = rule(multipliers[-1], divergence_at(multipliers[-1], cost_scale), budget)
        try:
            multipliers.append(float(proposed))
        except (TypeError, ValueError):
            return proposed
        if not 0 < multipliers[-1] < np.inf:
            return multipliers[-1]
    return multipliers[-10:]


def rule_judge(case: Case, result: Any) -> None:
    (multipliers,) = as_arrays(result)
    if multipliers.ndim == 0:
        raise Wrong(
            "The multiplier must stay positive and finite.",
            f"It became {multipliers:g}. Can one step be far larger than the multiplier itself? "
            "The KL may be a tiny fraction of the budget, or hundreds of times the budget.",
        )
    if multipliers.shape != (10,) or not (np.isfinite(multipliers) & (multipliers > 0)).all():
        raise Wrong("It must return one positive number, the next multiplier.")
    ratios = array([divergence_at(m, case["cost_scale"]) for m in multipliers]) / case["budget"]
    if (abs(ratios - 1) <= RULE_TOLERANCE).all():
        return
    seen = f"In the last ten steps it is {ratios.min():.3g} to {ratios.max():.3g} times the budget."
    if ratios.min() < 1 < ratios.max():
        raise Wrong(
            "The KL jumps from one side of the budget to the other.",
            seen,
            "The steps are too long there. Do they shrink as the KL nears the budget?",
        )
    side = "above" if ratios.min() >= 1 else "below"
    last = f"The multiplier went from 1 to {multipliers[-1]:.3g}."
    if np.sign(multipliers[-1] - multipliers[0]) == (-1 if side == "above" else 1):
        trend = "It is moving the wrong way: a higher multiplier gives a lower KL."
    else:
        trend = (
            "Its last steps are too short to close the gap. Does a step suit the size of the "
            "multiplier, and the size of the budget?"
        )
    raise Wrong(f"After {RULE_STEPS} steps, the KL is still {side} the budget.", seen, last, trend)


# All together


def spend_budget(*functions: Function, budget: float) -> Any:
    """A sloping cost only shifts a Gaussian, so the KL of Gaussians can measure its tilt."""
    kl, tilt_of, ascend = functions
    places = np.linspace(-8, 8, 161)
    base = exponential_weights(places**2, 2.0)

    def excess(q: Any) -> float:
        return float(kl(array([array(q) @ places]), np.eye(1), np.zeros(1), np.eye(1))) - budget

    return ascend(lambda price: tilt_of(base, places, max(price, 0.2)), excess, 2.0, 0.5, 40)[1][-1]


def budget_judge(case: Case, result: Any) -> None:
    (multiplier,) = as_arrays(result)
    need_shape("the last multiplier", multiplier, ())
    if not abs(multiplier * np.sqrt(2 * case["budget"]) - 1) < 0.01:
        raise Wrong(failed_together("do not find the temperature that uses up the budget"))


EXERCISES = (
    Exercise(
        "kl_gaussians", gaussians_visible, gaussians_hidden, gaussians_judge, LIBRARY,
        reference=gaussian_kl,
    ),
    Exercise("kl_projections", projections_visible, projections_hidden, projections_judge),
    Exercise("kl_tilt", tilt_visible, tilt_hidden, tilt_judge, LIBRARY, reference=tilt),
    Exercise("kl_refit", refit_visible, refit_hidden, refit_judge),
    Exercise("kl_dual_ascent", ascent_visible, ascent_hidden, ascent_judge, reference=dual_ascent),
    Exercise(
        "kl_together", lambda: [{"budget": 0.5}], lambda _: [], budget_judge, call=spend_budget,
        uses=("kl_gaussians", "kl_tilt", "kl_dual_ascent"),
    ),
    Exercise("kl_dual_rule", rule_cases, lambda _: [], rule_judge, call=follow_rule),
)  # fmt: skip
