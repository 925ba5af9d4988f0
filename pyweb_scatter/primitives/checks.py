"""Checks that run on the GPU. One that fails makes all that depends on it fail, when it is read."""

from typing import Any

from ..array import DeviceArray
from ..runtime import facts, session
from ..runtime.bounds import bounds as bounds_of
from ..runtime.bounds import implied_by
from ..runtime.nodes import Node, constant_in, kind_of
from .making import operand
from .recording import BOOL, INT32, constant, record, record_elementwise, site
from .selections import selected, selection_in


def bounds(x: DeviceArray) -> tuple[Any, Any]:
    """No element is less than the first, or greater than the second. This never waits."""
    if selection := selection_in(x):
        if not selection.bounds:
            given = {} if selection.last_axes else implied_by(selection.mask.flags._value())
            selection.bounds = bounds_of(selection.values._value(), given)
        return selection.bounds
    return bounds_of(x._value())


def or_zero(indices: DeviceArray) -> DeviceArray:
    """All of a selection of indices, with 0 in place of those that its mask leaves out."""
    selection, (low, high) = indices._source, bounds(indices)
    args = selection.mask.flags, selection.values, constant(0, indices.dtype)
    result = record_elementwise(kind_of("where", indices.dtype), *args)
    result._value().bounds = min(low, 0), max(high, 0)
    return result


def are_in_range(indices: DeviceArray, size: int, wraps: bool) -> bool:
    """Whether that is known already: from their bounds, or from a check that has passed."""
    low, high = bounds_of(node := indices._value())
    if -size * wraps <= low and high < size:
        return True
    verdict = facts.recall(node, (size, wraps)) or facts.recall(node, (size, False))
    return bool(verdict and verdict.buffer and not node.home.doubts.remain(verdict.buffer))


def checked(indices: DeviceArray, size: int, axis: int, wraps: bool = True) -> DeviceArray:
    """`indices`, unless one is outside an axis of that size. The error calls it `axis`."""
    indices = DeviceArray(node := indices._value())
    if are_in_range(indices, size, wraps):
        return indices
    verdict = facts.recall(node, (size, wraps))
    # A check that has failed runs again, so that this call has an error of its own.
    if not verdict or (verdict.buffer and node.home.doubts.are_grave(verdict.buffer)):
        verdict = _verdict(indices, size, wraps, axis, site())
        if node.home:
            facts.remember(node, (size, wraps), verdict)
    return record("after", node.dtype, node.shape, indices, DeviceArray(verdict))


def require(
    ok: Any, x: DeviceArray, message: str, error: type[Exception] = ValueError
) -> DeviceArray:
    """`x`, unless any element of `ok` is false."""
    if not isinstance(ok, DeviceArray):
        ok = operand(bool(ok.all()) if hasattr(ok, "all") else bool(ok))
    if selection := selection_in(ok):
        flags = selection.mask.flags.reshape(selection.mask.flags.shape + (1,) * (ok.ndim - 1))
        ok = record_elementwise(
            kind_of("where", BOOL), flags, selection.values, constant(True, BOOL)
        )
    if (known := constant_in(ok._value())) is not None:
        if not known:
            raise error(message)
        return x
    faults = record_elementwise(kind_of("where", INT32), ok, constant(0, INT32), constant(1, INT32))
    verdict = DeviceArray(_verdict(faults, 1, False, 0, site(error, message)))
    if selection := selection_in(x):
        values = selection.values
        return selected(selection.mask, record("after", x.dtype, values.shape, values, verdict))
    return record("after", x.dtype, x.shape, x, verdict)


def _verdict(indices: DeviceArray, size: int, wraps: bool, axis: int, where: DeviceArray) -> Node:
    """An array of no elements, which is only there to have failed or not."""
    node = record(
        "check", BOOL, (0,), indices, where, detail=(wraps, axis), numbers=(size,)
    )._value()
    session.current().owe(node)
    return node
