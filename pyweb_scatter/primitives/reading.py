"""Values that the host needs."""

from typing import Any

from numpy.typing import NDArray

from ..array import DeviceArray
from ..errors import HostFallbackWarning
from ..js_bridge import Connection
from ..runtime import facts, reading, session, sharing
from ..runtime.sites import warn
from .making import asarray, concatenate
from .reducing import reduce
from .selections import selection_in
from .views import reshape


def read(
    x: DeviceArray, what: str, instead: str = reading.READ_INSTEAD, quiet: bool = False
) -> NDArray[Any]:
    """Waits for a new NumPy array. Where Python cannot, the error says to do `what` by `instead`.

    A `quiet` read leaves a failure for the next one to raise too.
    """
    return reading.wait_for(x._readable(), what, instead, quiet)


def glimpse(x: DeviceArray) -> Any:
    """A `GPUBuffer` that starts with its elements, for JavaScript to read from at once."""
    return sharing.glimpse(x._view())


def upload_and_keep(values: NDArray[Any]) -> DeviceArray:
    """`asarray`, for what NumPy has made and may well be given again."""
    x = asarray(values)
    reading.keep_copy(x._value(), values.astype(x.dtype, copy=False))
    return x


def kept_values(x: DeviceArray) -> NDArray[Any] | None:
    """As `read` if that needs nothing from the GPU, and otherwise None."""
    return None if selection_in(x) else reading.kept_values(x._readable())


def extremes(x: DeviceArray, what: str, instead: str) -> tuple[int, int] | None:
    """The least and the greatest of integers, or None if there are none. It waits at most once.

    A least that is not negative may be given as 0.
    """
    if not x.size:
        return None
    node = x._value()
    if not (found := facts.recall(node, "extremes")):
        ends = (
            reduce(op, DeviceArray(node), tuple(range(x.ndim))) for op in ("minimum", "maximum")
        )
        found = tuple(
            read(concatenate([reshape(end, (1,)) for end in ends], 0), what, instead).tolist()
        )
        if node.home:
            facts.remember(node, "extremes", found)
            node.bounds = found if not (node.buffer and node.buffer.is_shared) else None
    return found  # type: ignore[no-any-return]


def has_values(x: DeviceArray) -> bool:
    """Whether it is neither released, nor made inside `explain`, nor on a device that was lost."""
    connection = _connection_of(x)
    return connection is not None and not connection.was_lost


def is_current(x: DeviceArray) -> bool:
    """Whether it was made on the device, or in the `explain`, that calls go to now."""
    return x._readable().home is session.current()


def can_print(x: DeviceArray) -> bool:
    return reading.can_wait() and (has_values(x) or bool(x._node and not x._node.home))


def adapter_of(x: DeviceArray) -> str:
    connection = _connection_of(x)
    return str(connection.facts["adapter"]) if connection else "none"


def warn_fallback(name: str) -> None:
    message = f"{name} is computed by NumPy on the CPU, so an array was read back from the GPU"
    if session.active:
        session.active.backend.meter.count("fallbacks")
    warn(message, HostFallbackWarning)


def _connection_of(x: DeviceArray) -> Connection | None:
    if selection := selection_in(x):
        return _connection_of(selection.values)
    node = x._node or (hasattr(x._source, "memory") and x._source.memory.node)
    backend = node and node.home and node.home.backend
    return backend if isinstance(backend, Connection) else None
