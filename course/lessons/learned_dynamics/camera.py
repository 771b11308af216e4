"""What a camera that is bolted to the car would report."""

import torch
from torch import Tensor

from lib.models.dynamics import advance


def camera_states(states: Tensor, mount: Tensor) -> Tensor:
    """(..., 4) states, with the pose of a camera at (ahead, left, angle) in place of the axle's."""
    offset = torch.cat([mount, mount.new_zeros(1)])
    return advance(states, offset.expand_as(states))
