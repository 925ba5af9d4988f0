"""How an array stands to its memory: whose that is, who shares it, and whether it may write."""

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from ..array import DeviceArray
from ..runtime.views import View


def is_scalar(x: object) -> bool:
    """Whether it stands for one of NumPy's scalars, which have no memory, unlike a 0-d array."""
    return type(x) is DeviceArray and x._node is not None and not x._node.shape


def become(x: DeviceArray, other: DeviceArray) -> None:
    """Changes the object `x` into what `other` is, which must not be used again."""
    x._node, x._source = other._node, other._source


def base_of(x: DeviceArray) -> DeviceArray | None:
    """The array that `x` is a view of."""
    if not isinstance(x._source, View):
        return None
    memory = x._source.memory
    owner: DeviceArray | None = memory.owner() if memory.owner else x
    if owner is None:
        return DeviceArray(None, memory.as_table(memory.node.dtype, memory.node.shape))
    return None if owner is x else owner


def set_writeable(x: DeviceArray, is_writeable: bool) -> None:
    view = x._view()
    repeats = any(n > 1 and not step for n, step in zip(view.shape, view.strides, strict=True))
    if is_writeable and repeats and x.size:
        raise ValueError("a broadcast array cannot be made writeable; expected its copy()")
    x._node, x._source = None, view.moved(0)  # Other arrays may have the same View.
    x._source.writeable = is_writeable


def footprints(a: DeviceArray, b: DeviceArray) -> tuple[NDArray[np.uint8], ...] | None:
    """If they have one memory: host arrays that overlap just as they do, and must not be read."""
    if a is not b and (a._node or b._node or a._view().memory is not b._view().memory):
        return None
    start = np.zeros(1, np.uint8)
    firsts = (as_strided(start, (2,), (x._view().offset * x.itemsize,))[1:] for x in (a, b))
    return tuple(
        as_strided(first, (*x.shape, x.itemsize), (*x.strides, 1))
        for x, first in zip((a, b), firsts, strict=True)
    )
