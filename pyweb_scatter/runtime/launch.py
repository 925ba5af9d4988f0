"""The one path from every operation to the device."""

from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import tuning
from ..planner.builder import TooManyBindings
from ..planner.call import Call, Strategy, Writing, call_of
from ..planner.forms import Form, check_size
from ..planner.plan import MAX_INPUTS, Limits
from ..planner.strategies.mapping import map_elements
from .reader import Reader
from .rehearsal import NO_BUFFER, Rehearsal, current
from .session import Session
from .values import Operand, Storage, whole

count = 0
latest: tuple[Call, Sequence[int], Sequence[int], Sequence[int]]
"""The last of `count` launches: its call, the handles of its inputs and results, and its words."""


def launch(
    session: Session | Rehearsal,
    strategy: Strategy,
    task: Hashable,
    operands: Sequence[Operand],
    results: tuple[Form, ...],
    buffers: Mapping[str, Storage] = {},
    into: Storage | None = None,
    writing: Writing = "new",
) -> Sequence[int]:
    """Queues a strategy's plan, and returns the handles of its results.

    Pending `operands` are computed inside its kernels. `buffers` are bound as they are.
    """
    global count, latest
    while True:
        reader = Reader()
        expressions = tuple(map(reader.read, operands))
        fused = len(reader.inputs)
        call = call_of(strategy, task, expressions, fused, tuple(buffers), results, writing)
        if not reader.fused or _fits(call, session.limits, tuning.current):
            break
        store(_part_to_store(reader, into, session.limits))

    inputs = [*reader.inputs, *buffers.values()]
    # A plan that cannot fit is refused before anything is copied.
    if isinstance(session, Rehearsal):
        session.plans.append(call.plan(session.limits))
        upload(session, inputs)
        return [NO_BUFFER] * len(results)
    handles = [storage.handle for storage in inputs]
    if 0 in handles:
        session.prepare(call)
        upload(session, inputs)
        handles = [storage.handle for storage in inputs]
    outputs = (into.handle,) if into and writing != "new" else (0,) * len(results)
    count += 1
    made = session.queue(call, outputs, handles, reader.words)
    latest = call, handles, made, reader.words
    return made


def store(storage: Storage) -> Storage:
    """Sees to it that the elements are in a GPU buffer."""
    if not storage.handle:
        session = storage.session or current()
        if storage.op == "host":
            upload(session, [storage])
        else:
            operands, forms = (whole(storage),), (storage.form,)
            (handle,) = launch(session, map_elements, None, operands, forms, into=storage)
            storage.hold(session, handle)
    return storage


def upload(session: Session | Rehearsal, storages: Sequence[Storage]) -> None:
    """Puts those that are on the host on the GPU, once all of them are known to fit."""
    hosted = [storage for storage in dict.fromkeys(storages) if storage.op == "host"]
    for storage in hosted:
        check_size(storage.detail.name, storage.form, session.limits)
    for storage in hosted:
        handle = NO_BUFFER
        if isinstance(session, Session):
            with np.errstate(all="ignore"):
                array = np.ascontiguousarray(storage.detail.array, storage.form.dtype)
            handle = session.connection.upload(address_of(array), array.nbytes)
        storage.hold(session, handle)


def address_of(array: NDArray[Any]) -> int:
    return int(array.__array_interface__["data"][0])


@lru_cache(1024)
def _fits(call: Call, limits: Limits, _: tuning.Tuning) -> bool:
    if call.fused_inputs + len(call.buffers) > MAX_INPUTS:
        return False
    try:
        call.plan(limits)
    except TooManyBindings:
        return False
    return True


def _part_to_store(reader: Reader, root: Storage | None, limits: Limits) -> Storage:
    """The pending storage to compute first, so that a kernel needs fewer buffers."""

    def drawbacks(part: Storage) -> tuple[bool, bool, int, int]:
        nbytes, saved = part.form.nbytes, len(inputs[part]) - 1
        return nbytes > limits.buffer_bytes, saved < 1, nbytes, -saved

    inputs = {storage: {storage} for storage in reader.inputs}
    for part in reader.fused:
        inputs[part] = {found for arg in part.args for found in inputs.get(arg.storage, ())}
    return min((part for part in reader.fused if part is not root), key=drawbacks)
