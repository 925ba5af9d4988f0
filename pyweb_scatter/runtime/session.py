"""The current device: starting it, and its cache of plans."""

import asyncio
from collections import OrderedDict
from collections.abc import Coroutine
from copy import deepcopy
from typing import Any, Protocol

from .. import js_bridge, tuning
from ..errors import WebGPUUnavailableError
from ..js_bridge import settings
from ..planner.plan import Limits, Plan
from ..planner.render import parse_templates


class Call(Protocol):
    """A hashable description of all that a plan depends on."""

    def __hash__(self) -> int: ...

    def plan(self, limits: Limits) -> Plan: ...


class Session:
    def __init__(self, connection: js_bridge.Connection) -> None:
        self.connection = connection
        self.limits = connection.limits
        self._plans: OrderedDict[Call, int] = OrderedDict()
        self._tuning = tuning.current

    def prepare(self, call: Call) -> int:
        """The handle of the call's plan. Run it before preparing another."""
        plans = self._plans
        if self._tuning is not tuning.current:
            self._tuning = tuning.current
            self._keep_plans(0)
        handle = plans.get(call)
        if handle is None:
            handle = plans[call] = self.connection.add_plan(call.plan(self.limits))
            self._keep_plans(settings.current.most_plans)
        else:
            plans.move_to_end(call)
        return handle

    def _keep_plans(self, count: int) -> None:
        """Drops all but the `count` plans that were used last."""
        while len(self._plans) > count:
            self.connection.drop_plan(self._plans.popitem(last=False)[1])


active: Session | None = None
_starting: asyncio.Lock | None = None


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
    global active, _starting
    _starting = _starting or asyncio.Lock()
    async with _starting:
        if (
            active
            and (device is None or device == active.connection.device)
            and not await active.connection.is_lost()
        ):
            return
        connection = await js_bridge.connect(device)
        parse_templates()
        if active:
            active.connection.close()
        active = Session(connection)


def current() -> Session:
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


def synchronize() -> Coroutine[Any, Any, None]:
    """Waits for the work queued so far, and raises the earliest failure not yet raised."""
    return active.connection.synchronize() if active else init()


def info() -> dict[str, Any]:
    """Describes the device and the memory in use. docs/api.md lists the keys."""
    connection = current().connection
    return deepcopy(connection.facts) | connection.usage()


def gpu_device() -> Any:
    """The JavaScript `GPUDevice` that arrays live on, for drawing from their buffers."""
    return current().connection.device
