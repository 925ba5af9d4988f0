"""Arrays as text and HTML. Only the values that are shown are read."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import primitives
from ..array import DeviceArray
from ..dtypes import Shape
from ..errors import WebGPUError
from ..markup import code, table
from .methods import describe


def values(x: DeviceArray, show: Callable[[Any], str] = str) -> str:
    """What NumPy would print, or "" where Python cannot wait for it."""
    if not primitives.can_print(x):
        return ""
    options = np.get_printoptions()
    edge = options["edgeitems"]
    is_long = x.size > options["threshold"]
    cut = [k for k, extent in enumerate(x.shape) if is_long and extent > 2 * edge]
    try:
        shown = primitives.read(_ends(x, cut, edge) if cut else x, "printing", quiet=True)
    except (IndexError, ValueError, MemoryError, WebGPUError) as error:
        return f"{describe(x)}, which raises {type(error).__name__} when read: {error}"
    if not cut:
        return show(shown[()] if primitives.is_scalar(x) else shown)
    shown = shown.reshape([2 * edge if k in cut else n for k, n in enumerate(x.shape)])
    for axis in cut:  # NumPy writes "..." only where there is something to leave out.
        shown = np.insert(shown, edge, 0, axis)
    return np.array2string(shown, threshold=0)


def html(x: DeviceArray) -> str:
    text = values(x)
    rows = [
        ("shape", x.shape),
        ("dtype", x.dtype),
        ("bytes", f"{x.nbytes:,}"),
        ("device", primitives.adapter_of(x)),
        *([] if text else [("values", "await array.numpy()")]),
    ]
    return (code(text) if text else "") + table(("DeviceArray", ""), rows)


def _ends(x: DeviceArray, axes: list[int], edge: int) -> DeviceArray:
    """A view of the first and the last `edge` elements on each of `axes`."""
    shape: Shape = ()
    strides: Shape = ()
    for axis, (extent, stride) in enumerate(zip(x.shape, x.strides, strict=True)):
        shape += (2, edge) if axis in axes else (extent,)
        strides += ((extent - edge) * stride, stride) if axis in axes else (stride,)
    return primitives.strided(x, shape, strides)
