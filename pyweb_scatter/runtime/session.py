"""The context that calls go to, and starting one."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from .. import js_bridge
from ..errors import WebGPUUnavailableError
from ..planner.plan import Limits
from . import warm_up
from .backends import DryRun
from .context import Context
from .nodes import Buffer, Node, stored

active: Context | None = None
_starting = asyncio.Lock()


class Holder(Protocol):
    node: Node


class Rehearsal(Context):
    """A dry run's context. Arrays from outside take part as stand-ins, and stay unchanged."""

    def __init__(self, limits: Limits) -> None:
        self.dry_run = DryRun(limits)
        self.originals: list[tuple[Holder, Node]] = []
        super().__init__(self.dry_run)

    def stand_in(self, holder: Holder) -> None:
        original = holder.node
        self.originals.append((holder, original))
        holder.node = stored(original.dtype, original.shape, Buffer(self.backend, 0), self)
        holder.node.bounds = original.bounds


def current() -> Context:
    if active is None:
        js_bridge.require_browser()
        if not js_bridge.can_block():
            raise WebGPUUnavailableError(
                "the GPU is not started, and Python cannot wait for it here (no JSPI, or a "
                "synchronous callback); call `await pyweb_scatter.init()` first"
            )
        js_bridge.block_on(init())
    assert active
    return active


def admit(holder: Holder, name: str) -> None:
    """For an array that belongs to another context than the current one."""
    if isinstance(active, Rehearsal):
        return active.stand_in(holder)
    connection = connection_of(holder.node.home, f"{name} was made inside `explain`")
    if connection.was_lost:
        raise connection.lost_error()
    raise ValueError(
        f"{name} is on the device from before `init(device=...)`; expected an array on the "
        "current one, which `asarray(await array.numpy())` gives"
    )


def connection_of(
    context: Context, complaint: str = "this is inside `explain`"
) -> js_bridge.Connection:
    if not isinstance(context.backend, js_bridge.Connection):
        raise ValueError(f"{complaint}; expected an array with values")
    return context.backend


@contextmanager
def rehearse() -> Iterator[Rehearsal]:
    """Inside the block, calls are checked and compiled but not run. It needs no device."""
    global active
    outside = active
    active = rehearsal = Rehearsal(outside.limits if outside else Limits())
    try:
        yield rehearsal
    finally:
        active = outside
        for holder, original in rehearsal.originals[::-1]:
            holder.node = original


async def init(*, device: Any = None) -> None:
    """Gets a GPU device, unless there is a working one already.

    Where the browser has JSPI, the first operation calls this by itself.

    Args:
        device: A JavaScript `GPUDevice` to work on from now on, so that buffers can be shared
            with its other users. It is never destroyed. Arrays on the previous device stay
            readable, but cannot be used in operations.

    Raises:
        WebGPUUnavailableError: With the reason, and what to do about it.
    """
    global active
    async with _starting:
        old = active and connection_of(active)
        if old and (device is None or device == old.device) and not await old.is_lost():
            return
        connection = await warm_up.during(js_bridge.connect(device))
        if old:
            old.close()
        active = Context(connection)


def gpu_device() -> Any:
    """The JavaScript `GPUDevice` that arrays live on, for drawing from their buffers."""
    return connection_of(current()).device
