"""New arrays made of the elements of others: joined, repeated, rolled or with some left out."""

import operator
from math import prod
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .. import primitives
from ..array import DeviceArray
from ..dtypes import supported
from ..inputs import to_count, to_shape
from ..primitives import asarray, iota, take
from .arguments import along, flattened, on_host
from .creation import array, diagonal_numbers
from .shapes import atleast_1d, atleast_2d, atleast_3d, diagonal, moveaxis

_NEGATIVE_REPEAT = "repeats may not contain negative values."


def concatenate(
    arrays: Any, /, axis: int | None = 0, *, dtype: Any = None, casting: Any = "same_kind"
) -> DeviceArray:
    parts = _parts(arrays)
    if axis is None:
        parts, axis = [part.reshape(-1) for part in parts], 0
    if not parts[0].ndim:
        raise ValueError("zero-dimensional arrays cannot be concatenated")
    axis = normalize_axis_index(axis, parts[0].ndim)
    shapes = list({part.shape: None for part in parts})
    if len({(len(shape), shape[:axis], shape[axis + 1 :]) for shape in shapes}) > 1:
        raise ValueError(f"arrays has shapes {shapes}; expected them to differ only on axis {axis}")
    if dtype is None and casting == "same_kind":
        return primitives.concatenate(parts, axis)
    dtypes = {part.dtype for part in parts}
    wanted = np.result_type(*dtypes) if dtype is None else supported(np.dtype(dtype), "dtype")
    if not all(np.can_cast(given, wanted, casting) for given in dtypes):
        raise TypeError(f"one of the arrays does not cast to {wanted} under {casting!r}")
    return primitives.concatenate([asarray(part, wanted) for part in parts], axis)


concat = concatenate


def _parts(arrays: Any) -> list[DeviceArray]:
    if not hasattr(arrays, "__getitem__"):
        raise TypeError(f"arrays is a {type(arrays).__name__}; expected a sequence of arrays")
    parts = list(map(asarray, arrays))
    if not parts:
        raise ValueError("arrays is empty; expected at least one array")
    return parts


def stack(arrays: Any, axis: int = 0, **options: Any) -> DeviceArray:
    """The options are `dtype` and `casting`, here and below."""
    parts = _parts(arrays)
    if len(shapes := list(dict.fromkeys(part.shape for part in parts))) > 1:
        raise ValueError(f"arrays has shapes {shapes}; expected one shape")
    axis = normalize_axis_index(axis, parts[0].ndim + 1)
    shape = (*shapes[0][:axis], 1, *shapes[0][axis:])
    return concatenate([primitives.reshape(part, shape) for part in parts], axis, **options)


def hstack(tup: Any, **options: Any) -> DeviceArray:
    parts = list(map(atleast_1d, _parts(tup)))
    return concatenate(parts, min(parts[0].ndim - 1, 1), **options)


def vstack(tup: Any, **options: Any) -> DeviceArray:
    return concatenate(list(map(atleast_2d, _parts(tup))), 0, **options)


def dstack(tup: Any) -> DeviceArray:
    return concatenate(list(map(atleast_3d, _parts(tup))), 2)


def column_stack(tup: Any) -> DeviceArray:
    return concatenate([x if x.ndim > 1 else x.reshape(x.size, 1) for x in _parts(tup)], 1)


def block(arrays: Any) -> DeviceArray:
    def leaves(item: Any, depth: int) -> list[tuple[int, int]]:
        """For each array, how deep in the lists it is, and its rank."""
        if isinstance(item, tuple):
            raise TypeError("arrays has a tuple; only lists can be used to arrange blocks")
        if not isinstance(item, list):
            return [(depth, np.ndim(item))]
        return [leaf for inner in item for leaf in leaves(inner, depth + 1)]

    def joined(item: Any, axis: int) -> DeviceArray:
        if not axis:
            return array(item, ndmin=max(*depths, *ranks))
        return concatenate([joined(inner, axis + 1) for inner in item], axis)

    depths, ranks = zip(*leaves(arrays, 0), strict=True)
    if len(set(depths)) > 1:
        raise ValueError("List depths are mismatched")
    return joined(arrays, -depths[0])


def append(arr: Any, values: Any, axis: int | None = None) -> DeviceArray:
    return concatenate([arr, values], axis)


def insert(arr: Any, obj: Any, values: Any, axis: int | None = None) -> DeviceArray:
    x, axis = along(arr, axis)
    length = x.shape[axis]
    places = np.asarray(range(length)[obj] if isinstance(obj, slice) else on_host(obj, "insert"))
    if places.ndim > 1 or places.dtype.kind not in "iu":
        raise NotImplementedError
    if (outside := places[(places < -length) | (places > length)]).size:
        raise IndexError(f"index {outside[0]} is out of bounds for axis {axis} with size {length}")
    places = np.where(places < 0, places.astype(np.int64) + length, places).astype(np.int32)
    new = array(values, x.dtype, copy=None, ndmin=x.ndim)
    new = new if places.ndim else moveaxis(new, 0, axis)
    count = new.shape[axis] if places.size == 1 else places.size
    new = primitives.broadcast_to(new, (*x.shape[:axis], count, *x.shape[axis + 1 :]))
    if places.size == 1:
        before, cut = (slice(None),) * axis, places.item()
        return concatenate([x[(*before, slice(cut))], new, x[(*before, slice(cut, None))]], axis)
    order = primitives.argsort(concatenate([places, iota((length,))]))
    return take(concatenate([new, x], axis), order, axis)


def delete(arr: Any, obj: Any, axis: int | None = None) -> DeviceArray:
    x, axis = along(arr, axis)
    length, obj = x.shape[axis], on_host(obj, "delete")
    if isinstance(obj, int | np.integer) and not isinstance(obj, bool):
        numbers = iota((max(length - 1, 0),))
        return take(x, numbers + (numbers >= range(length)[obj]), axis)
    return take(x, np.delete(np.arange(length), obj), axis)


def roll(a: Any, shift: Any, axis: Any = None) -> DeviceArray:
    """Moves the elements along by `shift`, and those that fall off the end to the start."""
    x = asarray(a)
    if axis is None:
        rolled = roll(flattened(x), shift, 0)
        return rolled if x.ndim == 1 else primitives.reshape(rolled, x.shape)
    if type(axis) is int and (type(shift) is int or not np.ndim(shift)):
        return _rolled(x, shift, normalize_axis_index(axis, x.ndim))
    axes = normalize_axis_tuple(axis, x.ndim, allow_duplicate=True)
    if np.ndim(shift) > 1:
        raise ValueError("'shift' and 'axis' should be scalars or 1D sequences")
    shifts = list(shift) if np.ndim(shift) else [shift]
    x = primitives.copy(x)
    for k in range(*np.broadcast_shapes(len(shifts), len(axes))):
        x = _rolled(x, shifts[k % len(shifts)], axes[k % len(axes)])
    return x


def _rolled(x: DeviceArray, shift: Any, axis: int) -> DeviceArray:
    length = x.shape[axis]
    if not length:
        return primitives.copy(x)
    if isinstance(shift, DeviceArray):
        shift = asarray(asarray(shift, np.int64) % length, np.int32)
    else:
        shift = int(shift) % length
    return take(x, (iota((length,)) - shift) % length, axis)


def tile(A: Any, reps: Any) -> DeviceArray:
    counts = to_shape(on_host(reps, "tile"))
    x = array(A, copy=None, ndmin=len(counts))
    pairs = list(zip((1,) * (x.ndim - len(counts)) + counts, x.shape, strict=True))
    single = x.reshape([n for _, extent in pairs for n in (1, extent)])
    spread = primitives.broadcast_to(single, tuple(n for pair in pairs for n in pair))
    return primitives.reshape(primitives.copy(spread), tuple(map(prod, pairs)))


def resize(a: Any, new_shape: Any) -> DeviceArray:
    x, shape = asarray(a).reshape(-1), to_shape(new_shape)
    return take(x, iota(shape) % x.size, 0) if x.size else primitives.full(shape, 0, x.dtype)


def repeat(
    a: Any,
    repeats: Any,
    axis: int | None = None,
    *,
    size: int | None = None,
    fill_value: Any = None,
) -> DeviceArray:
    """Each element along `axis`, or of the flattened array, `repeats` times.

    With `repeats` on the GPU it waits for their sum, unless `size` gives the result's length.
    Then what is missing is `fill_value`, or else the last element.
    """
    x, axis = along(a, axis)
    length = x.shape[axis]
    if isinstance(repeats, int | np.integer) and size is None:
        each = to_count(repeats, "repeats")
        return take(x, iota((length * each,)) // max(each, 1), axis)
    counts, total = _counts(repeats, length)
    if size is not None:
        total = to_count(size, "size")
    elif total is None:
        total = int(primitives.read(counts.sum(), "repeat", "pass size= and fill_value="))
    if not length:  # All of the result is padding.
        x = primitives.full((*x.shape[:axis], 1, *x.shape[axis + 1 :]), 0, x.dtype)
    numbers = asarray(iota((total,)), np.int64)
    owners = primitives.search(primitives.scan("add", counts, 0), numbers, "right")
    result = take(x, owners.clip(max=max(length - 1, 0)), axis)
    if fill_value is None:
        return result
    is_real = (owners < length).reshape(total, *[1] * (x.ndim - 1 - axis))
    return primitives.where(is_real, result, asarray(fill_value, x.dtype))


def _counts(repeats: Any, length: int) -> tuple[DeviceArray, int | None]:
    """A count for each of `length` elements in int64, and their sum if the host knows it."""
    is_on_gpu = isinstance(repeats, DeviceArray) or primitives.holds_arrays(repeats)
    if not (is_on_gpu or isinstance(repeats, np.ndarray)):
        repeats = np.asarray(repeats, np.int64)
    counts = given = asarray(repeats)
    if counts.dtype.kind not in "biu":
        raise TypeError(f"repeats has dtype {counts.dtype}; expected an integer dtype")
    if counts.shape not in ((), (1,), (length,)):
        raise ValueError(f"repeats has shape {counts.shape}; expected ({length},) or a scalar")
    counts = primitives.broadcast_to(asarray(counts, np.int64), (length,))
    if is_on_gpu and (repeats := primitives.kept_values(given)) is None:
        return primitives.require(counts >= 0, counts, _NEGATIVE_REPEAT), None
    if (repeats < 0).any():
        raise ValueError(_NEGATIVE_REPEAT)
    return counts, int(np.broadcast_to(repeats, (length,)).sum(dtype=np.int64))


def diag(v: Any, k: int = 0) -> DeviceArray:
    x = asarray(v)
    if x.ndim not in (1, 2):
        raise ValueError("Input must be 1- or 2-d.")
    return diagonal(x, k) if x.ndim == 2 else diagflat(x, k)


def diagflat(v: Any, k: int = 0) -> DeviceArray:
    x, k = asarray(v).reshape(-1), operator.index(k)
    column = concatenate([x, primitives.full((abs(k),), 0, x.dtype)])
    is_on_diagonal = diagonal_numbers(len(column)) == k
    return primitives.where(is_on_diagonal, column[:, None] if k > 0 else column, x.dtype.type(0))


def triu(m: Any, k: int = 0) -> DeviceArray:
    x = asarray(m)
    return primitives.where(diagonal_numbers(*x.shape[-2:]) >= k, x, x.dtype.type(0))


def tril(m: Any, k: int = 0) -> DeviceArray:
    x = asarray(m)
    return primitives.where(diagonal_numbers(*x.shape[-2:]) <= k, x, x.dtype.type(0))
