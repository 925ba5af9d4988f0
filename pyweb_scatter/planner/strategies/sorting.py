"""The strategy that sorts rows by slot and then reduces each run, and the parts of it."""

from typing import Any, NamedTuple

from ..address import Address
from ..builder import Builder, ceil_div
from ..expression import Expression
from ..formula import formula, is_costly
from ..render import WORKGROUP
from .merge import Problem, merge

PREFIX_BYTES = 4 * (WORKGROUP + 16)
"""The workgroup memory of lib/prefix."""
_ENOUGH_SPANS = 128
"""This many workgroups keep a large GPU busy."""
_LEAST_ITEMS = 4
"""The fewest that are worth a lane."""
_COUNTED_ITEMS = 8
"""The loads that a lane of sort/count has in flight."""
_TEAMS = WORKGROUP // 16
"""See sort/place."""


class Round(NamedTuple):
    """The uniforms of one round of a radix sort: see sort/digits."""

    rows: int
    span: int
    spans: int
    items: int
    """A lane's share of a tile. A span is a whole number of tiles."""
    digits: int
    shift: int
    bits: int
    keeps_all: bool = False


def first_round(
    build: Builder, rows: int, digits: int, *, lanes: int, most_items: int, most_spans: int
) -> Round:
    """Shares out the rows, and makes room for the counts."""
    # Tiles shrink where there are too few rows to keep the GPU busy.
    items = min(max(ceil_div(rows, _ENOUGH_SPANS * lanes), _LEAST_ITEMS), most_items)
    span = ceil_div(rows, most_spans * items * lanes) * items * lanes
    spans = ceil_div(rows, span)
    build.scratch("counts", 4 * (spans + 1) * digits)
    return Round(rows, span, spans, items, digits, shift=0, bits=(digits - 1).bit_length())


def count_digits(
    build: Builder, round_: Round, radix: int, key: str, costly: bool, into: str = "", **rest: Any
) -> None:
    """The two passes before rows can move. With `into`, it writes the entries (key, row) there.

    `key` is WGSL for the key of `row`.
    """
    uniforms = round_._asdict()
    if into:
        rest["buffers"] = {"entries": into}
    build.dispatch(
        "sort/entries" if into else "sort/count",
        round_.spans * rest.get("workgroup", WORKGROUP),
        writes={"counts": "u32"} | ({"entries": "vec2u"} if into else {}),
        uniforms=uniforms,
        radix=radix,
        key=key,
        items=1 if costly else _COUNTED_ITEMS,
        records=bool(into),
        **rest,
    )
    team = min(1 << (round_.spans // _LEAST_ITEMS).bit_length(), WORKGROUP)
    build.dispatch(
        "sort/scan",
        round_.digits * team,
        writes={"counts": "u32"},
        uniforms=uniforms | {"team": team},
    )


def sorted_runs(build: Builder, problem: Problem, address: Address, sparse: bool) -> None:
    build.scratch("entries", 8 * problem.rows)
    sort_by_slot(build, address, "entries")
    if not sparse:
        build.scratch("offsets", 4 * (problem.slots + 1))
        find_offsets(build, problem.rows, problem.slots, "offsets")
    reduce_runs(build, problem, sparse)


def sort_by_slot(build: Builder, address: Address, into: str) -> None:
    """Writes the entries, (slot, row), in order of slot and, within a slot, of row."""
    key_bits = max((address.layout.slots - 1).bit_length(), 1)
    _sort(
        build,
        address.layout.rows,
        key_bits,
        into,
        "slot_of(row)",
        address=address,
        costly=is_costly(address.indices),
    )


def sort_by_key(build: Builder, key_bits: int, keys: Expression) -> str:
    """The strategy of a stable sort. It gives the entries (key, row) of one-word keys."""
    formulas = [formula("key_of", keys)]
    _sort(
        build,
        keys.form.size,
        key_bits,
        "out",
        "key_of(row)",
        formulas=formulas,
        costly=is_costly(keys),
    )
    return "sort"


def _sort(build: Builder, rows: int, key_bits: int, into: str, key: str, **keys: Any) -> None:
    if not rows:
        return
    # sort/place needs a word for each team and digit, and then two for each entry of its tile.
    words = (build.limits.workgroup_bytes - PREFIX_BYTES) // 4 - WORKGROUP
    most_bits = min(words // _TEAMS, WORKGROUP).bit_length() - 1
    items = max(min(build.tuning.sort_span, words // 2) // WORKGROUP, 1)
    rounds = ceil_div(key_bits, most_bits)
    bits = ceil_div(key_bits, rounds)
    radix = 1 << most_bits
    first = first_round(
        build,
        rows,
        1 << bits,
        lanes=WORKGROUP,
        most_items=items,
        most_spans=build.tuning.sort_spans,
    )
    build.scratch("spare", 8 * rows)

    source, target = ("spare", into) if rounds % 2 else (into, "spare")
    for shift in range(0, bits * rounds, bits):
        round_ = first._replace(shift=shift, keeps_all="address" not in keys)
        reads, buffers = {"entries": "vec2u"}, {"entries": source, "placed": target}
        if shift:
            count_digits(
                build, round_, radix, "entries[row].x", costly=False, reads=reads, buffers=buffers
            )
        else:
            count_digits(build, round_, radix, key, into=source, **keys)
        build.dispatch(
            "sort/place",
            round_.spans * WORKGROUP,
            reads=reads | {"counts": "u32"},
            writes={"placed": "vec2u"},
            buffers=buffers,
            uniforms=round_._asdict(),
            radix=radix,
            items=items,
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


def _loads_ahead(build: Builder, problem: Problem) -> int:
    if (problem.accumulator and problem.accumulator.words > 1) or is_costly(problem.updates):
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
