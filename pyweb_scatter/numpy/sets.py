"""The distinct values of arrays, and arrays as sets."""

from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .. import primitives
from ..array import DeviceArray
from ..inputs import choice, to_count
from .arguments import INTP, padded
from .joining import concatenate
from .ordering import argsort, lexsort, sort
from .searching import searchsorted
from .shapes import moveaxis, ravel

_FEW = 16
"""Up to this many values, to compare with each is quicker than to sort and search them."""


class UniqueAllResult(NamedTuple):
    values: DeviceArray
    indices: DeviceArray
    inverse_indices: DeviceArray
    counts: DeviceArray


class UniqueCountsResult(NamedTuple):
    values: DeviceArray
    counts: DeviceArray


class UniqueInverseResult(NamedTuple):
    values: DeviceArray
    inverse_indices: DeviceArray


def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
    size: int | None = None,
    fill_value: Any = None,
) -> Any:
    """The distinct values, or the distinct slices along `axis`, in order.

    It waits for their number, unless `size` gives the result's length. Then further values are
    left out, and missing ones are `fill_value` or the least value, with an index and count of 0.
    """
    x = primitives.asarray(ar)
    items = ravel(x) if axis is None else moveaxis(x, normalize_axis_index(axis, x.ndim), 0)
    length = len(items)
    if items.ndim == 1 and not (return_index or return_inverse):
        ordered = sort(items)
    else:
        order = _order_of(items)
        ordered = primitives.take(items, order, 0)
    is_first = _is_first(ordered, equal_nan and items.ndim == 1)
    if return_inverse:  # The GPU has this to do while Python waits for the count.
        ranks = primitives.full((length,), 0, INTP)
        primitives.scatter_at(ranks, order, is_first.cumsum(dtype=INTP) - 1, "add")

    if size is None:
        starts, count = primitives.nonzero(is_first)
        edges = concatenate([starts, primitives.full((1,), length, starts.dtype)])
    else:  # One more run is found, to see where the last one ends.
        starts, count = primitives.nonzero(is_first, to_count(size, "size") + 1)
        starts, edges = padded(starts[:-1], count, 0), padded(starts, count, length)
    if size and not length:  # The padding must come from somewhere.
        ordered, order = primitives.full((1, *items.shape[1:]), 0, x.dtype), starts

    values = primitives.take(ordered, starts, 0)
    values = values if fill_value is None else padded(values, count, fill_value)
    results = [moveaxis(values, 0, axis or 0)]
    if return_index:
        results.append(primitives.cast(padded(primitives.take(order, starts, 0), count, 0), INTP))
    if return_inverse:
        if size is None:  # It changes no value, but spares `bincount` a wait for their range.
            ranks = ranks.clip(0, count - 1)
        results.append(ranks.reshape(x.shape) if axis is None else ranks)
    if return_counts:
        results.append(primitives.cast(edges[1:] - edges[:-1], INTP))
    return results[0] if len(results) == 1 else tuple(results)


def unique_all(x: Any, /) -> UniqueAllResult:
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))


def unique_counts(x: Any, /) -> UniqueCountsResult:
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: Any, /) -> UniqueInverseResult:
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def unique_values(x: Any, /) -> Any:
    return unique(x, equal_nan=False)


def isin(
    element: Any,
    test_elements: Any,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
) -> Any:
    if kind is not None:
        choice(kind, "kind", ("sort", "table"))
    x, members = primitives.asarray(element), ravel(test_elements)
    found = primitives.by_rows(lambda rows: _is_among(rows, members), x)
    return ~found if invert else found


def _is_among(x: DeviceArray, members: DeviceArray) -> Any:
    if members.size <= _FEW:
        return (x[..., None] == members).any(-1)
    if np.promote_types(x.dtype, members.dtype).kind not in x.dtype.kind + members.dtype.kind:
        raise NotImplementedError  # Only float64 holds both uint64 and int64, and it rounds them.
    members = sort(members)
    return primitives.take(members, searchsorted(members[:-1], x), 0) == x


def union1d(ar1: Any, ar2: Any) -> Any:
    return unique(concatenate([ravel(ar1), ravel(ar2)]))


def intersect1d(
    ar1: Any, ar2: Any, assume_unique: bool = False, return_indices: bool = False
) -> Any:
    a, b = ravel(ar1), ravel(ar2)
    a = primitives.asarray(a, np.promote_types(a.dtype, b.dtype))
    ordered = sort(a)
    common = ordered[_is_first(ordered) & isin(ordered, b)]
    if not return_indices:
        return common
    return common, _first_places(common, a), _first_places(common, b)


def setdiff1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> Any:
    a = ravel(ar1) if assume_unique else sort(ar1, None)
    is_kept = isin(a, ar2, invert=True)
    return a[is_kept if assume_unique else is_kept & _is_first(a)]


def setxor1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> DeviceArray:
    return sort(concatenate([setdiff1d(ar1, ar2), setdiff1d(ar2, ar1)]))


def _order_of(items: DeviceArray) -> DeviceArray:
    if items.ndim == 1:
        return argsort(items)
    rows = items.reshape(len(items), prod(items.shape[1:]))
    return lexsort(rows.T[::-1]) if rows.size else primitives.iota((len(rows),))


def _is_first(ordered: DeviceArray, equal_nan: bool = True) -> Any:
    """Whether each item differs from the one before it."""
    places = primitives.iota(ordered.shape[:1])
    before = primitives.take(ordered, primitives.elementwise(np.maximum, places - 1, 0), 0)
    differs = ordered != before
    if equal_nan and ordered.dtype.kind in "fc":
        differs = differs & ~np.isnan(before)  # All that follows a NaN is NaN.
    if ordered.ndim > 1:
        differs = differs.any(tuple(range(1, ordered.ndim)))
    return differs | (places == 0)


def _first_places(values: DeviceArray, x: DeviceArray) -> DeviceArray:
    """Where each of `values` first occurs in `x`, which has them all."""
    order = argsort(x)
    return primitives.take(order, searchsorted(primitives.take(x, order, 0), values), 0)
