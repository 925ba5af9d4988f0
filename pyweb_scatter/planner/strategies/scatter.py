"""Chooses how to scatter. Shapes say nothing of skew, so every strategy must bear any indices."""

from typing import NamedTuple

from ...dtypes import DType
from ...tuning import STRATEGIES, Tuning
from ..address import Address, Lookup
from ..builder import Builder
from ..expression import Expression, load
from ..forms import form_of
from ..formula import is_costly
from ..layout import Layout
from ..plan import Limits
from . import tables
from .atomic import table_bytes, through_atomics
from .merge import Problem, merge, start_result
from .sorting import sorted_runs

__all__ = ["STRATEGIES", "ScatterTask", "grouping_pays", "scatter"]

_MOST_RIVALS = 4096
"""The direct strategy compares every pair of rows, so even forcing it has a bound."""
_MOST_WINDOWS = 16
"""Each window reads all of its bucket's rows, so the same goes for those."""


class ScatterTask(NamedTuple):
    lookup: Lookup
    reduction: str
    old: str
    """Where the old values are: "data", "out", or "" for none."""
    deterministic: bool = False
    unique: bool = False

    def with_updates(self, updates: Expression) -> Problem:
        layout = self.lookup.layout
        return Problem(layout.rows, layout.slots, layout.width, updates, layout.shape, *self[1:])


def scatter(build: Builder, task: ScatterTask, indices: Expression, updates: Expression) -> str:
    problem, address = task.with_updates(updates), Address(*task.lookup, indices)
    if not (problem.rows and build.out_bytes):
        build.check(address)
        start_result(build, problem)
        return "empty"

    usable = usable_strategies(build, problem)
    forced = build.tuning.strategy
    name = forced if forced in usable else _best(build, problem, usable, address.layout)
    build.begin(address, simple=name == "direct")
    if name == "direct":
        uniforms = {"rivals": 0 if problem.unique else problem.rows}
        merge(
            build,
            problem,
            "rows",
            places=problem.rows,
            reads={},
            uniforms=uniforms,
            address=address,
        )
    elif name == "workgroup":
        tables.in_workgroups(build, problem, address)
    elif name == "partition":
        tables.partitioned(build, problem, address)
    elif name == "sorted":
        sorted_runs(build, problem, address, _sparse(build, problem, table=False))
    else:
        through_atomics(build, problem, address, _sparse(build, problem, table=True))
    return name


def grouping_pays(task: ScatterTask, dtype: DType, limits: Limits, tuning: Tuning) -> bool:
    """Whether the scatter would be faster if its rows were grouped by slot already."""
    layout = task.lookup.layout
    is_simple = not layout.window and (len(layout.axes) == 1 or not task.lookup.strict)
    fits = max(8 * layout.rows, 4 * layout.slots) <= min(tuning.kept_bytes, limits.buffer_bytes - 4)
    if tuning.strategy or layout.rows < tuning.kept_rows or not (is_simple and fits):
        return False
    problem = task.with_updates(load("updates", form_of(dtype, layout.shape)))
    build = Builder(limits, tuning, {}, guarded=False)
    if not (problem.accumulator and problem.terms) or _sparse(build, problem, table=False):
        return False
    name = _best(build, problem, usable_strategies(build, problem), layout)
    if name != "partition":
        return name == "sorted"
    # A grouping fetches the updates in random order, which is slow once they outgrow the cache.
    return not problem.accumulator.atomic and problem.rows * problem.row_bytes <= tuning.far_bytes


def usable_strategies(build: Builder, problem: Problem) -> list[str]:
    """The strategies that give the right result."""
    accumulator = problem.accumulator

    def has_room(partition: bool) -> bool:
        buckets = (tables.many_buckets if partition else tables.one_bucket)(build, problem)
        return buckets.windows <= _MOST_WINDOWS and tables.fits(build, problem, buckets, partition)

    has_cells = tables.has_cells(problem)
    usable = {
        "direct": problem.old and (problem.unique or problem.rows <= _MOST_RIVALS),
        "last_wins": not accumulator,
        "workgroup": has_cells and accumulator and has_room(partition=False),
        "partition": has_cells and has_room(partition=True),
        "atomic": accumulator and accumulator.words == 1 and not problem.needs_counts,
        "sorted": accumulator,
    }
    return [name for name in STRATEGIES if usable[name]]


def _best(build: Builder, problem: Problem, usable: list[str], layout: Layout) -> str:
    tuning = build.tuning
    if "direct" in usable:
        # Finding winners spares their share of the copy, which pays for many wide rows.
        spares_copy = (
            not problem.accumulator
            and problem.old != "out"
            and problem.row_bytes >= 64
            and problem.rows * tuning.winners_ratio >= problem.slots
        )
        if problem.rows <= tuning.few_rows or (problem.unique and not spares_copy):
            return "direct"
    if "workgroup" in usable and _small_table(build, problem, "atomic" in usable):
        return "workgroup"
    if "partition" in usable and _partition_pays(build, problem, layout, "atomic" in usable):
        return "partition"
    if not problem.accumulator:
        return "last_wins"
    wide = problem.row_cells >= tuning.sort_width
    many = problem.terms >= tuning.sort_elements
    fits = table_bytes(problem, _sparse(build, problem, table=True)) <= build.limits.buffer_bytes
    return "atomic" if "atomic" in usable and fits and not (wide and many) else "sorted"


def _small_table(build: Builder, problem: Problem, has_atomics: bool) -> bool:
    """Each window goes through all the rows, which pays only for a few windows."""
    if problem.terms >= build.tuning.partition_terms:
        most = 1 if is_costly(problem.updates) else 3 if problem.cell_words == 1 else 2
    elif has_atomics:
        most = 1
    else:  # Any other strategy takes at least four passes.
        most = 4 if problem.terms <= 4 * build.tuning.helper_terms else 2
    return tables.one_bucket(build, problem).windows <= most


def _partition_pays(build: Builder, problem: Problem, layout: Layout, has_atomics: bool) -> bool:
    tuning = build.tuning
    if problem.cells * problem.cell_words > tuning.partition_ratio * problem.terms:
        return False
    # Sorted runs add wide rows faster, but take more passes to start.
    small = has_atomics and problem.terms + problem.cells <= tuning.partition_wide_terms
    if problem.row_cells > tuning.partition_width and not small:
        return False
    if problem.accumulator and not has_atomics:
        return True
    if problem.row_cells == 1 and not problem.exchanges:
        # One atomic for each row is hard to beat while table and result stay in the cache.
        far = 8 * layout.index_span > tuning.far_bytes
        return far and problem.rows >= tuning.far_accesses
    return problem.terms >= tuning.partition_terms


def _sparse(build: Builder, problem: Problem, table: bool) -> bool:
    """Whether to keep a place for each update instead of one for each slot."""
    if build.tuning.sparse is not None:
        return build.tuning.sparse
    dense_bytes = table_bytes(problem, sparse=False) if table else 4 * (problem.slots + 1)
    ratio = build.tuning.table_ratio if table else build.tuning.sort_ratio
    if not table and problem.old == "out":
        ratio = 1  # There is no copy of `data` for a dense pass to do on the way.
    too_big = dense_bytes > build.limits.buffer_bytes and 2 * problem.rows < problem.slots
    return too_big or problem.slots > ratio * problem.rows
