"""The course's one network, a multilayer perceptron, and the loop that trains it."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from lib._support import validation
from lib._support.arrays import Array, as_floats, like
from lib._support.progress import ProgressBar

# (outputs, targets, weights or None) for one minibatch -> a number
Loss = Callable[[Tensor, Tensor, Tensor | None], Tensor]

ACTIVATIONS = {"relu": torch.relu_, "tanh": torch.tanh_}


class MLP(nn.Module):
    """h ← activation(h W + b) for each hidden layer, then one more h W + b. In float32.

    `sizes` is (inputs, hidden..., outputs): (4, 32, 32, 1) has two hidden layers.
    """

    input_mean: Tensor
    input_scale: Tensor
    output_mean: Tensor
    output_scale: Tensor

    def __init__(
        self, sizes: Sequence[int], *, activation: str = "relu", seed: int | None = None
    ) -> None:
        super().__init__()
        if np.ndim(sizes) != 1 or len(sizes) < 2:
            raise ValueError(f"sizes must be (inputs, hidden..., outputs), got {sizes!r}")
        if activation not in ACTIVATIONS:
            raise ValueError(f"activation must be 'relu' or 'tanh', got {activation!r}")
        self.sizes = tuple(validation.count("each of sizes", size) for size in sizes)
        self.activation = activation
        rng = np.random.default_rng(seed)

        def drawn(fan_in: int, *shape: int) -> nn.Parameter:
            values = rng.uniform(-1, 1, shape) / np.sqrt(fan_in)  # as in torch.nn.Linear
            return nn.Parameter(torch.tensor(values, dtype=torch.float32))

        layers = list(itertools.pairwise(self.sizes))
        self.weights = nn.ParameterList(drawn(a, a, b) for a, b in layers)
        self.biases = nn.ParameterList(drawn(a, b) for a, b in layers)
        for side, size in (("input", self.sizes[0]), ("output", self.sizes[-1])):
            self.register_buffer(f"{side}_mean", torch.zeros(size))
            self.register_buffer(f"{side}_scale", torch.ones(size))

    def standardise(self, inputs: Any, targets: Any) -> None:
        """Have the layers see this data with mean 0 and standard deviation 1, whatever its units.

        It changes the function, so call it before training.
        """
        for name, data, mean, scale in (
            ("inputs", inputs, self.input_mean, self.input_scale),
            ("targets", targets, self.output_mean, self.output_scale),
        ):
            rows = validation.floats(name, data, (..., len(mean))).reshape(-1, len(mean))
            centre, spread = rows.mean(axis=0, dtype=float), rows.std(axis=0, dtype=float)
            constant = spread <= 1e-6 * np.abs(centre)
            mean.copy_(like(centre, mean))
            scale.copy_(like(np.where(constant, 1, spread), scale))

    def forward(self, inputs: Any) -> Tensor:
        """(..., inputs) -> (..., outputs), as a tensor that gradients flow through."""
        inputs = like(inputs, self.input_mean)
        validation.has_shape("inputs", inputs, (..., self.sizes[0]))
        h = ((inputs - self.input_mean) / self.input_scale).reshape(-1, self.sizes[0])
        *hidden, last = zip(self.weights.parameters(), self.biases.parameters(), strict=True)
        for W, b in hidden:
            h = ACTIVATIONS[self.activation](torch.addmm(b, h, W))
        W, b = last
        outputs = torch.addcmul(self.output_mean, torch.addmm(b, h, W), self.output_scale)
        return outputs.reshape(*inputs.shape[:-1], self.sizes[-1])

    @torch.no_grad()
    def predict(self, inputs: Any) -> Array:
        """The outputs, without gradients, in the library and precision of `inputs`."""
        inputs = as_floats(inputs)
        return like(self(inputs), inputs)


def squared_error(outputs: Tensor, targets: Tensor, weights: Tensor | None = None) -> Tensor:
    """For (N, m) errors e, the mean of |e|²: w |e|² given (N,) weights, eᵀWe given (N, m, m)."""
    validation.has_shape("targets", targets, tuple(outputs.shape))
    errors = outputs - targets
    if weights is None:
        weighted = errors
    elif weights.ndim == 1:
        weighted = weights[:, None] * errors
    else:
        validation.has_shape("weights", weights, ("N", errors.shape[-1], errors.shape[-1]))
        weighted = (weights * errors[:, None]).sum(dim=-1)
    return (errors * weighted).sum() / len(errors)


@torch.enable_grad()
def fit(
    network: nn.Module,
    inputs: Any,
    targets: Any,
    *,
    weights: Any = None,
    loss: Loss = squared_error,
    steps: int = 1000,
    batch_size: int = 128,
    learning_rate: float = 0.01,
    seed: int | None = None,
    device: torch.device | str | None = None,
    progress: bool = False,
) -> np.ndarray:
    """Train the network in place, by Adam on minibatches. Returns each step's loss, (steps,).

    `inputs`, `targets` and `weights` have one example to a row, and `loss` gets a minibatch's rows.
    The rate falls from `learning_rate` to zero, so that the last steps settle. A `device` moves the
    network there. Data no larger than `batch_size` is used whole at every step.
    """
    steps, batch_size = validation.count("steps", steps), validation.count("batch_size", batch_size)
    learning_rate = validation.positive("learning_rate", learning_rate)
    parameters = [p for p in network.to(device).parameters() if p.requires_grad]
    parameter = parameters[0]  # the data takes its precision and its device
    inputs = _examples("inputs", inputs, None, parameter)
    targets = _examples("targets", targets, len(inputs), parameter)
    weights = None if weights is None else _examples("weights", weights, len(inputs), parameter)
    if weights is not None and weights.ndim == 1 and weights.min() < 0:
        raise ValueError(f"weights must not be negative, got {weights.min():.3g} in them")

    rng, size = np.random.default_rng(seed), len(inputs)
    adam_step = adam_steps(parameters)
    losses = parameter.new_empty(steps)
    for step in ProgressBar(range(steps), "Training") if progress else range(steps):
        drawn = rng.integers(size, size=batch_size) if size > batch_size else np.arange(size)
        rows = torch.as_tensor(drawn, device=parameter.device)
        outputs = network(inputs.index_select(0, rows))
        chosen = None if weights is None else weights.index_select(0, rows)
        value = loss(outputs, targets.index_select(0, rows), chosen)
        gradients = torch.autograd.grad(value, parameters, materialize_grads=True)
        adam_step(gradients, learning_rate * (1 - step / steps))
        losses[step] = value.detach()
    if not (losses.isfinite().all() and all(p.isfinite().all() for p in parameters)):
        raise FloatingPointError("Training diverged: standardise the data, or lower learning_rate")
    return losses.numpy(force=True)


def adam_steps(parameters: Sequence[Tensor]) -> Callable[[Sequence[Tensor], float], None]:
    """PyTorch's Adam as a function. Its class, `torch.optim.Adam`, takes a second to load."""
    values = [p.detach() for p in parameters]  # they share the parameters' memory
    means, squares = ([torch.zeros_like(p) for p in values] for _ in range(2))
    counts = [torch.zeros((), device=p.device) for p in values]

    def step(gradients: Sequence[Tensor], rate: float) -> None:
        adam(
            values, [g.contiguous() for g in gradients], means, squares, [], counts, lr=rate,
            beta1=0.9, beta2=0.999, eps=1e-8, weight_decay=0, amsgrad=False, maximize=False,
            fused=True,
        )  # fmt: skip

    return step


def _examples(name: str, data: Any, size: int | None, parameter: Tensor) -> Tensor:
    array = validation.floats(name, data)
    if array.ndim == 0 or (size is not None and len(array) != size):
        expected = "one row per example" if size is None else f"{size} rows, as inputs has"
        raise ValueError(f"{name} must have {expected}, got shape {array.shape}")
    return like(np.require(array, requirements=["C", "W"]), parameter)
