"""Improve a policy by proximal policy optimisation (PPO; Schulman et al., 2017).

Teachers look a second ahead, and the policy only imitates them. PPO judges the policy's own
controls by all that follows them. It is slow to find a gait, but quick to improve one.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from lib.gps import Policy
from lib.models.network import MLP, adam_steps
from lib.problem import Problem
from lib.receding.scales import is_over

RUNS = 128
EPOCHS, MINIBATCHES = 4, 8  # in each iteration, and in each epoch
CLIP = 0.2
WANTED_KL = 0.025  # nats, between one iteration's policy and the next
WARM_UP = 8  # iterations in which only the value function learns


@dataclass(frozen=True)
class Experience:
    """Each array is (steps, RUNS, ...)."""

    seen: np.ndarray  # the features, (..., views, d)
    controls: np.ndarray  # before they were clipped
    rewards: np.ndarray
    seen_next: np.ndarray
    failed: np.ndarray
    ended: np.ndarray  # by a failure, or at the horizon


class Runs:
    """Episodes abreast. Each goes back to a start when it ends."""

    def __init__(self, problem: Problem, steps: int, rng: np.random.Generator) -> None:
        self.problem, self.steps, self.rng = problem, steps, rng
        self.states = rng.choice(problem.starts, RUNS)
        self.ages = rng.integers(problem.horizon, size=RUNS)  # so that they end in turn

    @np.errstate(all="ignore")
    def further(self, policy: Policy, noise: np.ndarray) -> Experience:
        problem, steps = self.problem, []
        seen = problem.observe(self.states)
        for epsilon in self.rng.standard_normal((self.steps, RUNS, len(noise))):
            asked = policy.mean(seen) + noise * epsilon
            u = asked.clip(*problem.limits)
            following = problem.step(self.states, u)
            failed = is_over(problem, following)
            following = np.where(np.isfinite(following), following, self.states)
            # The reward is for where u led, so that it tells on u at once.
            reward, seen_next = -problem.step_cost(following, u), problem.observe(following)
            ended = failed | (self.ages + 1 >= problem.horizon)
            steps.append((seen, asked, reward, seen_next, failed, ended))

            self.states, self.ages, seen = following, np.where(ended, 0, self.ages + 1), seen_next
            if ended.any():
                self.states[ended] = self.rng.choice(problem.starts, ended.sum())
                seen = problem.observe(self.states)
        return Experience(*map(np.stack, zip(*steps, strict=True)))


def advantages(errors: np.ndarray, ended: np.ndarray, decay: float) -> np.ndarray:
    """A_t = δ_t + γλ A_{t+1} within each episode, from (T, ...) temporal-difference errors δ."""
    A = errors.copy()
    for t in reversed(range(len(A) - 1)):
        A[t] += decay * ~ended[t] * A[t + 1]
    return A


def log_density(u: Tensor, mean: Tensor, log_noise: Tensor) -> Tensor:
    """log N(u; mean, noise²), (...), less its constant."""
    return -(((u - mean) / log_noise.exp()) ** 2 / 2 + log_noise).sum(dim=-1)


def clipped_loss(ratio: Tensor, A: Tensor) -> Tensor:
    """Minus the mean of min(ρ A, clip(ρ) A): nothing is gained by moving ρ far from 1."""
    return -torch.minimum(ratio * A, ratio.clamp(1 - CLIP, 1 + CLIP) * A).mean()


def next_rate(rate: float, kl: float, wanted: float) -> float:
    """A lower learning rate if the policy changed too much, and a higher one if too little."""
    return min(3e-3, rate * float(np.clip(np.sqrt(wanted / (kl + 1e-12)), 0.6, 1.3)))


def improvements(
    problem: Problem,
    policy: Policy,
    iterations: int,
    *,
    noise: float,
    foresight: float,
    run_steps: int,
    rng: np.random.Generator,
) -> Iterator[Policy]:
    """The policy after each iteration. Nothing is due after a failure, so costs should be negative.

    Args:
        noise: the controls' standard deviation at first. They should be of about size 1.
        foresight: the steps over which the reward counts, which is 1 / (1 - γ).
        run_steps: how far each run goes in an iteration. More give a steadier gradient.
    """
    gamma = 1 - 1 / foresight
    decay = gamma * max(0.9, 1 - 1 / foresight**0.55)  # γλ
    runs, first_noise = Runs(problem, run_steps, rng), np.full(len(problem.limits[0]), noise)
    *_, first = (runs.further(policy, first_noise) for _ in range(WARM_UP))

    # Both networks work in units that this first experience sets.
    centre, size = first.seen.mean(axis=(0, 1, 2)), first.seen.std(axis=(0, 1, 2)) + 1e-3
    value_centre = foresight * first.rewards.mean()
    value_size = foresight * (first.rewards.std() + abs(first.rewards.mean())) / 6 + 1e-9
    actor = policy.reading(-centre / size, 1 / size).network()
    critic = MLP((first.seen[0, 0].size, 64, 64, 1), seed=int(rng.integers(2**63)))
    log_noise = _tensor(np.log(first_noise)).requires_grad_()
    actors, critics = [*actor.parameters(), log_noise], list(critic.parameters())
    actor_step, critic_step, rate = adam_steps(actors), adam_steps(critics), 2e-4
    low, high = map(_tensor, problem.limits)

    def rows(array: np.ndarray) -> Tensor:
        return _tensor(array).flatten(0, 1)

    def value(seen: np.ndarray) -> np.ndarray:
        inputs = ((seen - centre) / size).reshape(run_steps, RUNS, -1)
        return value_centre + value_size * critic.predict(inputs)[..., 0]

    for iteration in range(-WARM_UP, iterations):
        progress = max(0, iteration) / iterations
        new = runs.further(policy, log_noise.detach().exp().numpy())
        V = value(new.seen)
        errors = new.rewards + gamma * ~new.failed * value(new.seen_next) - V
        A = advantages(errors, new.ended, decay)
        seen, u = rows((new.seen - centre) / size), rows(new.controls)
        targets = rows((V + A - value_centre) / value_size)
        A_rows = rows((A - A.mean()) / (A.std() + 1e-9))
        old = log_density(u, actor.predict(seen).flatten(1), log_noise.detach())

        order = np.concatenate([rng.permutation(len(u)) for _ in range(EPOCHS)])
        for some in torch.from_numpy(order).view(EPOCHS * MINIBATCHES, -1):
            loss = ((critic(seen[some].flatten(1))[:, 0] - targets[some]) ** 2).mean()
            critic_step(torch.autograd.grad(loss, critics), 2e-3 * (1 - 0.7 * progress))
            if iteration >= 0:
                mean = actor(seen[some]).flatten(1)
                ratio = (log_density(u[some], mean, log_noise) - old[some]).exp()
                # A mean that is far past a limit could no longer learn from the noise.
                excess = mean - mean.detach().clamp(low - 0.1, high + 0.1)
                loss = clipped_loss(ratio, A_rows[some]) + 0.01 * (excess**2).sum(dim=-1).mean()
                actor_step(torch.autograd.grad(loss, actors), rate)

        if iteration >= 0:
            change = log_density(u, actor.predict(seen).flatten(1), log_noise.detach()) - old
            kl = float((change.exp() - 1 - change).mean())
            rate = next_rate(rate, kl, WANTED_KL * float(np.interp(progress, [0.67, 1], [1, 0.3])))
            covariance = np.diag(log_noise.detach().exp().numpy() ** 2)
            policy = replace(policy.with_network(actor), covariance=covariance).reading(
                centre, size
            )
            yield policy


def _tensor(array: np.ndarray) -> Tensor:
    return torch.as_tensor(array, dtype=torch.float32)
