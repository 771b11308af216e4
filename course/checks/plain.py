"""Results as plain data. They cross between processes as JSON: a pickle could run code."""

import base64
import json
import numbers
from typing import Any

import numpy as np

from lib._support.arrays import is_tensor, to_numpy

MAX_ELEMENTS = 2_000_000


def to_plain(value: Any) -> Any:
    """A copy made of arrays, lists, dicts, numbers and text. Anything else becomes its name."""
    if is_tensor(value) or isinstance(value, np.ndarray | np.generic):
        array = to_numpy(value)
        if array.size > MAX_ELEMENTS:
            return f"an array of shape {array.shape}"
        return np.array(array) if array.dtype.kind in "fiub" else f"an array of {array.dtype}"
    if isinstance(value, tuple | list):
        return [to_plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): to_plain(item) for key, item in value.items()}
    if value is None or isinstance(value, bool | int | str):
        return value
    return float(value) if isinstance(value, numbers.Real) else f"a {type(value).__name__}"


def dumps(plain: Any) -> bytes:
    def pack(array: np.ndarray) -> dict[str, Any]:
        return {
            "__array__": [array.dtype.str, array.shape, base64.b64encode(array.tobytes()).decode()]
        }

    return json.dumps(plain, default=pack).encode()


def loads(message: bytes) -> Any:
    def unpack(item: dict[str, Any]) -> Any:
        if "__array__" not in item:
            return item
        dtype, shape, data = item["__array__"]
        return to_plain(np.frombuffer(base64.b64decode(data), dtype).reshape(shape))

    return json.loads(message, object_hook=unpack)
