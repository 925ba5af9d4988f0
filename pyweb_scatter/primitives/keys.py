"""Reads what stands between an array's brackets, by NumPy's rules."""

import operator
from types import EllipsisType, NoneType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import inputs
from ..array import DeviceArray
from ..dtypes import Shape
from ..errors import out_of_range
from ..runtime.nodes import constant_in
from ..runtime.views import View
from .checks import checked
from .gathering import Index, position
from .making import holds_arrays, operand

_MOST_SLICES = 32
_CONSTANTS = frozenset([int, NoneType, EllipsisType])
_ITEMS = _CONSTANTS | {slice}
_VALID = (
    "only integers, slices (`:`), ellipsis (`...`), numpy.newaxis (`None`) and integer or boolean "
    "arrays are valid indices"
)


class Pick(NamedTuple):
    """An index array or a mask, on the GPU or the host, and the axes that it indexes."""

    array: DeviceArray | NDArray[Any]
    first_axis: int
    shape: Shape
    strides: Shape

    @property
    def is_mask(self) -> bool:
        return self.array.dtype.kind == "b"


class Key(NamedTuple):
    plain: View
    """What integers, slices and None leave. It lacks the axes of the picks."""
    picks: list[Pick]
    at: int
    """Where among its axes those of the picks go, broadcast together."""


def sliced(view: View, items: tuple[Any, ...]) -> View | None:
    """For a key of integers, slices, None and `...`. For any other, or a wrong one: None."""
    for item in items:
        if type(item) not in _ITEMS:  # To a dict, True and 1.0 would be the same as 1.
            return _slice(view, items)
    if (known := view.slices) is None:
        known = view.slices = {}
    try:
        if found := known.get(items):
            return found
    except TypeError:  # A slice has an ndarray in it, or this is Python 3.11.
        return _slice(view, items)
    found = _slice(view, items)
    if found and len(known) < _MOST_SLICES and _is_constant(items):
        known[items] = found
    return found


def _is_constant(items: tuple[Any, ...]) -> bool:
    for item in items:
        parts = (item.start, item.stop, item.step) if type(item) is slice else (item,)
        if not _CONSTANTS.issuperset(map(type, parts)):
            return False
    return True


def _slice(view: View, items: tuple[Any, ...]) -> View | None:
    shape, strides = [*view.shape], [*view.strides]
    axis = further = 0
    try:
        for item in items:
            if type(item) is slice:
                start, stop, step = item.indices(shape[axis])
                further += start * strides[axis]
                if step == 1:
                    shape[axis] = stop - start if stop > start else 0
                else:
                    shape[axis] = len(range(start, stop, step))
                    strides[axis] *= step if shape[axis] > 1 else 1
                axis += 1
            elif type(item) is int or isinstance(item, np.integer):
                further += range(shape.pop(axis))[item] * strides.pop(axis)
            elif item is None:
                shape.insert(axis, 1)
                strides.insert(axis, 0)
                axis += 1
            elif item is ... and (spare := _spare_axes(view, items)) >= 0:
                axis += spare
            else:
                return None
    except IndexError:
        return None
    return view.restrided(tuple(shape), tuple(strides), further)


def _spare_axes(view: View, items: tuple[Any, ...]) -> int:
    """How many axes `...` stands for, or a negative number if the key is wrong."""
    kinds = [*map(type, items)]
    taken = len(kinds) - kinds.count(NoneType) - 1
    return len(view.shape) - taken if kinds.count(EllipsisType) == 1 else -1


def parse(view: View, given: tuple[Any, ...]) -> Key:
    """For any key."""
    items, extents = [_item(item) for item in given], view.shape
    spare = len(extents) - sum(map(_axes_taken, items))
    if sum([item is ... for item in items]) > 1:
        raise IndexError("an index can only have a single ellipsis ('...')")
    if spare < 0:
        raise IndexError(
            f"too many indices for array: array is {len(extents)}-dimensional, "
            f"but {len(extents) - spare} were indexed"
        )
    shape: Shape = ()
    strides: Shape = ()
    picks, axis = [], 0
    places = []  # Of each integer and array: its number in the key, and among the plain axes.
    for number, item in enumerate(items):
        end = axis + (spare if item is ... else _axes_taken(item))
        own = View(view.memory, view.dtype, extents[axis:end], view.strides[axis:end], 0, False)
        if item is None or item is ... or type(item) is slice:
            part = _slice(own, (item,))
            assert part
            shape, strides = shape + part.shape, strides + part.strides
            view = view.moved(part.offset)
        else:
            places.append((number, len(shape)))
            if type(item) is int:
                if not -extents[axis] <= item < extents[axis]:
                    raise out_of_range(item, axis, extents[axis])
                view = view.moved(item % extents[axis] * own.strides[0])
            elif _is_scalar(item):  # As an integer does, it gives a view.
                index = Index(checked(item, extents[axis], axis), extents[axis], own.strides[0])
                view = view.shifted(position(index)._view(), index.stride)
            else:
                picks.append(_pick(Pick(item, axis, own.shape, own.strides)))
        axis = end
    # The picks' axes stay in their place only if nothing else stands between them.
    together = picks and places[-1][0] - places[0][0] == len(places) - 1
    plain = view.restrided(shape + extents[axis:], strides + view.strides[axis:])
    return Key(plain, picks, places[0][1] if together else 0)


def _item(item: Any) -> Any:
    """None, ..., a slice, an int, or an array."""
    if item is None or item is ... or type(item) in (int, slice):
        return item
    if type(item) is DeviceArray or holds_arrays(item):
        x = operand(item, None, "the index")
        if x.dtype.kind not in "biu":
            raise IndexError("arrays used as indices must be of integer (or boolean) type")
        if x.ndim or (known := constant_in(x._value())) is None:
            return x
        return _item(known if x._node else np.asarray(known))
    if hasattr(item, "__index__") and not isinstance(item, bool | np.bool_ | np.ndarray):
        return operator.index(item)
    array = inputs.to_array(item, None, "the index")
    if array.dtype.kind in "biu":
        return array
    if array.size or isinstance(item, np.ndarray):
        raise IndexError(_VALID)
    return array.astype(np.int32)


def _is_scalar(item: Any) -> bool:
    """Whether it is an integer on the GPU that stands for one of NumPy's scalars."""
    return type(item) is DeviceArray and not (item._source or item.ndim) and item.dtype.kind != "b"


def _axes_taken(item: Any) -> int:
    if item is None or item is ...:
        return 0
    return int(item.ndim) if hasattr(item, "dtype") and item.dtype.kind == "b" else 1


def _pick(pick: Pick) -> Pick:
    if pick.is_mask:
        sizes = zip(pick.shape, pick.array.shape, strict=True)
        for k, (extent, given) in enumerate(sizes, pick.first_axis):
            if given not in (extent, 0):
                raise IndexError(
                    f"boolean index did not match indexed array along axis {k}; size of axis is "
                    f"{extent} but size of corresponding boolean axis is {given}"
                )
    return pick
