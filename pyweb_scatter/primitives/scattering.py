"""Scatters: into a part of an array, onto a copy of it, or by id into a new one."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from math import gcd, prod

from .. import tuning
from ..array import DeviceArray
from ..dtypes import Shape, check_reduction
from ..planner import layout
from ..planner.address import Lookup, lookup_of
from ..planner.call import Strategy
from ..planner.forms import check_count, is_dense
from ..planner.strategies.grouping import reduce_grouped
from ..planner.strategies.scatter import ScatterTask
from ..planner.strategies.scatter import scatter as strategy
from .arithmetic import where
from .checks import are_in_range, checked, or_zero
from .gathering import Choice, Index, moves_of, places, position
from .groupings import kept_grouping
from .making import operand
from .recording import INT32, INTP, constant, record_launch
from .selections import full_values, have_one_shape, selection_in
from .views import spread, with_last_axes
from .writing import fitted

task_of = lru_cache(1024)(ScatterTask)
is_deterministic = ContextVar("deterministic", default=False)


@contextmanager
def deterministic() -> Iterator[None]:
    """Inside the block, every scatter of floats gives the same bits on every run.

    That covers `np.add.at`, `np.bincount` and the like, which have no keyword for it.
    """
    token = is_deterministic.set(True)
    try:
        yield
    finally:
        is_deterministic.reset(token)


def scatter_rows(
    lookup: Lookup,
    indices: DeviceArray,
    updates: DeviceArray,
    reduction: str,
    old: DeviceArray | Shape,
    out: DeviceArray | None = None,
    deterministic: bool = False,
    unique: bool = False,
) -> DeviceArray:
    """Every scatter comes here. It starts from the `old` values, or from none for a shape."""
    rows, strict, wraps = lookup
    if strict and are_in_range(indices, rows.safe_indices, wraps and not rows.window):
        lookup = lookup_of(rows, False, wraps)
    task = task_of(lookup, reduction, "", deterministic or is_deterministic.get(), unique)
    if rows.rows >= tuning.current.kept_rows and (found := kept_grouping(task, indices, updates)):
        entries, offsets, updates = found
        task = task_of(lookup_of(rows, False, wraps), *task[1:])
        buffers = {"entries": entries, "offsets": offsets}
        return launch_onto(old, out, reduce_grouped, task, updates, **buffers)
    return launch_onto(old, out, strategy, task, indices, updates)


def launch_onto(
    old: DeviceArray | Shape,
    out: DeviceArray | None,
    method: Strategy,
    task: ScatterTask,
    *operands: DeviceArray,
    **buffers: DeviceArray,
) -> DeviceArray:
    """Runs a strategy that takes a ScatterTask. Its last operand is the updates."""
    view = None if out is None else out._view("out", writes=True)
    role = "overwrites" if view and view.is_whole else ""
    if isinstance(old, DeviceArray):
        is_out = view and (old is out or (not old._node and old._view().coincides(view)))
        if view and is_out and view.is_prefix:
            task, role = _onto(task, "out"), "updates"
        else:
            task, buffers["data"] = _onto(task, "data"), old
        old = old.shape
    results, checks = [(old, operands[-1].dtype)], task.lookup.strict
    if view and role:
        target = view.source("out")
        view.memory.node = record_launch(
            method, task, results, operands, buffers, checks=checks, role=role, target=target
        )
    else:
        result = DeviceArray(record_launch(method, task, results, operands, buffers, checks=checks))
        if view:
            view.write(result._value(), "out", in_place=True)
    return result if out is None else out


def scatter_into(
    choice: Choice, updates: DeviceArray, reduction: str, mask: DeviceArray | None = None
) -> None:
    """Changes the chosen elements, but for those whose index is left out by a `mask`."""
    view, shape, strides, last_axes = choice.view, choice.shape, choice.strides, choice.last_axes
    check_count("the selection", shape)
    if updates.ndim and updates.shape != shape:
        updates = spread(fitted(updates, shape), shape)
    moves = moves_of(choice)
    # Kernels see the whole memory as a table, with rows as wide as the selection allows.
    row = _widest_row(shape, strides, last_axes, gcd(view.offset, *[step for _, step in moves]))
    width, rank = prod(row), len(shape) - len(row)
    table = (view.memory.nbytes // (width * view.dtype.itemsize), *row)
    rows, steps = shape[:rank], tuple([stride // width for stride in strides[:rank]])
    (first, step), is_plain = moves[0], len(moves) == 1 and not (view.offset or any(steps))
    if is_plain and first.shape == rows and step == width:
        slots = DeviceArray(first)
    else:
        moves = [
            (with_last_axes(DeviceArray(node), last_axes - len(row))._value(), step // width)
            for node, step in moves
        ]
        slots = places(rows, steps, view.offset // width, moves)
    if mask is not None:
        slots = where(with_last_axes(mask, last_axes - len(row)), slots, -1)
    is_table = view.is_original and view.shape == table
    whole = DeviceArray(None, view if is_table else view.memory.as_table(view.dtype, table))
    lookup = lookup_of(layout.take(table, rows, 0), False, False)
    scatter_rows(lookup, slots, updates, reduction, whole, whole)


def segment_reduce(
    values: DeviceArray,
    ids: DeviceArray,
    length: int,
    reduction: str = "add",
    deterministic: bool = False,
    *,
    strict: bool = True,
    out: DeviceArray | None = None,
) -> DeviceArray:
    """`values` is a scalar, or its shape starts with that of `ids`.

    An id outside [0, length) is an error if `strict`. Otherwise its value is left out.
    """
    check_reduction(reduction, values.dtype)
    if (selection := selection_in(ids)) and ids.ndim == 1:
        flags = selection.mask.flags
        if length and (terms := full_values(values, flags, max(values.ndim, 1))) is not None:
            ids = checked(or_zero(ids), length, 0, wraps=False) if strict else selection.values
            ids, values, strict = (
                where(flags, position(Index(ids, length, 1), False), -1),
                terms,
                False,
            )
    shape = (length, *values.shape[ids.ndim :])
    lookup = lookup_of(layout.take(shape, ids.shape, 0), strict, False)
    return scatter_rows(lookup, ids, values, reduction, shape, out, deterministic)


def bincount(
    ids: DeviceArray, weights: DeviceArray | None, length: int, drop: bool = False
) -> DeviceArray:
    """Counts as intp, or sums in the dtype of `weights`."""
    if weights is None:
        return operand(segment_reduce(constant(1, INT32), ids, length, strict=not drop), INTP)
    if not have_one_shape(weights, ids):
        raise ValueError(f"weights has shape {weights.shape}; expected {ids.shape}")
    return segment_reduce(weights, ids, length, strict=not drop)


@lru_cache(1024)
def _onto(task: ScatterTask, old: str) -> ScatterTask:
    return task._replace(old=old)


@lru_cache(1024)
def _widest_row(shape: Shape, strides: Shape, last_axes: int, step: int) -> Shape:
    """The most last axes that lie together in memory, and always at a multiple of their size."""
    for start in range(len(shape) - last_axes, len(shape)):
        row = shape[start:]
        if (
            prod(row)
            and is_dense(row, strides[start:])
            and gcd(step, *strides[:start]) % prod(row) == 0
        ):
            return row
    return ()
