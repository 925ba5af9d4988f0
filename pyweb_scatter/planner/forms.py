"""Forms, the dtype and shape of an array without its memory; and arithmetic on shapes."""

from dataclasses import dataclass
from functools import lru_cache
from math import prod

from ..dtypes import DType, Shape
from ..errors import too_large
from .plan import Limits

MAX_COUNT = 2**31 - 1
"""The most elements. Kernels count in 32 bits, and keep the top one for overshoot."""
MAX_RANK = 64
"""As in NumPy, into whose arrays ours are read."""


@dataclass(frozen=True, eq=False, slots=True)
class Form:
    """Made only by `form_of`, which shares equal ones so that they hash quickly, by identity."""

    dtype: DType
    shape: Shape
    size: int
    nbytes: int

    def __str__(self) -> str:
        return f"{self.dtype}[{', '.join(map(repr, self.shape))}]"


@lru_cache(4096)
def form_of(dtype: DType, shape: Shape) -> Form:
    size = prod(shape)
    return Form(dtype, shape, size, size * dtype.itemsize)


@lru_cache(4096)
def dense_strides(shape: Shape) -> Shape:
    """The strides, in elements, of row-major order."""
    strides, step = [], 1
    for extent in shape[::-1]:
        strides.append(step)
        step *= extent
    return tuple(strides[::-1])


def same_steps(shape: Shape, strides: Shape, others: Shape) -> bool:
    """Whether two sets of strides visit the same elements in the same order."""
    return all(n == 1 or a == b for n, a, b in zip(shape, strides, others, strict=True))


def is_dense(shape: Shape, strides: Shape) -> bool:
    """Whether the elements lie one after another in row-major order."""
    dense = dense_strides(shape)
    return strides == dense or 0 in shape or same_steps(shape, strides, dense)


def reach(offset: int, shape: Shape, strides: Shape) -> tuple[int, int]:
    """The lowest and the highest place of a view that is not empty."""
    low = high = offset
    for extent, stride in zip(shape, strides, strict=True):
        if stride < 0:
            low += (extent - 1) * stride
        else:
            high += (extent - 1) * stride
    return low, high


def broadcast(*shapes: Shape) -> Shape:
    """As `numpy.broadcast_shapes`, whose limits on size and rank are not ours."""
    result = [1] * max(map(len, shapes), default=0)
    for shape in shapes:
        for k, extent in enumerate(shape, len(result) - len(shape)):
            if result[k] == 1:
                result[k] = extent
            elif extent != result[k] and extent != 1:
                listed = " ".join(map(str, shapes))
                raise ValueError(f"operands could not be broadcast together with shapes {listed}")
    return tuple(result)


def check_count(name: str, shape: Shape) -> None:
    """Empty arrays and broadcasts can describe more elements than any buffer holds."""
    if len(shape) > MAX_RANK:
        raise ValueError(f"shape has {len(shape)} dimensions; expected at most {MAX_RANK}")
    count = prod(shape) or prod(filter(None, shape))
    if count > MAX_COUNT:
        raise too_large(f"{name} (shape {shape})", count, MAX_COUNT, "elements")


def check_size(name: str, dtype: DType, shape: Shape, limits: Limits) -> None:
    """Raises MemoryError for an array that no buffer can hold."""
    nbytes = prod(shape) * dtype.itemsize
    if nbytes > limits.buffer_bytes:
        raise too_large(f"{name} ({dtype}, shape {shape})", nbytes, limits.buffer_bytes)
    if not nbytes or len(shape) > MAX_RANK:
        check_count(name, shape)
