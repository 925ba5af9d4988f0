"""Reads what stands between an array's brackets, by NumPy's rules."""

import operator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from .. import inputs
from ..dtypes import Shape
from ..errors import out_of_range
from ..planner.forms import Form, check_count
from ..runtime import reading, views
from ..runtime.arithmetic import as_it_is_now
from ..runtime.lookups import Index
from ..runtime.memos import remembered
from ..runtime.operands import Holder, host_array, index_operand
from ..runtime.selections import Selection
from ..runtime.values import Operand, placeholder
from .base import holds_arrays, operand_of
from .reductions import Reductions

_VALID = (
    "only integers, slices (`:`), ellipsis (`...`), numpy.newaxis (`None`) and integer or boolean "
    "arrays are valid indices"
)


@dataclass(slots=True)
class Pick:
    """An index array or a mask, and the axes that it indexes."""

    array: Operand
    first_axis: int
    shape: Shape
    strides: Shape

    @property
    def is_mask(self) -> bool:
        return self.array.form.dtype.kind == "b"


@dataclass(slots=True)
class Key:
    plain: Operand
    """The view that integers, slices and None leave. It lacks the axes of the picks."""
    picks: list[Pick]
    at: int
    """Where among its axes those of the picks go, broadcast together."""
    has_ellipsis: bool

    def with_axes(self, x: Operand, shape: Shape, strides: Shape) -> Operand:
        """`x`, which has the axes of `plain`, with more in the place of the picks."""
        at, (own, steps) = self.at, (x.form.shape, x.form.strides)
        return views.restride(x, own[:at] + shape + own[at:], steps[:at] + strides + steps[at:])

    def selection(self) -> Selection:
        """Waits if there is a mask on the GPU."""
        resolved = [_indices(pick) for pick in self.picks]
        shapes = [indices[0].values.form.shape for indices in resolved]
        try:
            shape = shapes[0] if len(shapes) == 1 else np.broadcast_shapes(*shapes)
        except ValueError:
            raise IndexError(
                "shape mismatch: indexing arrays could not be broadcast together with shapes "
                + " ".join(map(str, shapes))
            ) from None
        source = self.with_axes(self.plain, shape, (0,) * len(shape))
        check_count("the selection", source.form.shape)
        indices: list[Index] = []
        for pick, group in zip(self.picks, resolved, strict=True):
            if not pick.is_mask and 0 not in shape:
                group[0].axis = pick.first_axis
            indices += group
        return Selection(source, indices, len(self.plain.form.shape) - self.at)


def rows_of(x: Operand, key: Any) -> Selection | None:
    """A short cut for the commonest key: one array of integers on the GPU."""
    if not (isinstance(key, Holder) and key._form.dtype.kind in "iu" and x.form.shape):
        return None
    size, stride = x.form.shape[0], x.form.strides[0]
    indices = [Index(key._usable("the index"), size, stride, axis=0)]
    source = Operand(x.storage, views.picked(x.form, key._form.shape, 0), x.offset)
    return Selection(source, indices, len(x.form.shape) - 1)


def parse(x: Operand, key: Any) -> Key:
    if type(key) is int and x.form.shape and 0 <= key < x.form.shape[0]:  # As in a loop over rows.
        row = views.restride(x, x.form.shape[1:], x.form.strides[1:], key * x.form.strides[0])
        return Key(row, [], 0, False)
    given = key if isinstance(key, tuple) else (key,)
    constants: list[Any] = []
    for item in given:
        if item is None or item is ... or type(item) is int:
            constants.append(item)
        elif type(item) is slice and item.start is item.stop is item.step is None:
            constants.append(":")  # Not every Python can hash a slice.
        else:
            return _parse_items(x, [_item(item) for item in given])
    form, further = _constant_view(x.form, tuple(constants))
    plain = Operand(x.storage, form, x.offset + further if form.size else 0)
    return Key(plain, [], 0, ... in constants)


@lru_cache(1024)
def _constant_view(form: Form, items: tuple[Any, ...]) -> tuple[Form, int]:
    """The form and offset that a key such as `[:, None]` or `[:, 0]` gives."""
    x = Operand(placeholder((), form.dtype).storage, form)
    view = _parse_items(x, [slice(None) if item == ":" else item for item in items]).plain
    return view.form, view.offset


def _parse_items(x: Operand, items: list[Any]) -> Key:
    extents, steps = x.form.shape, x.form.strides
    spare = len(extents) - sum(map(_axes_taken, items))
    ellipses = sum(item is ... for item in items)
    if ellipses > 1:
        raise IndexError("an index can only have a single ellipsis ('...')")
    if spare < 0:
        raise IndexError(
            f"too many indices for array: array is {len(extents)}-dimensional, "
            f"but {len(extents) - spare} were indexed"
        )
    shape: Shape = ()
    strides: Shape = ()
    picks, axis, further = [], 0, 0
    places = []  # Of each integer and array: its number in the key, and among the plain axes.
    for number, item in enumerate(items if ellipses else [*items, ...]):
        end = axis + (spare if item is ... else _axes_taken(item))
        if item is None:
            shape, strides = (*shape, 1), (*strides, 0)
        elif item is ...:
            shape, strides = shape + extents[axis:end], strides + steps[axis:end]
        elif isinstance(item, slice):
            span = range(*item.indices(extents[axis]))
            stride = steps[axis] * (span.step if len(span) > 1 else 1)
            shape, strides = (*shape, len(span)), (*strides, stride)
            further += span.start * steps[axis]
        else:
            places.append((number, len(shape)))
            if isinstance(item, Operand):
                picks.append(_pick(item, axis, extents[axis:end], steps[axis:end]))
            elif -extents[axis] <= item < extents[axis]:
                further += item % extents[axis] * steps[axis]
            else:
                raise out_of_range(item, axis, extents[axis])
        axis = end
    # The picks' axes stay in their place only if nothing else stands between them.
    together = picks and places[-1][0] - places[0][0] == len(places) - 1
    plain = views.restride(x, shape, strides, further)
    return Key(plain, picks, places[0][1] if together else 0, bool(ellipses))


def _item(item: Any) -> Any:
    """None, ..., a slice, an int, or the Operand of an array."""
    if item is None or item is ... or type(item) in (int, slice):
        return item
    if isinstance(item, Holder) or holds_arrays(item):
        operand = operand_of(item, "the index")
        if operand.form.dtype.kind not in "biu":
            raise IndexError("arrays used as indices must be of integer (or boolean) type")
        return operand
    if hasattr(item, "__index__") and not isinstance(item, bool | np.bool_ | np.ndarray):
        return operator.index(item)
    array = inputs.to_array(item, None, "the index")
    if array.dtype.kind == "b":
        return operand_of(array, "the index")
    if array.dtype.kind in "iu" or not (array.size or isinstance(item, np.ndarray)):
        return index_operand(array if array.size else array.astype(np.int32), "the index")
    raise IndexError(_VALID)


def _axes_taken(item: Any) -> int:
    if item is None or item is ...:
        return 0
    is_mask = isinstance(item, Operand) and item.form.dtype.kind == "b"
    return len(item.form.shape) if is_mask else 1


def _pick(array: Operand, axis: int, shape: Shape, strides: Shape) -> Pick:
    pick = Pick(array, axis, shape, strides)
    if pick.is_mask:
        for k, (extent, given) in enumerate(zip(shape, array.form.shape, strict=True), axis):
            if given not in (extent, 0):
                raise IndexError(
                    f"boolean index did not match indexed array along axis {k}; size of axis is "
                    f"{extent} but size of corresponding boolean axis is {given}"
                )
    return pick


def _indices(pick: Pick) -> list[Index]:
    if not pick.is_mask:
        return [Index(pick.array, pick.shape[0], pick.strides[0])]
    mask, shape, strides = pick.array, pick.shape, pick.strides
    known = mask.storage.detail if mask.storage.op == "scalar" and not shape else host_array(mask)
    if known is None:
        reading.check_allowed()  # Even if the count is known: with new data, this line waits.
        as_counted = as_it_is_now(mask)  # Another task may write to it during the wait.
        flat = Reductions._first_true(as_counted, remembered(_wait_for_count, mask))
    else:
        flat = Reductions._first_true(mask, int(np.count_nonzero(known)))
    # Where the axes run on from one another, a flat position needs no dividing up.
    merged = views.reshaped(views.restride(mask, shape, strides), (int(np.prod(shape)),))
    if merged:
        shape, strides = merged.form.shape, merged.form.strides
    coordinates = (at._usable() for at in flat._unravel(shape))
    return list(map(Index, coordinates, shape, strides))


def _wait_for_count(mask: Operand) -> int:
    instead = "use `where`, or `nonzero` with size= and fill_value="
    return int(Reductions(mask).sum(dtype=np.int32)._wait("indexing by a mask", instead))
