"""Forms: the dtype, shape and strides of an array, without its memory."""

from dataclasses import dataclass
from functools import lru_cache
from math import prod
from typing import TypeAlias

from ..dtypes import DType, Shape
from ..errors import too_large
from .plan import Limits

MAX_COUNT = 2**31 - 1
"""The most elements. Kernels count in 32 bits, and keep the top one for overshoot."""
MAX_RANK = 64
"""As in NumPy, into whose arrays ours are read."""

AxisMap: TypeAlias = tuple[tuple[int, int] | None, ...]
"""For each axis of one shape: the axis of another that it runs along, and in steps of how many."""


@dataclass(frozen=True, eq=False, slots=True)
class Form:
    """Made only by `form_of`, which shares equal ones so that they hash quickly, by identity."""

    dtype: DType
    shape: Shape
    strides: Shape
    """In elements."""
    size: int
    nbytes: int
    dense: bool
    """Whether the elements lie one after another in row-major order."""


def dense_strides(shape: Shape) -> Shape:
    return tuple(prod(shape[k + 1 :]) for k in range(len(shape)))


def form_of(dtype: DType, shape: Shape, strides: Shape | None = None) -> Form:
    """Without `strides`, it is dense."""
    return _dense_form(dtype, shape) if strides is None else _form(dtype, shape, strides)


@lru_cache(4096)
def _dense_form(dtype: DType, shape: Shape) -> Form:
    return _form(dtype, shape, dense_strides(shape))


@lru_cache(4096)
def _form(dtype: DType, shape: Shape, strides: Shape) -> Form:
    if len(shape) > MAX_RANK:
        raise ValueError(f"shape has {len(shape)} dimensions; expected at most {MAX_RANK}")
    size = prod(shape)
    steps = zip(shape, strides, dense_strides(shape), strict=True)
    dense = not size or all(extent == 1 or stride == step for extent, stride, step in steps)
    return Form(dtype, shape, strides, size, size * dtype.itemsize, dense)


@lru_cache(4096)
def dense_form(form: Form) -> Form:
    return form_of(form.dtype, form.shape)


@lru_cache(1024)
def broadcast_form(dtype: DType, *forms: Form) -> Form:
    shapes = [form.shape for form in forms]
    rank = max(map(len, shapes), default=0)
    # Axis by axis, since NumPy's own limits on size and rank are not ours.
    axes = [{shape[k] for shape in shapes if len(shape) >= -k} - {1} for k in range(-rank, 0)]
    if any(len(extents) > 1 for extents in axes):
        listed = " ".join(map(str, shapes))
        raise ValueError(f"operands could not be broadcast together with shapes {listed}")
    shape = tuple(max(extents, default=1) for extents in axes)
    check_count("the result", shape)
    return form_of(dtype, shape)


def check_count(name: str, shape: Shape) -> None:
    """Empty arrays and broadcasts can describe more elements than any buffer holds."""
    count = prod(extent or 1 for extent in shape)
    if count > MAX_COUNT:
        raise too_large(f"{name} (shape {shape})", count, MAX_COUNT, "elements")


def check_size(name: str, form: Form, limits: Limits) -> None:
    if form.nbytes > limits.buffer_bytes:
        what = f"{name} ({form.dtype}, shape {form.shape})"
        raise too_large(what, form.nbytes, limits.buffer_bytes)
    if not form.size:
        check_count(name, form.shape)


@lru_cache(4096)
def axis_map(view: Form, base: Form) -> AxisMap | None:
    """How a view from the start of the dense `base` runs along its axes.

    Broadcasts, transposes and splits of an axis have such a map. None if the view crosses from
    one axis into the next, as a flattening does.
    """
    if not view.size:
        return (None,) * len(view.shape)
    axes: list[tuple[int, int] | None] = []
    last = [0] * len(base.shape)
    for extent, stride in zip(view.shape, view.strides, strict=True):
        if extent == 1 or stride == 0:
            axes.append(None)
            continue
        axis = next((k for k, step in enumerate(base.strides) if step <= stride), None)
        if axis is None or stride % base.strides[axis]:
            return None
        step = stride // base.strides[axis]
        last[axis] += (extent - 1) * step
        if last[axis] >= base.shape[axis]:
            return None
        axes.append((axis, step))
    return tuple(axes)
