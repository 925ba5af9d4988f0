"""`uniform` and `normal` for either kind of generator: a standard draw, scaled on the GPU."""

import operator
from typing import Any

import numpy as np

from ... import primitives
from ...array import DeviceArray
from ...dtypes import Shape
from ..arguments import is_on_gpu, on_host


def scaled_uniform(generator: Any, low: Any, high: Any, size: Any) -> Any:
    low = _as_float64(low)
    width = _as_float64(high) - low
    width = _required(np.isfinite(width), width, "Range exceeds valid bounds", OverflowError)
    if isinstance(generator, np.random.Generator):
        width = _required(width >= 0, width, "high - low < 0", ValueError)
    return _rescaled(generator.random(_size_for(size, low, width)), low, width)


def scaled_normal(generator: Any, loc: Any, scale: Any, size: Any) -> Any:
    loc, scale = _as_float64(loc), _as_float64(scale)
    scale = _required(~(scale < 0), scale, "scale < 0", ValueError)
    return _rescaled(generator.standard_normal(_size_for(size, loc, scale)), loc, scale)


def shape_of(size: Any) -> Shape:
    size = on_host(size, "a random draw")
    shape = tuple(map(operator.index, size if np.iterable(size) else [size]))
    if any(extent < 0 for extent in shape):
        raise ValueError("negative dimensions are not allowed")
    return shape


def _as_float64(parameter: Any) -> Any:
    """It stays where it is, so that what is wrong with a host value is raised at once."""
    if is_on_gpu(parameter):
        return primitives.asarray(parameter, np.dtype(np.float64))
    return np.asarray(parameter, np.float64)[()]


def _required(ok: Any, parameter: Any, message: str, kind: type[Exception]) -> Any:
    if isinstance(ok, DeviceArray):
        return primitives.require(ok, parameter, message, kind)
    if not ok.all():
        raise kind(message)
    return parameter


def _size_for(size: Any, *parameters: Any) -> Shape | None:
    """The shape of a draw with these parameters, or None for a scalar."""
    shapes = [x.shape for x in parameters if x.ndim]
    if size is None:
        return np.broadcast_shapes(*shapes) or None
    shape = shape_of(size)
    if shapes and np.broadcast_shapes(shape, *shapes) != shape:
        raise ValueError(f"size is {shape}; expected one that the shapes {shapes} broadcast to")
    return shape


def _rescaled(numbers: Any, offset: Any, factor: Any) -> Any:
    is_standard = all(isinstance(x, float) for x in (offset, factor)) and (offset, factor) == (0, 1)
    return numbers if is_standard else numbers * factor + offset
