"""One control step of MPPI beside pytorch-mppi, and the cost of a swing-up under each."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pytorch_mppi
import torch

from benchmarks.timing import compare, floor_header, header
from lib.mppi import MPPI, Update
from lib.simulation import simulate
from lib.systems.cartpole import CartPole
from lib.systems.pendulum import Pendulum

Act = Callable[[torch.Tensor], torch.Tensor]
SYSTEMS: dict[str, tuple[Pendulum | CartPole, float]] = {
    "Pendulum": (Pendulum(), 4.0),
    "Cart-pole": (CartPole(), 25.0),
}


def controllers(name: str, samples: int, horizon: int, seed: int = 0) -> tuple[MPPI, Act]:
    """Ours and the peer's, with the same functions and settings, in float32."""
    system, variance = SYSTEMS[name]
    covariance = torch.tensor([[variance]])
    ours = MPPI(
        system.step, system.cost, covariance,
        horizon=horizon, samples=samples, bounds=system.bounds, seed=seed,
    )  # fmt: skip
    torch.manual_seed(seed)
    peer = pytorch_mppi.MPPI(
        system.step, system.cost, len(system.hanging), covariance,
        horizon=horizon, num_samples=samples, u_max=torch.tensor(system.bounds[1]),
        U_init=torch.zeros(horizon, 1),
    )  # fmt: skip
    return ours, peer.command


def swing_up_cost(name: str, act: Act) -> float:
    system, _ = SYSTEMS[name]
    run = simulate(system.step, lambda x, _: act(x), torch.tensor(system.hanging), 150)
    return float(system.cost(run.states[1:], run.controls).sum())


@torch.inference_mode()
def unavoidable(system: Pendulum | CartPole, update: Update) -> None:
    """The calls of the user's functions, as large as suits them, and half of the random numbers."""
    torch.randn(update.controls.numel() // 2)
    for x, u in zip(update.states, update.controls, strict=True):
        system.step(x, u)
    steps = 2**16 // len(update.costs)
    for x, u in zip(update.states.split(steps), update.controls.split(steps), strict=True):
        system.cost(x, u)


def main() -> None:
    header("pytorch-mppi")
    for name, (system, _) in SYSTEMS.items():
        state = torch.tensor(system.hanging)
        for samples, horizon in ((100, 15), (1000, 30), (10_000, 30)):
            controller, command = controllers(name, samples, horizon)
            ours, peer = partial(controller.act, state), partial(command, state)
            compare(f"{name}, K = {samples:,}, T = {horizon}", ours, peer, repeats=200)

    floor_header("Dynamics, cost and noise alone")
    for name, (system, _) in SYSTEMS.items():
        state = torch.tensor(system.hanging)
        for samples in (1000, 10_000):
            controller, command = controllers(name, samples, 30)
            floor = partial(unavoidable, system, controller.improve(state))
            compare(f"{name}, K = {samples:,}", floor, partial(command, state), repeats=200)

    print("\nCost of a swing-up at K = 1,000 and T = 50: mean ± standard error over 80 seeds")
    for name in SYSTEMS:
        pairs = (controllers(name, 1000, 50, seed) for seed in range(80))
        costs = np.array([[swing_up_cost(name, act) for act in (a.act, b)] for a, b in pairs])
        mean, error = costs.mean(axis=0), costs.std(axis=0, ddof=1) / np.sqrt(len(costs))
        print(f"{name}: ours {mean[0]:.0f} ± {error[0]:.0f}, peer {mean[1]:.0f} ± {error[1]:.0f}")


if __name__ == "__main__":
    main()
