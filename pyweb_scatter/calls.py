"""The two families of calls. An operator differs from its kin only in its layout."""

from collections.abc import Mapping

from .array import DeviceArray
from .dtypes import REDUCTIONS, Shape, check_reduction
from .inputs import choice
from .planner.address import Lookup
from .planner.call import Strategy
from .planner.forms import Form, form_of
from .planner.layout import Layout, check_updates
from .planner.strategies import moves
from .planner.strategies import scatter as scatters
from .planner.strategies.scatter import ScatterTask
from .runtime.operands import checked
from .runtime.running import compute, overwrite, write
from .runtime.values import Operand


def gather(lookup: Lookup, data: Operand, indices: Operand, out: DeviceArray | None) -> DeviceArray:
    form = form_of(data.form.dtype, lookup.layout.shape)
    check_out(out, form, {"data": data, "indices": indices})
    task = moves.GatherTask(checked(indices, lookup), form.dtype)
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
    form = form_of(data.form.dtype, data.form.shape)
    check_reduction(choice(reduction, "reduction", REDUCTIONS), form.dtype)
    check_out(out, form, arguments, old=data)
    task = ScatterTask(checked(indices, lookup), reduction, "", bool(deterministic), bool(unique))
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
    task = ScatterTask(checked(ids, lookup), reduction, "", bool(deterministic))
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
            write(old, "update", strategy, task._replace(old="out"), *operands, **buffers)
            return out
        task, buffers["data"] = task._replace(old="data"), old
        old = form_of(old.form.dtype, old.form.shape)
    if out is None:
        return DeviceArray(compute(strategy, task, old, *operands, **buffers))
    overwrite(out._live(), strategy, task, *operands, **buffers)
    return out


def check_out(
    out: DeviceArray | None,
    form: Form,
    arguments: Mapping[str, Operand],
    old: Operand | None = None,
) -> None:
    """`out` may be none of the `arguments`, except the first if that is `old`."""
    if out is None:
        return
    if not isinstance(out, DeviceArray):
        raise TypeError(f"out is a {type(out).__name__}; expected a DeviceArray")
    if out.dtype != form.dtype:
        raise TypeError(f"out has dtype {out.dtype}; expected {form.dtype}")
    if out.shape != form.shape:
        raise ValueError(f"out has shape {out.shape}; expected {form.shape}")
    target = out._writable("out")
    for position, (name, x) in enumerate(arguments.items()):
        in_place = position == 0 and x is old and x.coincides(target)
        overlaps = x.storage is target.storage and x.is_whole and target.is_whole
        if overlaps and not in_place:
            raise ValueError(f"out shares its memory with {name}; expected a separate array")


def fit_updates(layout: Layout, updates: Operand, tuples: Shape = ()) -> Operand:
    """`updates`, if it has the shape that `layout` needs."""
    form = updates.form
    if form.shape == (0,) and 0 in layout.shape:  # An empty list shows no further axes.
        return updates._replace(form=form_of(form.dtype, layout.shape))
    check_updates(layout, form.shape, tuples)
    return updates
