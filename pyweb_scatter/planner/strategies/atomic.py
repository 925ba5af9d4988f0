"""Strategies that gather updates in one table of one-word accumulators, through atomics."""

from ..address import Address
from ..builder import Builder, ceil_div
from ..formula import is_costly
from ..render import WORKGROUP
from .merge import Problem, merge

_PAGE_BYTES = 4096
"""See scatter/stripes."""


def _places(problem: Problem, sparse: bool) -> int:
    """The slots that the table has room for. A sparse one is a hash table, at most half full."""
    return 2 * problem.rows if sparse else problem.slots


def table_bytes(problem: Problem, sparse: bool) -> int:
    return 4 * _places(problem, sparse) * problem.row_cells


def through_atomics(build: Builder, problem: Problem, address: Address, sparse: bool) -> None:
    """With no reduction the table holds each slot's last row; with one, its reduced updates.

    `sparse` hashes slots into a table that grows with the updates, not with `data`.
    """
    tuning = build.tuning
    places = _places(problem, sparse)
    stripe_bytes = tuning.stripes * _PAGE_BYTES
    build.scratch("table", ceil_div(table_bytes(problem, sparse), stripe_bytes) * stripe_bytes)
    build.clear("table")
    keys = {"keys": "u32"} if sparse else {}
    if sparse:
        build.scratch("keys", 4 * places)
        build.clear("keys")
        build.dispatch(
            "scatter/claim",
            problem.rows,
            writes={"keys": "atomic<u32>"},
            uniforms={"rows": problem.rows, "places": places},
            address=address,
            sparse=True,
        )

    count = problem.terms
    least_span = tuning.accumulate_span
    span = ceil_div(count, tuning.accumulate_groups * least_span) * least_span
    build.dispatch(
        "scatter/accumulate",
        ceil_div(count, span) * WORKGROUP,
        reads=keys,
        writes={"table": "atomic<u32>"},
        uniforms={
            "count": count,
            "span": span,
            "width": problem.row_cells,
            "places": places,
            "stripes": tuning.stripes,
        },
        address=address,
        formulas=[problem.update_at(problem.number_bytes)] if problem.accumulator else [],
        cache=min(tuning.cache_entries, build.limits.workgroup_bytes // 8),
        sparse=sparse,
        costly=is_costly(address.indices) or is_costly(problem.updates),
        **problem.context(problem.number_bytes),
    )
    merge(
        build,
        problem,
        "table" if problem.accumulator else "winners",
        places=places if sparse else None,
        reads=keys | {"table": "Pack" if problem.accumulator else "u32"},
        uniforms={"stripes": tuning.stripes},
    )
