"""The two families of calls. An operator differs from its kin only in its layout."""

from collections.abc import Mapping
from functools import lru_cache

from .array import DeviceArray
from .dtypes import REDUCTIONS, Shape, check_reduction
from .inputs import choice
from .planner.address import Lookup
from .planner.call import Strategy
from .planner.forms import Form, dense_form, form_of
from .planner.layout import Layout, check_updates
from .planner.strategies import moves
from .planner.strategies import scatter as scatters
from .planner.strategies.scatter import ScatterTask
from .runtime.operands import checked
from .runtime.running import compute, overwrite, write
from .runtime.values import Operand

_gather_task = lru_cache(1024)(moves.GatherTask)
_scatter_task = lru_cache(1024)(ScatterTask)


def gather(lookup: Lookup, data: Operand, indices: Operand, out: DeviceArray | None) -> DeviceArray:
    form = form_of(data.form.dtype, lookup.layout.shape)
    check_out(out, form, {"data": data, "indices": indices})
    task = _gather_task(checked(indices, lookup), form.dtype)
    if out is None:
        return DeviceArray(compute(moves.gather, task, form, indices, data=data))
    overwrite(out._live(), moves.gather, task, indices, data=data)
    return out


def scatter(
    lookup: Lookup,
    arguments: Mapping[str, Operand],
    out: DeviceArray | None,
    reduction: str = "none",
    deterministic: bool = False,
    unique: bool = False,
) -> DeviceArray:
    """`arguments` are the data, indices and updates, by the names that the caller knows."""
    data, indices, updates = arguments.values()
    form = dense_form(data.form)
    check_reduction(choice(reduction, "reduction", REDUCTIONS), form.dtype)
    check_out(out, form, arguments, old=data)
    task = _scatter_task(checked(indices, lookup), reduction, "", bool(deterministic), bool(unique))
    return reduce_onto(data, out, scatters.scatter, task, indices, updates)


def reduce_by_id(
    shape: Shape,
    lookup: Lookup,
    arguments: Mapping[str, Operand],
    out: DeviceArray | None,
    reduction: str = "add",
    deterministic: bool = False,
) -> DeviceArray:
    """A scatter with no old values. `arguments` are the ids and the values."""
    ids, values = arguments.values()
    form = form_of(values.form.dtype, shape)
    check_reduction(reduction, form.dtype)
    check_out(out, form, arguments)
    task = _scatter_task(checked(ids, lookup), reduction, "", bool(deterministic))
    return reduce_onto(form, out, scatters.scatter, task, ids, values)


def reduce_onto(
    old: Operand | Form,
    out: DeviceArray | None,
    strategy: Strategy,
    task: ScatterTask,
    *operands: Operand,
    **buffers: Operand,
) -> DeviceArray:
    """Scatters onto the `old` values, or onto none if it is only their form."""
    if isinstance(old, Operand):
        if out is not None and old.is_prefix and old.coincides(out._live()):
            write(old, "update", strategy, _onto(task, "out"), *operands, **buffers)
            return out
        task, buffers["data"] = _onto(task, "data"), old
        old = dense_form(old.form)
    if out is None:
        return DeviceArray(compute(strategy, task, old, *operands, **buffers))
    overwrite(out._live(), strategy, task, *operands, **buffers)
    return out


@lru_cache(1024)
def _onto(task: ScatterTask, old: str) -> ScatterTask:
    return task._replace(old=old)


def check_out(
    out: DeviceArray | None,
    form: Form,
    arguments: Mapping[str, Operand],
    old: Operand | None = None,
) -> None:
    """`out` may be none of the `arguments`, except once as `old`."""
    if out is None:
        return
    if not isinstance(out, DeviceArray):
        raise TypeError(f"out is a {type(out).__name__}; expected a DeviceArray")
    target = out._writable("out")
    if target.form is not form:
        if out.dtype != form.dtype:
            raise TypeError(f"out has dtype {out.dtype}; expected {form.dtype}")
        if out.shape != form.shape:
            raise ValueError(f"out has shape {out.shape}; expected {form.shape}")
    for name, x in arguments.items():
        if x.storage is target.storage:
            if x is old and x.coincides(target):
                old = None
            elif x.is_whole and target.is_whole:
                raise ValueError(f"out shares its memory with {name}; expected a separate array")


def fit_updates(layout: Layout, updates: Operand, tuples: Shape = ()) -> Operand:
    """`updates`, if it has the shape that `layout` needs."""
    form = updates.form
    if form.shape == (0,) and 0 in layout.shape:  # An empty list shows no further axes.
        return Operand(updates.storage, form_of(form.dtype, layout.shape))
    check_updates(layout, form.shape, tuples)
    return updates
