"""Chooses how to scatter. Shapes say nothing of skew, so every strategy must bear any indices."""

from typing import NamedTuple

from ..address import Address, Lookup
from ..builder import Builder
from ..expression import Expression
from .atomic import atomic, fits_workgroup, table_bytes
from .merge import Scatter, merge
from .sorting import sorted_runs

STRATEGIES = ("direct", "last_wins", "workgroup", "atomic", "sorted")

_MOST_RIVALS = 4096
"""The direct strategy compares every pair of rows, so even forcing it has a bound."""


class ScatterTask(NamedTuple):
    lookup: Lookup
    reduction: str
    old: str
    """Where the old values are: "data", "out", or "" for none."""
    deterministic: bool = False
    unique: bool = False

    def with_updates(self, updates: Expression) -> Scatter:
        layout = self.lookup.layout
        return Scatter(layout.rows, layout.slots, layout.width, updates, layout.shape, *self[1:])


def scatter(build: Builder, task: ScatterTask, indices: Expression, updates: Expression) -> str:
    job, address = task.with_updates(updates), Address(*task.lookup, indices)
    if not (job.rows and build.out_bytes):
        build.check(address)
        if job.old != "out":
            build.copy() if job.old else build.clear("out")
        return "empty"

    build.begin(address)
    usable = usable_strategies(build, job)
    name = build.tuning.strategy if build.tuning.strategy in usable else _best(build, job, usable)
    assert name
    if name == "direct":
        rivals = 0 if job.unique else job.rows
        merge(build, job, "rows", cells=job.rows, reads={}, uniforms={"rivals": rivals},
              address=address)  # fmt: skip
    elif name == "sorted":
        sorted_runs(build, job, address, _sparse(build, job, table=False))
    else:
        local = name != "atomic" and fits_workgroup(build, job)
        atomic(build, job, address, _sparse(build, job, table=True), local)
    return name


def usable_strategies(build: Builder, job: Scatter) -> list[str]:
    """The strategies that give the right result."""
    names = ["direct"] if job.old and (job.unique or job.rows <= _MOST_RIVALS) else []
    if not job.accumulator:
        return [*names, "last_wins"]
    # A table counts nothing, and cannot tell an untouched slot from one that reduced to the
    # identity. With no old value, that is harmless only if the identity is 0 or cannot occur.
    knows_empty = job.reduction == "add" or (job.reduction != "mul" and job.number.kind == "f")
    if job.accumulator.words == 1 and job.reduction != "mean" and (job.old or knows_empty):
        names += ["workgroup", "atomic"] if fits_workgroup(build, job) else ["atomic"]
    return [*names, "sorted"]


def _best(build: Builder, job: Scatter, usable: list[str]) -> str:
    tuning = build.tuning
    if "direct" in usable:
        # Finding winners spares their share of the copy, which pays for many wide rows.
        spares_copy = (
            not job.accumulator
            and job.old != "out"
            and job.row_bytes >= 64
            and job.rows * tuning.winners_ratio >= job.slots
        )
        if job.rows <= tuning.few_rows or (job.unique and not spares_copy):
            return "direct"
    if not job.accumulator:
        return "last_wins"
    if "workgroup" in usable:
        return "workgroup"
    wide = job.row_numbers >= tuning.sort_width
    many = job.rows * job.row_numbers >= tuning.sort_elements
    fits = table_bytes(job, _sparse(build, job, table=True)) <= build.limits.buffer_bytes
    return "atomic" if "atomic" in usable and fits and not (wide and many) else "sorted"


def _sparse(build: Builder, job: Scatter, table: bool) -> bool:
    """Whether to keep a cell for each update instead of one for each slot."""
    if not job.old:
        return False
    if build.tuning.sparse is not None:
        return build.tuning.sparse
    dense_bytes = table_bytes(job, sparse=False) if table else 4 * (job.slots + 1)
    ratio = build.tuning.table_ratio if table else build.tuning.sort_ratio
    too_big = dense_bytes > build.limits.buffer_bytes and 2 * job.rows < job.slots
    return too_big or job.slots > ratio * job.rows
