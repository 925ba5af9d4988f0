"""Keeps an index array's rows grouped by slot, so that further scatters by it only reduce runs."""

from functools import lru_cache
from typing import NamedTuple

from .. import tuning
from ..array import DeviceArray
from ..dtypes import Shape
from ..planner.address import Lookup, lookup_of
from ..planner.strategies.grouping import group
from ..planner.strategies.scatter import ScatterTask, grouping_pays
from ..runtime import facts, session
from ..runtime.nodes import Kind, Node
from .checks import checked
from .recording import INT32, launch, record

_pays = lru_cache(1024)(grouping_pays)


class _History(NamedTuple):
    """Of the scatters by one index array that a grouping would speed up."""

    scatters: int = 0
    kept: facts.Kept | None = None


def grouped(lookup: Lookup, indices: DeviceArray) -> list[DeviceArray]:
    """The entries, (slot, row) in order of slot, and the offset of each slot's first."""
    rows = lookup.layout
    return launch(group, lookup, [((rows.rows, 2), INT32), ((rows.slots + 1,), INT32)], indices)


def kept_grouping(
    task: ScatterTask, indices: DeviceArray, updates: DeviceArray
) -> tuple[DeviceArray, DeviceArray, DeviceArray] | None:
    """The entries and offsets, and `updates` such that they fail if an index is bad.

    None on the first scatter by these indices, and wherever a grouping would save nothing.
    """
    context, (rows, strict, wraps) = session.current(), task.lookup
    if not _pays(task, updates.dtype, context.limits, tuning.current):
        return None
    source, steps, verdicts = _traced(indices._value())
    if source.home is not context:  # A constant, or a real array in a dry run.
        return None
    question = "grouping", steps, rows.dims, rows.axes, rows.slots, wraps
    before, kept = facts.recall(source, question) or _History()
    facts.remember(source, question, _History(scatters := before + 1, kept))

    nodes = kept and kept.nodes
    if not nodes or (nodes[0].buffer and context.doubts.are_grave(nodes[0].buffer)):
        # One that keeps being dropped is made again ever more rarely.
        if scatters == 1 or scatters.bit_count() > 1:
            return None
        slots = source
        for kind, shape, numbers in steps:
            slots = context.record(kind, shape, (slots,), numbers)
        nodes = [x._value() for x in grouped(lookup_of(rows, False, wraps), DeviceArray(slots))]
        kept = context.kept.keep(nodes, 8 * rows.rows + 4 * rows.slots)
        facts.remember(source, question, _History(scatters, kept))

    if strict:
        verdicts = _traced(checked(indices, rows.axes[0].size, rows.first_axis, wraps)._value())[2]
    for verdict in verdicts:
        updates = record("after", updates.dtype, updates.shape, updates, DeviceArray(verdict))
    return DeviceArray(nodes[0]), DeviceArray(nodes[1]), updates


def _traced(node: Node) -> tuple[Node, tuple[tuple[Kind, Shape, Shape], ...], list[Node]]:
    """Each call makes its own views, positions and checks of the caller's array.

    This gives that array, the steps that lead from it to `node`, and the checks on the way.
    """
    steps: list[tuple[Kind, Shape, Shape]] = []
    verdicts: list[Node] = []
    while node.kind.op in ("after", "view", "position", "cast"):
        if node.kind.op == "after":
            verdicts += node.args[1:]
        elif len(node.args) == 1:
            steps.insert(0, (node.kind, node.shape, node.numbers))
        else:
            break
        node = node.args[0]
    return node, tuple(steps), verdicts
