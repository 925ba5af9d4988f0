"""Reductions and running sums along axes, and the positions of true elements."""

import warnings
from functools import lru_cache
from math import prod
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike

from ..dtypes import DType, Shape, supported, widened
from ..inputs import to_count
from ..planner.forms import Form, form_of
from ..planner.strategies import reducing, scanning
from ..planner.strategies.reducing import ReduceTask
from ..runtime.arithmetic import BOOL, apply, as_it_is_now, cast, sort_key, where
from ..runtime.running import compute, compute_several
from ..runtime.values import INT32, Operand, places, scalar
from .base import assigned_operand, convert
from .operators import Operators

Axes: TypeAlias = int | tuple[int, ...] | None
MaybeDType: TypeAlias = DTypeLike | None

INTP = np.dtype(np.intp)
_task = lru_cache(256)(ReduceTask)
_OPERATIONS = {
    "sum": "add",
    "prod": "multiply",
    "min": "minimum",
    "max": "maximum",
    "all": "minimum",
    "any": "maximum",
}


@lru_cache(1024, typed=True)
def _ask_numpy(
    method: str, form: Form, axis: Axes, keepdims: bool = False, dtype: DType | None = None
) -> tuple[Shape, Form]:
    """The axes that a method goes along, and the form of its result; or NumPy's own error."""
    if form.dtype.kind == "c" and method not in ("sum", "cumsum"):
        raise TypeError(f"{method} got dtype {form.dtype}; expected a real dtype")
    sample = np.zeros([min(n, 1) for n in form.shape], form.dtype)
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        answer = getattr(sample, method)(axis, **({} if dtype is None else {"dtype": dtype}))
    rank = len(form.shape)
    axes = range(rank) if axis is None or not rank else normalize_axis_tuple(axis, rank)
    shape = [1 if k in axes else n for k, n in enumerate(form.shape) if keepdims or k not in axes]
    return tuple(sorted(axes)), form_of(supported(answer.dtype, "dtype"), tuple(shape))


def _dtype(dtype: MaybeDType) -> DType | None:
    return None if dtype is None else np.dtype(dtype)


class Reductions(Operators):
    """`axis`, `dtype`, `keepdims` and `ddof` mean what they do in NumPy."""

    __slots__ = ()

    def sum(self, axis: Axes = None, dtype: MaybeDType = None, *, keepdims: bool = False) -> Self:
        return self._reduce("sum", axis, keepdims, _dtype(dtype))

    def prod(self, axis: Axes = None, dtype: MaybeDType = None, *, keepdims: bool = False) -> Self:
        return self._reduce("prod", axis, keepdims, _dtype(dtype))

    def min(self, axis: Axes = None, *, keepdims: bool = False) -> Self:
        return self._reduce("min", axis, keepdims)

    def max(self, axis: Axes = None, *, keepdims: bool = False) -> Self:
        return self._reduce("max", axis, keepdims)

    def any(self, axis: Axes = None, *, keepdims: bool = False) -> Self:
        return self._reduce("any", axis, keepdims)

    def all(self, axis: Axes = None, *, keepdims: bool = False) -> Self:
        return self._reduce("all", axis, keepdims)

    def mean(self, axis: Axes = None, dtype: MaybeDType = None, *, keepdims: bool = False) -> Self:
        axes, result = _ask_numpy("mean", self._form, axis, keepdims, _dtype(dtype))
        total = self.sum(axes, widened(result.dtype), keepdims=keepdims)
        mean: Self = total / prod(self.shape[k] for k in axes)
        return mean.astype(result.dtype, copy=False)

    def var(
        self,
        axis: Axes = None,
        dtype: MaybeDType = None,
        *,
        ddof: float = 0,
        keepdims: bool = False,
    ) -> Self:
        axes, result = _ask_numpy("var", self._form, axis, keepdims, _dtype(dtype))
        deviation = self - self.mean(axes, widened(result.dtype), keepdims=True)
        total = (deviation * deviation).sum(axes, widened(result.dtype), keepdims=keepdims)
        variance: Self = total / max(prod(self.shape[k] for k in axes) - float(ddof), 0)
        return variance.astype(result.dtype, copy=False)

    def std(
        self,
        axis: Axes = None,
        dtype: MaybeDType = None,
        *,
        ddof: float = 0,
        keepdims: bool = False,
    ) -> Self:
        wanted = _ask_numpy("std", self._form, axis, keepdims, _dtype(dtype))[1].dtype
        variance = self.var(axis, widened(wanted), ddof=ddof, keepdims=keepdims)
        return type(self)(cast(apply(np.sqrt, variance._usable()), wanted))

    def argmin(self, axis: int | None = None, *, keepdims: bool = False) -> Self:
        axes, result = _ask_numpy("argmin", self._form, axis, keepdims)
        x = self._usable()
        keys = sort_key(x)
        if self.dtype.kind == "f":  # NaN sorts last, but it wins here.
            keys = where(apply(np.isnan, x), scalar(0, keys.form.dtype), keys, keys.form.dtype)
        return self._first_least(keys, axes, result)

    def argmax(self, axis: int | None = None, *, keepdims: bool = False) -> Self:
        axes, result = _ask_numpy("argmax", self._form, axis, keepdims)
        return self._first_least(apply(np.invert, sort_key(self._usable())), axes, result)

    def cumsum(self, axis: int | None = None, dtype: MaybeDType = None) -> Self:
        axes, result = _ask_numpy("cumsum", self._form, axis, False, _dtype(dtype))
        x = self.reshape(-1) if axis is None or not self.ndim else self
        values = x._for_kernels(result.dtype)
        task = scanning.ScanTask("add", axes[0] if x.ndim > 1 else 0)
        sums = compute(scanning.scan, task, form_of(values.form.dtype, x.shape), values)
        return type(self)(cast(sums, result.dtype))

    def nonzero(self, *, size: int | None = None, fill_value: Any = None) -> tuple[Self, ...]:
        """For each axis, the positions of the elements that are not zero.

        It waits for their number, unless `size` gives the result's length. Then further ones are
        left out, and missing ones are `fill_value`: 0 by default, or a tuple of one for each axis.
        """
        if not self.ndim:
            raise ValueError("nonzero got shape (); expected rank 1 or more")
        flat, count = self._true_positions("nonzero", size)
        fills = fill_value if isinstance(fill_value, tuple) else (fill_value,) * self.ndim
        if len(fills) != self.ndim:
            raise ValueError(f"fill_value is {fill_value}; expected {self.ndim} values, or one")
        pairs = zip(flat._unravel(self.shape), fills, strict=True)
        return tuple(at.astype(INTP)._padded(count, fill) for at, fill in pairs)

    def _true_positions(self, what: str, size: int | None = None) -> tuple[Self, Self | None]:
        """Flat positions. With `size`, only as many as the second result says are meaningful."""
        flags = cast(self._usable(), BOOL)
        # Another task may write to the flags during the wait. As one more use of them, the copy
        # also has costly flags stored before they are counted.
        as_counted = as_it_is_now(flags)
        count = type(self)(flags).sum(dtype=INT32)
        if size is not None:
            return self._first_true(as_counted, to_count(size, "size")), count
        length = int(count._wait(what, "pass size= and fill_value="))
        return self._first_true(as_counted, length), None

    @classmethod
    def _first_true(cls, flags: Operand, count: int) -> Self:
        size = flags.form.size
        shapes = (-(-size // 32), 2), (-(-size // scanning.MARKED_TILE),)
        forms = tuple(form_of(INT32, shape) for shape in shapes)
        marks, counts = compute_several(scanning.mark, None, forms, flags)
        ends = cls(counts).cumsum(dtype=INT32)._usable()
        form = form_of(INT32, (count,))
        return cls(compute(scanning.select, None, form, places((size,)), marks=marks, ends=ends))

    def _unravel(self, shape: Shape) -> list[Self]:
        """Flat positions as one array for each axis of `shape`."""
        rest, coordinates = self, []
        for extent in shape[:0:-1]:
            coordinates.append(rest % (extent or 1))
            rest = rest // (extent or 1)
        return [rest, *coordinates[::-1]]

    def _padded(self, count: Self | None, fill: Any) -> Self:
        """With `fill`, or 0, in place of all but the first `count` elements."""
        if count is None:
            return self
        is_real = apply(np.less, places(self.shape), count._usable())
        padding = assigned_operand(0 if fill is None else fill, self.dtype, "fill_value")
        return type(self)(where(is_real, self._usable(), padding, self.dtype))

    def _for_kernels(self, dtype: DType) -> Operand:
        """The values as `dtype`, and then in at least 32 bits."""
        return cast(convert(self._usable(), dtype, "the array"), widened(dtype))

    def _reduce(self, method: str, axis: Axes, keepdims: bool, dtype: DType | None = None) -> Self:
        axes, result = _ask_numpy(method, self._form, axis, keepdims, dtype)
        values = self._for_kernels(result.dtype)
        form = form_of(values.form.dtype, result.shape)
        total = compute(reducing.reduce, _task(axes, _OPERATIONS[method]), form, values)
        return type(self)(cast(total, result.dtype))

    def _first_least(self, keys: Operand, axes: Shape, result: Form) -> Self:
        keys, form = cast(keys, widened(keys.form.dtype)), form_of(INT32, result.shape)
        return type(self)(cast(compute(reducing.reduce, _task(axes, "least"), form, keys), INTP))
