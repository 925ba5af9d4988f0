"""What a ufunc does besides being called: `reduce`, `accumulate`, `reduceat` and `at`.

The common ufuncs have a kernel for each. The others are built from element-wise steps.
"""

from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from .. import primitives
from ..array import DeviceArray
from ..dtypes import DType, supported
from ..primitives import asarray, elementwise, iota, operand, take
from .arguments import (
    INTP,
    Axes,
    axes_of,
    deliver,
    destination,
    mask_for,
    on_host,
)
from .joining import repeat

_KERNELS = {"add", "multiply", "minimum", "maximum", "fmin", "fmax"}
_KERNELS |= {"bitwise_and", "bitwise_or", "bitwise_xor"}
_ON_BOOLS = {
    **dict.fromkeys(["logical_or", "bitwise_or"], "add"),
    **dict.fromkeys(["logical_and", "bitwise_and"], "multiply"),
    "logical_xor": "bitwise_xor",
}
_SCATTERS = {"add": "add", "multiply": "mul", "minimum": "min", "maximum": "max"}
_SCATTERS_OF_BOOLS = {"add": "maximum", "fmax": "maximum", "multiply": "minimum", "fmin": "minimum"}
_ASSOCIATIVE = {*_KERNELS, *_ON_BOOLS, "logaddexp", "logaddexp2", "hypot", "gcd", "lcm"}
_LONGEST_CHAIN = 64
"""Steps that must be taken one after another are each a pass. More are left to NumPy."""
_MISSING: Any = object()


def reduce(
    ufunc: np.ufunc,
    array: Any,
    axis: Axes = 0,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = _MISSING,
    where: Any = True,
) -> Any:
    is_plain = out is None and initial is _MISSING and where is True
    if is_plain and type(array) is DeviceArray:
        wanted, op = _loop(ufunc, array.dtype, None if dtype is None else np.dtype(dtype))
        if op in _KERNELS:
            return primitives.reduce(
                op, operand(array, wanted), axes_of(axis, array.ndim), keepdims
            )
    x, op = _prepared(ufunc, array, dtype, out)
    axes = axes_of(axis, x.ndim)
    has_initial = initial is not _MISSING and initial is not None
    if where is not True:
        if op not in _ASSOCIATIVE or (ufunc.identity is None and not has_initial):
            raise NotImplementedError
        neutral = initial if ufunc.identity is None else ufunc.reduce(np.empty(0, x.dtype))
        x = primitives.where(mask_for(x, where), x, asarray(neutral, x.dtype))
    start = asarray(initial, x.dtype) if has_initial else None
    if op in _KERNELS:
        result = primitives.reduce(op, x, axes, keepdims, may_be_empty=has_initial)
        result = elementwise(ufunc, start, result) if has_initial else result
        return result if out is None else deliver(result, out)

    shape = tuple(1 if k in axes else n for k, n in enumerate(x.shape) if keepdims or k not in axes)
    if not prod(x.shape[k] for k in axes):
        start = ufunc.reduce(np.empty(0, x.dtype)) if start is None else start
        return deliver(primitives.full(shape, start, x.dtype), out)
    if len(axes) > 1 and op not in _ASSOCIATIVE:
        raise ValueError(f"reduction operation {op!r} is not reorderable")
    others = [k for k in range(x.ndim) if k not in axes]
    rows = x.transpose([*axes, *others]).reshape(prod(x.shape[k] for k in axes), *shape)
    if start is not None:
        rows = primitives.concatenate([primitives.full((1, *shape), start), rows], 0)
    return deliver(primitives.copy(_fold(ufunc, rows)), out)


def accumulate(
    ufunc: np.ufunc, array: Any, axis: int = 0, dtype: Any = None, out: Any = None
) -> Any:
    x, op = _prepared(ufunc, array, dtype, out)
    if not x.ndim:
        raise TypeError("cannot accumulate on a scalar")
    (axis,) = axes_of(axis, x.ndim)
    if op in _KERNELS:
        return deliver(primitives.scan(op, x, axis), out)
    rows = x.swapaxes(axis, 0)
    return deliver(_running(ufunc, rows, iota((len(rows),)), len(rows)).swapaxes(axis, 0), out)


def reduceat(
    ufunc: np.ufunc, array: Any, indices: Any, axis: int = 0, dtype: Any = None, out: Any = None
) -> Any:
    """With `indices` on the GPU it waits for them, since the slices may overlap."""
    x, op = _prepared(ufunc, array, dtype, out)
    starts = np.asarray(on_host(indices, "reduceat"))
    if not (x.ndim and starts.ndim == 1 and starts.size and starts.dtype.kind in "iu"):
        raise NotImplementedError
    (axis,) = axes_of(axis, x.ndim)
    rows, starts = x.swapaxes(axis, 0), starts.astype(np.int64)
    if (outside := starts[(starts < 0) | (starts >= len(rows))]).size:
        raise IndexError(f"index {outside[0]} out-of-bounds in {op}.reduceat [0, {len(rows)})")
    lengths = np.maximum(np.diff(starts, append=len(rows)), 1)
    ends = lengths.cumsum()
    # The slices are laid end to end: each row there has a slice's id, and a rank in that slice.
    ids = repeat(iota(starts.shape), lengths)
    ranks = iota(ids.shape) - take(primitives.asarray(ends - lengths, np.int32), ids, 0)
    rows = take(rows, take(primitives.asarray(starts, np.int32), ids, 0) + ranks, 0)
    if op in _SCATTERS and (x.dtype.kind in "iuf" or (op, x.dtype.kind) == ("add", "c")):
        result = primitives.segment_reduce(rows, ids, len(starts), _SCATTERS[op])
    else:
        result = take(_running(ufunc, rows, ranks, int(lengths.max())), ends - 1, 0)
    return deliver(result.swapaxes(axis, 0), out)


def at(ufunc: np.ufunc, a: Any, indices: Any, b: Any = None, /) -> None:
    """`a[indices] = ufunc(a[indices], b)`, with each repeat of an index counted."""
    if ufunc.nout != 1 or ufunc.nin != (1 if b is None else 2):
        raise ValueError(f"{ufunc.__name__}.at needs one output and one array for each input")
    if type(a) is not DeviceArray:
        with destination(a, "a") as x:
            return at(ufunc, x, indices, b)
    if b is None:
        return _at_in_order(ufunc, a, indices, None)
    is_whole = type(b) is int or (type(b) is float and b.is_integer() and abs(b) < 2**31)
    if is_whole and a.dtype.kind in "iuf":  # It needs no rounding, so any order will do.
        updates = operand(b, a.dtype if a.dtype.kind == "f" else INTP if abs(b) < 2**31 else None)
    else:
        updates = operand(b)
    if not _at_by_scatter(ufunc, a, indices, updates):
        _at_in_order(ufunc, a, indices, updates)


def _at_by_scatter(ufunc: np.ufunc, x: DeviceArray, key: Any, updates: DeviceArray) -> bool:
    """Does it with the scatter kernels, if the order of the updates cannot matter."""
    op, kind, given = ufunc.__name__, x.dtype.kind, updates.dtype.kind
    if kind == "b" and given == "b":
        op = _SCATTERS_OF_BOOLS.get(_ON_BOOLS.get(op, op), op)
    elif op in ("fmin", "fmax") and kind == "f":
        worst = np.inf if op == "fmin" else -np.inf
        best, seen = primitives.full(x.shape, worst, x.dtype), primitives.full(x.shape, False)
        is_number = updates == updates
        primitives.scatter_at(best, key, primitives.where(is_number, updates, worst), op[1:])
        primitives.scatter_at(seen, key, is_number, "max")
        primitives.assign(x, elementwise(ufunc, x, best), seen)
        return True
    elif op in ("fmin", "fmax") and given != "f":
        op = f"{op[1:]}imum"
    if "c" in (kind, given) and (kind != "c" or op not in ("add", "subtract")):
        return False
    if op in ("minimum", "maximum"):
        if kind != "f" and not np.can_cast(updates.dtype, x.dtype):
            # An update that loses must not wrap round and win.
            low, high = (0, 1) if kind == "b" else (np.iinfo(x.dtype).min, np.iinfo(x.dtype).max)
            updates = updates.clip(max=high) if op == "minimum" else updates.clip(min=low)
    elif kind == "b" or (kind in "iu" and given == "f"):  # NumPy rounds after each update.
        return False
    if op == "subtract":
        op, updates = "add", -asarray(updates, x.dtype)
    if op in _SCATTERS:
        primitives.scatter_at(x, key, updates, _SCATTERS[op])
    return op in _SCATTERS


def _at_in_order(ufunc: np.ufunc, x: DeviceArray, key: Any, updates: DeviceArray | None) -> None:
    """Sorts the updates by their target. It waits for the largest number that one target gets."""
    targets = iota(x.shape)[key]
    if updates is not None:
        updates = primitives.broadcast_to(updates, targets.shape).reshape(-1)
    if not targets.size:  # NumPy refuses wrong dtypes even so.
        ufunc.resolve_dtypes((*[y.dtype for y in (x, updates) if y is not None], None))
        return
    targets = targets.reshape(-1)
    counts = primitives.bincount(targets, None, x.size)
    longest = int(primitives.read(counts.max(), f"{ufunc.__name__}.at"))
    order, starts = primitives.argsort(targets), counts.cumsum(dtype=INTP) - counts
    if updates is not None:
        updates = take(updates, order, 0)
        if ufunc.__name__ in _ASSOCIATIVE and np.can_cast(updates.dtype, x.dtype, "same_kind"):
            # Each target's updates are combined into one first.
            ranks = iota(order.shape) - take(starts, take(targets, order, 0), 0)
            updates = _running(ufunc, _prepared(ufunc, updates, x.dtype)[0], ranks, longest)
            starts, longest = starts + counts - 1, 1
    if longest > _LONGEST_CHAIN:
        raise NotImplementedError
    starts, counts = starts.reshape(x.shape), counts.reshape(x.shape)
    for k in range(longest):
        kth = [] if updates is None else [take(updates, (starts + k).clip(0, len(order) - 1), 0)]
        primitives.assign(x, elementwise(ufunc, x, *kth), counts > k)


def _prepared(ufunc: np.ufunc, array: Any, dtype: Any, out: Any = None) -> tuple[DeviceArray, str]:
    """The array in the dtype that NumPy would reduce it in, and the name of the operation."""
    x = asarray(array)
    wanted, op = _loop(ufunc, x.dtype, None if dtype is None else np.dtype(dtype))
    if out is not None and dtype is None:  # A wider `out` widens the running total.
        wanted = np.result_type(wanted, out[0] if isinstance(out, tuple) else out)
        wanted, op = _loop(ufunc, x.dtype, wanted)
    return asarray(x, wanted), op


@lru_cache(512)
def _loop(ufunc: np.ufunc, given: DType, asked: DType | None) -> tuple[DType, str]:
    if vars(np).get(op := ufunc.__name__) is not ufunc:
        raise NotImplementedError
    dtype = supported(ufunc.reduce(np.zeros(1, given), 0, asked, keepdims=True).dtype, "dtype")
    if dtype.kind == "c" and op in _KERNELS - {"add", "multiply"}:
        raise NotImplementedError
    return dtype, _ON_BOOLS.get(op, op) if dtype.kind == "b" else op


def _fold(ufunc: np.ufunc, rows: DeviceArray) -> DeviceArray:
    """Reduces along the first axis."""
    if ufunc is np.subtract:
        return elementwise(ufunc, rows[0], primitives.reduce("add", rows[1:], (0,)))
    while ufunc.__name__ in _ASSOCIATIVE and len(rows) > 1:
        half = len(rows) // 2
        pairs = elementwise(ufunc, rows[:half], rows[half : 2 * half])
        rows = primitives.concatenate([pairs, rows[-1:]], 0) if len(rows) % 2 else pairs
    if len(rows) > _LONGEST_CHAIN:
        raise NotImplementedError
    total = rows[0]
    for row in rows[1:]:
        total = elementwise(ufunc, total, row)
    return total


def _running(ufunc: np.ufunc, rows: DeviceArray, ranks: DeviceArray, longest: int) -> DeviceArray:
    """Accumulates along the first axis, and starts afresh at each row whose rank is 0."""
    numbers, ranks = iota((len(rows),)), ranks.reshape(len(rows), *[1] * (rows.ndim - 1))

    def combined(distance: int) -> DeviceArray:
        return elementwise(ufunc, take(rows, (numbers - distance).clip(0), 0), rows)

    rows = primitives.copy(rows)
    if ufunc.__name__ in _ASSOCIATIVE:  # Each step doubles the number of rows in a total.
        for step in range(max(longest - 1, 0).bit_length()):
            rows = primitives.where(ranks >= 2**step, combined(2**step), rows)
    elif longest <= _LONGEST_CHAIN:
        for rank in range(1, longest):
            rows = primitives.where(ranks == rank, combined(1), rows)
    else:
        raise NotImplementedError
    return rows
