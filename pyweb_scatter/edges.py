"""Edges grouped once, for loops that gather, multiply and scatter along them many times."""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from . import calls
from .array import DeviceArray
from .dtypes import REDUCTIONS, DType, Shape, check_cast, check_reduction, widened
from .inputs import bounds_rule, choice, to_shape
from .ops import OutOfBounds
from .planner.address import Lookup
from .planner.forms import form_of
from .planner.layout import take
from .planner.strategies.grouping import group, reduce_edges
from .planner.strategies.scatter import ScatterTask
from .runtime import views
from .runtime.arithmetic import apply, cast, from_parts, parts, where
from .runtime.lookups import Index, in_range, position, take_rows
from .runtime.operands import checked, data_operand, index_operand, update_operand
from .runtime.running import compute_several, copy
from .runtime.values import INT32, Operand
from .segments import Combining


class Edges:
    """Edges from `sources[e]` to `targets[e]`, grouped by target on the GPU.

    Later changes to the inputs do not affect it.

    Args:
        sources, targets: Integers, in one dimension.
        weights: One for each edge. Without them, every edge weighs 1.
        shape: `(n_targets, n_sources)`, as of the sparse matrix that the edges make.
        out_of_bounds: With "ignore", an edge with either end out of range is dropped. With
            "drop", a negative end is out of range too.

    Raises:
        IndexError: For an end out of range: here or, if it is in a DeviceArray, on reading a
            result of `reduce`.
    """

    def __init__(
        self,
        sources: Any,
        targets: Any,
        weights: Any = None,
        shape: tuple[int, int] | None = None,
        *,
        out_of_bounds: OutOfBounds = "raise",
    ) -> None:
        dims = to_shape(() if shape is None else shape)
        if len(dims) != 2:
            raise ValueError(f"shape is {shape}; expected (n_targets, n_sources)")
        sources, targets = index_operand(sources, "sources"), index_operand(targets, "targets")
        line = sources.form.shape
        if len(line) != 1:
            raise ValueError(f"sources has shape {line}; expected one dimension")
        weights = None if weights is None else data_operand(weights, "weights")
        for name, operand in (("targets", targets), ("weights", weights)):
            if operand is not None and operand.form.shape != line:
                raise ValueError(
                    f"{name} has shape {operand.form.shape}; expected {line}, as sources has"
                )
        self._shape = n_targets, n_sources = dims[0], dims[1]
        self._count: int = line[0]

        sources = _positions(sources, n_sources, 1, out_of_bounds)
        targets = _positions(targets, n_targets, 0, out_of_bounds)
        slots = where(apply(np.less, sources, 0), sources, targets, INT32)
        lookup = Lookup(take((n_targets,), line, 0), wraps=False)
        forms = form_of(INT32, (self._count, 2)), form_of(INT32, (n_targets + 1,))
        entries, offsets = map(DeviceArray, compute_several(group, lookup, forms, slots))
        order = entries[:, 1]._usable()
        self._entries, self._offsets = entries, offsets
        self._sources = DeviceArray(copy(take_rows(sources, order)))
        self._weights = weights and DeviceArray(copy(take_rows(weights, order)))

    @property
    def shape(self) -> tuple[int, int]:
        return self._shape

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        weights = None if self._weights is None else self._weights.dtype
        return f"Edges({self._count} edges, shape={self._shape}, weights={weights})"

    def release(self) -> None:
        """Frees the GPU memory now, and not when the last reference goes."""
        for array in (self._entries, self._offsets, self._sources, self._weights):
            if array is not None:
                array.release()

    def reduce(
        self,
        x: Any,
        reduction: Combining = "add",
        initial: Any = None,
        *,
        out: DeviceArray | None = None,
    ) -> DeviceArray:
        """`result[t] = reduce(initial[t], weights[e] * x[sources[e]] for e into t)`.

        A target with no edges and no `initial` gives 0. The result has the dtype of `x`, to which
        the weights cast under `same_kind`, and the same bits on every run on one adapter.

        Args:
            x: Shape `(n_sources, ...)`.
            reduction: "add", "mul", "min", "max" or "mean".
            initial: A scalar, or an array of the result's shape. It may also be `out`.
            out: A DeviceArray for the result. If the call fails, it keeps what it held.

        Raises:
            ValueError, TypeError: For a wrong shape, dtype or option.

        Example:
            Edges([0, 1, 1], [1, 1, 0], [1, 10, 100], shape=(2, 2)).reduce([2, 3])  # [300, 32]
        """
        entries, offsets = self._entries._usable("this Edges"), self._offsets._usable()
        x = data_operand(x, "x")
        if x.form.shape[:1] != self._shape[1:]:
            raise ValueError(
                f"x has shape {x.form.shape}; expected {self._shape[1]} rows, one for each source"
            )
        form = form_of(x.form.dtype, (self._shape[0], *x.form.shape[1:]))
        check_reduction(choice(reduction, "reduction", REDUCTIONS[1:]), form.dtype)
        arguments = {"x": x}
        if initial is not None:
            initial = update_operand(initial, form.dtype, "initial")
            if initial.form.shape not in ((), form.shape):
                raise ValueError(
                    f"initial has shape {initial.form.shape}; expected {form.shape} or a scalar"
                )
            initial = views.broadcast(initial, form.shape)
            arguments = {"initial": initial, "x": x}
        calls.check_out(out, form, arguments, old=initial)

        terms = self._terms(x)
        task = _task(form.shape, self._count, reduction)
        scatter_onto = partial(calls.reduce_onto, entries=entries, offsets=offsets)
        wide = terms.form.dtype
        if wide == form.dtype:
            return scatter_onto(initial or form, out, reduce_edges, task, terms)
        old = cast(initial, wide) if initial else form_of(wide, form.shape)
        result = scatter_onto(old, None, reduce_edges, task, terms).astype(form.dtype)
        if out is None:
            return result
        out[...] = result
        return out

    def _terms(self, x: Operand) -> Operand:
        """`weights[e] * x[sources[e]]` for each edge, pending. For float16, in float32."""
        dtype = x.form.dtype
        if self._weights is None or not self._count:
            return take_rows(x, self._sources._usable())
        check_cast(self._weights.dtype, dtype, "weights")
        weights = views.with_last_axes(self._weights._usable(), len(x.form.shape) - 1)
        rows = take_rows(x, self._sources._usable())
        if dtype.kind != "c":
            return _times(weights, rows, widened(dtype) if dtype.kind == "f" else dtype)
        part, (a, b) = np.finfo(dtype).dtype, parts(rows)
        if weights.form.dtype.kind != "c":
            return from_parts(_times(weights, a, part), _times(weights, b, part))
        c, d = parts(weights)
        return from_parts(
            apply(np.subtract, _times(c, a, part), _times(d, b, part)),
            apply(np.add, _times(c, b, part), _times(d, a, part)),
        )


@lru_cache(1024)
def _task(shape: Shape, edges: int, reduction: str) -> ScatterTask:
    return ScatterTask(Lookup(take(shape, (edges,), 0)), reduction, "")


def _positions(ends: Operand, size: int, axis: int, out_of_bounds: str) -> Operand:
    """The ends from 0 on, and -1 for those out of range."""
    strict, wraps = bounds_rule(out_of_bounds)
    if strict:
        ends = in_range(ends, size, axis)
    else:
        checked(ends, Lookup(take((size,), ends.form.shape, 0), strict, wraps))
    return position(Index(ends, size, 1), wraps)


def _times(weights: Operand, values: Operand, dtype: DType) -> Operand:
    """Float weights keep their range until they are multiplied: inf * 0 would be NaN."""
    wide = np.promote_types(weights.form.dtype, dtype) if weights.form.dtype.kind == "f" else dtype
    return cast(apply(np.multiply, cast(weights, wide), cast(values, wide)), dtype)
