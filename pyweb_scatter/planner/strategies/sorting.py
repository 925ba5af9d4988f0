"""The strategy that sorts rows by slot and then reduces each run, and the parts of it."""

from typing import Any

from ..address import Address
from ..builder import Builder, ceil_div
from ..expression import Expression
from ..formula import cost_of, formula
from ..render import WORKGROUP
from .merge import Scatter, merge

_RADIX_BITS = WORKGROUP.bit_length() - 1
_MOST_UNROLLED_COST = 6
"""Loops over costlier updates are not unrolled: compiling would take longer than it saves."""


def sorted_runs(build: Builder, scatter: Scatter, address: Address, sparse: bool) -> None:
    build.scratch("entries", 8 * scatter.rows)
    sort_by_slot(build, address, "entries")
    if not sparse:
        build.scratch("offsets", 4 * (scatter.slots + 1))
        find_offsets(build, scatter.rows, scatter.slots, "offsets")
    reduce_runs(build, scatter, sparse)


def sort_by_slot(build: Builder, address: Address, into: str) -> None:
    """Writes the entries, (slot, row), in order of slot and, within a slot, of row."""
    key_bits = max((address.layout.slots - 1).bit_length(), 1)
    _sort(build, address.layout.rows, key_bits, into, address=address)


def sort_by_key(build: Builder, key_bits: int, keys: Expression) -> str:
    """The strategy of a stable sort. It gives the entries (key, row) of one-word keys."""
    _sort(build, keys.form.size, key_bits, "out", formulas=[formula("key_of", keys)])
    return "sort"


def _sort(build: Builder, rows: int, key_bits: int, into: str, **keys: Any) -> None:
    if not rows:
        return
    rounds = ceil_div(key_bits, _RADIX_BITS)
    bits = ceil_div(key_bits, rounds)
    span = ceil_div(rows, build.tuning.sort_spans * build.tuning.sort_span) * build.tuning.sort_span
    spans = ceil_div(rows, span)
    build.scratch("spare", 8 * rows)
    build.scratch("counts", 4 * (spans + 1) << bits)

    source, target = ("spare", into) if rounds % 2 else (into, "spare")
    build.dispatch(
        "sort/entries",
        rows,
        writes={"entries": "vec2u"},
        buffers={"entries": source},
        uniforms={"rows": rows},
        **keys,
    )
    for shift in range(0, bits * rounds, bits):
        uniforms = {"rows": rows, "span": span, "spans": spans, "shift": shift, "bits": bits}
        uniforms["keeps_all"] = "address" not in keys  # A key, unlike a slot, may equal MISS.
        buffers = {"entries": source, "placed": target}
        build.dispatch(
            "sort/count",
            spans * WORKGROUP,
            reads={"entries": "vec2u"},
            writes={"counts": "u32"},
            buffers=buffers,
            uniforms=uniforms,
        )
        build.dispatch("sort/scan", WORKGROUP << bits, writes={"counts": "u32"}, uniforms=uniforms)
        build.dispatch(
            "sort/place",
            spans * WORKGROUP,
            reads={"entries": "vec2u", "counts": "u32"},
            writes={"placed": "vec2u"},
            buffers=buffers,
            uniforms=uniforms,
        )
        source, target = target, source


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


def reduce_runs(build: Builder, scatter: Scatter, sparse: bool, in_order: bool = False) -> None:
    """Reduces the runs of "entries" into "out". No invocation takes more than 2 * fan a level.

    With `in_order`, the rows of the updates are in the order of the entries already.
    """
    assert scatter.accumulator
    fan = build.tuning.fan
    unit = scatter.update_unit(build)
    units = scatter.row_bytes // unit
    short = scatter.accumulator.words == 1 and cost_of(scatter.updates) <= _MOST_UNROLLED_COST
    unroll = build.tuning.unroll if short else 1
    sizes = [scatter.rows]
    while sizes[-1] > 2 * fan:
        sizes.append(sizes[-1] // fan)
    levels = sizes[1:]
    build.scratch("partials", 4 * scatter.accumulator.words * scatter.row_numbers * sum(levels))

    for level, blocks in enumerate(levels):
        build.dispatch(
            "scatter/partials",
            blocks * units,
            reads={"entries": "vec2u"},
            formulas=[scatter.update_at(unit)],
            writes={"partials": "Pack"},
            uniforms={
                "count": blocks * units,
                "units": units,
                "reach": fan ** (level + 1),
                "base": sum(levels[:level]),
                "base_below": sum(levels[: max(level - 1, 0)]),
            },
            unit=unit,
            source="sorted",
            fan=fan,
            unroll=unroll,
            in_order=in_order,
            **scatter.context(unit),
        )
    merge(
        build,
        scatter,
        "sorted",
        cells=scatter.rows if sparse else None,
        reads={"partials": "Pack"}
        | ({} if in_order else {"entries": "vec2u"})
        | ({} if sparse else {"offsets": "u32"}),
        uniforms={"rows": scatter.rows, "levels": len(levels)},
        fan=fan,
        unroll=unroll,
        in_order=in_order,
    )
