"""The arguments that functions write to."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..array import DeviceArray
from ..runtime.values import Operand


@contextmanager
def destination(array: Any, name: str) -> Iterator[DeviceArray]:
    """An array on the GPU to change. If `array` is NumPy's, the change is read back into it."""
    if not isinstance(array, DeviceArray | np.ndarray):
        raise TypeError(f"{name} is a {type(array).__name__}; expected an array")
    on_gpu = DeviceArray._of(array, name)
    yield on_gpu
    if on_gpu is not array:
        array[...] = on_gpu._wait("changing a NumPy array", f"pass `asarray({name})` instead")


def deliver(result: Operand, out: Any, name: str, mask: Operand | None = None) -> Any:
    """What the function `name` returns: a new array, or its `out`, set where `mask` is true."""
    if out is None:
        return DeviceArray(result)
    (out,) = out if isinstance(out, tuple) else (out,)
    with destination(out, "out") as target:
        target._take_result(result, name, mask)
    return out
