"""MPPI on the car's network beside pytorch-mppi, and how often it parks."""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
import pytorch_mppi
import torch
from torch import Tensor, nn

from benchmarks.timing import compare, header
from lib.models.dynamics import advance, features
from lib.models.network import MLP
from lib.systems.car import Car
from lib.tasks import parking

Dynamics = Callable[[Tensor, Tensor], Tensor]
HORIZON, SAMPLES = 30, 1000
COVARIANCE = torch.tensor([0.4, 0.25]).square().diag()


@torch.no_grad()
def as_sequential(network: MLP) -> nn.Sequential:
    """The same function in stock layers. Its standardisation is folded in, so it costs nothing."""
    weights, biases = ([p.clone() for p in group] for group in (network.weights, network.biases))
    weights[0] /= network.input_scale[:, None]
    biases[0] -= network.input_mean @ weights[0]
    weights[-1] *= network.output_scale
    biases[-1] = biases[-1] * network.output_scale + network.output_mean
    layers: list[nn.Module] = []
    for W, b in zip(weights, biases, strict=True):
        linear = nn.Linear(*W.shape)
        linear.load_state_dict({"weight": W.T, "bias": b})
        layers += [linear, nn.Tanh()]
    return nn.Sequential(*layers[:-1]).requires_grad_(False)


def speed(car: Car) -> None:
    model, state = parking.learn_car(car, seed=0), torch.tensor(car.parked)
    sequential, cost = as_sequential(model.network), parking.goal_cost(car, (2.0, 1.0, 0.0))
    states, controls = torch.rand(4, SAMPLES).T, torch.rand(2, SAMPLES).T

    def stock(x: Tensor, u: Tensor) -> Tensor:
        return advance(x, sequential(features(x, u)))

    def ours(dynamics: Dynamics) -> Callable[[], object]:
        return partial(parking.planner(dynamics, cost, car.bounds, seed=0).act, state)

    def peer(dynamics: Dynamics) -> Callable[[], object]:
        controller = pytorch_mppi.MPPI(
            dynamics, cost, 4, COVARIANCE, horizon=HORIZON, num_samples=SAMPLES, lambda_=0.2,
            u_max=torch.tensor(car.bounds[1]), U_init=torch.zeros(HORIZON, 2),
        )  # fmt: skip
        return partial(controller.command, state)

    torch.testing.assert_close(model.step(states, controls), stock(states, controls))
    header("pytorch-mppi")
    for name, our_model, peers_model in (
        ("The course's car; the peer on nn.Sequential", model.step, stock),
        ("Both on nn.Sequential", stock, stock),
        ("Both on LearnedDynamics", model.step, model.step),
    ):
        compare(name, ours(our_model), peer(peers_model), repeats=100)


def success(car: Car, seed: int) -> None:
    model = parking.learn_car(car, seed=seed)
    trial = parking.trial(car, model, parking.random_goals(100, seed=seed), seed=seed)
    parked = (trial.distances < 0.1) & (trial.turns < 0.2) & (trial.seconds < 15)
    times = f"{np.median(trial.seconds):.1f} s | {trial.seconds.max():.1f} s"
    print(f"| {seed} | {parked.sum()} | {times} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="*", default=[101])
    seeds, car = parser.parse_args().seeds, Car()
    speed(car)
    print("\n| Seed of data, network and goals | Parked, of 100 | Median | Longest |")
    print("|---|---|---|---|")
    for seed in seeds:
        success(car, seed)


if __name__ == "__main__":
    main()
