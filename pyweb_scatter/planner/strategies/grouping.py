"""The two halves of the sorted strategy as plans of their own, so that a grouping can be kept."""

from ..address import Address, Lookup
from ..builder import Builder
from ..expression import Expression
from .scatter import ScatterTask
from .sorting import find_offsets, reduce_runs, sort_by_slot


def group(build: Builder, lookup: Lookup, indices: Expression) -> str:
    """Gives the entries, (slot, row) in order of slot, and the offset of each slot's first."""
    sort_by_slot(build, Address(*lookup, indices), "out")
    find_offsets(build, lookup.layout.rows, lookup.layout.slots, "out1", entries="out")
    return "group"


def reduce_edges(build: Builder, task: ScatterTask, updates: Expression) -> str:
    """Takes the buffers "entries" and "offsets" of `group`, and updates in the entries' order."""
    if build.out_bytes:
        reduce_runs(build, task.with_updates(updates), sparse=False, in_order=True)
    return "edges"


def reduce_grouped(build: Builder, task: ScatterTask, updates: Expression) -> str:
    """The same for updates in their own order, as `scatter` takes them."""
    if build.out_bytes:
        reduce_runs(build, task.with_updates(updates), sparse=False)
    return "grouped"
