"""Turns the index arrays and masks of a key into the elements that they choose."""

from math import prod
from typing import Any

import numpy as np

from ..array import DeviceArray
from ..errors import out_of_range
from ..planner.forms import broadcast, check_count, is_dense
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


def rows_of(view: View, key: DeviceArray) -> Choice | None:
    """The short way for the commonest key: one array of integers."""
    if key.dtype.kind not in "iu" or selection_in(key) or not (view.shape and (shape := key.shape)):
        return None
    index = Index(checked(key, view.shape[0], 0), view.shape[0], view.strides[0])
    strides = (0,) * len(shape) + view.strides[1:]
    return Choice(view, shape + view.shape[1:], strides, [index], len(view.shape) - 1)


def choice_of(key: Key) -> Choice:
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
