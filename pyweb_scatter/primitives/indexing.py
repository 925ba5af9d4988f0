"""Reading and assigning through brackets."""

from dataclasses import replace
from math import prod
from typing import Any, TypeAlias

import numpy as np

from ..array import DeviceArray
from ..dtypes import Shape, check_reduction
from ..errors import out_of_range
from ..planner.forms import broadcast, check_count, is_dense
from ..runtime.views import View
from .checks import checked, or_zero
from .gathering import Index, gather
from .keys import Key, Pick, parse, sliced
from .making import operand, snapshot, upload
from .masks import Mask
from .recording import INT32
from .scattering import scatter_into
from .selections import full_values, selected, selection_in, uncompacted
from .views import reshape, with_last_axes
from .writing import assign, fitted

_Choice: TypeAlias = tuple[View, Shape, Shape, list[Index], int]
"""What a key with arrays in it chooses: the first arguments of `gather` and `scatter_into`."""


def getitem(x: DeviceArray, key: Any) -> DeviceArray:
    view, items = x._view(), key if isinstance(key, tuple) else (key,)
    if type(key) is DeviceArray and (rows := _rows(view, key)):
        return gather(*rows)
    if not (plain := sliced(view, items)):
        plain, picks, _ = parsed = parse(view, items)
        if mask := _sole_mask(parsed):
            if parsed.at == 0 and mask.shape:
                return selected(
                    Mask(operand(mask.array)), snapshot(DeviceArray(None, _with_mask_axes(parsed)))
                )
        elif found := _through_selection(parsed):
            return selected(found[0], gather(*_choice(found[1])))
        if picks:
            return gather(*_choice(parsed))
    if plain.shape or any(item is ... for item in items):
        return DeviceArray(None, plain)
    return snapshot(DeviceArray(None, plain))


def setitem(x: DeviceArray, key: Any, value: Any) -> None:
    view, items = x._view("the destination", writes=True), key if isinstance(key, tuple) else (key,)
    if not (plain := sliced(view, items)):
        plain, picks, _ = parsed = parse(view, items)
        if picks:
            value = operand(value, view.dtype, "value")
            if not _assign_under_mask(parsed, value):
                _scatter(parsed, value, "none")
            return
    # `x[1:] += 1` ends by assigning the view to itself.
    if not (
        type(value) is DeviceArray
        and isinstance(value._source, View)
        and plain.coincides(value._source)
    ):
        assign(DeviceArray(None, plain), value)


def scatter_at(x: DeviceArray, key: Any, updates: Any, reduction: str) -> None:
    """`ufunc.at`, for the reductions "add", "mul", "min" and "max"."""
    check_reduction(reduction, x.dtype)
    view = x._view("the destination", writes=True)
    updates = operand(updates, x.dtype, "updates")
    if type(key) is DeviceArray and (rows := _rows(view, key)):
        return scatter_into(*rows, fitted(updates, rows[1]), reduction)
    parsed = parse(view, key if isinstance(key, tuple) else (key,))
    if not parsed.picks:
        parsed = parsed._replace(picks=[Pick(np.zeros((), INT32), 0, (1,), (0,))])
    _scatter(parsed, updates, reduction)


def _rows(view: View, key: DeviceArray) -> _Choice | None:
    """The short way for the commonest key: one array of integers."""
    if selection_in(key) or not (view.shape and (shape := key.shape) and key.dtype.kind in "iu"):
        return None
    index = Index(checked(key, view.shape[0], 0), view.shape[0], view.strides[0])
    strides = (0,) * len(shape) + view.strides[1:]
    return view, shape + view.shape[1:], strides, [index], len(view.shape) - 1


def _scatter(key: Key, updates: DeviceArray, reduction: str) -> None:
    if found := _through_selection(key):
        mask, full_key = found
        values = full_values(updates, mask.flags, 1 + len(key.plain.shape))
        if values is not None:
            choice = _choice(full_key)
            scatter_into(*choice, fitted(values, choice[1]), reduction, mask.flags)
            return
    choice = _choice(key)
    scatter_into(*choice, fitted(updates, choice[1]), reduction)


def _sole_mask(key: Key) -> Pick | None:
    if len(key.picks) != 1:
        return None
    (pick,) = key.picks
    is_whole = type(pick.array) is DeviceArray and pick.is_mask and pick.array.shape == pick.shape
    return pick if is_whole else None


def _with_mask_axes(key: Key) -> View:
    (shape, strides), at, (pick,) = (key.plain.shape, key.plain.strides), key.at, key.picks
    return key.plain.restrided(
        shape[:at] + pick.shape + shape[at:], strides[:at] + pick.strides + strides[at:]
    )


def _assign_under_mask(key: Key, value: DeviceArray) -> bool:
    """Does `x[mask] = value` in one pass and with no wait, if the count makes no difference."""
    if not (mask := _sole_mask(key)):
        return False
    flags, shape, at = operand(mask.array), key.plain.shape, key.at
    last_axes = len(shape) - at
    if (
        selection_in(value)
        and not at
        and (values := full_values(value, flags, 1 + last_axes)) is not None
    ):
        value = values
    elif value.ndim > last_axes:
        if value.shape[-1 - last_axes] != 1:
            return False
        value = fitted(value, (*shape[:at], 1, *shape[at:]))
        cut = value.ndim - last_axes
        value = reshape(value, value.shape[: cut - 1] + (1,) * flags.ndim + value.shape[cut:])
    assign(DeviceArray(None, _with_mask_axes(key)), value, with_last_axes(flags, last_axes))
    return True


def _through_selection(key: Key) -> tuple[Any, Key] | None:
    """For `x[i[mask]]`: the mask, and a key with all of `i`, in which 0 stands for the others."""
    arrays: list[Any] = [pick.array for pick in key.picks]
    if key.at or not all(selection_in(x) and x.ndim == 1 and x.dtype.kind != "b" for x in arrays):
        return None
    if (0,) in [pick.shape for pick in key.picks] or not (found := uncompacted(arrays)):
        return None
    picks = [pick._replace(array=or_zero(x)) for pick, x in zip(key.picks, arrays, strict=True)]
    return found[0], key._replace(picks=picks)


def _choice(key: Key) -> _Choice:
    """Waits if there is a mask on the GPU."""
    found = [(pick, index) for pick in key.picks for index in _indices(pick)]
    shapes = [index.values.shape for _, index in found]
    try:
        picked = broadcast(*shapes)
    except ValueError:
        raise IndexError(
            "shape mismatch: indexing arrays could not be broadcast together with shapes "
            + " ".join(map(str, shapes))
        ) from None
    view, at = key.plain, key.at
    shape = view.shape[:at] + picked + view.shape[at:]
    check_count("the selection", shape)
    indices = [_sound(index, pick, is_used=0 not in picked) for pick, index in found]
    strides = view.strides[:at] + (0,) * len(picked) + view.strides[at:]
    return view, shape, strides, indices, len(view.shape) - at


def _sound(index: Index, pick: Pick, is_used: bool) -> Index:
    """On the GPU, and checked. Indices from the host raise now."""
    values: Any = index.values
    if type(values) is DeviceArray:
        needs_check = is_used and not pick.is_mask
        return (
            replace(index, values=checked(values, index.size, pick.first_axis))
            if needs_check
            else index
        )
    if is_used and not pick.is_mask:
        for end in int(values.max()), int(values.min()):
            if not -index.size <= end < index.size:
                raise out_of_range(end, pick.first_axis, index.size)
    return replace(index, values=upload(values, INT32, "the index", find_bounds=False))


def _indices(pick: Pick) -> list[Index]:
    array: Any = pick.array
    if not pick.is_mask:
        return [Index(array, pick.shape[0], pick.strides[0])]
    if type(array) is DeviceArray:
        mask = Mask(array)
        flat: Any = mask.positions(mask.count())
    else:
        flat = np.flatnonzero(array)
    # Where the axes run on from one another, a flat position needs no dividing up.
    if not pick.shape or is_dense(pick.shape, pick.strides):
        return [Index(flat, prod(pick.shape), 1)]
    coordinates = []
    for extent in pick.shape[:0:-1]:
        flat, rest = divmod(flat, extent or 1)
        coordinates.append(rest)
    return list(map(Index, [flat, *coordinates[::-1]], pick.shape, pick.strides))
