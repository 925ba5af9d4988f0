"""The ways in which the other primitives add a node to the graph."""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from .. import tuning
from ..array import DeviceArray
from ..compiler.launches import Launch, without_sizes
from ..dtypes import DType, Shape
from ..planner.call import Strategy
from ..planner.forms import broadcast, check_count, check_size, form_of
from ..planner.plan import Limits
from ..runtime import session
from ..runtime.nodes import Kind, Node, kind_of, scalar
from .selections import Selection, selected, uncompacted

BOOL, INT32, INTP = np.dtype(np.bool_), np.dtype(np.int32), np.dtype(np.intp)


def record(
    op: str, dtype: DType, shape: Shape, *args: DeviceArray, detail: Any = None, numbers: Shape = ()
) -> DeviceArray:
    """runtime/nodes.py says what `detail` and `numbers` are for each op."""
    context = session.current()
    nodes = tuple([x._value() for x in args])
    return DeviceArray(context.record(kind_of(op, dtype, detail), shape, nodes, numbers))


def record_elementwise(kind: Kind, *args: DeviceArray) -> DeviceArray:
    """The arguments broadcast, and selections stay as they are."""
    for x in args:
        if type(x._source) is Selection and (found := uncompacted(args)):
            mask, values = found
            return selected(mask, record_elementwise(kind, *values))
    context = session.current()
    nodes = tuple([x._value() for x in args])
    shape = nodes[0].shape if len(nodes) == 1 else broadcast_shape(*[x.shape for x in nodes])
    return DeviceArray(context.record(kind, shape, nodes))


@lru_cache(4096)
def broadcast_shape(*shapes: Shape) -> Shape:
    shape = broadcast(*shapes)
    check_count("the result", shape)
    return shape


def constant(value: Any, dtype: DType) -> DeviceArray:
    return DeviceArray(scalar(value, dtype))


def site(error: type[Exception] = IndexError, message: str = "") -> DeviceArray:
    """The number by which a kernel's failure finds the user's line."""
    return constant(session.current().sites.here(error, message), INT32)


def in_memory(x: DeviceArray) -> DeviceArray:
    """For a kernel that reads each element many times: they are computed once, beforehand."""
    node = under = x._value()
    if node.kind.op == "view" and len(node.args) == 1:
        under = node.args[0]
    if under.buffer or under.kind.op in ("kernel", "result", "write", "store", "scalar"):
        return DeviceArray(node)
    return record("store", node.dtype, node.shape, DeviceArray(node))


def launch(
    strategy: Strategy,
    task: Hashable,
    results: Sequence[tuple[Shape, DType]],
    *operands: DeviceArray,
    **buffers: DeviceArray,
) -> list[DeviceArray]:
    """Calls one of the planner's strategies, which makes arrays of the given shapes and dtypes.

    Pending work on `operands` fuses into its kernels. `buffers` are bound as they are, by name.
    """
    kernel = DeviceArray(record_launch(strategy, task, results, operands, buffers))
    if len(results) == 1:
        return [kernel]
    return [record("result", x[1], x[0], kernel, detail=k) for k, x in enumerate(results)]


def record_launch(
    strategy: Strategy,
    task: Hashable,
    results: Sequence[tuple[Shape, DType]],
    operands: Sequence[DeviceArray],
    buffers: dict[str, DeviceArray],
    *,
    checks: bool = False,
    role: str = "",
    target: Node | None = None,
) -> Node:
    """See `Launch` for the keywords. With a `target`, the node is that array's next value."""
    context = session.current()
    nodes = [x._value() for x in (*operands, *buffers.values())]
    if checks:
        nodes.append(site()._value())
    call = strategy, task, tuple(results), len(operands), tuple(buffers), tuning.current
    shape, dtype = (target.shape, target.dtype) if target else results[0]
    kind, sizes = _kernel_kind(context.limits, dtype, *call, checks, role)
    node = context.record(kind, shape, (*nodes, target) if target else tuple(nodes), sizes)
    if checks:
        context.owe(node)
    return node


@lru_cache(1024)
def _kernel_kind(limits: Limits, dtype: DType, *fields: Any) -> tuple[Kind, Shape]:
    """`fields` are those of a Launch, but with a shape and a dtype for each result."""
    forms = tuple([form_of(dtype, shape) for shape, dtype in fields[2]])
    for form in forms:
        check_size("the result", form.dtype, form.shape, limits)
    call, sizes = without_sizes(Launch(*fields)._replace(results=forms))
    return kind_of("kernel", dtype, call), sizes
