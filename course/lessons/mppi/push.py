"""A model that a check can hand to an answer in a list, and that prints as its formula."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Push:
    gain: float

    def __call__(self, x: Tensor, u: Tensor) -> Tensor:
        return torch.as_tensor(x) + self.gain * torch.as_tensor(u)

    def __repr__(self) -> str:
        return f"<f(x, u) = x + {self.gain:.3g} u>"
