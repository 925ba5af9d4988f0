"""Strategies that gather updates in a table of one-word accumulators, through atomics."""

from ..address import Address
from ..builder import Builder, Randomness, ceil_div
from ..render import WORKGROUP
from .merge import Scatter, merge

_PAGE_BYTES = 4096
"""See lib/stripes."""


def _cells(scatter: Scatter, sparse: bool) -> int:
    """A sparse table is a hash table, kept at most half full."""
    return 2 * scatter.rows if sparse else scatter.slots


def table_bytes(scatter: Scatter, sparse: bool) -> int:
    return 4 * _cells(scatter, sparse) * (scatter.row_numbers if scatter.accumulator else 1)


def fits_workgroup(build: Builder, scatter: Scatter) -> bool:
    return table_bytes(scatter, sparse=False) <= 4 * build.tuning.local_entries


def atomic(build: Builder, scatter: Scatter, address: Address, sparse: bool, local: bool) -> None:
    """With no reduction the table holds each slot's last row; with one, its reduced updates.

    `sparse` hashes slots into a table that grows with the updates, not with `data`.
    `local` gives each workgroup a whole copy of the table instead of a cache of it.
    """
    tuning = build.tuning
    accumulator = scatter.accumulator
    cells = _cells(scatter, sparse)
    stripe_bytes = tuning.stripes * _PAGE_BYTES
    tables = {"table": ceil_div(table_bytes(scatter, sparse), stripe_bytes) * stripe_bytes}
    tables |= {"keys": 4 * cells} if sparse else {}
    for name, nbytes in tables.items():
        build.scratch(name, nbytes)
        build.clear(name)

    width = scatter.row_numbers if accumulator else 1
    count = scatter.rows * width
    reach = address.layout.index_span
    most_groups = tuning.local_groups if local else tuning.accumulate_groups
    span = ceil_div(count, most_groups * tuning.accumulate_span) * tuning.accumulate_span
    unit = scatter.number.bits // 8 if accumulator else 4
    build.dispatch(
        "scatter/accumulate",
        ceil_div(count, span) * WORKGROUP,
        formulas=[scatter.update_at(unit)] if accumulator else [],
        writes=dict.fromkeys(tables, "atomic<u32>"),
        uniforms={
            "count": count,
            "span": span,
            "width": width,
            "cells": cells,
            "stripes": tuning.stripes,
        },
        address=address,
        unit=unit,
        random=None if sparse else Randomness(count, cells * width, 4, reach * width),
        cache=tuning.local_entries if local else tuning.cache_entries,
        local=local,
        sparse=sparse,
        atomic=accumulator.atomic if accumulator else "atomicMax",
        **scatter.context(unit),
    )
    # Winners are fetched from all over the updates.
    winners = Randomness(cells, count, scatter.row_bytes, count * reach // scatter.slots)
    merge(
        build,
        scatter,
        "table" if accumulator else "winners",
        cells=cells if sparse else None,
        reads=dict.fromkeys(tables, "u32") | ({"table": "Pack"} if accumulator else {}),
        uniforms={"stripes": tuning.stripes},
        random=None if accumulator else winners,
    )
