"""The passes of a stable radix sort, which sorts and scatters share."""

from typing import Any, NamedTuple

from ..builder import Builder, ceil_div
from ..render import WORKGROUP

PREFIX_BYTES = 4 * (WORKGROUP + 16)
"""The workgroup memory of lib/prefix."""
_ENOUGH_SPANS = 128
"""This many workgroups keep a large GPU busy."""
_LEAST_ITEMS = 4
"""The fewest that are worth a lane."""
_MOST_TILES = 16
"""In a span, so that no invocation's work grows with the input."""
_COUNTED_ITEMS = 8
"""The loads that a lane of sort/count has in flight."""
_PORTABLE_TEAM = 16
"""See sort/place."""


class Round(NamedTuple):
    """The uniforms of one round: see sort/digits."""

    lines: int
    rows: int
    span: int
    spans: int
    items: int
    """A lane's share of a tile. A span is a whole number of tiles."""
    digits: int
    shift: int
    mask: int
    """The key's bits that count, once it is shifted."""


class Source(NamedTuple):
    """Where entries come from."""

    wgsl: str
    """For the entry of `row` of `line`."""
    costly: bool
    needs: dict[str, Any]
    """The arguments of `Builder.dispatch` that give it its formulas."""


def first_round(
    build: Builder, lines: int, rows: int, digits: int, *, lanes: int, most_items: int, spans: int
) -> Round:
    """Shares out the rows among about that many `spans`, and makes room for the counts."""
    # Tiles shrink where there are too few rows to keep the GPU busy.
    items = ceil_div(lines * rows, _ENOUGH_SPANS * lanes)
    items = min(max(items, _LEAST_ITEMS), most_items, ceil_div(rows, lanes))
    tiles = min(ceil_div(rows, ceil_div(spans, lines) * items * lanes), _MOST_TILES)
    span = tiles * items * lanes
    spans = ceil_div(rows, span)
    build.scratch("counts", 4 * lines * digits * (spans + 1))
    return Round(lines, rows, span, spans, items, digits, shift=0, mask=digits - 1)


def count_digits(
    build: Builder, round_: Round, source: Source, into: str = "", **context: Any
) -> None:
    """The two passes before rows can move. With `into`, it writes the entries there."""
    uniforms = round_._asdict()
    if into:
        context["buffers"] = {"entries": into}
    build.dispatch(
        "sort/entries" if into else "sort/count",
        round_.lines * round_.spans * context.get("workgroup", WORKGROUP),
        writes={"counts": "u32"} | ({"entries": "Entry"} if into else {}),
        uniforms=uniforms,
        source=source.wgsl,
        items=1 if source.costly else _COUNTED_ITEMS,
        records=bool(into),
        **source.needs,
        **context,
    )
    team = min(1 << (round_.spans // _LEAST_ITEMS).bit_length(), WORKGROUP)
    build.dispatch(
        "sort/scan",
        round_.lines * round_.digits * team,
        writes={"counts": "u32"},
        uniforms=uniforms | {"team": team},
    )


def radix_sort(
    build: Builder,
    shape: tuple[int, int],
    key_bits: int,
    sources: list[Source] | str,
    into: str,
    *,
    entry_words: int = 2,
    key: str = "entry.x",
    drops: bool = False,
) -> None:
    """Sorts each line of entries, of which there are `shape`, by the low bits of their `key`.

    The first of `sources` makes the entries. A second makes them anew for the key's high word.
    In their place may be the name of a buffer that holds the entries already.
    """
    lines, rows = shape
    if not lines * rows:
        return
    subgroups = build.limits.subgroups
    subgroups *= build.tuning.least_subgroup <= subgroups <= 32
    team = subgroups or _PORTABLE_TEAM
    # sort/place needs a word for each team and digit, and then room for the entries of its tile.
    words = (build.limits.workgroup_bytes - PREFIX_BYTES - 16) // 4 - WORKGROUP
    most_bits = min(words * team // WORKGROUP, WORKGROUP).bit_length() - 1
    items = max(min(build.tuning.sort_words, words) // (entry_words * WORKGROUP), 1)
    low_bits = min(max(key_bits, 1), 32)
    bits = ceil_div(low_bits, ceil_div(low_bits, most_bits))
    shifts = [*range(0, low_bits, bits), *range(32, key_bits, bits)]
    first = first_round(
        build, *shape, 1 << bits, lanes=WORKGROUP, most_items=items, spans=build.tuning.sort_spans
    )
    build.scratch("spare", 4 * entry_words * lines * rows)

    context: dict[str, Any] = {"radix": 1 << most_bits, "entry_words": entry_words}
    context |= {"key": key, "drops": drops}
    makers = {} if isinstance(sources, str) else dict(zip((0, 32), sources, strict=False))
    held, target = ("spare", into) if len(shifts) % 2 else (into, "spare")
    for shift in shifts:
        round_ = first._replace(shift=shift)
        given = sources if isinstance(sources, str) and not shift else held
        reads, buffers = {"entries": "Entry"}, {"entries": given, "placed": target}
        if shift in makers:
            count_digits(build, round_, makers[shift], into=held, **context)
        else:
            stored = Source("entries[line * p.rows + row]", False, {"reads": reads})
            count_digits(build, round_, stored, buffers=buffers, **context)
        build.dispatch(
            "sort/place",
            lines * round_.spans * WORKGROUP,
            reads=reads | {"counts": "u32"},
            writes={"placed": "Entry"},
            buffers=buffers,
            uniforms=round_._asdict(),
            items=items,
            team=team,
            subgroups=subgroups,
            **context,
        )
        held, target = target, held
