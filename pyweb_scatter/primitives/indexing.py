"""Reading and assigning through brackets."""

from types import EllipsisType
from typing import Any

import numpy as np

from ..array import DeviceArray
from ..dtypes import check_reduction
from ..runtime.views import View
from .choices import choice_of, common_choice, selection_behind, uncompacted_choice
from .gathering import gather
from .keys import Key, Pick, parse, sliced
from .making import operand, snapshot
from .masks import Mask
from .recording import BOOL, INT32
from .scattering import scatter_into
from .selections import full_values, selected, selection_in
from .views import reshape, with_last_axes
from .writing import assign, fitted


def getitem(x: DeviceArray, key: Any) -> DeviceArray:
    view, items = x._view(), key if isinstance(key, tuple) else (key,)
    if type(key) is DeviceArray or not (plain := sliced(view, items)):
        if choice := common_choice(view, items):
            return gather(choice)
        if _masks_first_axes(key, view):
            return selected(Mask(key), snapshot(x))
        parsed = parse(view, items)
        if parsed.picks:
            return _picked(parsed)
        plain = parsed.plain
    if plain.shape or EllipsisType in map(type, items):
        return DeviceArray(None, plain)
    return snapshot(DeviceArray(None, plain))


def setitem(x: DeviceArray, key: Any, value: Any) -> None:
    view, items = x._view("the destination", writes=True), key if isinstance(key, tuple) else (key,)
    if type(key) is DeviceArray or not (plain := sliced(view, items)):
        if choice := common_choice(view, items):
            return scatter_into(choice, operand(value, view.dtype, "value"), "none")
        if _masks_first_axes(key, view):
            value = operand(value, view.dtype, "value")
            if _assign_under_mask(x, key, 0, value):
                return
        parsed = parse(view, items)
        if parsed.picks:
            return _assign_picked(parsed, operand(value, view.dtype, "value"))
        plain = parsed.plain
    # `x[1:] += 1` ends by assigning the view to itself.
    source = value._source if type(value) is DeviceArray else None
    if not (type(source) is View and plain.coincides(source)):
        assign(DeviceArray(None, plain), value)


def scatter_at(x: DeviceArray, key: Any, updates: Any, reduction: str) -> None:
    """`ufunc.at`, for the reductions "add", "mul", "min" and "max"."""
    check_reduction(reduction, x.dtype)
    view, items = x._view("the destination", writes=True), key if isinstance(key, tuple) else (key,)
    updates = operand(updates, view.dtype, "updates")
    if choice := common_choice(view, items):
        return scatter_into(choice, updates, reduction)
    parsed = parse(view, items)
    if not parsed.picks:  # One index, on an axis that is not there, chooses the whole view.
        parsed = parsed._replace(picks=[Pick(np.zeros((), INT32), 0, (1,), (0,))])
    _scatter(parsed, updates, reduction)


def _picked(key: Key) -> DeviceArray:
    if (flags := _sole_mask(key)) is not None and flags.ndim and key.at == 0:
        return selected(Mask(flags), snapshot(_with_mask_axes(key)))
    if selection := selection_behind(key):
        return selected(selection.mask, gather(uncompacted_choice(key)))
    return gather(choice_of(key))


def _assign_picked(key: Key, value: DeviceArray) -> None:
    flags = _sole_mask(key)
    if flags is None or not _assign_under_mask(_with_mask_axes(key), flags, key.at, value):
        _scatter(key, value, "none")


def _scatter(key: Key, updates: DeviceArray, reduction: str) -> None:
    if selection := selection_behind(key):
        flags = selection.mask.flags
        if (values := full_values(updates, flags, 1 + key.plain.ndim)) is not None:
            return scatter_into(uncompacted_choice(key), values, reduction, flags)
    scatter_into(choice_of(key), updates, reduction)


def _assign_under_mask(x: DeviceArray, flags: DeviceArray, at: int, value: DeviceArray) -> bool:
    """Does `x[mask] = value` in one pass and with no wait, if the count makes no difference.

    The mask is for the axes from number `at` on.
    """
    last_shape = x.shape[at + flags.ndim :]
    last_axes = len(last_shape)
    values = full_values(value, flags, 1 + last_axes) if selection_in(value) and not at else None
    if values is not None:
        value = values
    elif value.ndim > last_axes:
        if value.shape[-1 - last_axes] != 1:
            return False
        value = fitted(value, (*x.shape[:at], 1, *last_shape))
        cut = value.ndim - last_axes
        value = reshape(value, value.shape[: cut - 1] + (1,) * flags.ndim + value.shape[cut:])
    assign(x, value, with_last_axes(flags, last_axes))
    return True


def _masks_first_axes(key: Any, view: View) -> bool:
    """The commonest mask takes a short way, with no `parse`."""
    is_mask = type(key) is DeviceArray and key.dtype is BOOL
    return is_mask and bool(shape := key.shape) and shape == view.shape[: len(shape)]


def _sole_mask(key: Key) -> DeviceArray | None:
    """If the key's only array is a mask on the GPU: that."""
    pick, *others = key.picks
    if others or not (pick.is_mask and isinstance(pick.array, DeviceArray)):
        return None
    return pick.array if pick.array.shape == pick.shape else None


def _with_mask_axes(key: Key) -> DeviceArray:
    """All the elements among which a sole mask chooses."""
    view, at, (pick,) = key.plain, key.at, key.picks
    shape = view.shape[:at] + pick.shape + view.shape[at:]
    strides = view.strides[:at] + pick.strides + view.strides[at:]
    return DeviceArray(None, view.restrided(shape, strides))
