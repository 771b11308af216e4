"""iLQR beside crocoddyl, on the same Python dynamics and costs.

Each solver is timed to the iteration at which its cost first comes within 0.1% of the final one.
crocoddyl gets its derivatives in two ways: from its own ActionModelNumDiff, and from `Differences`.
"""

from dataclasses import replace
from typing import Any

import crocoddyl
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.timing import compare, header
from lib._support import validation
from lib.ilqr import Problem, ilqr
from lib.systems.car import Car
from lib.systems.cartpole import CartPole

GAP = 1e-3


class Differences:
    """Central differences at one point, from one batched call, with the probes laid out ahead.

    crocoddyl asks for one step at a time. This serves it faster than its own ActionModelNumDiff,
    which calls the model once for each probe.
    """

    def __init__(self, d: int, h: float = 1e-4) -> None:
        axes, (i, j) = np.eye(d), np.triu_indices(d, 1)
        self.nudges = h * np.vstack(
            [0 * axes[0], axes, -axes, axes[i] + axes[j], -axes[i] - axes[j]]
        )
        picks = np.eye(len(self.nudges))
        centre, ahead, behind, *both = np.split(picks, np.cumsum([1, d, d, len(i)]))
        bends = ahead + behind - 2 * centre
        second = bends[:, None] * axes[..., None]
        second[i, j] = second[j, i] = (sum(both) - 2 * centre - bends[i] - bends[j]) / 2
        self.first, self.second = (ahead - behind) / (2 * h), second / h**2


class Model(crocoddyl.ActionModelAbstract):
    def __init__(self, problem: Problem, m: int) -> None:
        n = problem.start.shape[-1]
        super().__init__(crocoddyl.StateVector(n), m)
        self.problem, self.n = problem, n
        self.running, self.final = Differences(n + m), Differences(n)
        if problem.bounds is not None:
            self.u_lb, self.u_ub = problem.bounds

    def calc(self, data: Any, x: np.ndarray, u: np.ndarray | None = None) -> None:
        if u is None:
            data.cost = float(final_cost(x))
        else:
            data.xnext, data.cost = self.problem.dynamics(x, u), float(self.problem.cost(x, u))

    def calcDiff(self, data: Any, x: np.ndarray, u: np.ndarray | None = None) -> None:
        if u is None:
            costs = final_cost(x + self.final.nudges)
            data.Lx, data.Lxx = self.final.first @ costs, self.final.second @ costs
            return
        n, z = self.n, np.concatenate([x, u]) + self.running.nudges
        F = (self.running.first @ self.problem.dynamics(z[:, :n], z[:, n:])).T
        costs = self.problem.cost(z[:, :n], z[:, n:])
        g, H = self.running.first @ costs, self.running.second @ costs
        data.Fx, data.Fu, data.Lx, data.Lu = F[:, :n], F[:, n:], g[:n], g[n:]
        data.Lxx, data.Lxu, data.Luu = H[:n, :n], H[:n, n:], H[n:, n:]


def final_cost(x: np.ndarray) -> np.ndarray:
    return 50 * (x**2).sum(axis=-1)


def swing_cost(x: np.ndarray, u: np.ndarray) -> np.ndarray:
    return ((0.5 * x[..., 0]) ** 2 + (0.3 * x[..., 2]) ** 2 + (0.15 * u[..., 0]) ** 2) / 2


def race(name: str, problem: Problem, guess: np.ndarray, own_differences: bool) -> None:
    """Time both on each of the problem's (problems, n) starts. crocoddyl takes them in turn."""
    plain = Model(problem, guess.shape[1])
    model = crocoddyl.ActionModelNumDiff(plain) if own_differences else plain
    model.u_lb, model.u_ub = plain.u_lb, plain.u_ub
    shootings = [crocoddyl.ShootingProblem(x, [model] * len(guess), plain) for x in problem.start]

    def ours(iterations: int) -> np.ndarray:
        arguments = (problem.dynamics, problem.cost, problem.start.squeeze(), guess)
        return ilqr(
            *arguments, terminal_cost=final_cost, bounds=problem.bounds, iterations=iterations
        ).costs

    def peer(shooting: Any, iterations: int, *callbacks: Any) -> None:
        solver = (crocoddyl.SolverBoxDDP if problem.bounds else crocoddyl.SolverDDP)(shooting)
        solver.th_stop = 1e-6  # far finer than GAP; differences are too noisy for its default
        solver.setCallbacks(list(callbacks))
        solver.solve(shooting.rollout(list(guess)), list(guess), iterations, True)

    def peer_costs(shooting: Any) -> np.ndarray:
        log = crocoddyl.CallbackLogger()
        peer(shooting, 200, log)
        return np.array([np.inf, *log.costs])

    our_costs, their_costs = (
        np.atleast_2d(ours(200).T),
        [peer_costs(shooting) for shooting in shootings],
    )
    our_ends, their_ends = our_costs[:, -1], np.array([costs[-1] for costs in their_costs])
    targets = (1 + GAP) * np.maximum(our_ends, their_ends)
    our_count = int((our_costs <= targets[:, None]).argmax(axis=1).max())
    counts = [int((c <= target).argmax()) for c, target in zip(their_costs, targets, strict=True)]

    def peer_in_turn() -> None:
        for shooting, count in zip(shootings, counts, strict=True):
            peer(shooting, count)

    label = f"{name}: cost {our_ends.mean():.2f} against {their_ends.mean():.2f}"
    compare(label, lambda: ours(our_count), peer_in_turn, repeats=3 if own_differences else 7)


def main() -> None:
    cartpole, car = CartPole(dt=0.05), Car()
    swing = Problem(cartpole.step, swing_cost, np.array([cartpole.hanging]))
    scattered = swing.start + 0.1 * np.random.default_rng(0).normal(size=(16, 4))
    beside = np.array([[-2.0, 1, 0, 0]])
    park = Problem(car.step, car.cost, beside, bounds=validation.bounds(car.bounds, 2))
    push, creep = np.ones((40, 1)), np.tile([0.3, 0.1], (50, 1))
    problems = {
        "Cart-pole": (swing, push),
        "Cart-pole, limited": (replace(swing, bounds=validation.bounds(cartpole.bounds, 1)), push),
        "Car, limited": (park, creep),
    }
    header("crocoddyl, its own differences")
    for name, (problem, guess) in problems.items():
        race(name, problem, guess, own_differences=True)
    header("crocoddyl, batched differences")
    problems["Cart-pole, 16 starts"] = (replace(swing, start=scattered), push)
    for name, (problem, guess) in problems.items():
        race(name, problem, guess, own_differences=False)


if __name__ == "__main__":
    with threadpool_limits(1), np.errstate(all="ignore"):
        main()
