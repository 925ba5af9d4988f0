"""The strategy that sorts rows by slot and then reduces each run, and the parts of it."""

from ..builder import Address, Builder, ceil_div, mask_of
from ..render import WORKGROUP
from .merge import Scatter, merge

_RADIX_BITS = WORKGROUP.bit_length() - 1


def sorted_runs(build: Builder, scatter: Scatter, address: Address, sparse: bool) -> None:
    build.scratch("entries", 8 * scatter.rows)
    sort(build, address, "entries")
    if not sparse:
        build.scratch("offsets", 4 * (scatter.slots + 1))
        find_offsets(build, scatter.rows, scatter.slots, "offsets")
    reduce_runs(build, scatter, sparse)


def list_entries(build: Builder, address: Address, into: str, paired: bool = False) -> None:
    """Writes (slot, row) for each row."""
    build.dispatch(
        "sort/entries",
        address.layout.rows,
        reads={"sources": "vec2u"} if paired else {},
        writes={"entries": "vec2u"},
        buffers={"entries": into},
        uniforms={"rows": address.layout.rows},
        address=address,
        paired=paired,
    )


def sort(build: Builder, address: Address, into: str, paired: bool = False) -> None:
    """Writes the entries in order of slot and, within a slot, of row."""
    rows = address.layout.rows
    if not rows:
        return
    key_bits = max((address.layout.slots - 1).bit_length(), 1)
    rounds = ceil_div(key_bits, _RADIX_BITS)
    bits = ceil_div(key_bits, rounds)
    span = ceil_div(rows, build.tuning.sort_spans * build.tuning.sort_span) * build.tuning.sort_span
    spans = ceil_div(rows, span)
    build.scratch("spare", 8 * rows)
    build.scratch("counts", 4 * (spans + 1) << bits)

    source, target = ("spare", into) if rounds % 2 else (into, "spare")
    list_entries(build, address, source, paired)
    for shift in range(0, bits * rounds, bits):
        uniforms = {"rows": rows, "span": span, "spans": spans, "shift": shift, "bits": bits}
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


def find_offsets(build: Builder, rows: int, slots: int, into: str) -> None:
    build.dispatch(
        "sort/offsets",
        slots + 1,
        reads={"entries": "vec2u"},
        writes={"offsets": "u32"},
        buffers={"offsets": into},
        uniforms={"rows": rows, "slots": slots},
    )


def reduce_runs(build: Builder, scatter: Scatter, sparse: bool) -> None:
    """Reduces the runs of "entries" into "out". No invocation takes more than 2 * fan a level."""
    assert scatter.accumulator
    fan = build.tuning.fan
    unit = scatter.unit(build, scatter.row_bytes)
    units = scatter.row_bytes // unit
    unroll = build.tuning.unroll if scatter.accumulator.words == 1 else 1
    sizes = [scatter.rows]
    while sizes[-1] > 2 * fan:
        sizes.append(sizes[-1] // fan)
    levels = sizes[1:]
    build.scratch("partials", 4 * scatter.accumulator.words * scatter.row_numbers * sum(levels))

    for level, blocks in enumerate(levels):
        build.dispatch(
            "scatter/partials",
            blocks * units,
            reads={"entries": "vec2u", **scatter.term_reads()},
            writes={"partials": "Pack"},
            uniforms={
                "count": blocks * units,
                "units": units,
                "reach": fan ** (level + 1),
                "base": sum(levels[:level]),
                "base_below": sum(levels[: max(level - 1, 0)]),
                "updates_mask": mask_of(scatter.scalar_updates, unit),
            },
            unit=unit,
            source="sorted",
            fan=fan,
            unroll=unroll,
            **scatter.context(unit),
        )
    merge(
        build,
        scatter,
        "sorted",
        cells=scatter.rows if sparse else None,
        reads={"entries": "vec2u", "partials": "Pack"} | ({} if sparse else {"offsets": "u32"}),
        uniforms={"rows": scatter.rows, "levels": len(levels)},
        fan=fan,
        unroll=unroll,
    )
