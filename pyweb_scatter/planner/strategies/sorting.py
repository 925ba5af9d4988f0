"""The strategy that sorts rows by slot and then reduces each run, and the parts of it."""

from typing import Any

from ..address import Address
from ..builder import Builder, ceil_div
from ..formula import is_costly
from ..render import WORKGROUP
from .merge import Problem, merge
from .radix import Source, radix_sort

_TILE_ITEMS = 8
"""The entries of a lane of scatter/tiles."""


def sorted_runs(build: Builder, problem: Problem, address: Address, sparse: bool) -> None:
    build.scratch("entries", 8 * problem.rows)
    sort_by_slot(build, address, "entries")
    if not sparse:
        build.scratch("offsets", 4 * (problem.slots + 1))
        find_offsets(build, problem.rows, problem.slots, "offsets")
    reduce_runs(build, problem, sparse)


def sort_by_slot(build: Builder, address: Address, into: str) -> None:
    """Writes the entries, (slot, row), in order of slot and, within a slot, of row."""
    layout = address.layout
    source = Source("Entry(slot_of(row), row)", is_costly(address.indices), {"address": address})
    radix_sort(build, (1, layout.rows), (layout.slots - 1).bit_length(), [source], into, drops=True)


def find_offsets(
    build: Builder, rows: int, slots: int, into: str, entries: str = "entries"
) -> None:
    build.dispatch(
        "sort/offsets",
        slots + 1,
        reads={"entries": "vec2u"},
        writes={"offsets": "u32"},
        buffers={"offsets": into, "entries": entries},
        uniforms={"rows": rows, "slots": slots},
    )


def _loads_ahead(build: Builder, problem: Problem) -> int:
    if is_costly(problem.updates):
        return 1
    short_runs = problem.rows < 2 * problem.slots
    return min(build.tuning.unroll, 2) if short_runs else build.tuning.unroll


def reduce_runs(build: Builder, problem: Problem, sparse: bool, in_order: bool = False) -> None:
    """Reduces the runs of "entries" into "out". No invocation takes more than 2 * fan a level.

    With `in_order`, the rows of the updates are in the order of the entries already.
    """
    assert problem.accumulator
    fan = build.tuning.fan
    unit = problem.update_unit(build)
    units = problem.row_bytes // unit
    row_bytes = 4 * problem.accumulator.words * problem.row_cells
    # Where a row is one unit, lanes that each took a long run would not read side by side.
    has_tiles = (
        units == 1
        and not sparse
        and (row_bytes + 4) * WORKGROUP <= build.limits.workgroup_bytes
        and 0 < row_bytes * problem.slots <= min(4 * problem.terms, build.limits.buffer_bytes)
    )
    block = _TILE_ITEMS * WORKGROUP if has_tiles else fan
    levels = [ceil_div(problem.rows, block)] if has_tiles else []
    while (below := levels[-1] if levels else problem.rows) > 2 * fan:
        levels.append(below // fan)
    build.scratch("partials", row_bytes * sum(levels))

    context = {"fan": fan, "unroll": _loads_ahead(build, problem), "in_order": in_order}
    context["tile"] = block if has_tiles else 0
    common: dict[str, Any] = context | problem.context(unit)
    common |= {"reads": {"entries": "vec2u"}, "unit": unit}
    updates = [problem.update_at(unit)]
    for level, blocks in enumerate(levels):
        if has_tiles and not level:
            build.scratch("tails", row_bytes * problem.slots)
            build.dispatch(
                "scatter/tiles",
                blocks * WORKGROUP,
                writes={"partials": "Pack", "tails": "Pack"},
                uniforms={"rows": problem.rows},
                formulas=updates,
                items=_TILE_ITEMS,
                costly=is_costly(problem.updates) or problem.accumulator.words > 2,
                **common,
            )
            continue
        build.dispatch(
            "scatter/partials",
            blocks * units,
            writes={"partials": "Pack"},
            uniforms={
                "count": blocks * units,
                "units": units,
                "block": block * fan**level,
                "base": sum(levels[:level]),
                "base_below": sum(levels[: max(level - 1, 0)]),
            },
            formulas=[] if has_tiles else updates,
            **common,
        )
    merge(
        build,
        problem,
        "sorted",
        places=problem.rows if sparse else None,
        reads={"partials": "Pack"}
        | ({"tails": "Pack"} if has_tiles else {} if in_order else {"entries": "vec2u"})
        | ({} if sparse else {"offsets": "u32"}),
        uniforms={"rows": problem.rows, "levels": len(levels), "blocks": sum(levels[:1])},
        **context,
    )
