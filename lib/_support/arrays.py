"""Let one formula serve NumPy arrays and PyTorch tensors, without importing PyTorch."""

import sys
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any  # a NumPy array or a PyTorch tensor


def is_tensor(value: object) -> bool:
    torch = None if type(value) is np.ndarray else sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def namespace(array: Array) -> ModuleType:
    """The module whose functions (`sin`, `stack`, ...) suit this array."""
    return sys.modules["torch"] if is_tensor(array) else np


def to_numpy(value: Any) -> np.ndarray:
    return value.numpy(force=True) if is_tensor(value) else np.asarray(value)


def as_floats(value: Any) -> Array:
    """Lists and integers become floats; arrays and tensors of floats stay as they are."""
    if is_tensor(value):
        return value if value.is_floating_point() else value * 1.0
    array = np.asarray(value)
    return array if array.dtype.kind == "f" else array.astype(float)


def like(value: Any, template: Array) -> Array:
    """`value` with the library, precision and device of `template`."""
    alike = type(value) is type(template) and value.dtype == template.dtype
    if alike and getattr(value, "device", None) == getattr(template, "device", None):
        return value
    if is_tensor(template):
        return namespace(template).as_tensor(value, dtype=template.dtype, device=template.device)
    return to_numpy(value).astype(template.dtype, copy=False)


def copy_of(value: Any) -> Any:
    """A copy of an array or a tensor, or of those in a tuple or list. Anything else stays."""
    if isinstance(value, np.ndarray):
        return value.copy("K")
    if type(value) in (tuple, list):
        return type(value)(map(copy_of, value))
    return value.clone() if is_tensor(value) else value


def split(vectors: Array) -> tuple[Array, ...]:
    """The n components of (..., n) vectors, each of shape (...)."""
    if is_tensor(vectors):
        return vectors.unbind(-1)
    return tuple(vectors.transpose(-1, *range(vectors.ndim - 1)))


def join(*components: Array) -> Array:
    """The inverse of `split`. Each component stays contiguous, so `sin` of it is vectorised."""
    if is_tensor(components[0]):
        return sys.modules["torch"].stack(components).movedim(0, -1)
    # On a small batch, np.stack and np.moveaxis would take as long as a step's arithmetic.
    stacked = np.array(components)
    return stacked.transpose(*range(1, stacked.ndim), 0)
