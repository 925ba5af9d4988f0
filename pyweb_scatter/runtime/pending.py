"""Decides when pending work is done.

An element-wise step or a gather only describes its result, so that the kernel that consumes it
can compute it on the way. The rules here store such a result sooner, where putting it off would
change it, repeat costly work or hold memory.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from weakref import ref

from ..planner.forms import Form, axis_map
from ..planner.strategies.moves import copy_buffer
from . import rehearsal
from . import session as sessions
from .launch import launch, store
from .rehearsal import Rehearsal, current
from .values import Operand, Storage, in_buffer

_MOST_REPEATED_COST = 8
"""A result is stored once computing it for each of its uses would cost more than this."""
_MOST_BROADCAST_COST = 4
"""A costlier result is stored before it is broadcast to `_BROADCAST` times its size or more."""
_BROADCAST = 4
_LAUNCH_COST = 1 << 26
"""But not if the work that this spares is less than that of running one more kernel."""
_MOST_STEPS = 48
_MOST_COST = 1500
"""These two bound a shader's length, and so the time that it takes to compile."""
_MOST_OVERSIZE_STEPS = 4 * _MOST_STEPS
"""The bound for a result that no buffer could hold."""
_MOST_INPUTS = 6
"""As many buffers as every device lets a kernel read, beside its result and its failures."""
_NO_INPUTS: frozenset[int] = frozenset()
_MOST_PENDING = 512
_TIDY_BYTES = 64 << 20
"""Results that hold much more memory than their own are looked for this often."""

_pending: list[ref[Storage]] = []
"""Oldest first. Some have since been stored or dropped."""
_tidy_at = _TIDY_BYTES
_survivors: set[ref[Storage]] = set()


def defer(op: str, form: Form, args: tuple[Operand, ...], detail: Any, cost: int) -> Operand:
    """The pending result of one step, which costs about `cost` instructions an element."""
    steps, inputs, volatile = 1, _NO_INPUTS, False
    for arg in args:
        source = arg.storage
        if source.op == "scalar":
            source.uses += 1
            steps += 1
            continue
        # Most arguments are stored already, or are the last step's result.
        if source.handle or (source.args and not source.uses and arg.form is source.form is form):
            source.uses += 1
        else:
            use(arg, form.size)
        cost += source.cost
        steps += source.steps
        if more := source.inputs or source.count_inputs():
            inputs = inputs | more if inputs else more
        if source.shared:
            volatile = True
    storage = Storage(current(), form, op, args, detail, cost, steps)
    storage.inputs = inputs
    if len(inputs) > _MOST_INPUTS or steps > _MOST_STEPS or cost > _MOST_COST:
        _shorten(storage)
    _pending.append(ref(storage))
    if volatile:
        for arg in args:
            if arg.storage.shared:
                detach_readers(arg.storage)
    if len(_pending) > 2 * _MOST_PENDING or sessions.made_bytes > _tidy_at:
        _tidy()
    return Operand(storage, form)


def use(operand: Operand, count: int = 0) -> None:
    """Notes that an operation takes `count` elements from `operand`, and stores it if that pays."""
    storage, form = operand.storage, operand.form
    storage.uses += 1
    if not storage.args:
        if storage.op == "host":
            store(storage)
    elif form is not storage.form and (operand.offset or axis_map(form, storage.form) is None):
        store(storage)
    elif storage.cost > _MOST_BROADCAST_COST or storage.uses > 1:
        repeated = storage.uses > 1 and storage.uses * storage.cost > _MOST_REPEATED_COST
        count = max(count, form.size)
        spread = storage.cost > _MOST_BROADCAST_COST and count >= _BROADCAST * storage.form.size
        if (repeated or (spread and count * storage.cost > _LAUNCH_COST)) and _has_room(storage):
            store(storage)


def detach_readers(storage: Storage) -> None:
    """Makes pending results independent of `storage`, which is about to change."""
    if not (storage.uses and _pending):
        return
    readers = {x: None for x in _still_pending() for arg in x.args if arg.storage is storage}
    if not readers:
        return
    if sum(reader.form.nbytes for reader in readers) <= storage.form.nbytes:
        for reader in readers:
            store(reader)
        return
    session, form = current(), storage.form
    (handle,) = launch(session, copy_buffer, None, (), (form,), {"data": storage})
    snapshot = in_buffer(session, form, handle).storage
    for reader in readers:
        reader.args = tuple(
            replace(arg, storage=snapshot) if arg.storage is storage else arg for arg in reader.args
        )


def finish() -> None:
    """Queues the work that is still pending, except for large temporaries that have served."""
    # Newest first, so that a chain runs as one kernel, after which its links are dropped.
    for reference in _pending[::-1]:
        if (storage := reference()) and storage.args and storage.session is current():
            served = storage.uses and not _holds(storage, storage.form.size)
            if _has_room(storage) and not served:
                store(storage)
    # The wait that follows clears failed writes, of which these must still learn.
    for source in {arg.storage for x in _still_pending() for arg in x.args if arg.storage.changed}:
        detach_readers(source)


@contextmanager
def rehearse() -> Iterator[Rehearsal]:
    """Inside the block, calls are checked and planned but not run. It needs no device."""
    global _pending
    outside = rehearsal.active, _pending
    rehearsal.active, _pending = Rehearsal(), []
    try:
        yield rehearsal.active
    finally:
        rehearsal.active, _pending = outside


def _shorten(storage: Storage) -> None:
    """Stores all or a part of a result that is too much for one kernel."""
    if len(storage.count_inputs()) > _MOST_INPUTS:
        _narrow(storage)
    is_long = storage.steps > _MOST_STEPS or storage.cost > _MOST_COST
    if is_long and (_has_room(storage) or storage.steps > _MOST_OVERSIZE_STEPS):
        store(storage)


def _narrow(storage: Storage) -> None:
    """Stores the argument that reads the most buffers, which a running total would hold on to."""
    sources = [arg.storage for arg in storage.args]
    widest = max(sources, key=lambda source: len(source.count_inputs()))
    if _has_room(widest):
        storage.cost -= widest.cost - 1
        storage.steps -= widest.steps - 1
        store(widest)
        storage.inputs = _NO_INPUTS.union(*(source.count_inputs() for source in sources))


def _has_room(storage: Storage) -> bool:
    return storage.form.nbytes <= (storage.session or current()).limits.buffer_bytes


def _holds(storage: Storage, elements: int) -> bool:
    """Whether `storage` keeps a buffer alive that has at least that many elements."""
    found = [storage]
    for source in found:
        if source.handle and source.form.size >= elements:
            return True
        found += [arg.storage for arg in source.args]
    return not elements


def _still_pending() -> list[Storage]:
    session = current()
    found = [x for reference in _pending if (x := reference()) and x.args and x.session is session]
    _pending[:] = map(ref, found)
    return found


def _tidy() -> None:
    """Stores the oldest of too many, and those that have long kept larger arrays alive."""
    global _tidy_at, _survivors
    _tidy_at = sessions.made_bytes + _TIDY_BYTES
    oldest = set(map(ref, _still_pending()[:-_MOST_PENDING]))
    for reference in _pending[::-1]:
        is_old = reference in oldest
        if (is_old or reference in _survivors) and (storage := reference()) and storage.args:
            is_due = is_old or _holds(storage, 2 * storage.form.size + 1)
            if is_due and _has_room(storage):
                store(storage)
    _survivors = set(_pending)
