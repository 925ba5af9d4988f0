"""The fourteen dtypes, and how the kernels see them."""

from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]

NAMES = (
    "bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64",
    "float16", "float32", "float64", "complex64", "complex128",
)  # fmt: skip
REDUCTIONS = ("none", "add", "mul", "min", "max", "mean")

_NATIVE = {(dtype.kind, dtype.itemsize): dtype for dtype in map(np.dtype, NAMES)}


class Format(NamedTuple):
    """One real number as stored. A complex element is two of them."""

    kind: str
    bits: int

    @property
    def exponent(self) -> int:
        return {16: 5, 32: 8, 64: 11}[self.bits]

    @property
    def fraction(self) -> int:
        return self.bits - 1 - self.exponent

    @property
    def top(self) -> int:
        """The exponent field of infinities and NaN."""
        return (1 << self.exponent) - 1

    @property
    def bias(self) -> int:
        return self.top // 2

    @property
    def widened(self) -> "Format":
        return Format(self.kind, max(self.bits, 32))


def format_of(dtype: DType) -> Format:
    if dtype.kind == "c":
        return Format("f", dtype.itemsize * 4)
    return Format(dtype.kind, dtype.itemsize * 8)


def widened(dtype: DType) -> DType:
    """The dtype of at least 32 bits in which kernels add up values of `dtype`."""
    return dtype if dtype.itemsize >= 4 else np.dtype(dtype.kind.replace("b", "u") + "4")


def supported(dtype: DType, name: str) -> DType:
    """Returns `dtype` in native byte order, or raises if the GPU cannot hold it."""
    native = _NATIVE.get((dtype.kind, dtype.itemsize))
    if native is None:
        raise TypeError(f"{name} has dtype {dtype}; expected one of {', '.join(NAMES)}")
    return native


def check_cast(given: DType, wanted: DType, name: str) -> None:
    if not np.can_cast(given, wanted, "same_kind"):
        raise TypeError(
            f"{name} has dtype {given}; expected one that casts to {wanted} under 'same_kind'"
        )


def check_reduction(reduction: str, dtype: DType) -> None:
    if dtype.kind == "c" and reduction not in ("none", "add"):
        raise TypeError(f"reduction {reduction!r} got dtype {dtype}; expected a real dtype")
    if dtype.kind == "b" and reduction == "mean":
        raise TypeError("reduction 'mean' got dtype bool; expected an integer or float dtype")


@cache
def reduced_dtype(reduction: str, dtype: DType) -> DType:
    """That of NumPy's `sum`, `prod`, `min`, `max` or `mean`."""
    if reduction in ("min", "max") or dtype.kind in "fc":
        return _NATIVE[dtype.kind, dtype.itemsize]
    return supported((np.mean if reduction == "mean" else np.sum)(np.ones(1, dtype)).dtype, "")
