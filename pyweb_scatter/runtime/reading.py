"""Bringing values back from the GPU, and waiting for it."""

from collections.abc import Awaitable, Coroutine, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .. import js_bridge
from ..planner.forms import dense_form
from . import pending, session
from .launch import address_of, store
from .session import Session
from .values import Operand, Storage, whole

_T = TypeVar("_T")

reads = 0
failures_raised = 0
_forbidden = ContextVar("reads_forbidden", default=False)


@contextmanager
def forbid_reads() -> Iterator[None]:
    """Inside the block, whatever would read from the GPU raises a RuntimeError instead.

    It shows the line on which a program leaves the GPU.
    """
    token = _forbidden.set(True)
    try:
        yield
    finally:
        _forbidden.reset(token)


def read(x: Operand, quiet: bool = False) -> Coroutine[Any, Any, NDArray[Any]]:
    """Starts to read `x` as it is now. A `quiet` read leaves a failure for the next one."""
    return _when_done(*_start(x, quiet))


def _start(x: Operand, quiet: bool) -> tuple[list[js_bridge.Read], NDArray[Any]]:
    """What to wait for, and the array that is full by then."""
    global reads
    check_allowed()
    storage = x.storage
    if not isinstance(store(storage).session, Session):
        raise ValueError("op reads from the GPU; expected one that `explain` can plan unseen")
    assert isinstance(storage.session, Session)
    connection = storage.session.connection
    result = np.empty(x.form.shape, x.form.dtype)
    address, waits = address_of(result), []
    if not x.form.dense:
        x = whole(store(Storage(storage.session, dense_form(x.form), "after", (x,))))
    if storage.changed and not quiet:
        # This read will raise a failed write once, and so must whatever was computed from it.
        if storage.session is session.active:
            pending.detach_readers(storage)
        if x.storage is not storage:
            waits.append(connection.read(storage.handle, address, 0, result))
    start = x.offset * result.itemsize
    waits.append(
        connection.read(x.storage.handle, address, result.nbytes, result, start=start, quiet=quiet)
    )
    reads += 1
    return waits, result


def wait_for(x: Operand, what: str, instead: str) -> NDArray[Any]:
    """Reads `x`, and blocks. Where that cannot be, the error says to do `what` by `instead`."""
    check_allowed()
    if isinstance(store(x.storage).session, Session) and not js_bridge.can_block():
        raise RuntimeError(
            f"{what} must wait for the GPU, and Python cannot wait here (no JSPI, or a "
            f"synchronous callback); {instead}"
        )
    waits, result = _start(x, quiet=False)
    with _counting_failures():
        for wait in waits:
            wait.block()
    return result


def synchronize() -> Coroutine[Any, Any, None]:
    """Waits for the work asked for so far, and raises the earliest failure not yet raised."""
    if session.active and not session.active.connection.was_lost:
        pending.finish()
    return _when_done([session.synchronize()], None)


def check_allowed() -> None:
    """Raises inside `forbid_reads()`."""
    if _forbidden.get():
        raise RuntimeError("this reads from the GPU, inside `forbid_reads()`")


async def _when_done(waits: Sequence[Awaitable[None]], result: _T) -> _T:
    with _counting_failures():
        for wait in waits:
            await wait
    return result


@contextmanager
def _counting_failures() -> Iterator[None]:
    global failures_raised
    try:
        yield
    except Exception:
        failures_raised += 1
        raise
