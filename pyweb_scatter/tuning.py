"""What chooses among the gather, scatter, sort and product kernels and shapes them.

Each comes with the measurement that set it. Times are of one call in Chromium 156 on an H100, or
where marked on an H200, with one value changed by `override`. Compare them only within one entry.
Names are the benchmark's workloads, and other shapes are float32 adds. docs/strategies.md explains
the terms. js_bridge/settings.py has the sizes of pools, transfers and batches.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any

STRATEGIES = ("direct", "last_wins", "workgroup", "partition", "atomic", "sorted")

_POWERS_OF_TWO = ("stripes", "table_lanes")
_LEAST = {"fan": 2, "table_lanes": 256, "local_entries": 0, "most_sweeps": 0}
_THRESHOLD_ENDINGS = ("_ratio", "_width", "_terms", "_elements", "_rows", "_accesses", "_bytes")
"""Thresholds may be 0. Any other number is at least 1."""


@dataclass(frozen=True, eq=False)
class Tuning:
    strategy: str | None = None
    """Forces one of `STRATEGIES` wherever it gives the right result. `explain` says if it did."""
    sparse: bool | None = None
    """Forces a place for each update (True) or for each slot (False), where there is a choice."""

    # Choosing a strategy.

    few_rows: int = 32
    """Up to this many rows go direct. With 32 rows of 64, direct takes 15 µs and atomic 29; with
    512 rows they take 103 and 23."""
    winners_ratio: int = 8
    """Up to this many slots a row, even unique wide rows take `last_wins`. It is not tuned."""
    partition_terms: int = 1 << 19
    """What could go through atomics is partitioned only from this many terms. Into 2^15 slots,
    2^18 points take 35 µs partitioned and 38 through atomics; 2^20 take 48 and 99."""
    partition_ratio: int = 24
    """A partition's tables may have this many words for each term. At 16, 2^20 points take 129 µs
    against 168 through atomics. At 96, 2^18 float64 take 204 against 85 sorted."""
    partition_width: int = 8
    """Rows up to this wide are partitioned however many they are. Of 2^22 float64, rows of 4 take
    148 µs against 178 sorted, and rows of 8 take 158 against 156."""
    partition_wide_terms: int = 1 << 23
    """Wider rows are, up to this many terms and cells together. 2^17 rows of 32 into 2^16 take
    55 µs against 73 sorted, but add_rows_uniform takes 244 against 125."""
    sort_width: int = 4
    """Of the rest, rows this wide are sorted. Of 2^23 terms, rows of 2 take 581 µs sorted and 406
    through atomics; rows of 4 take 255 and 352."""
    sort_elements: int = 1 << 20
    """And only from this many terms. In rows of 64, 2^19 take 64 µs sorted and 53 through atomics;
    2^20 take 52 and 73."""
    table_ratio: int = 32
    """Past this many slots a row, the table of the atomics is sparse. For 2^23 slots in place, at
    16 a sparse one takes 102 µs and a dense one 96; at 32 they take 72 and 83."""
    sort_ratio: int = 3
    """The same for sorted runs out of place. For 2^19 rows of 64, at 4 a sparse pass takes 248 µs
    and a dense one 317."""

    kept_rows: int = 1 << 16
    """From this many rows, indices that are used again keep their grouping. It is not tuned.
    2^22 skewed float64 into 2^18 slots take 122 µs grouped and 207 not; grouping them takes 207."""
    kept_bytes: int = 128 << 20
    """The largest grouping that is kept: a part of the pool's cap. With 0, none is."""

    # Gathers and copies.

    gather_items: int = 2
    """The 16-byte units of a lane. gather_batched takes 51 µs with 1, and 49 with 2 or 4."""
    point_items: int = 4
    """The smaller units of a lane. On the H200, gather_elements_axis1 takes 119 µs with 1, 78 with
    4 and 70 with 8."""
    merge_items: int = 2
    """The 16-byte units of a lane that fetches winners. On the H200, put_rows_unique takes 92 µs
    with 1 and 86 with 2."""
    copy_items: int = 1
    """The 16-byte units of a lane that copies. 64 MiB take 57 µs with 1 or 2."""
    far_bytes: int = 48 << 20
    """Random accesses over more than this outgrow the 50 MB cache, so a gather is swept and a
    scatter, with its table, partitioned. gather_points takes 91 µs swept and 101 not."""
    far_accesses: int = 1 << 20
    """And only from this many accesses, since fewer reuse little of the cache. It is not tuned."""
    sweep_window: int = 32 << 20
    """The bytes that one sweep covers. gather_elements_axis0 takes 331 µs in two and 388 in one."""
    most_sweeps: int = 6
    """Each sweep reads all the indices. gather_points/x10 takes 2163 µs in 7 and 1586 in one."""

    # Tables in workgroup memory.

    local_entries: int = 12288
    """The most words in a table, if the device has room. add_points/x10 spends 543 µs reducing,
    and 1093 with 7168 words and half the lanes."""
    table_lanes: int = 1024
    """The lanes of a workgroup that partitions or has a table, if the device allows. add_points
    spends 43 µs reducing, and 51 with 512."""
    table_items: int = 4
    """The loads that a lane has in flight; half as many for accumulators of over two words.
    add_hist_f64 takes 82 µs with 1 load, 79 with 2 and 107 with 4."""
    local_groups: int = 128
    """The most workgroups that share the rows of one table. add_hist256 takes 25 µs with 64, 20
    with 128 and 22 with 256."""
    helper_terms: int = 8192
    """The fewest terms that are worth a further workgroup. add_scalar takes 12 µs, and 14 with
    4096."""
    most_copies: int = 32
    """The most copies of a float32 table in one workgroup. add_hist256 takes 23 µs with 8, and 22
    with 32."""
    buckets: int = 256
    """The buckets of a partition, unless their tables would be too large; half as many for few
    terms. mean_points takes 99 µs, and 114 with 512. add_hot_slot takes 49 with 128, and 59
    with 256."""
    most_buckets: int = 3072
    """Past this many, buckets have several windows instead. Deterministic add_points takes 229 µs,
    and 289 with 2048."""
    tile_words: int = 32
    """The most words of entries that a lane of a partition holds. add_points takes 121 µs with 8,
    108 with 16 and 103 with 32."""
    partition_spans: int = 512
    """The most workgroups of a partition. add_points/x10 takes the same with 256 and 1024."""

    # One table, through atomics.

    stripes: int = 16
    """The pages that scatter/stripes spreads neighbours over. 2^22 points with Zipf's law take
    1674 µs with 1, 383 with 16 and 392 with 64."""
    accumulate_span: int = 1024
    """The terms of a workgroup. 2^22 points take 170 µs, 179 with 2048 and 202 with 4096."""
    accumulate_groups: int = 16384
    """Spans grow past this many workgroups, since each visits a hot slot once. It is not tuned."""
    cache_entries: int = 1024
    """The size of a workgroup's cache of hot cells. 2^22 points take 171 µs, and 232 with 2048."""

    # Sorting, and sorted runs.

    sort_words: int = 4096
    """The words of entries that a workgroup sorts at once. With 3072, 2^24 float32 take 720 µs and
    not 740, but the order of 2^22 int32 takes 320 and not 295."""
    sort_spans: int = 2048
    """The most workgroups of a sort. 2^24 float32 take 800 µs with 400, and 775 with 792."""
    short_rows: int = 4096
    """Lines up to this long are sorted in one workgroup, if they fit. The order of 4096 lines of
    4096 takes 670 µs so, and 1010 by radix."""
    least_subgroup: int = 16
    """Subgroups of at least this many lanes rank a sort's digits by voting. With 32, that is up to
    7% faster than through workgroup memory, and it needs half as much of that."""
    fan: int = 32
    """The entries behind a partial result. On the H200, add_rows_uniform and add_rows_skew take 142
    and 143 µs, but 129 and 166 with 64."""
    unroll: int = 8
    """The loads in flight along a long run. add_rows_skew takes 153 µs, and 158 with 4."""
    pack_words: int = 16
    """The words of accumulators in a lane. Half of add_rows_f64 takes 269 µs, and 283 with 24."""

    # Matrix products.

    product_groups: int = 256
    """With fewer tiles than this, the depth is split among workgroups; with fewer than half, tiles
    are small. Matrices of 1024 x 1024 take 65 µs in large tiles and two parts, and 76 in small."""
    product_work: int = 32 << 30
    """A product is cut into launches of as much work as moving this many bytes. That is 7 ms, and
    should leave a laptop's GPU well short of the two seconds that its driver allows."""


current = Tuning()


def override(**changes: Any) -> AbstractContextManager[None]:
    """Plans the calls inside a `with` block with other values: for tests and for tuning.

    Raises:
        TypeError: For a name that `Tuning` lacks, or a value of the wrong type.
        ValueError: For an unknown strategy, or a number that no kernel could work with.
    """
    return _changed({name: _checked(name, value) for name, value in changes.items()})


@contextmanager
def _changed(changes: dict[str, Any]) -> Iterator[None]:
    global current
    previous, current = current, replace(current, **changes)
    try:
        yield
    finally:
        current = previous


def _checked(name: str, value: Any) -> Any:
    names = [field.name for field in fields(Tuning)]
    if name not in names:
        raise TypeError(f"override got {name!r}; expected any of {', '.join(names)}")
    if name == "strategy":
        if value not in (None, *STRATEGIES):
            raise ValueError(f"strategy is {value!r}; expected one of {', '.join(STRATEGIES)}")
        return value
    if name == "sparse":
        if value not in (None, True, False):
            raise TypeError(f"sparse is {value!r}; expected True, False or None")
        return value
    if not isinstance(value, Integral):
        raise TypeError(f"{name} is {value!r}; expected an integer")
    may_be_zero = name.endswith(_THRESHOLD_ENDINGS)
    number, least = int(value), _LEAST.get(name, 0 if may_be_zero else 1)
    if number < least:
        raise ValueError(f"{name} is {number}; expected at least {least}")
    if name in _POWERS_OF_TWO and number.bit_count() != 1:
        raise ValueError(f"{name} is {number}; expected a power of two")
    return number
