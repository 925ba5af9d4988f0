"""Other shapes over the same memory. None of these does any work."""

from collections.abc import Sequence
from functools import lru_cache
from math import prod

import numpy as np

from ..array import DeviceArray
from ..dtypes import DType, Shape, supported
from ..planner.forms import check_count, dense_strides, is_dense, reach
from ..runtime.views import View
from .recording import record


def restrided(x: DeviceArray, shape: Shape, strides: Shape, further: int = 0) -> DeviceArray:
    """In elements. `further` moves the first one."""
    return DeviceArray(None, x._view().restrided(shape, strides, further))


def transpose(x: DeviceArray, axes: Sequence[int]) -> DeviceArray:
    view = x._view()
    shape, strides = view.shape, view.strides
    return restrided(x, tuple([shape[k] for k in axes]), tuple([strides[k] for k in axes]))


def reshape(x: DeviceArray, shape: Shape, copy: bool | None = None) -> DeviceArray:
    """One extent may be -1. `copy` is as in NumPy."""
    view = x._view()
    shape = _completed(shape, prod(view.shape))
    if copy or (strides := _strides_for(shape, view.shape, view.strides)) is None:
        if copy is False:
            raise ValueError("Unable to avoid creating a copy while reshaping.")
        view, strides = View.of(view.value()), dense_strides(shape)
    return DeviceArray(None, view.restrided(shape, strides))


def with_last_axes(x: DeviceArray, count: int) -> DeviceArray:
    """With `count` more axes of extent 1 at the end."""
    return reshape(x, x.shape + (1,) * count) if count and x.ndim else x


def spread(x: DeviceArray, shape: Shape) -> DeviceArray:
    """A new array of `x`, broadcast. It takes no memory until it is written to."""
    if x.shape == shape:
        return DeviceArray(x._value())
    numbers = (0, *shape, *broadcast_strides(x.shape, dense_strides(x.shape), shape))
    return record("view", x.dtype, shape, x, detail=(len(shape), 1, 0), numbers=numbers)


def strided(
    x: DeviceArray, shape: Shape, strides: Shape, offset: int = 0, writeable: bool = True
) -> DeviceArray:
    """`as_strided`, in bytes from the first element of `x`. It must stay inside x's memory."""
    check_count("the view", shape)
    size, steps = x.itemsize, [0 if n == 1 else s for n, s in zip(shape, strides, strict=True)]
    if any(step % size for step in (*steps, offset)):
        raise ValueError(f"strides are {strides}; expected multiples of {size}, the item size")
    view = x._view().restrided(shape, tuple([step // size for step in steps]), offset // size)
    if 0 not in shape:
        low, high = reach(view.offset, shape, view.strides)
        if low < 0 or (high + 1) * size > view.memory.nbytes:
            raise ValueError(f"shape {shape} and strides {strides} reach outside the array")
    view.writeable &= writeable
    return DeviceArray(None, view)


def reinterpret(x: DeviceArray, dtype: DType) -> DeviceArray:
    """`x.view(dtype)`."""
    view, dtype = x._view(), supported(dtype, "dtype")
    shape, size = view.shape, dtype.itemsize
    steps = [step * x.itemsize for step in view.strides]
    if size != x.itemsize:
        if not shape or not is_dense(shape[-1:], view.strides[-1:]):
            raise ValueError(
                "to change to a dtype of another size, the last axis must be contiguous"
            )
        if shape[-1] * x.itemsize % size:
            raise ValueError(
                f"the last axis has {shape[-1] * x.itemsize} bytes; expected whole {dtype}s"
            )
        shape, steps[-1] = (*shape[:-1], shape[-1] * x.itemsize // size), size
    return DeviceArray(None, view.retyped(dtype, shape, tuple(steps)))


def part(x: DeviceArray, number: int) -> DeviceArray:
    """The real (0) or imaginary (1) parts of a complex array."""
    dtype = np.finfo(x.dtype).dtype
    if not x.ndim and x._node:
        return record("imag" if number else "real", dtype, (), x)
    view = x._view().retyped(dtype, x.shape, x.strides)
    return DeviceArray(None, view.restrided(view.shape, view.strides, number))


@lru_cache(1024)
def broadcast_strides(shape: Shape, strides: Shape, wanted: Shape) -> Shape:
    extra = len(wanted) - len(shape)
    if extra < 0 or any(n not in (1, m) for n, m in zip(shape, wanted[extra:], strict=True)):
        raise ValueError(f"could not broadcast an array of shape {shape} into shape {wanted}")
    check_count("the broadcast", wanted)
    return (0,) * extra + tuple(0 if n == 1 else s for n, s in zip(shape, strides, strict=True))


@lru_cache(1024)
def _completed(shape: Shape, size: int) -> Shape:
    known = prod(n for n in shape if n >= 0)
    if sum(n < 0 for n in shape) > 1:
        raise ValueError("can only specify one unknown dimension")
    completed = tuple(size // known if n < 0 and known else n for n in shape)
    if prod(completed) != size or min(completed, default=0) < 0:
        raise ValueError(f"cannot reshape array of size {size} into shape {shape}")
    check_count("the result", completed)
    return completed


@lru_cache(1024)
def _strides_for(wanted: Shape, shape: Shape, strides: Shape) -> Shape | None:
    """None if no strides give that shape, so that it takes a copy."""
    if is_dense(shape, strides):
        return dense_strides(wanted)
    # The runs of evenly spaced elements, innermost first. No new axis may straddle two.
    runs: list[tuple[int, int]] = []
    for extent, stride in zip(shape[::-1], strides[::-1], strict=True):
        if runs and stride == prod(runs[-1]):
            runs[-1] = runs[-1][0] * extent, runs[-1][1]
        elif extent != 1:
            runs.append((extent, stride))
    found, left, step = [], 1, 1
    for extent in wanted[::-1]:
        if left == 1 and extent != 1:
            left, step = runs.pop(0)
        if left % extent:
            return None
        found.append(step)
        left, step = left // extent, step * extent
    return tuple(found[::-1])
