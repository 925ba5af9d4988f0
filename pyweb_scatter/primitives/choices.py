"""Turns the index arrays and masks of a key into the elements that they choose."""

from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from ..array import DeviceArray
from ..dtypes import Shape
from ..errors import out_of_range
from ..planner.forms import broadcast, is_dense
from ..runtime.views import View
from .checks import checked, or_zero
from .gathering import Choice, Index
from .keys import Key, Pick
from .making import upload
from .masks import Mask
from .recording import INT32
from .selections import Selection, selection_in, uncompacted

_MOST_UNCOMPACTED = 1 << 27
"""Going through more elements takes longer than to wait for a mask's count."""


def common_choice(view: View, items: tuple[Any, ...]) -> Choice | None:
    """The short way for integer arrays on the GPU, side by side between colons: `[:, i, j]`."""
    first = end = 0
    picked: Shape = ()
    for axis, item in enumerate(items):
        if type(item) is DeviceArray:
            if type(item._source) is Selection or item.dtype.kind not in "iu" or not item.shape:
                return None
            if not end:
                first, picked = axis, item.shape
            elif end == axis:
                picked = _picked_shape(picked, item.shape)
            else:
                return None
            end = axis + 1
        elif not (type(item) is slice and item.start is item.stop is item.step is None):
            return None
    shape, strides = view.shape, view.strides
    if not end or len(items) > len(shape) or 0 in picked:
        return None
    indices = [
        Index(checked(items[k], shape[k], k), shape[k], strides[k]) for k in range(first, end)
    ]
    steps = strides[:first] + (0,) * len(picked) + strides[end:]
    return Choice(view, shape[:first] + picked + shape[end:], steps, indices, len(shape) - end)


def choice_of(key: Key) -> Choice:
    """Waits if there is a mask on the GPU."""
    found = [(pick, index) for pick in key.picks for index in _indices(pick)]
    picked = _picked_shape(*[index.values.shape for _, index in found])
    view, at = key.plain, key.at
    shape = view.shape[:at] + picked + view.shape[at:]
    indices = [_on_gpu(index, pick, 0 not in picked and not pick.is_mask) for pick, index in found]
    strides = view.strides[:at] + (0,) * len(picked) + view.strides[at:]
    return Choice(view, shape, strides, indices, len(view.shape) - at)


def selection_behind(key: Key) -> Selection | None:
    """For a key such as `[i[mask], j[mask]]`, which can do without compaction: the first one."""
    arrays: list[Any] = [pick.array for pick in key.picks]
    if key.at or not all(selection_in(x) and x.ndim == 1 and x.dtype.kind != "b" for x in arrays):
        return None
    if any(pick.shape == (0,) for pick in key.picks) or not uncompacted(arrays):
        return None
    selection: Selection = arrays[0]._source
    row = prod(key.plain.shape)
    return selection if row == 1 or row * selection.values.size <= _MOST_UNCOMPACTED else None


def uncompacted_choice(key: Key) -> Choice:
    """For such a key: the choice of all its indices, with 0 for those that are not selected."""
    picks = [pick._replace(array=or_zero(pick.array)) for pick in key.picks]  # type: ignore[arg-type]
    return choice_of(key._replace(picks=picks))


@lru_cache(1024)
def _picked_shape(*shapes: Shape) -> Shape:
    try:
        return broadcast(*shapes)
    except ValueError:
        raise IndexError(
            "shape mismatch: indexing arrays could not be broadcast together with shapes "
            + " ".join(map(str, shapes))
        ) from None


def _on_gpu(index: Index, pick: Pick, needs_check: bool) -> Index:
    """Indices from the host raise now."""
    values: Any = index.values
    if type(values) is DeviceArray:
        values = checked(values, index.size, pick.first_axis) if needs_check else values
    else:
        for end in (int(values.max()), int(values.min())) if needs_check else ():
            if not -index.size <= end < index.size:
                raise out_of_range(end, pick.first_axis, index.size)
        values = upload(values, INT32, "the index", find_bounds=False)
    return Index(values, index.size, index.stride)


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
