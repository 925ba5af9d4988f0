"""Any choice of elements by index arrays, as one gather or one scatter."""

from functools import lru_cache
from math import gcd, prod
from typing import NamedTuple

import numpy as np

from ..dtypes import Shape
from ..planner import layout
from ..planner.address import Lookup
from ..planner.forms import Form, form_of
from ..planner.strategies.scatter import ScatterTask, scatter
from . import views
from .arithmetic import apply
from .lookups import Index, look_up, total_position
from .running import write
from .values import Operand, places


class Selection(NamedTuple):
    """The arguments of `look_up`, with indices that are in range or have failed."""

    source: Operand
    indices: list[Index]
    last_axes: int

    def gather(self) -> Operand:
        return look_up(*self)

    def scatter(self, updates: Operand, reduction: str = "none", unique: bool = False) -> None:
        """Changes the selected elements. `updates` has their dtype, and broadcasts to them."""
        storage, form, offset = self.source
        updates = views.broadcast(updates, form.shape)
        step = gcd(offset, *(index.stride for index in self.indices))
        row = _widest_row(form, self.last_axes, step)
        # The kernels see the whole storage as a table of such rows.
        slots = storage.form.nbytes // (prod(row) * form.dtype.itemsize)
        table = form_of(form.dtype, (slots, *row))
        rows = form.shape[: len(form.shape) - len(row)]
        task = _task(table, rows, reduction, unique)
        write(Operand(storage, table), "update", scatter, task, self._slots(table, rows), updates)

    def _slots(self, table: Form, rows: Shape) -> Operand:
        """The table's row for each of the selection's."""
        _, form, offset = self.source
        width, (first, *others) = table.strides[0], self.indices
        strides = tuple(stride // width for stride in form.strides[: len(rows)])
        by_indices_alone = not (offset or any(strides))
        between = self.last_axes - len(table.shape[1:])
        if (
            by_indices_alone
            and not others
            and (first.size, first.stride) == (table.shape[0], width)
        ):
            slots = views.with_last_axes(first.values, between)
        else:
            in_rows = [index._replace(stride=index.stride // width) for index in self.indices]
            slots = views.with_last_axes(total_position(in_rows), between)
            if not by_indices_alone:
                slots = apply(np.add, slots, places(rows, strides, offset // width))
        return views.broadcast(slots, rows)


@lru_cache(1024)
def _widest_row(form: Form, last_axes: int, step: int) -> Shape:
    """The most last axes that lie together in memory, and always at a multiple of their size."""
    for start in range(len(form.shape) - last_axes, len(form.shape)):
        row = form_of(form.dtype, form.shape[start:], form.strides[start:])
        if row.size and row.dense and gcd(step, *form.strides[:start]) % row.size == 0:
            return row.shape
    return ()


@lru_cache(1024)
def _task(table: Form, rows: Shape, reduction: str, unique: bool) -> ScatterTask:
    return ScatterTask(Lookup(layout.take(table.shape, rows, 0)), reduction, "out", unique=unique)
