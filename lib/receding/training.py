"""The loop: iterate, try the policy alone now and then, and recover if it is going badly."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from lib._support.progress import ProgressBar
from lib.gps import Policy
from lib.problem import Problem
from lib.receding import polish
from lib.receding.equations import KNEE, softened_cost
from lib.receding.iteration import State, iterate
from lib.receding.pupil import untrained
from lib.receding.scales import TYPICAL_COST, Scales, measure, rescaled
from lib.receding.settings import Settings
from lib.receding.trial import Report, try_alone

REVIEWS = 10  # trials of the policy in each attempt
IDLE = float(softened_cost(np.array(TYPICAL_COST)))  # the score of staying near the starts
USEFUL = 0.85 * IDLE
_BOLDNESS = (1.0, 1.5, 0.7)  # of each attempt in turn, as a multiple of the settings'


@dataclass(frozen=True)
class Review:
    policy: Policy
    report: Report  # on the rescaled problem
    attempt: int = 0


@dataclass(frozen=True)
class Result:
    policy: Policy  # the one that did best alone
    taught: Policy  # the best before any polish
    reviews: tuple[Review, ...]  # of the teachers' policies
    got_nowhere: bool  # whether the policy is hardly better than idling


@contextmanager
def one_thread() -> Iterator[None]:
    """The matrices are so small that more threads would only wait for each other."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1):
            yield
    finally:
        torch.set_num_threads(before)


def best_of(reviews: Sequence[Review]) -> Review:
    return min(reviews, key=lambda review: review.report.score)


def is_going_nowhere(scores: Sequence[float]) -> bool:
    """Whether the policy has settled for idling, and has stopped improving.

    One that still falls is left to go on: it often finds its feet all at once, after a long wait.
    """
    if len(scores) < REVIEWS // 2:
        return False
    has_stalled = min(scores[-3:]) > 0.95 * min(scores[:-3])
    return has_stalled and USEFUL < min(scores) < 2 * IDLE


def has_collapsed(scores: Sequence[float]) -> bool:
    """Whether a policy that did well has now done worse than idling, twice in a row."""
    return min(scores) < USEFUL and min(scores[-2:]) > IDLE


@one_thread()
def train(
    problem: Problem,
    settings: Settings | None = None,
    *,
    seed: int | np.random.Generator | None = None,
    progress: bool = False,
    should_stop: Callable[[], bool] = lambda: False,
) -> Result:
    """Learn a policy for a problem whose controls are of about size 1.

    The problem's horizon is the length of the trials. `should_stop` is asked after each iteration.
    """
    settings, rng = settings or Settings(), np.random.default_rng(seed)
    scales = measure(problem, settings.lookahead, rng)
    problem, can_fail = rescaled(problem, scales), problem.failed is not None

    reviews: list[Review] = []
    for attempt in range(1 + settings.restarts):
        varied = replace(settings, boldness=settings.boldness * _BOLDNESS[attempt % len(_BOLDNESS)])
        new = teach(problem, scales, varied, rng, progress, should_stop)
        reviews += [replace(review, attempt=attempt) for review in new]
        if should_stop() or best_of(new).report.score < USEFUL:
            break
    best = taught = best_of(reviews)

    if settings.polish:
        # With no gait to keep, PPO must search widely for one.
        noise = 0.17 * settings.boldness if taught.report.score < USEFUL else 0.5
        bonus = KNEE if can_fail else 0.0  # for each step that it lasts
        rewarding = replace(
            problem, residuals=None, cost=lambda x, u: problem.step_cost(x, u) - bonus
        )
        policy = polished(
            rewarding,
            taught.policy,
            settings.polish,
            noise,
            2.5 * settings.lookahead,
            rng,
            progress,
        )
        best = best_of([taught, Review(policy, try_alone(problem, policy))])
    return Result(best.policy, taught.policy, tuple(reviews), best.report.score > USEFUL)


def teach(
    problem: Problem,
    scales: Scales,
    settings: Settings,
    rng: np.random.Generator,
    progress: bool,
    should_stop: Callable[[], bool],
) -> list[Review]:
    """One attempt, from an untrained policy. It ends early if it is going nowhere."""
    state = State.new(problem, untrained(problem, scales, settings, rng), settings, rng)
    review_after = np.ceil(np.arange(1, REVIEWS + 1) * settings.iterations / REVIEWS)
    reviews: list[Review] = []
    with ProgressBar(range(settings.iterations), "Teachers", shown=progress) as bar:
        for i in bar:
            state = iterate(problem, state, scales, settings, i / settings.iterations, rng)
            if i + 1 not in review_after and not should_stop():
                continue
            report = try_alone(problem, state.average)
            reviews.append(Review(state.average, report))
            bar.set_postfix_str(f"{report.failures} of {len(report.lasted)} runs fail")
            scores = [review.report.score for review in reviews]
            if should_stop() or is_going_nowhere(scores):
                break
            if has_collapsed(scores):
                state = State.new(problem, best_of(reviews).policy, settings, rng)
    return reviews


@one_thread()
def polished(
    problem: Problem,
    policy: Policy,
    steps: int,
    noise: float,
    foresight: float,
    rng: np.random.Generator,
    progress: bool = False,
    run_steps: int = 32,
) -> Policy:
    """The best of some policies from the second half of PPO. The arguments are `improvements`'s."""
    iterations = max(1, steps // (polish.RUNS * run_steps))
    review_after = np.ceil(iterations * np.array([0.5, 0.7, 0.8, 0.9, 0.95, 1]))
    policies = polish.improvements(
        problem, policy, iterations, noise=noise, foresight=foresight, run_steps=run_steps, rng=rng
    )
    with ProgressBar(policies, "PPO", total=iterations, shown=progress) as bar:
        chosen = [each for i, each in enumerate(bar, 1) if i in review_after]
    return best_of([Review(each, try_alone(problem, each, runs=48)) for each in chosen]).policy
