"""Strategies that reduce in tables in workgroup memory. shaders/scatter/shares has the terms."""

from typing import Any, NamedTuple

from ..address import Address
from ..builder import Builder, ceil_div, power_of_two_within, unit_of
from ..formula import Formula, is_costly
from .merge import Problem
from .radix import PREFIX_BYTES, Source, count_digits, first_round

_ALIGNMENT = 4
"""Buckets and windows start at multiples of this many cells, the most that share a unit."""
_CROWD = 2
"""A bucket is crowded if it has rows for more than this many helpers."""
_TABLE_STEP = 4096
"""Tables have a multiple of this many words, so that few kernels are compiled."""
_WANTED_COPIES = 8
"""A single table that takes exchanges gets room for this many copies: see scatter/table."""
_LEAST_BUCKET_TERMS = 2048
"""A software adapter takes long over a workgroup, however little it has to do."""
_MOST_LANE_TERMS = 512
"""Past this many terms a lane, there are more helpers: drivers cut long loops short."""
_RADIX_STEP = 1024
"""A partition is compiled for a multiple of this many buckets, so that most share one kernel."""


class Buckets(NamedTuple):
    """How the slots are cut up."""

    number: int
    slots: int
    """In one bucket. In a partition, that is a power of two or three times one."""
    cells: int
    windows: int
    """To a bucket."""
    part: int
    """The rows for which there is one helper."""

    def helpers(self, rows: int) -> int:
        return ceil_div(rows, self.part) if rows > _CROWD * self.part else 0

    @property
    def window_cells(self) -> int:
        return ceil_div(self.cells, self.windows * _ALIGNMENT) * _ALIGNMENT


def has_cells(problem: Problem) -> bool:
    """Whether a table can hold the problem's accumulators."""
    if problem.accumulator:
        return bool(problem.accumulator.cell_kind)
    return problem.row_bytes in (4, 8, 16) and problem.width == problem.longest_run


def one_bucket(build: Builder, problem: Problem) -> Buckets:
    return _buckets(build, problem, problem.slots, build.tuning.local_groups)


def many_buckets(build: Builder, problem: Problem) -> Buckets:
    """Enough to keep the GPU busy, and more where that saves windows."""
    tuning = build.tuning
    most = min(tuning.most_buckets, build.limits.workgroup_bytes // 16)

    def slots_for(count: int) -> int:
        return 1 << (max(ceil_div(problem.slots, count), _ALIGNMENT) - 1).bit_length()

    room = _capacity(problem, _most_table_words(build)) // problem.row_cells
    sizes = (factor * _ALIGNMENT << k for k in range(room.bit_length()) for factor in (1, 3))
    fitting = max((size for size in sizes if size <= room), default=_ALIGNMENT)
    # Each workgroup has costs of its own, which few terms do not make up for.
    few_terms = problem.terms < 2 * tuning.helper_terms * tuning.buckets
    wanted = ceil_div(tuning.buckets, 2) if few_terms else tuning.buckets
    wanted = min(wanted, ceil_div(problem.terms, _LEAST_BUCKET_TERMS))
    slots = min(slots_for(wanted), fitting)
    if slots * most < problem.slots:
        # Once there are windows anyway, some more cost less than the shortest runs of stores.
        slots = slots_for(min(ceil_div(tuning.most_buckets, 2 if problem.accumulator else 3), most))
    return _buckets(build, problem, slots, wanted)


def _buckets(build: Builder, problem: Problem, slots: int, most_helpers: int) -> Buckets:
    """Buckets of that many slots."""
    cells = slots * problem.row_cells
    windows = ceil_div(cells, _capacity(problem, _most_table_words(build)))
    # A helper's rows must be worth a workgroup, and outweigh the tables that it leaves behind.
    least_terms = max(build.tuning.helper_terms, cells * problem.cell_words // 2)
    terms = min(ceil_div(problem.terms, most_helpers), _MOST_LANE_TERMS * _most_lanes(build))
    part = ceil_div(max(terms, least_terms), problem.row_cells)
    return Buckets(ceil_div(problem.slots, slots), slots, cells, windows, part)


def fits(build: Builder, problem: Problem, buckets: Buckets, partition: bool) -> bool:
    """Whether the device has room for the scratch buffers."""
    entries = _entry_bytes(problem) * problem.rows if partition else 0
    return max(entries, _partials_bytes(problem, buckets)) <= build.limits.buffer_bytes


def in_workgroups(build: Builder, problem: Problem, address: Address) -> None:
    """Every workgroup has a table for all the slots, and takes its share of the rows."""
    _reduce(build, problem, one_bucket(build, problem), address)


def partitioned(build: Builder, problem: Problem, address: Address) -> None:
    """Moves the rows into buckets of neighbouring slots, each small enough for a table or a few."""
    tuning, buckets = build.tuning, many_buckets(build, problem)
    radix = ceil_div(buckets.number, _RADIX_STEP) * _RADIX_STEP
    lanes, entry_bytes = _most_lanes(build), _entry_bytes(problem)
    items = power_of_two_within(4 * tuning.tile_words // entry_bytes)
    room = (build.limits.workgroup_bytes - 4 * radix - PREFIX_BYTES - 16) // entry_bytes
    round_ = first_round(
        build,
        1,
        problem.rows,
        buckets.number,
        lanes=lanes,
        most_items=items,
        spans=tuning.partition_spans,
    )
    shift = (buckets.slots & -buckets.slots).bit_length() - 1
    round_ = round_._replace(shift=shift, mask=2**32 - 1)
    shared: dict[str, Any] = {"workgroup": lanes, "radix": radix, "divisor": buckets.slots >> shift}
    carried = _carried_words(problem)

    build.scratch("entries", entry_bytes * problem.rows)
    build.scratch("ranges", 8 * (buckets.number + 1))
    slots = Source("slot_of(row)", is_costly(address.indices), {"address": address})
    count_digits(build, round_, slots, entry_words=1, key="entry", drops=True, **shared)
    build.dispatch(
        "scatter/partition",
        round_.spans * lanes,
        reads={"counts": "u32"},
        writes={"entries": "Entry", "ranges": "vec2u"},
        uniforms=round_._asdict(),
        formulas=[_updates(problem)] if carried else [],
        address=address,
        items=items,
        stage=min(room // lanes, items) * lanes or room,
        costly=is_costly(address.indices) or bool(carried and is_costly(problem.updates)),
        carried_words=carried,
        **shared,
    )
    _reduce(build, problem, buckets, None)


def _reduce(build: Builder, problem: Problem, buckets: Buckets, address: Address | None) -> None:
    """Takes the rows through `address` or, without one, from the buffer "entries"."""
    accumulator = problem.accumulator
    helpers = buckets.helpers(problem.rows)
    owners = 0 if address and helpers else buckets.number
    carried = 0 if address else _carried_words(problem)
    build.scratch("partials", _partials_bytes(problem, buckets))

    reads = {} if address else {"entries": "Entry", "ranges": "vec2u"}
    reads |= {"data": "Unit"} if problem.old == "data" else {}
    unit, lanes = _result_unit(build, problem), _most_lanes(build)
    items = ceil_div(build.tuning.table_items, 2 if problem.cell_words > 2 else 1)
    costly = (address and is_costly(address.indices)) or (
        not carried and is_costly(problem.updates)
    )
    common: dict[str, Any] = problem.context(problem.number_bytes) | {
        "uniforms": {
            "rows": problem.rows,
            "width": problem.row_cells,
            "cells": problem.cells,
            "buckets": buckets.number,
            "bucket_slots": buckets.slots,
            "windows": buckets.windows,
            "window_cells": buckets.window_cells,
            "part": buckets.part,
            "crowd": _CROWD * buckets.part,
            "helpers": helpers,
            "most_copies": build.tuning.most_copies,
        },
        "workgroup": lanes,
        "partitioned": not address,
        "carried_words": carried,
        "capacity": _capacity(problem, _table_words(build, problem, buckets)),
        "cell_kind": accumulator.cell_kind if accumulator else "word",
        "announces": bool(accumulator and accumulator.announces),
        "counted": problem.needs_counts,
        "narrow_rows": problem.row_cells == 1,
        "old": problem.old,
        "unit": unit,
        "cells_per_unit": unit // problem.number_bytes if accumulator else 1,
    }
    epilogue = [*filter(None, [build.take_epilogue(unit)])]
    if not owners:
        # Helpers write no result. Kept off the output, their pass can check the indices too.
        build.scratch("nowhere", 16)
    build.dispatch(
        "scatter/reduce",
        (helpers + owners) * buckets.windows * lanes,
        reads=reads,
        writes={"out": "Unit", "partials": "Tally"},
        buffers={} if owners else {"out": "nowhere"},
        address=address,
        formulas=([] if carried else [_updates(problem)]) + (epilogue if owners else []),
        finishes=bool(epilogue and owners),
        merging=False,
        items=1 if costly else items,
        **common,
    )
    build.dispatch(
        "scatter/reduce",
        helpers * buckets.windows * lanes,
        reads=reads | {"partials": "Tally"},
        writes={"out": "Unit"},
        formulas=([] if accumulator else [_updates(problem)]) + epilogue,
        finishes=bool(epilogue),
        merging=True,
        items=1 if problem.cell_words > 2 else items,
        **common,
    )


def _updates(problem: Problem) -> Formula:
    return problem.update_at(problem.number_bytes if problem.accumulator else problem.row_bytes)


def _result_unit(build: Builder, problem: Problem) -> int:
    if not problem.accumulator:
        return problem.row_bytes
    numbers = _ALIGNMENT if problem.accumulator.words == 1 else 1
    return unit_of(ceil_div(build.out_bytes, 4) * 4, max(numbers * problem.number_bytes, 4))


def _carried_words(problem: Problem) -> int:
    """The size of the update that travels in an entry, or 0 where the row's number does."""
    carries = problem.accumulator and problem.row_cells == 1
    return ceil_div(problem.number_bytes, 4) if carries else 0


def _entry_bytes(problem: Problem) -> int:
    return 4 + 4 * max(_carried_words(problem), 1)


def _partials_bytes(problem: Problem, buckets: Buckets) -> int:
    words = problem.cell_words
    words += words % 2 if words > 1 else 0  # WGSL pads a struct that holds a vec2u.
    return (
        4 * words * max(buckets.helpers(problem.rows) * buckets.windows * buckets.window_cells, 1)
    )


def _capacity(problem: Problem, table_words: int) -> int:
    return max(table_words // problem.cell_words // _ALIGNMENT, 1) * _ALIGNMENT


def _most_table_words(build: Builder) -> int:
    return min(build.tuning.local_entries, build.limits.workgroup_bytes // 4)


def _table_words(build: Builder, problem: Problem, buckets: Buckets) -> int:
    words = buckets.window_cells * problem.cell_words
    if buckets.number == 1 and problem.exchanges:
        words *= _WANTED_COPIES
    return min(ceil_div(words, _TABLE_STEP) * _TABLE_STEP, _most_table_words(build))


def _most_lanes(build: Builder) -> int:
    return power_of_two_within(min(build.tuning.table_lanes, build.limits.workgroup_size))
