"""One iteration in numbers, for plots and for the progress bar."""

from dataclasses import dataclass

import numpy as np

from lib.gps.distributions import Trajectories
from lib.gps.policy import Policy
from lib.problem import Problem, total_cost
from lib.simulation import Trajectory, simulate

HORIZONS = 3  # the policy runs alone for this many


@dataclass(frozen=True)
class Record:
    """The medians are over the steps that teach the policy."""

    cost: float  # E_q[Σ ℓ + φ], the mean over trajectories
    policy_cost: float  # the same for the policy's mean, run alone from the same starts
    later_cost: float  # its Σ ℓ over the T steps from 2T on, which no trajectory has shown it
    failures: float  # the share of all starts from which it fails or blows up at any time
    divergence: float  # the median KL_t, in nats
    dual: float  # the median λ_t
    width: float  # the median of √(tr A_t / m)
    policy_noise: float  # √(tr Σ_π / m)


@np.errstate(all="ignore")
def record(
    problem: Problem,
    policy: Policy,
    q: Trajectories,
    duals: np.ndarray,
    kl: np.ndarray,
    teaching: np.ndarray,
) -> Record:
    """A policy can match its teachers and still fall just after they end, so it runs on."""
    T, used = problem.horizon, teaching if teaching.any() else ~teaching
    taught = used.any(axis=0)
    run = simulate(problem.step, policy.controller(problem), problem.starts, HORIZONS * T)
    first = problem.total_cost(run.states[: T + 1], run.controls[:T])
    later = total_cost(problem.step_cost, Trajectory(run.states[-T - 1 :], run.controls[-T:]))
    failed = problem.has_failed(run.states).any(axis=0) | np.isinf(later)
    means = (float(v.mean()) for v in (q.costs[taught], first[taught], later[taught], failed))
    medians = (float(np.median(v[used])) for v in (kl, duals, _width(q.controller.covariances)))
    return Record(*means, *medians, float(_width(policy.covariance)))  # type: ignore[call-arg]


def summary(record: Record) -> str:
    failing = f", {record.failures:.0%} fail" if record.failures else ""
    return (
        f"cost {record.cost:.4g}, policy's {record.policy_cost:.4g} "
        f"(later {record.later_cost:.4g}{failing}), KL {record.divergence:.2g}"
    )


def _width(covariances: np.ndarray) -> np.ndarray:
    return np.sqrt(np.diagonal(covariances, axis1=-1, axis2=-2).mean(axis=-1))
