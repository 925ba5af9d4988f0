"""Edges grouped once, for loops that gather, multiply and scatter along them many times."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from . import calls
from .array import DeviceArray
from .dtypes import REDUCTIONS, DType, Shape, check_reduction, reduced_dtype, widened
from .inputs import bounds_rule, choice, to_shape
from .ops import OutOfBounds
from .planner import layout
from .planner.address import Lookup
from .planner.strategies.grouping import reduce_edges
from .planner.strategies.scatter import ScatterTask
from .primitives import assign, make_complex, part, take, where
from .primitives.checks import checked
from .primitives.gathering import Index, position
from .primitives.groupings import grouped
from .primitives.making import operand
from .primitives.recording import record
from .primitives.scattering import launch_onto
from .primitives.views import spread, with_last_axes
from .segments import Combining


class Edges:
    """Edges from `sources[e]` to `targets[e]`, grouped by target on the GPU.

    Later changes to the inputs do not affect it.

    Args:
        sources, targets: Integers, in one dimension.
        weights: One for each edge. Without them, every edge weighs 1.
        shape: `(n_targets, n_sources)`, as of the sparse matrix that the edges make.
        out_of_bounds: With "drop" or "ignore", an edge with either end out of range is left out.
            A negative end is out of range.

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
        sources = calls.given_indices(sources, "sources")
        targets = calls.given_indices(targets, "targets")
        if sources.ndim != 1:
            raise ValueError(f"sources has shape {sources.shape}; expected one dimension")
        weights = None if weights is None else calls.given_data(weights, "weights")
        for name, given in (("targets", targets), ("weights", weights)):
            if given is not None and given.shape != sources.shape:
                raise ValueError(
                    f"{name} has shape {given.shape}; expected {sources.shape}, as sources has"
                )
        self._shape = n_targets, n_sources = dims[0], dims[1]
        self._count: int = len(sources)

        strict = bounds_rule(out_of_bounds)[0]
        sources = _positions(sources, "sources", n_sources, 1, strict)
        slots = where(sources < 0, sources, _positions(targets, "targets", n_targets, 0, strict))
        lookup = Lookup(layout.take((n_targets,), sources.shape, 0), wraps=False)
        self._entries, self._offsets = grouped(lookup, slots)
        order = self._entries[:, 1]
        self._sources = _stored(take(sources, order, 0))
        self._weights = None if weights is None else _stored(take(operand(weights), order, 0))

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

        A target with no edges and no `initial` gives 0. The result has the dtype of `out`, or
        else NumPy's for that reduction of those products. On one adapter, every run gives the same
        bits.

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
        self._entries._value("this Edges")
        x = calls.given_data(x, "x")
        if x.shape[:1] != self._shape[1:]:
            raise ValueError(
                f"x has shape {x.shape}; expected {self._shape[1]} rows, one for each source"
            )
        choice(reduction, "reduction", REDUCTIONS[1:])
        shape, weights = (self._shape[0], *x.shape[1:]), self._weights
        product = x.dtype if weights is None else np.result_type(weights.dtype, x.dtype)
        dtype = calls.dtype_for(out, reduced_dtype(reduction, product))
        check_reduction(reduction, dtype)
        arguments = {"x": x}
        if initial is not None:
            initial = calls.given_updates(initial, dtype, "initial")
            if initial.shape not in ((), shape):
                raise ValueError(f"initial has shape {initial.shape}; expected {shape} or a scalar")
            arguments = {"initial": initial, "x": x}
        calls.check_call(shape, dtype, arguments, out, old=initial)

        # float16 is multiplied and added up in float32.
        wide = widened(dtype) if dtype.kind == "f" else dtype
        old: Any = shape
        if initial is not None:
            old = operand(operand(initial, dtype, "initial"), wide)
            old = old if old.shape == shape else spread(old, shape)
        terms, task = self._terms(operand(x, None, "x"), wide), _task(shape, self._count, reduction)
        buffers = {"entries": self._entries, "offsets": self._offsets}
        result = launch_onto(
            old, out if wide == dtype else None, reduce_edges, task, terms, **buffers
        )
        if out is None or out is result:
            return calls.queued(operand(result, dtype))
        assign(out, result)
        return out

    def _terms(self, x: DeviceArray, dtype: DType) -> DeviceArray:
        """`weights[e] * x[sources[e]]` for each edge."""
        rows = take(x, self._sources, 0)
        if self._weights is None:
            return operand(rows, dtype)
        weights = with_last_axes(self._weights, x.ndim - 1)
        if x.dtype.kind == "c" and weights.dtype.kind != "c":  # As complex, inf * 1 would be NaN.
            return operand(make_complex(weights * part(rows, 0), weights * part(rows, 1)), dtype)
        common = np.result_type(weights.dtype, x.dtype, dtype)
        return operand(operand(weights, common) * operand(rows, common), dtype)


@lru_cache(1024)
def _task(shape: Shape, edges: int, reduction: str) -> ScatterTask:
    return ScatterTask(Lookup(layout.take(shape, (edges,), 0)), reduction, "")


def _positions(given: calls.Given, name: str, size: int, axis: int, strict: bool) -> DeviceArray:
    """The ends as int32, and -1 for those out of range."""
    rows = replace(layout.take((size,), given.shape, 0), first_axis=axis)
    ends, strict = calls.indices_on_gpu(given, name, rows, strict, False)
    return position(Index(checked(ends, size, axis, False) if strict else ends, size, 1), False)


def _stored(x: DeviceArray) -> DeviceArray:
    return calls.queued(record("store", x.dtype, x.shape, x))
