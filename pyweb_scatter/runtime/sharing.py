"""Buffers that JavaScript holds too. It may use them at any time, so no work on them waits."""

from math import prod
from typing import Any
from weakref import WeakValueDictionary, finalize, ref

import numpy as np

from ..dtypes import DType, Shape
from ..planner.forms import check_size, dense_strides
from . import session
from .context import Context
from .nodes import Buffer, Node, stored
from .views import Memory, View

_memories: WeakValueDictionary[tuple[Context, int], Memory] = WeakValueDictionary()
"""By handle. One buffer has one Memory, so that overlap shows."""


def lend(view: View) -> Any:
    if not view.is_prefix:
        raise ValueError(
            "this array is a view, and does not lie in order at the start of its buffer; "
            "expected one that does, such as its copy()"
        )
    memory, context = view.memory, view.memory.node.home
    connection = session.connection_of(context, "this array was made inside `explain`")
    if not view.is_shared:
        _make_sole_owner(memory)
        _share(memory)
    assert memory.node.buffer
    return connection.lend(memory.node.buffer.handle)


def glimpse(view: View) -> Any:
    """A buffer that stays private: JavaScript may only read it, and only at once."""
    node = view.memory.node if view.is_prefix else view.snapshot()
    node.home.flush(node)
    assert node.buffer
    return session.connection_of(node.home).glimpse(node.buffer.handle)


def borrow(buffer: Any, dtype: DType, shape: Shape) -> View:
    context, nbytes = session.current(), prod(shape) * dtype.itemsize
    check_size("buffer", dtype, shape, context.limits)
    handle = session.connection_of(context).borrow(buffer, nbytes)
    if not (memory := _memories.get((context, handle))):
        memory = Memory(stored(dtype, shape, Buffer(context.backend, handle), context))
        _share(memory)
    elif nbytes > prod(memory.node.shape) * memory.node.dtype.itemsize:
        assert memory.node.buffer
        memory.node = stored(np.dtype(np.uint8), (nbytes,), memory.node.buffer, context)
    return View(memory, dtype, shape, dense_strides(shape), 0, True)


def _make_sole_owner(memory: Memory) -> None:
    """Gives it a buffer that no pending node reads, and of whose values nothing is assumed."""
    node, context = memory.node, memory.node.home
    check_size("the array", node.dtype, node.shape, context.limits)
    context.flush(node)
    assert node.buffer
    memory.node = stored(node.dtype, node.shape, node.buffer, context)
    old = ref(node)
    del node
    if still_needed := old():
        context.move_to_copy(still_needed)


def _share(memory: Memory) -> None:
    buffer, context = memory.node.buffer, memory.node.home
    assert buffer
    buffer.is_shared, shared = True, ref(buffer)
    _memories[context, buffer.handle] = memory

    def run_at_once(node: Node) -> None:
        if any(arg.buffer and arg.buffer is shared() for arg in node.args):
            context.flush(node)
            if node.buffer and node.buffer.is_shared:
                node.bounds = None

    finalize(buffer, context.watch(run_at_once))
