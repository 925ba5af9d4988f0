"""Edges grouped once, for loops that gather, multiply and scatter along them many times."""

from collections.abc import Callable
from functools import lru_cache, partial
from math import prod
from typing import Any

import numpy as np

from .array import DeviceArray, to_shape
from .calls import bounded, gpu_checks
from .creation import asarray, spread, update_operand
from .dtypes import REDUCTIONS, DType, Shape, check_cast, check_reduction, format_of
from .inputs import choice, raises
from .launch import Operand, data_operand, index_operand, is_in_place, launch, rehearsing
from .ops import OutOfBounds
from .planner.builder import Address, Builder
from .planner.layout import take
from .planner.strategies import graph
from .planner.strategies.merge import Scatter
from .runtime.session import MOST_PLANS, Job
from .segments import Combining

_WORD = np.dtype(np.uint32)


class Edges:
    """Edges from `sources[e]` to `targets[e]`, grouped by target on the GPU.

    Later changes to the inputs do not affect it.

    Args:
        weights: One for each edge. Without them, every edge weighs 1.
        shape: `(n_targets, n_sources)`, as of the sparse matrix that the edges make.
        out_of_bounds: With "ignore", an edge with either end out of range is dropped.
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
        if len(sources._shape) != 1:
            raise ValueError(f"sources has shape {sources._shape}; expected one dimension")
        weights = None if weights is None else data_operand(weights, "weights")
        for name, operand in (("targets", targets), ("weights", weights)):
            if operand is not None and operand._shape != sources._shape:
                raise ValueError(
                    f"{name} has shape {operand._shape}; expected {sources._shape}, as sources has"
                )
        self._shape = n_targets, _ = dims[0], dims[1]
        count: int = sources._shape[0]
        self._count = count

        strict = raises(out_of_bounds)
        resolved = self._along(1, graph.resolve_sources, sources, strict)
        entries = self._along(0, graph.sort_targets, targets, strict, resolved)
        self._links = launch(_follow_job((count, 2), _WORD, True), None, entries, resolved)
        self._offsets = launch(_offsets_job(count, n_targets), None, entries)
        # The weights as given come first; then their casts, made on first use.
        self._weights: dict[DType, DeviceArray] = {}
        if weights is not None:
            job = _follow_job((count,), weights._dtype, False)
            self._weights[weights._dtype] = launch(job, None, entries, weights)

    @property
    def shape(self) -> tuple[int, int]:
        return self._shape

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        weights = next(iter(self._weights), None)
        return f"Edges({self._count} edges, shape={self._shape}, weights={weights})"

    def release(self) -> None:
        """Frees the GPU memory now, and not when the last reference goes."""
        for array in (self._links, self._offsets, *self._weights.values()):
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
            initial: A scalar, or an array of the result's shape. It may also be `out`.

        Example:
            Edges([0, 1, 1], [1, 1, 0], [1, 10, 100], shape=(2, 2)).reduce([2, 3])  # [300, 32]
        """
        self._links._live("this Edges")
        x = data_operand(x, "x")
        if x._shape[:1] != self._shape[1:]:
            raise ValueError(
                f"x has shape {x._shape}; expected {self._shape[1]} rows, one for each source"
            )
        shape = (self._shape[0], *x._shape[1:])
        reduction_name = choice(reduction, "reduction", REDUCTIONS[1:])
        operands: list[Operand] = [self._links, self._offsets, x]
        weights = ""
        if self._weights:
            operands.append(self._weights_for(x._dtype))
            weights = "complex" if operands[-1]._dtype.kind == "c" else "real"
        old = ""
        if initial is not None:
            initial = update_operand(initial, x._dtype, "initial")
            if initial._shape not in ((), shape):
                raise ValueError(
                    f"initial has shape {initial._shape}; expected {shape} or a scalar"
                )
            old = "out" if is_in_place(out, initial) else "data" if initial._shape else "scalar"
            if old != "out":
                operands.append(spread(initial))
        job = _reduce_job(
            self._count, shape, x._dtype, reduction_name, weights, old, out is not None
        )
        return launch(job, out, *operands)

    def _along(
        self,
        axis: int,
        strategy: Callable[[Builder, Address], str],
        indices: Operand,
        strict: bool,
        *others: Operand,
    ) -> DeviceArray:
        """Runs a step that reads the indices of one axis and makes two words for each edge."""
        layout = take((self._shape[axis],), indices._shape, 0)._replace(first_axis=axis)
        address = Address(layout, format_of(indices._dtype), gpu_checks(indices, strict))
        job = _along_job(strategy, address, len(others))
        return launch(job, None, bounded(indices, layout, strict), *others)

    def _weights_for(self, dtype: DType) -> Operand:
        given = next(iter(self._weights.values()))
        check_cast(given.dtype, dtype, "weights")
        if dtype.kind == "c" and given.dtype.kind != "c":
            dtype = np.finfo(dtype).dtype
        weights = self._weights.get(dtype)
        if weights is None:
            weights = asarray(given, dtype)
            if not rehearsing():
                self._weights[dtype] = weights
        return weights


@lru_cache(MOST_PLANS)
def _along_job(strategy: Callable[[Builder, Address], str], address: Address, others: int) -> Job:
    names = ("indices", "sources")[: 1 + others]
    return Job((address.layout.rows, 2), _WORD, names, lambda build: strategy(build, address))


@lru_cache(MOST_PLANS)
def _follow_job(shape: Shape, dtype: DType, links: bool) -> Job:
    strategy = partial(graph.follow, unit=8 if links else dtype.itemsize, links=links)
    return Job(shape, dtype, ("entries", "values"), strategy)


@lru_cache(MOST_PLANS)
def _offsets_job(edges: int, targets: int) -> Job:
    strategy = partial(graph.offsets, edges=edges, targets=targets)
    return Job((targets + 1,), _WORD, ("entries",), strategy)


@lru_cache(MOST_PLANS)
def _reduce_job(
    edges: int, shape: Shape, dtype: DType, reduction: str, weights: str, old: str, guarded: bool
) -> Job:
    check_reduction(reduction, dtype)
    task = Scatter(edges, shape[0], prod(shape[1:]), dtype, reduction, old, weights=weights)
    names = ["entries", "offsets", "updates"]
    names += ["weights"] * bool(weights) + ["data"] * (old in ("data", "scalar"))
    return Job(shape, dtype, tuple(names), partial(graph.reduce, job=task), guarded, old != "out")
