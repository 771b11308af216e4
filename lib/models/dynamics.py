"""A network that has learned how a vehicle moves on level ground.

A state is a pose (x, y, heading), then any numbers that do not depend on the pose, such as a speed.
The ground is the same everywhere, so the network sees only those numbers and the control. It
predicts the change over one step in the vehicle's own frame:

    (ahead, left, turn, change of the rest) = g(the rest, u)
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from lib._support import validation
from lib._support.arrays import Array, is_tensor, join, like, namespace, split
from lib.models.network import MLP, fit
from lib.poses import seen_from


def features(states: Array, controls: Array) -> Array:
    """What the network sees, (..., n - 3 + m): all but the pose, then the control."""
    return join(*split(states)[3:], *split(controls))


def change(states: Array, next_states: Array) -> Array:
    """What the network predicts, (..., n)."""
    return join(*seen_from(states, next_states), *split(next_states - states)[3:])


def advance(states: Array, changes: Array) -> Array:
    """The inverse of `change`: the next states, (..., n). The heading is not wrapped."""
    x, y, heading, *rest = split(states)
    ahead, left, turn, *gains = split(changes)
    xp = namespace(states)
    sin, cos = xp.sin(heading), xp.cos(heading)
    return join(
        x + cos * ahead - sin * left,
        y + sin * ahead + cos * left,
        heading + turn,
        *(value + gain for value, gain in zip(rest, gains, strict=True)),
    )


class ColumnNetwork:
    """A frozen copy of a tanh `MLP`, arranged for the large batches of a planner.

    It computes the same function, with an example to a column so that each feature is contiguous.
    The standardisation is folded into the outer layers. So are the constants of
    tanh z = 2 sigmoid(2z) - 1, because PyTorch's sigmoid is the faster of the two.
    """

    def __init__(self, network: MLP) -> None:
        if network.activation != "tanh":
            raise ValueError(f"network must have the activation 'tanh', got {network.activation!r}")
        self.layers: list[tuple[Tensor, Tensor]] = []
        with torch.no_grad():
            # The next layer of the original sees scale * h + shift, where h is what we hold.
            scale = 1 / network.input_scale.double()
            shift = -network.input_mean * scale
            for W, b in zip(network.weights, network.biases, strict=True):
                W, b = scale[:, None] * W, shift @ W.double() + b
                if len(self.layers) == len(network.weights) - 1:
                    W, b = W * network.output_scale, b * network.output_scale + network.output_mean
                else:
                    W, b = 2 * W, 2 * b
                self.layers.append((W.T.float().contiguous(), b[:, None].float()))
                scale, shift = torch.full_like(b, 2), torch.full_like(b, -1)

    def __call__(self, inputs: Tensor) -> Tensor:
        """(..., inputs) -> (..., outputs), in the precision and on the device of `inputs`."""
        h = inputs.reshape(-1, inputs.shape[-1]).T
        for index, (W, b) in enumerate(self.layers):
            h = torch.addmm(like(b, h), like(W, h), h.sigmoid_() if index else h)
        return h.T.reshape(*inputs.shape[:-1], len(h))


class LearnedDynamics:
    """A system whose `step` is a network's prediction. `learn_dynamics` makes one from data.

    Args:
        network: a tanh `MLP` from `features` to `change`. Training it further changes nothing here.
        bounds: (low, high) of the controls that it was trained on. Give them to the controller.
    """

    def __init__(self, network: MLP, bounds: tuple[Any, Any]) -> None:
        inputs, *_, self.state_size = network.sizes
        self.control_size = inputs - (self.state_size - 3)
        if self.state_size < 3 or self.control_size < 1:
            raise ValueError(
                f"network must map n - 3 + m inputs to n >= 3 outputs, got sizes {network.sizes}"
            )
        self.network = network
        self.bounds = validation.bounds(bounds, self.control_size)
        self._predict = ColumnNetwork(network)

    def step(self, state: Array, control: Array) -> Array:
        """(..., n) and (..., m), of one leading shape -> (..., n), in the type of `state`."""
        x, u = validation.state_and_control(state, control, self.state_size, self.control_size)
        if x.shape[:-1] != u.shape[:-1]:
            validation.has_shape("control", u, (*x.shape[:-1], self.control_size))
        inputs = features(x, u)
        return advance(x, like(self._predict(inputs if is_tensor(x) else torch.tensor(inputs)), x))


def learn_dynamics(
    states: Any,
    controls: Any,
    next_states: Any,
    *,
    hidden: tuple[int, ...] = (32, 32),
    steps: int = 2000,
    seed: int | None = None,
    device: torch.device | str | None = None,
) -> LearnedDynamics:
    """Fit a network to transitions: (..., n), (..., m) and (..., n), of one leading shape."""
    states = validation.floats("states", states, (..., "n"))
    controls = validation.floats("controls", controls, (*states.shape[:-1], "m"))
    next_states = validation.floats("next_states", next_states, states.shape)
    if states.shape[-1] < 3:
        raise ValueError(f"states must begin (x, y, heading), got shape {states.shape}")
    inputs, targets, controls = (
        np.reshape(array, (-1, array.shape[-1]))
        for array in (features(states, controls), change(states, next_states), controls)
    )
    network = train(inputs, targets, hidden=hidden, steps=steps, seed=seed, device=device)
    return LearnedDynamics(network, (controls.min(axis=0), controls.max(axis=0)))


def train(
    inputs: Any,
    targets: Any,
    *,
    hidden: tuple[int, ...] = (32, 32),
    steps: int = 2000,
    seed: int | None = None,
    device: torch.device | str | None = None,
    progress: bool = False,
) -> MLP:
    """A tanh network fitted to rows of examples.

    Each error is measured in standard deviations of its target, so that no unit outweighs another.
    """
    inputs = validation.floats("inputs", inputs, ("N", "inputs"))
    targets = validation.floats("targets", targets, (len(inputs), "outputs"))
    network = MLP((inputs.shape[1], *hidden, targets.shape[1]), activation="tanh", seed=seed)
    network.standardise(inputs, targets)

    def loss(outputs: Tensor, wanted: Tensor, _: Tensor | None) -> Tensor:
        return ((outputs - wanted) / network.output_scale).square().mean()

    fit(
        network, inputs, targets, loss=loss, steps=steps, batch_size=256, seed=seed, device=device,
        progress=progress,
    )  # fmt: skip
    return network
