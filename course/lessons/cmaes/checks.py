"""The exercises of 04_cmaes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from course.checks.cases import SIZES, Function, array, failed_together, tilted_covariance
from course.checks.compare import as_arrays, close, matches, need_shape
from course.checks.display import show
from course.checks.exercise import Case, Exercise, Wrong
from lib import weighting
from lib.cmaes import Rates, equations
from lib.systems.landscapes import ellipsoid, rotated

LIBRARY = ("lib.cmaes", "lib.weighting")


# cmaes_weights


def weights_visible() -> Iterator[Case]:
    yield {"costs": array([30, 50, 20, 10]), "penalty": 0.5}


def weights_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for K, penalty in ((2, 1.0), (5, 0.0), (7, 1.7), (40, 0.3)):
        yield {"costs": 1e3 * (rng.permutation(K) - K / 2) ** 3, "penalty": penalty}


def ladder(population: int, penalty: float) -> np.ndarray:
    """The weights from the best sample to the worst."""
    default = Rates.default(1, population).weights
    worse = weighting.log_ranks(population).clip(max=0)
    return default.clip(min=0) - penalty * worse / worse.sum()


def signed_weights(costs: np.ndarray, penalty: float) -> np.ndarray:
    return ladder(len(costs), penalty)[np.argsort(costs).argsort()]


weights_judge = matches(
    signed_weights,
    {
        "The costliest sample has the most weight. Rank 1 is the cheapest.": (
            lambda costs, penalty: signed_weights(-costs, penalty)
        ),
        "The weights are in sorted order. Weight k must belong to costs[k].": (
            lambda costs, penalty: ladder(len(costs), penalty)
        ),
        "argsort gives the indices of the cheapest samples, not each sample's rank.": (
            lambda costs, penalty: ladder(len(costs), penalty)[costs.argsort()]
        ),
        "The worse half has no weight. Its weights are negative, and sum to -penalty.": (
            lambda costs, penalty: signed_weights(costs, 0)
        ),
        "The worse half's weights have lost their minus sign.": (
            lambda **case: np.abs(signed_weights(**case))
        ),
        "The negative weights sum to -1. They must sum to -penalty.": (
            lambda costs, penalty: signed_weights(costs, 1)
        ),
    },
    otherwise="Count ranks from 1, and scale the positive and the negative weights separately.",
)


# cmaes_path


def path_visible() -> Iterator[Case]:
    yield {
        "path": array([10, 0]),
        "steps": array([[1, 2], [7, 7], [3, 0]]),
        "weights": array([0.5, -0.3, 0.5]),
        "rate": 0.2,
    }


def path_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for (K, n), rate in zip(SIZES, (1.0, 0.3, 0.6, 0.1), strict=True):
        yield {
            "path": rng.normal(size=n),
            "steps": rng.normal(size=(K, n)),
            "weights": rng.permutation(ladder(K, 1.5)),
            "rate": rate,
        }


def extended(
    path: np.ndarray, steps: np.ndarray, weights: np.ndarray, rate: float, size: float | None = None
) -> np.ndarray:
    good = weights.clip(min=0)
    size = size or weighting.effective_sample_size(good)
    return equations.evolution_path(path, good @ steps, rate, size)


path_judge = matches(
    extended,
    {
        "The effective sample size is missing from under the square root.": (
            lambda **case: extended(**case, size=1)
        ),
        "K is used in place of the effective sample size.": (
            lambda **case: extended(**case, size=len(case["weights"]))
        ),
        "The negative weights take part. Only the positive ones move the mean.": (
            lambda path, steps, weights, rate: equations.evolution_path(
                path, weights @ steps, rate, 1 / (weights @ weights)
            )
        ),
        "The old path does not fade. Multiply it by 1 - rate.": (
            lambda **case: extended(**case) + case["rate"] * case["path"]
        ),
        "The old path is forgotten.": lambda path, **case: extended(0 * path, **case),
    },
    otherwise="Take both the mean step and the effective sample size from the positive weights.",
)


# cmaes_sigma


def sigma_visible() -> Iterator[Case]:
    yield {"sigma": 2.0, "path": array([3, -4]), "usual": 1.25, "rate": 0.1}


def sigma_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for n, scale in ((1, 0.0), (3, 0.3), (10, 2.0)):
        path = scale * rng.normal(size=n)
        yield {"sigma": rng.uniform(1, 9), "path": path, "usual": n**0.5, "rate": 0.3}


def rescaled(sigma: float, path: np.ndarray, usual: float, rate: float) -> float:
    return sigma * float(np.exp(np.linalg.norm(path) - usual) ** (rate / usual))


sigma_judge = matches(
    rescaled,
    {
        "It works the wrong way round. A long path must raise σ.": (
            lambda rate, **case: rescaled(**case, rate=-rate)
        ),
        "This is the factor alone. Multiply the old σ by it.": (
            lambda sigma, **case: rescaled(1, **case)
        ),
        "The path's length is squared. Compare the length itself with the usual one.": (
            lambda path, **case: rescaled(**case, path=path * np.linalg.norm(path))
        ),
        "The - 1 is missing, so σ can only grow.": (
            lambda **case: rescaled(**case) * np.exp(case["rate"])
        ),
    },
    otherwise="Return one number. A path of the usual length must leave σ as it is.",
)


# cmaes_covariance


def covariance_visible() -> Iterator[Case]:
    case = {
        "C": array([[1, 0], [0, 2]]),
        "path": array([2, 1]),
        "steps": array([[1, 3], [2, 0]]),
        "weights": array([0.75, 0.25]),
        "c_1": 0.1,
        "c_mu": 0.2,
    }
    yield case
    yield case | {"weights": array([1, -0.5])}


def covariance_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for K, n in SIZES:
        yield {
            "C": tilted_covariance(rng, n),
            "path": rng.normal(size=n),
            "steps": rng.normal(size=(K, n)),
            "weights": rng.permutation(ladder(K, 1.5)),
            "c_1": rng.uniform(0.05, 0.1),
            "c_mu": rng.uniform(0.15, 0.3),
        }


def adapted(
    C: np.ndarray, path: np.ndarray, steps: np.ndarray, weights: np.ndarray, c_1: float, c_mu: float
) -> np.ndarray:
    return equations.adapt_covariance(C, path, steps, weights, c_1, c_mu)


covariance_judge = matches(
    adapted,
    {
        "`path @ path` is one number. The rank-one term is the (n, n) outer product.": (
            lambda path, **c: adapted(**c, path=0 * path) + c["c_1"] * (path @ path)
        ),
        "The two learning rates are swapped.": (
            lambda c_1, c_mu, **case: adapted(**case, c_1=c_mu, c_mu=c_1)
        ),
        "The rank-one term is missing.": lambda c_1, **case: adapted(**case, c_1=0),
        "The old C does not fade: each term also subtracts its share of C.": (
            lambda C, **case: C + adapted(0 * C, **case)
        ),
        "It assumes that the weights sum to 1. With negative ones they do not.": (
            lambda **c: adapted(**c) + c["c_mu"] * (c["weights"].sum() - 1) * c["C"]
        ),
        "The negative weights are dropped. Here all of them count.": (
            lambda weights, **case: adapted(**case, weights=weights.clip(min=0))
        ),
    },
    otherwise="Each step adds its weight, of either sign, times (its outer product - C).",
)


# cmaes_active


def active_visible() -> Iterator[Case]:
    yield {
        "steps": array([[2, 1], [6, 4], [1, 0]]),
        "draws": array([[1, 2], [3, 4], [0.5, 0]]),
        "weights": array([1, -0.25, -0.5]),
    }


def active_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for K, n in SIZES:
        draws = rng.normal(size=(K, n))
        steps = draws @ tilted_covariance(rng, n)
        yield {"steps": steps, "draws": draws, "weights": rng.permutation(ladder(K, 1.5))}


def evened(
    steps: np.ndarray, draws: np.ndarray, weights: np.ndarray, power: float = 0.5
) -> np.ndarray:
    return steps / (np.mean(draws**2, axis=1) ** (power * (weights < 0)))[:, None]


active_judge = matches(
    evened,
    {
        "The good steps are rescaled too. Only a negative weight calls for it.": (
            lambda weights, **case: evened(**case, weights=-np.ones_like(weights))
        ),
        "The good steps are rescaled, and the bad ones left.": (
            lambda weights, **case: evened(**case, weights=-weights)
        ),
        "The length is that of the step. Measure the draw z, in which every direction is alike.": (
            lambda steps, draws, weights: evened(steps, steps, weights)
        ),
        "The factor is squared. It will be, later, in the outer product.": (
            lambda **case: evened(**case, power=1)
        ),
    },
    otherwise="Multiply row k by √n / ‖z_k‖ only if its weight is negative. A row has n entries.",
)


# cmaes_fold: the answer is nowhere in lib, and is judged by what mirrors must do


def fold_visible() -> Iterator[Case]:
    box = {"low": array([0, 10]), "high": array([4, 20])}
    yield {"samples": array([[1, 12], [5, 7], [-1, 21]]), **box}
    yield {"samples": array([[9, 20], [-6, 45]]), **box}


def fold_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for K, n in SIZES:
        low = rng.normal(size=n)
        high = low + rng.uniform(1, 3, size=n)
        yield {"samples": 9 * rng.normal(size=(K, n)), "low": low, "high": high}


def fold_judge(case: Case, result: Any) -> None:
    (folded,), samples = as_arrays(result), case["samples"]
    need_shape("the result", folded, samples.shape)
    before, after = ((x - case["low"]) / (case["high"] - case["low"]) for x in (samples, folded))
    got = show("got:", folded)
    if not (np.abs(after - 0.5) < 0.5 + 1e-4).all():
        raise Wrong("Some results are outside the box. A far sample bounces more than once.", got)
    # A point and all its mirror images have the same cosine, and no other point in the box does.
    if np.allclose(np.cos(np.pi * after), np.cos(np.pi * before), atol=1e-3):
        return
    if close(after, before.clip(0, 1)):
        raise Wrong("This clips: every sample beyond a wall lands on it. Reflect them.", got)
    if close(after, before % 1):
        raise Wrong("This wraps round to the opposite wall. Reflect in the wall that was hit.", got)
    raise Wrong("A sample in the box must stay put, and 0.1 outside become 0.1 inside.", got)


# All together

VALLEY = rotated(lambda points: ellipsoid(points, 1e4), 4)


def descend(*functions: Function, seed: int) -> np.ndarray:
    weigh, extend, rescale, adapt, even = functions
    rng, rates = np.random.default_rng(seed), Rates.default(4, 12)
    mean, sigma, C, p_sigma, p_c = np.ones(4), 0.01, np.eye(4), np.zeros(4), np.zeros(4)
    for _ in range(90):
        z = rng.normal(size=(12, 4))
        y = z @ np.linalg.cholesky(C).T
        w = array(weigh(VALLEY(mean + sigma * y), -rates.weights.clip(max=0).sum()))
        mean = mean + sigma * w.clip(min=0) @ y
        p_sigma = array(extend(p_sigma, z, w, rates.c_sigma))
        p_c = array(extend(p_c, y, w, rates.c_c))
        sigma = float(rescale(sigma, p_sigma, 1.88, rates.c_sigma / rates.d_sigma))  # E‖z‖ in 4-D
        C = array(adapt(C, p_c, array(even(y, z, w)), w, rates.c_1, rates.c_mu))
    return mean


def descent_judge(case: Case, result: Any) -> None:
    (mean,) = as_arrays(result)
    need_shape("the mean", mean, (4,))
    if not VALLEY(mean) < 1e-3:
        raise Wrong(failed_together("do not reach the bottom of a narrow valley"))


EXERCISES = (
    Exercise(
        "cmaes_weights", weights_visible, weights_hidden, weights_judge, LIBRARY,
        reference=signed_weights,
    ),
    Exercise("cmaes_path", path_visible, path_hidden, path_judge, LIBRARY, reference=extended),
    Exercise("cmaes_sigma", sigma_visible, sigma_hidden, sigma_judge, LIBRARY, reference=rescaled),
    Exercise(
        "cmaes_covariance", covariance_visible, covariance_hidden, covariance_judge, LIBRARY,
        reference=adapted,
    ),
    Exercise(
        "cmaes_active", active_visible, active_hidden, active_judge, LIBRARY, reference=evened
    ),
    Exercise(
        "cmaes_together", lambda: [{"seed": 0}], lambda _: [], descent_judge, call=descend,
        uses=("cmaes_weights", "cmaes_path", "cmaes_sigma", "cmaes_covariance", "cmaes_active"),
    ),
    Exercise("cmaes_fold", fold_visible, fold_hidden, fold_judge, LIBRARY),
)  # fmt: skip
