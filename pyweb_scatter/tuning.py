"""Every tunable, with the measurement that set it.

Times are microseconds a call in Chromium 156 on an H100, or where marked on an H200, with one
value changed by `override`. Compare them only within one entry. Names are the benchmark's
workloads; other shapes are float32 adds.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Tuning:
    strategy: str | None = None
    """Forces a scatter strategy wherever it gives the right result."""
    sparse: bool | None = None
    """Forces a cell for each update (True) or for each slot (False)."""

    few_rows: int = 32
    """Up to this many rows go direct.
    Direct / atomic, 64 wide: 32 rows -> 15 / 29, 512 -> 103 / 23."""
    table_ratio: int = 32
    """Past this many slots a row, a table is sparse.
    Sparse / dense, 8M points in place: 16 -> 102 / 96, 32 -> 72 / 83; out of place 99 / 80."""
    sort_ratio: int = 3
    """The same for sorted runs. Sparse / dense, [512k, 64]: 4 -> 248 / 317, 32 -> 180 / 256."""
    winners_ratio: int = 8
    """Up to this many slots a row, even unique wide rows take `last_wins`. Not tuned."""
    sort_width: int = 4
    """Rows this wide are sorted.
    Sorted / atomic, 8M elements: 2 wide -> 581 / 406, 4 -> 255 / 352, 16 -> 102 / 338."""
    sort_elements: int = 1 << 20
    """And only from this many elements.
    Sorted / atomic, 64 wide: 512k -> 64 / 53, 1M -> 52 / 73, 4M -> 57 / 178."""

    gather_items: int = 2
    """16-byte units an invocation. gather_batched: 1 -> 51, 2 -> 49, 4 -> 49."""
    point_items: int = 4
    """Smaller units an invocation. gather_elements_axis1, H200: 1 -> 119, 4 -> 78, 8 -> 70."""
    merge_items: int = 2
    """16-byte units an invocation, with winners. put_rows_unique, H200: 1 -> 92, 2 -> 86."""
    copy_items: int = 1
    """16-byte units an invocation. Copying 64 MiB: 1 -> 57, 2 -> 57."""

    stripes: int = 16
    """Pages that lib/stripes spreads neighbours over.
    add_points/zipf: 1 -> 1674, 16 -> 383, 64 -> 392."""
    accumulate_span: int = 1024
    """Updates a workgroup, a multiple of 1024.
    add_points: 1024 -> 170, 2048 -> 179, 4096 -> 202."""
    accumulate_groups: int = 16384
    """Spans grow past this many. A bound, not tuned: each workgroup visits a hot slot once."""
    cache_entries: int = 1024
    """A workgroup's cache of hot slots.
    add_points / its zipf: 1024 -> 171 / 383, 2048 -> 232 / 564."""
    local_entries: int = 4096
    """The largest table kept whole in a workgroup: the 16 KiB that every device has."""
    local_groups: int = 256
    """Workgroups with such a table. add_hist1024: 64 -> 80, 128 -> 61, 256 -> 55, 512 -> 84."""

    far_accesses: int = 1 << 20
    """Fewer random accesses are not swept. A bound, not tuned: they reuse little of a window."""
    far_bytes: int = 48 << 20
    """Sweep what outgrows the 50 MB cache. Swept / not: gather_points 100 / 110."""
    sweep_window: int = 32 << 20
    """put_points_dup/x10: 16 MiB -> 3867, 32 -> 2975, 64 -> 3355, unswept -> 3967."""
    most_sweeps: int = 6
    """Each sweep reads all the indices. gather_points/x10: 7 sweeps -> 2163, none -> 1586."""

    sort_span: int = 1024
    """Entries a workgroup.
    add_rows_uniform: 1024 -> 160, 2048 -> 178; on the H200 2048 is 8% faster."""
    sort_spans: int = 1024
    """Spans grow past this many. A bound, not tuned: it keeps the counts within 1 MiB."""
    fan: int = 32
    """Entries to a partial result.
    add_rows_uniform / skew, H200: 32 -> 142 / 143, 64 -> 129 / 166."""
    unroll: int = 8
    """Loads in flight while summing a run. add_rows_skew: 4 -> 158, 8 -> 153."""
    pack_words: int = 16
    """Words of accumulators an invocation. add_rows_f64 at half size: 16 -> 269, 24 -> 283."""


current = Tuning()


@contextmanager
def override(**changes: Any) -> Iterator[None]:
    """Plans the calls inside the block with other values: for tests and for tuning."""
    global current
    previous, current = current, replace(current, **changes)
    try:
        yield
    finally:
        current = previous
