"""Plans that compute nothing: a copy, a gather, and a check of indices."""

from typing import NamedTuple

from ...dtypes import DType
from ..address import Address, Lookup
from ..builder import Builder, Randomness, unit_of
from ..expression import Expression


class GatherTask(NamedTuple):
    lookup: Lookup
    dtype: DType


def copy_buffer(build: Builder, _: None) -> str:
    build.copy()
    return "copy"


def allocate(build: Builder, _: None) -> str:
    """Leaves the result's elements as they happen to be."""
    return "empty"


def check_indices(build: Builder, lookup: Lookup, indices: Expression) -> str:
    build.check(Address(*lookup, indices))
    return "check"


def gather(build: Builder, task: GatherTask, indices: Expression) -> str:
    """Takes rows from the buffer "data"."""
    address = Address(*task.lookup, indices)
    if not build.out_bytes:
        build.check(address)
        return "empty"
    build.begin(address, simple=True)
    layout = address.layout
    row_bytes = layout.width * task.dtype.itemsize
    unit = unit_of(row_bytes)
    build.fill(
        "moves/gather",
        build.out_bytes // unit,
        unit,
        build.tuning.gather_items if unit == 16 else build.tuning.point_items,
        {"units": row_bytes // unit},
        reads={"data": "Unit"},
        address=address,
        random=Randomness(layout.rows, layout.slots, row_bytes, layout.index_span),
    )
    return "gather"
