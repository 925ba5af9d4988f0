"""The strategy that sorts rows by slot and then reduces each run, and the parts of it."""

from ..address import Address
from ..builder import Builder
from ..formula import is_costly
from .merge import Problem, merge
from .radix import Source, radix_sort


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
    unroll = _loads_ahead(build, problem)
    sizes = [problem.rows]
    while sizes[-1] > 2 * fan:
        sizes.append(sizes[-1] // fan)
    levels = sizes[1:]
    build.scratch("partials", 4 * problem.accumulator.words * problem.row_cells * sum(levels))

    for level, blocks in enumerate(levels):
        build.dispatch(
            "scatter/partials",
            blocks * units,
            reads={"entries": "vec2u"},
            formulas=[problem.update_at(unit)],
            writes={"partials": "Pack"},
            uniforms={
                "count": blocks * units,
                "units": units,
                "block": fan ** (level + 1),
                "base": sum(levels[:level]),
                "base_below": sum(levels[: max(level - 1, 0)]),
            },
            unit=unit,
            source="sorted",
            fan=fan,
            unroll=unroll,
            in_order=in_order,
            **problem.context(unit),
        )
    merge(
        build,
        problem,
        "sorted",
        places=problem.rows if sparse else None,
        reads={"partials": "Pack"}
        | ({} if in_order else {"entries": "vec2u"})
        | ({} if sparse else {"offsets": "u32"}),
        uniforms={"rows": problem.rows, "levels": len(levels)},
        fan=fan,
        unroll=unroll,
        in_order=in_order,
    )
