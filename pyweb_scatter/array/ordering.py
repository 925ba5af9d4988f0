"""Sorting and searching, and what is made of them."""

from typing import Any, Self

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ..dtypes import widened
from ..errors import NEGATIVE_REPEAT, found_on_gpu
from ..inputs import choice, to_array, to_count
from ..planner.forms import form_of
from ..planner.strategies.ordering import argsort, search, sort
from ..runtime import views
from ..runtime.arithmetic import cast, sort_key, where
from ..runtime.launch import store
from ..runtime.lookups import unless
from ..runtime.operands import Holder
from ..runtime.running import compute
from ..runtime.values import INT32, places
from .base import assigned_operand, holds_arrays, operand_of
from .indexing import Indexing
from .reductions import INTP


class Ordering(Indexing):
    __slots__ = ()

    def argsort(
        self, axis: int | None = -1, kind: str | None = None, *, stable: bool | None = None
    ) -> Self:
        """The positions that would sort each line. It is stable, whatever `kind` says."""
        _check_kind(kind, stable)
        x = self.reshape(-1) if axis is None or not self.ndim else self
        axis = -1 if axis is None else axis
        lines = x.swapaxes(axis, -1)
        return lines._order().swapaxes(axis, -1).astype(INTP)

    def sort(self, axis: int = -1, kind: str | None = None, *, stable: bool | None = None) -> None:
        """Sorts each line in place."""
        self[...] = self._sorted(axis, kind, stable)

    def searchsorted(self, v: Any, side: str = "left", sorter: Any = None) -> Self:
        """Where each of `v` would go in this ascending array, before or after its equals."""
        if self.ndim != 1:
            raise ValueError(f"the array has shape {self.shape}; expected one dimension")
        comparison = "less" if choice(side, "side", ("left", "right")) == "left" else "less_equal"
        if sorter is not None and np.shape(sorter) != self.shape:
            raise ValueError(f"sorter has shape {np.shape(sorter)}; expected {self.shape}")
        keys, needles = (
            (self if sorter is None else self.take(sorter))._usable(),
            operand_of(v, "v"),
        )
        dtype = np.promote_types(keys.form.dtype, needles.form.dtype)
        keys = sort_key(cast(keys, dtype))
        if keys.form.size <= needles.form.size:  # Each key is then looked at many times.
            store(keys.storage)
        form = form_of(INT32, needles.form.shape)
        found = compute(search, comparison, form, keys, sort_key(cast(needles, dtype)))
        return type(self)(cast(found, INTP))

    def repeat(
        self,
        repeats: Any,
        axis: int | None = None,
        *,
        size: int | None = None,
        fill_value: Any = None,
    ) -> Self:
        """Each element along `axis`, or of the flattened array, `repeats` times.

        With `repeats` on the GPU it waits for their sum, unless `size` gives the result's length.
        Then what is missing is `fill_value`, or else the last element.
        """
        x = self.reshape(-1) if axis is None or not self.ndim else self
        axis = normalize_axis_index(axis or 0, x.ndim)
        counts, total = self._counts(repeats, x.shape[axis])
        if size is not None:
            total = to_count(size, "size")
        elif total is None:
            total = int(counts.sum(dtype=np.int64)._wait("repeat", "pass size= and fill_value="))
        rows = x.swapaxes(axis, 0)
        if not len(rows):  # All of the result is padding.
            rows = self._holding(assigned_operand(0, x.dtype))._spread((1, *rows.shape[1:]))
        numbers = self._holding(places((total,)))
        if isinstance(repeats, int | np.integer) and size is None:
            result = rows._rows(numbers // max(int(repeats), 1))
        else:
            owners = counts.cumsum(dtype=np.int64).searchsorted(numbers, "right")
            result = rows._rows(owners.clip(max=len(rows) - 1))
            if fill_value is not None:
                is_real = views.with_last_axes((owners < len(counts))._usable(), x.ndim - 1)
                padding = assigned_operand(fill_value, x.dtype, "fill_value")
                result = type(self)(where(is_real, result._usable(), padding, x.dtype))
        return result.swapaxes(axis, 0).astype(x.dtype)

    def _counts(self, repeats: Any, length: int) -> tuple[Self, int | None]:
        """A count for each of `length` elements, and their sum if the host knows it."""
        on_gpu = isinstance(repeats, Holder) or holds_arrays(repeats)
        if not (on_gpu or isinstance(repeats, np.ndarray)):
            repeats = to_array(repeats, np.dtype(np.int64), "repeats")
        if not on_gpu and repeats.dtype.kind in "biu" and (repeats < 0).any():
            raise found_on_gpu(-1, NEGATIVE_REPEAT, 1)
        counts = self._of(repeats, "repeats")
        if counts.dtype.kind not in "biu":
            raise TypeError(f"repeats has dtype {counts.dtype}; expected an integer dtype")
        if counts.shape not in ((), (1,), (length,)):
            raise ValueError(f"repeats has shape {counts.shape}; expected ({length},) or a scalar")
        if not on_gpu:
            total = int(repeats.sum(dtype=np.int64)) * (length if counts.size == 1 else 1)
            return counts._spread((length,)), total
        checked = unless((counts < 0)._usable(), NEGATIVE_REPEAT, counts._usable())
        return type(self)(checked)._spread((length,)), None

    def _spread(self, shape: tuple[int, ...]) -> Self:
        return type(self)(views.broadcast(self._live(), shape), "read-only")

    def _sorted(self, axis: int, kind: str | None = None, stable: bool | None = None) -> Self:
        _check_kind(kind, stable)
        lines = self.swapaxes(axis, -1)
        values = lines._for_kernels(self.dtype)
        if self.size:
            form = form_of(values.form.dtype, lines.shape)
            values = compute(sort, 8 * form.dtype.itemsize, form, values)
        return type(self)(values).swapaxes(axis, -1).astype(self.dtype)

    def _order(self) -> Self:
        keys = sort_key(self._usable())
        if not self.size:
            return self.astype(INT32)
        form, keys = form_of(INT32, (*self.shape, 2)), cast(keys, widened(keys.form.dtype))
        return type(self)(compute(argsort, 8 * self.itemsize, form, keys))[..., 1]


def _check_kind(kind: Any, stable: bool | None) -> None:
    np.sort([], kind=kind, stable=stable)
