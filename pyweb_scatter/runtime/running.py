"""Runs a strategy now: for a new array, or into one that exists."""

from collections.abc import Hashable, Mapping

from ..planner.call import Strategy, Writing
from ..planner.forms import Form, dense_form
from ..planner.strategies import mapping, moves
from ..planner.strategies.mapping import Combination
from . import views
from .launch import launch, store
from .pending import detach_readers, use
from .rehearsal import current
from .values import Operand, Storage, in_buffer, places, whole


def compute(
    strategy: Strategy, task: Hashable, result: Form, *operands: Operand, **buffers: Operand
) -> Operand:
    """A new array. Kernels evaluate `operands` as formulas, and bind `buffers` by their names."""
    session = current()
    _note_uses(operands)
    (handle,) = launch(session, strategy, task, operands, (result,), _bound(buffers))
    return in_buffer(session, result, handle)


def compute_several(
    strategy: Strategy, task: Hashable, results: tuple[Form, ...], *operands: Operand
) -> list[Operand]:
    session = current()
    _note_uses(operands)
    handles = launch(session, strategy, task, operands, results)
    return [in_buffer(session, *made) for made in zip(results, handles, strict=True)]


def write(
    out: Operand,
    writing: Writing,
    strategy: Strategy,
    task: Hashable,
    *operands: Operand,
    **buffers: Operand,
) -> None:
    """Changes `out`, which is a prefix of its storage, or else fails and leaves it as it was."""
    storage = store(out.storage)
    for x in (*operands, *buffers.values()):
        if x.storage is storage:  # No kernel may both read and write one buffer.
            operands = tuple(copy(x) if x.storage is storage else x for x in operands)
            buffers = {name: copy(x) if x.storage is storage else x for name, x in buffers.items()}
            break
    bound = _bound(buffers)
    _note_uses(operands)
    about_to_change(storage)
    launch(current(), strategy, task, operands, (out.form,), bound, storage, writing)


def about_to_change(storage: Storage) -> None:
    detach_readers(storage)
    storage.changed, storage.memos = True, {}


def can_overwrite(out: Operand) -> bool:
    """Whether kernels may take `out` for their result. They store whole words."""
    if out.form.nbytes % 4:
        return out.is_whole and not out.storage.borrowed
    return out.is_prefix


def overwrite(
    out: Operand, strategy: Strategy, task: Hashable, *operands: Operand, **buffers: Operand
) -> None:
    """Puts what `compute` would give into any view `out`."""
    if can_overwrite(out):
        write(out, "overwrite" if out.is_whole else "update", strategy, task, *operands, **buffers)
    else:
        assign(out, compute(strategy, task, dense_form(out.form), *operands, **buffers))


def assign(
    out: Operand,
    value: Operand,
    combination: Combination | None = None,
    mask: Operand | None = None,
) -> None:
    """`out[...] = value`, for a value of the same dtype that broadcasts to it.

    With a `combination`, each element is combined with its value instead. With a `mask`, only
    those change where it is true.
    """
    form = out.form
    operands = [views.broadcast(x, form.shape) for x in (value, mask) if x]
    if not (combination or mask) and out.is_whole and can_overwrite(out):
        write(out, "overwrite", mapping.map_elements, None, *operands)
    else:
        at = places(form.shape, form.strides, out.offset)
        write(whole(out.storage), "update", mapping.assign, combination, at, *operands)


def copy(x: Operand) -> Operand:
    """A dense copy, made now."""
    if x.storage.handle and x.is_prefix:
        return compute(moves.copy_buffer, None, dense_form(x.form), data=x)
    return compute(mapping.map_elements, None, dense_form(x.form), x)


def _note_uses(operands: tuple[Operand, ...]) -> None:
    for operand in operands:
        if operand.storage.args:
            use(operand)


def _bound(buffers: Mapping[str, Operand]) -> dict[str, Storage]:
    """A buffer for each operand, which starts with its elements. `launch` does the uploads."""
    bound = {}
    for name, x in buffers.items():
        storage = x.storage if x.is_prefix else copy(x).storage
        bound[name] = storage if storage.handle or storage.op == "host" else store(storage)
    return bound
