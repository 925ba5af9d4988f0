"""Every tunable, in one place."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Tuning:
    strategy: str | None = None
    sparse: bool | None = None
    gather_items: int = 2
    point_items: int = 4
    copy_items: int = 1
    merge_items: int = 2
    stripes: int = 16
    far_accesses: int = 1 << 20
    far_bytes: int = 48 << 20
    sweep_window: int = 32 << 20
    most_sweeps: int = 6
    accumulate_span: int = 1024
    accumulate_groups: int = 16384
    local_groups: int = 256
    cache_entries: int = 1024
    local_entries: int = 4096
    few_rows: int = 32
    sparse_ratio: int = 8
    sort_width: int = 8
    sort_elements: int = 1 << 21
    sort_span: int = 1024
    sort_spans: int = 1024
    fan: int = 32
    unroll: int = 8
    pack_words: int = 16


@dataclass(frozen=True)
class BridgeTuning:
    pool_bytes: int = 1 << 30
    staging_bytes: int = 256 << 20
    upload_chunk: int = 4 << 20
    download_chunk: int = 4 << 20
    download_window: int = 4
    batch_calls: int = 128


current = Tuning()
bridge = BridgeTuning()


@contextmanager
def override(**changes: Any) -> Iterator[None]:
    """Plans the calls inside the block with other values: for tests and for tuning."""
    global current
    previous, current = current, replace(current, **changes)
    try:
        yield
    finally:
        current = previous
