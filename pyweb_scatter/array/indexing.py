"""Reading and assigning through brackets."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ..inputs import choice
from ..runtime import views
from ..runtime.arithmetic import as_it_is_now
from ..runtime.lookups import take_rows
from ..runtime.operands import Holder
from ..runtime.running import assign
from ..runtime.values import Operand
from .base import assigned_operand, holds_arrays
from .keys import Key, parse, rows_of
from .reductions import INTP, Reductions


class Indexing(Reductions):
    __slots__ = ()

    def __getitem__(self, key: Any) -> Self:
        if isinstance(key, Holder) and (rows := rows_of(self._usable(), key)):
            return type(self)(rows.gather())
        parsed = parse(self._live(), key)
        if not parsed.picks and (parsed.plain.form.shape or parsed.has_ellipsis):
            return self._view(parsed.plain)
        self._usable()
        return type(self)(
            parsed.selection().gather() if parsed.picks else as_it_is_now(parsed.plain)
        )

    def __setitem__(self, key: Any, value: Any) -> None:
        x, given = self._writable(), assigned_operand(value, self.dtype)
        if rows := rows_of(x, key):
            rows.scatter(without_leading_ones(given, len(rows.source.form.shape)))
            return
        parsed = parse(x, key)
        if not parsed.picks:
            # `x[1:] += 1` ends by assigning the view to itself.
            if not given.coincides(parsed.plain):
                assign(parsed.plain, without_leading_ones(given, len(parsed.plain.form.shape)))
        elif not _assign_under_mask(parsed, given):
            selection = parsed.selection()
            selection.scatter(without_leading_ones(given, len(selection.source.form.shape)))

    def __iter__(self) -> Iterator[Self]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: Any) -> bool:
        found = self == value
        return isinstance(found, Reductions) and bool(found.any())

    def take(self, indices: Any, axis: int | None = None, *, mode: str = "raise") -> Self:
        """The elements at `indices` along `axis`, or of the flattened array.

        `mode` says what an index out of range does: "raise", "wrap" or "clip".
        """
        x = self.reshape(-1) if axis is None or not self.ndim else self
        axis = normalize_axis_index(axis or 0, x.ndim)
        if not (isinstance(indices, Holder | np.ndarray) or holds_arrays(indices)):
            indices = np.asarray(indices, INTP)
        elif not isinstance(indices, np.ndarray):
            indices = self._of(indices, "indices")
        if indices.dtype.kind not in "iu":
            if indices.dtype.kind != "b":
                raise TypeError(f"indices has dtype {indices.dtype}; expected an integer dtype")
            indices = indices.astype(INTP)
        if choice(mode, "mode", ("raise", "wrap", "clip")) != "raise" and x.shape[axis]:
            indices, size = self._of(indices, "indices"), np.int32(x.shape[axis])
            indices = indices.astype(np.int64) if indices.dtype == np.uint64 else indices
            indices = indices % size if mode == "wrap" else indices.clip(0, size - 1)
        return x[(slice(None),) * axis + (indices,)]

    def _rows(self, rows: Self, axis: int = 0) -> Self:
        """`take`, for indices that need no check."""
        return type(self)(take_rows(self._usable(), rows._usable(), axis))


def without_leading_ones(value: Operand, rank: int) -> Operand:
    """An assigned value may have more axes than its destination, if those have extent 1."""
    shape, strides = value.form.shape, value.form.strides
    extra = len(shape) - rank
    if extra > 0 and set(shape[:extra]) == {1}:
        return views.restride(value, shape[extra:], strides[extra:])
    return value


def _assign_under_mask(key: Key, value: Operand) -> bool:
    """Does `x[mask] = value` in one pass and with no wait, if each selection gets the same."""
    (mask, *others), shape = key.picks, key.plain.form.shape
    if others or not mask.is_mask or mask.array.form.shape != mask.shape:
        return False
    one_selected = (*shape[: key.at], 1, *shape[key.at :])
    value = without_leading_ones(value, len(one_selected))
    last_axes = len(shape) - key.at
    if len(value.form.shape) > last_axes and value.form.shape[-1 - last_axes] != 1:
        return False
    value = views.broadcast(value, one_selected)
    strides = value.form.strides
    value = views.restride(value, shape, strides[: key.at] + strides[key.at + 1 :])
    assign(
        key.with_axes(key.plain, mask.shape, mask.strides),
        key.with_axes(value, mask.shape, (0,) * len(mask.shape)),
        mask=views.with_last_axes(mask.array, last_axes),
    )
    return True
