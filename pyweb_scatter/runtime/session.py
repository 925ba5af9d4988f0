"""The current device: starting it, and its cache of plans."""

import asyncio
from collections.abc import Awaitable, Sequence
from copy import deepcopy
from typing import Any

from .. import js_bridge, tuning
from ..errors import WebGPUUnavailableError
from ..js_bridge import settings
from ..planner.call import Call
from ..planner.render import parse_templates


class Session:
    def __init__(self, connection: js_bridge.Connection) -> None:
        self.connection = connection
        self.limits = connection.limits
        # Two generations, because a hit then hashes the call only once.
        self._recent: dict[Call, int] = {}
        self._older: dict[Call, int] = {}
        self._tuning = tuning.current

    def queue(
        self, call: Call, outputs: Sequence[int], inputs: Sequence[int], words: Sequence[int]
    ) -> Sequence[int]:
        """As `Connection.run`, for a call whose arrays are all in buffers."""
        global made_bytes
        made_bytes += call.results[0].nbytes
        return self.connection.run(self.prepare(call), outputs, inputs, words)

    def prepare(self, call: Call) -> int:
        """The handle of the call's plan. Run it before preparing another."""
        if self._tuning is not tuning.current:
            self._tuning = tuning.current
            self._age_plans()
            self._age_plans()
        handle = self._recent.get(call)
        if handle is None:
            handle = self._older.pop(call, 0) or self.connection.add_plan(call.plan(self.limits))
            if 2 * len(self._recent) >= settings.current.most_plans:
                self._age_plans()
            self._recent[call] = handle
        return handle

    def _age_plans(self) -> None:
        """Drops the plans that have not been used since the last time."""
        for handle in self._older.values():
            self.connection.drop_plan(handle)
        self._older, self._recent = self._recent, {}


active: Session | None = None
made_bytes = 0
"""The size of all results so far: a clock that runs with the use of memory."""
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


def synchronize() -> Awaitable[None]:
    """Waits for the work queued so far, and raises the earliest failure not yet raised."""
    return active.connection.synchronize() if active else init()


def info() -> dict[str, Any]:
    """Describes the device and the memory in use. docs/api.md lists the keys."""
    connection = current().connection
    return deepcopy(connection.facts) | connection.usage()


def gpu_device() -> Any:
    """The JavaScript `GPUDevice` that arrays live on, for drawing from their buffers."""
    return current().connection.device
