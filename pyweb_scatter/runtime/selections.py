"""Any choice of elements by index arrays, as one gather or one scatter."""

from dataclasses import dataclass, replace
from functools import lru_cache
from math import gcd, prod

import numpy as np

from ..dtypes import Shape
from ..planner import layout
from ..planner.address import Lookup
from ..planner.forms import Form, form_of
from ..planner.strategies.scatter import ScatterTask, scatter
from . import views
from .arithmetic import apply
from .lookups import Index, look_up, total_position
from .operands import checked
from .running import write
from .values import Operand, places


@dataclass(slots=True)
class Selection:
    """The arguments of `look_up`, except that the indices may be unchecked."""

    source: Operand
    indices: list[Index]
    last_axes: int

    def gather(self) -> Operand:
        return look_up(self.source, [index.checked() for index in self.indices], self.last_axes)

    def scatter(self, updates: Operand, reduction: str = "none", unique: bool = False) -> None:
        """Changes the selected elements. `updates` has their dtype, and broadcasts to them."""
        source = self.source
        updates = views.broadcast(updates, source.form.shape)
        step = gcd(source.offset, *[index.stride for index in self.indices])
        table, rows = _as_table(source.storage.form.nbytes, source.form, self.last_axes, step)
        slots, axis = self._slots(table, rows)
        lookup = checked(slots, _lookup(table, rows.shape, axis))
        task = _task(lookup, reduction, unique)
        slots = views.broadcast(slots, rows.shape)
        write(Operand(source.storage, table), "update", scatter, task, slots, updates)

    def _slots(self, table: Form, rows: Form) -> tuple[Operand, int | None]:
        """The table's row for each of the selection's, and its axis if that is yet to check."""
        offset, width, first = self.source.offset, table.strides[0], self.indices[0]
        by_indices_alone = not (offset or any(rows.strides))
        if (
            by_indices_alone
            and len(self.indices) == 1
            and (first.size, first.stride) == (table.shape[0], width)
            and first.values.form.shape == rows.shape
        ):
            return first.values, first.axis
        sound = [index.checked() for index in self.indices]
        slots = total_position([Index(x.values, x.size, x.stride // width) for x in sound])
        slots = views.with_last_axes(slots, self.last_axes - (len(table.shape) - 1))
        if not by_indices_alone:
            slots = apply(np.add, slots, places(rows.shape, rows.strides, offset // width))
        return slots, None


@lru_cache(1024)
def _as_table(nbytes: int, form: Form, last_axes: int, step: int) -> tuple[Form, Form]:
    """A whole storage as the table that kernels see, and the selection's other axes, in rows."""
    row = _widest_row(form, last_axes, step)
    width, rank = prod(row), len(form.shape) - len(row)
    table = form_of(form.dtype, (nbytes // (width * form.dtype.itemsize), *row))
    strides = tuple(stride // width for stride in form.strides[:rank])
    return table, form_of(form.dtype, form.shape[:rank], strides)


def _widest_row(form: Form, last_axes: int, step: int) -> Shape:
    """The most last axes that lie together in memory, and always at a multiple of their size."""
    for start in range(len(form.shape) - last_axes, len(form.shape)):
        row = form_of(form.dtype, form.shape[start:], form.strides[start:])
        if row.size and row.dense and gcd(step, *form.strides[:start]) % row.size == 0:
            return row.shape
    return ()


@lru_cache(1024)
def _lookup(table: Form, rows: Shape, axis: int | None) -> Lookup:
    by_rows = replace(layout.take(table.shape, rows, 0), first_axis=axis or 0)
    return Lookup(by_rows, strict=axis is not None)


@lru_cache(1024)
def _task(lookup: Lookup, reduction: str, unique: bool) -> ScatterTask:
    return ScatterTask(lookup, reduction, "out", unique=unique)
