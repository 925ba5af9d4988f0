"""Bringing values back from the GPU, and waiting for it."""

import sys
import time
import warnings
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import js_bridge
from ..errors import BadValueError, WaitingWarning
from ..planner.forms import check_size, is_dense
from . import elements, facts, session
from .context import Context, address_of
from .nodes import Node, constant_in
from .sites import users_frame

READ_INSTEAD = "read a DeviceArray y with `await y.numpy()`"

_MANY_WAITS = 100
_PAUSE_SECONDS = 0.1
"""Waits that are further apart are not what makes a program slow."""

_forbidden = ContextVar("reads_forbidden", default=False)
_waits: dict[tuple[str, int], tuple[int, float]] = {}
"""For a line of the user's: how often it has waited in a row, and when it last did."""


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


def can_wait() -> bool:
    is_rehearsal = isinstance(session.active, session.Rehearsal)
    return not (_forbidden.get() or is_rehearsal) and js_bridge.can_block()


def read(node: Node, quiet: bool = False) -> Coroutine[Any, Any, NDArray[Any]]:
    """Starts to read. A `quiet` read leaves a failure for the next one."""
    if (known := constant_in(node)) is not None:
        return _ready(np.array(known))
    _check_allowed(node)
    return _Wait(node.home, *_start(node, quiet)).result()


def wait_for(
    node: Node, what: str, instead: str = READ_INSTEAD, quiet: bool = False
) -> NDArray[Any]:
    """Reads, and blocks. Where that cannot be, the error says to do `what` by `instead`."""
    if (known := constant_in(node)) is not None:
        return np.array(known)
    _check_allowed(node)
    if not js_bridge.can_block():
        raise _cannot_wait(what, instead)
    if (
        not (node.shape or quiet)
        and (element := elements.value_of(node, _block_for_bytes)) is not None
    ):
        return np.array(element)
    return _block(node, quiet)


def keep_copy(node: Node, values: NDArray[Any]) -> None:
    """Notes the values that were uploaded, if they are few, so that they need no reading back."""
    if node.home and values.nbytes <= elements.NEIGHBOURHOOD_BYTES:
        facts.remember(node, "copy", (0, np.frombuffer(values.tobytes(), np.uint8)))


def kept_values(node: Node) -> NDArray[Any] | None:
    """A new NumPy array, if the host has all of the values already."""
    _, copy = facts.recall(node, "copy") or (0, None)
    if copy is None or len(copy) != prod(node.shape) * node.dtype.itemsize:
        return None
    return np.array(copy.view(node.dtype).reshape(node.shape))


def synchronize() -> Coroutine[Any, Any, None]:
    """Waits for the work asked for so far, and raises the earliest failure not yet raised."""
    return checkpoint()()


def checkpoint() -> Callable[[], Coroutine[Any, Any, None]]:
    """Starts a `synchronize`, which its result ends. One that is never ended loses no failure."""
    if not (context := session.active):
        return session.init
    connection = session.connection_of(context)
    if not connection.was_lost:
        context.flush(finish=True)
    return _Wait(context, connection.synchronize(), None).result


class _Wait:
    """Tells the context what a read has shown, and turns what kernels found into errors."""

    def __init__(self, context: Context, read: js_bridge.Read, result: Any) -> None:
        self._context, self._read, self._result = context, read, result
        self._epoch = context.doubts.start_read()

    async def result(self) -> Any:
        with self._ending():
            await self._read
        return self._result

    def block(self) -> Any:
        with self._ending():
            self._read.block()
        return self._result

    @contextmanager
    def _ending(self) -> Iterator[None]:
        context, failure = self._context, None
        try:
            yield
        except BadValueError as found:
            failure = context.sites.error_of(found)
        except MemoryError:
            context.kept.drop()
            raise
        context.doubts.end_read(self._epoch, session.connection_of(context).failures_heard)
        if failure:
            raise failure


async def _ready(values: NDArray[Any]) -> NDArray[Any]:
    return values


def _cannot_wait(what: str, instead: str) -> RuntimeError:
    start = f"{what} must wait for the GPU, and Python cannot wait"
    if not js_bridge.has_jspi():
        return RuntimeError(
            f"{start} in this browser, which has no JSPI; {instead}. To `await` in a widget's "
            "callback, make it an `async def` with `@pyweb_scatter.callback` directly above it"
        )
    advice = "Put `@pyweb_scatter.callback` directly above the function that is called"
    if "ipywidgets" not in sys.modules:
        return RuntimeError(
            f"{start} in a synchronous call from JavaScript. {advice}, start Python with "
            f"`runPythonAsync`, or {instead}"
        )
    error = RuntimeError(f"{start} in a widget's callback. {advice}")
    print(error, file=sys.stderr)  # JupyterLite does not show what a callback raises.
    return error


def _check_allowed(node: Node) -> None:
    if _forbidden.get():
        raise RuntimeError("this reads from the GPU, inside `forbid_reads()`")
    session.connection_of(session.active or node.home, "op reads from the GPU, inside `explain`")
    session.connection_of(node.home, "this array was made inside `explain`")


def _range_of(node: Node) -> tuple[Node, int]:
    """An array in which the elements of `node` lie in order, and where they start in it."""
    if node.kind.op == "view" and len(node.args) == 1:
        (source,), (offset, *rest) = node.args, node.numbers
        gets_buffer = source.buffer or source.kind.op in ("write", "overwrite", "kernel")
        fits = prod(source.shape) * source.dtype.itemsize <= node.home.limits.buffer_bytes
        if gets_buffer and fits and is_dense(node.shape, tuple(rest[len(node.shape) :])):
            return source, offset
    return node, 0


def _start(node: Node, quiet: bool) -> tuple[js_bridge.Read, NDArray[Any]]:
    check_size("the result", node.dtype, node.shape, node.home.limits)
    result = np.empty(node.shape, node.dtype)
    source, offset = _range_of(node)
    return _download(source, offset * result.itemsize, result, quiet), result


def _download(source: Node, start: int, into: NDArray[Any], quiet: bool) -> js_bridge.Read:
    context = source.home
    # Earlier calls must meet a failure before this raises it, and so ends it.
    if not source.buffer or source.buffer.doubt or context.owed:
        context.flush(source)
    assert source.buffer
    context.reads += 1
    return session.connection_of(context).read(
        source.buffer.handle, address_of(into), into.nbytes, into, start=start, quiet=quiet
    )


def _block(node: Node, quiet: bool = False) -> NDArray[Any]:
    if prod(node.shape) == 1 and not quiet:
        _count_wait()
    result: NDArray[Any] = _Wait(node.home, *_start(node, quiet)).block()
    return result


def _block_for_bytes(source: Node, start: int, into: NDArray[np.uint8]) -> None:
    _count_wait()
    _Wait(source.home, _download(source, start, into, False), None).block()


def _count_wait() -> None:
    frame, now = users_frame(), time.monotonic()
    line = frame.f_code.co_filename, frame.f_lineno
    count, last = _waits.pop(line, (0, now))
    if count < _MANY_WAITS and now - last > _PAUSE_SECONDS:
        count = 0
    _waits[line] = count + 1, now
    if len(_waits) > 1024:
        del _waits[next(iter(_waits))]
    if count + 1 == _MANY_WAITS:
        message = (
            f"line {line[1]} has waited for the GPU {_MANY_WAITS} times in a row, for one value "
            "each time. Work on whole arrays, choosing with `where` instead of `if`; test for "
            "convergence only every few steps; or loop over `numpy.asarray(x)`, which waits once"
        )
        warnings.warn_explicit(message, WaitingWarning, *line)
