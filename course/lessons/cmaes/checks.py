"""The exercises of 04_cmaes."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from course.checks.cases import SIZES, Function, array, failed_together, tilted_covariance
from course.checks.compare import as_arrays, matches, need_shape, recorded
from course.checks.exercise import Case, Exercise, Wrong
from course.lessons.cmaes import limits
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


# cmaes_signal


def signal_visible() -> Iterator[Case]:
    for drift, generations in (([0, 0], 1), ([3, 4], 1), ([3, 4], 2), ([3, 4], 0)):
        yield {"drift": array(drift), "size": 3.0, "rate": 0.2, "generations": generations}


def signal_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for n, rate, generations in ((1, 1.0, 3), (3, 0.3, 4), (10, 0.1, 7), (5, 0.2, 60)):
        drift, size = 0.3 * rng.normal(size=n), rng.uniform(2, 5)
        yield {"drift": drift, "size": size, "rate": rate, "generations": generations}


signal_judge = recorded(
    otherwise="Work out one generation by hand, and then two. What are the path's mean and "
    "covariance after each?"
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


# cmaes_loop


def distance_from_five(samples: np.ndarray) -> np.ndarray:
    """cost(θ) = |θ - 5|²"""
    return ((np.asarray(samples) - 5) ** 2).sum(axis=1)


def best_and_worst(costs: np.ndarray) -> np.ndarray:
    """weigh: 1 for the cheapest sample, -0.5 for the costliest"""
    return 1.0 * (costs == np.min(costs)) - 0.5 * (costs == np.max(costs))


def softly(costs: np.ndarray) -> np.ndarray:
    """weigh: smoothly, and negative for the costliest samples"""
    return weighting.range_weights(np.asarray(costs), 2) - 0.6 / len(costs)


def fading_sum(path: np.ndarray, vectors: np.ndarray, weights: np.ndarray, rate: float) -> Any:
    """extend: (1 - rate) path + weights @ vectors"""
    return (1 - rate) * np.asarray(path) + weights @ vectors


def stretch(C: Any, p_c: Any, steps: np.ndarray, draws: np.ndarray, weights: np.ndarray) -> Any:
    """reshape: C + p_c p_cᵀ"""
    return C + np.outer(p_c, p_c)


def blend(C: Any, p_c: Any, steps: np.ndarray, draws: np.ndarray, weights: np.ndarray) -> Any:
    """reshape: a blend of all its arguments"""
    seen = np.vstack([p_c, weights @ steps, 2 * weights @ np.tanh(draws)])
    return 0.7 * C + 0.3 * seen.T @ seen


def loop_visible() -> Iterator[Case]:
    yield {
        "cost": distance_from_five,
        "weigh": best_and_worst,
        "extend": fading_sum,
        "reshape": stretch,
        "mean": array([1]),
        "sigma": 2.0,
        "draws": array([[[1], [-2]], [[1], [0.25]]]),
        "rates": (0.5, 0.25, 0.1),
        "usual": 0.8,
    }


def loop_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for G, K, n in ((1, 4, 2), (3, 3, 3), (5, 6, 4)):
        yield {
            "cost": distance_from_five,
            "weigh": softly,
            "extend": fading_sum,
            "reshape": blend,
            "mean": rng.normal(size=n),
            "sigma": rng.uniform(1.5, 2.5),
            "draws": rng.normal(size=(G, K, n)),
            "rates": (0.6, 0.2, 0.4),
            "usual": 0.7,
        }


def loop(
    cost: Function,
    weigh: Function,
    extend: Function,
    reshape: Function,
    mean: np.ndarray,
    sigma: float,
    draws: np.ndarray,
    rates: tuple[float, float, float],
    usual: float,
    slip: str = "",
) -> tuple[np.ndarray, np.ndarray]:
    (c_sigma, c_c, r), C = rates, np.eye(len(mean))
    p_sigma = p_c = np.zeros(len(mean))
    history = [(mean, sigma**2 * C)]
    for z in draws:
        y = z @ np.linalg.cholesky(C).T
        w = weigh(cost(mean + sigma * y))
        p_sigma = extend(p_sigma, y if slip == "steps for draws" else z, w, c_sigma)
        p_c = extend(p_c, z if slip == "draws for steps" else y, w, c_c)
        new_sigma = sigma * np.exp(r * (np.linalg.norm(p_sigma) / usual - 1))
        step = equations.mean_step(y, w if slip == "all weights" else w.clip(min=0))
        mean = mean + (new_sigma if slip == "new sigma" else sigma) * step
        sigma, C = new_sigma, reshape(C, p_c, y, z, w)
        history.append((mean, sigma**2 * C))
    means, covariances = zip(*history, strict=True)
    return array(means), array(covariances)


loop_judge = matches(
    loop,
    {
        "p_σ is built from the steps. Only the draws have a known usual length.": (
            partial(loop, slip="steps for draws")
        ),
        "p_c is built from the draws. It shapes C, so it needs the steps.": (
            partial(loop, slip="draws for steps")
        ),
        "The negative weights move the mean. Only the positive ones may.": (
            partial(loop, slip="all weights")
        ),
        "The mean moves with the new σ. Use the σ that made the samples.": (
            partial(loop, slip="new sigma")
        ),
        "The two paths have each other's rates.": (
            lambda rates, **c: loop(**c, rates=(rates[1], rates[0], rates[2]))
        ),
        "The paths start from zero in every generation. They must carry over.": (
            lambda rates, **c: loop(**c, rates=(1, 1, rates[2]))
        ),
        "σ never changes.": lambda rates, **c: loop(**c, rates=(rates[0], rates[1], 0)),
        "The first mean and covariance are missing: each result has G + 1 entries.": (
            lambda **c: [part[1:] for part in loop(**c)]
        ),
    },
    parts=("means", "covariances"),
    otherwise="Follow the algorithm's order. Each covariance is σ² C, after both are updated.",
)


# cmaes_paired


def paired_visible() -> Iterator[Case]:
    steps = array([[1, 2], [3, 0], [-1, -2], [-3, 0]])
    for weights in ([0.75, -0.2, 0.25, -0.8], [0.75, 0.25, -0.2, -0.8]):
        yield {"path": array([10, 0]), "steps": steps, "weights": array(weights), "rate": 0.2}


def paired_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for pairs, n, rate in ((1, 2, 1.0), (3, 3, 0.3), (5, 1, 0.6), (15, 6, 0.1)):
        half = rng.normal(size=(pairs, n))
        yield {
            "path": rng.normal(size=n),
            "steps": np.vstack([half, -half]),
            "weights": rng.permutation(ladder(2 * pairs, 1.5)),
            "rate": rate,
        }


paired_judge = recorded(
    otherwise="What is the covariance of ȳ when both members of a pair have a positive weight?"
)


# cmaes_fold


def fold_visible() -> Iterator[Case]:
    box = {"low": array([0, 10]), "high": array([4, 20])}
    yield {"samples": array([[1, 12], [5, 7], [-1, 21]]), **box}
    yield {"samples": array([[9, 20], [-6, 45]]), **box}


def fold_hidden(rng: np.random.Generator) -> Iterator[Case]:
    for K, n in SIZES:
        low = rng.normal(size=n)
        high = low + rng.uniform(1, 3, size=n)
        yield {"samples": 9 * rng.normal(size=(K, n)), "low": low, "high": high}


fold_judge = recorded(
    otherwise="A sample in the box must stay put, and one that is 0.1 outside must land 0.1 inside."
)


# cmaes_score: judged by where the search ends


def score_visible() -> Iterator[Case]:
    return ({"problem": problem, "seed": 0} for problem in limits.PROBLEMS)


def score_hidden(rng: np.random.Generator) -> Iterator[Case]:
    # The seeds are fixed, so that a design's verdict is the same in grading.
    return ({"problem": problem, "seed": seed} for seed in (1, 2) for problem in limits.PROBLEMS)


def search_watched(score: Function, problem: str, seed: int) -> list[np.ndarray]:
    """The last mean, and the costs, violations and scores of every generation, (3, G, K)."""
    seen = []

    def watched(costs: np.ndarray, violations: np.ndarray) -> Any:
        scores = score(costs.copy(), violations.copy())
        seen.append([costs, violations, scores])
        return scores

    return [limits.search(watched, problem, seed)[-1], array(seen).swapaxes(0, 1)]


def misrankings(costs: np.ndarray, violations: np.ndarray, scores: np.ndarray) -> list[str]:
    """What the scores did with pairs of samples from one generation, where it was done often."""
    if np.isnan(scores).any():
        return [
            "Some scores are NaN, and have no order. A NaN cost spreads through any sum or max."
        ]

    def below(values: np.ndarray) -> np.ndarray:
        return values[:, :, None] < values[:, None, :]

    feasible = violations == 0
    first, second = feasible[:, :, None], feasible[:, None, :]
    nearer, cheaper = ~first & below(violations), first & second & below(costs)
    tied, behind = scores[:, :, None] == scores[:, None, :], below(-scores)
    findings = {
        "Infeasible samples get equal scores, so nothing leads towards the limit": (nearer, tied),
        "The larger of two violations gets the better score": (nearer, behind),
        "An infeasible sample gets a better score than a feasible one": (first & ~second, behind),
        "Feasible samples get equal scores, whatever they cost": (cheaper, tied),
        "The dearer of two feasible samples gets the better score": (cheaper, behind),
    }
    return [
        f"{words}, in {outcome[pairs].mean():.0%} of such pairs."
        for words, (pairs, outcome) in findings.items()
        if pairs.any() and outcome[pairs].mean() > 0.1
    ]


def score_judge(case: Case, result: Any) -> None:
    mean, seen = as_arrays(result, ("the last mean", "the generations"))
    need_shape("the last mean", mean, limits.BEST.shape)
    distance = limits.distances(mean)
    if distance < limits.NEAR:
        return
    measured = f"It ends {distance:.2g} from the best feasible point."
    if np.linalg.norm(mean - limits.CENTRE) < limits.RADIUS:
        problem = (
            "The search ends feasible, but not at the best point. How are feasible samples ranked?"
        )
    elif mean @ mean < limits.BEST @ limits.BEST:
        problem = (
            "The search ends cheap, but infeasible. Can an infeasible sample beat a feasible one?"
        )
    else:
        problem = "The search ends outside the feasible region. How are infeasible samples ranked?"
    costs, violations, scores = seen
    findings = misrankings(costs, violations, scores)
    are_indices = (np.sort(scores) == np.arange(limits.POPULATION)).all()
    if findings and are_indices and not misrankings(costs, violations, scores.argsort()):
        findings = ["These are the samples' indices in a good order. Score k must rate sample k."]
    raise Wrong(problem, measured, *findings)


# All together

VALLEY = rotated(lambda points: ellipsoid(points, 1e4), 4)


def descend(*functions: Function, seed: int) -> np.ndarray:
    signed, extended_path, adapt, run = functions
    default = Rates.default(4, 12)
    rates = default.c_sigma, default.c_c, default.c_sigma / default.d_sigma

    def weigh(costs: np.ndarray) -> np.ndarray:
        return array(signed(costs, -default.weights.clip(max=0).sum()))

    def extend(*arguments: Any) -> np.ndarray:
        return array(extended_path(*arguments))

    def reshape(C: np.ndarray, p_c: np.ndarray, y: np.ndarray, z: np.ndarray, w: np.ndarray) -> Any:
        tamed = equations.active_steps(y, equations.lengths(z), w)
        return array(adapt(C, p_c, tamed, w, default.c_1, default.c_mu))

    draws, usual = (
        np.random.default_rng(seed).normal(size=(90, 12, 4)),
        equations.expected_length(4),
    )
    return run(VALLEY, weigh, extend, reshape, np.ones(4), 0.01, draws, rates, usual)[0][-1]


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
    Exercise("cmaes_signal", signal_visible, signal_hidden, signal_judge),
    Exercise(
        "cmaes_covariance", covariance_visible, covariance_hidden, covariance_judge, LIBRARY,
        reference=adapted,
    ),
    Exercise("cmaes_loop", loop_visible, loop_hidden, loop_judge, LIBRARY, reference=loop),
    Exercise(
        "cmaes_together", lambda: [{"seed": 0}], lambda _: [], descent_judge, call=descend,
        uses=("cmaes_weights", "cmaes_path", "cmaes_covariance", "cmaes_loop"),
    ),
    Exercise("cmaes_paired", paired_visible, paired_hidden, paired_judge),
    Exercise("cmaes_fold", fold_visible, fold_hidden, fold_judge),
    Exercise("cmaes_score", score_visible, score_hidden, score_judge, call=search_watched),
)  # fmt: skip
