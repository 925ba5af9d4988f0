"""The current device: starting it, and its cache of plans."""

import asyncio
from collections.abc import Callable
from copy import deepcopy
from dataclasses import asdict, dataclass
from math import prod
from typing import Any

from .. import js_bridge, tuning
from ..dtypes import DType, Shape
from ..errors import WebGPUUnavailableError, too_large
from ..planner.builder import Builder
from ..planner.plan import Limits, Plan
from ..planner.render import parse_templates

MOST_PLANS = 1024


@dataclass(frozen=True, eq=False)
class Job:
    """All that a call's plan depends on. Jobs are cached, and compare by identity."""

    shape: Shape
    dtype: DType
    inputs: tuple[str, ...]
    strategy: Callable[[Builder], str]
    """Adds the passes, and returns the strategy's name."""
    guarded: bool = False
    overwrites: bool = True

    def plan(self, limits: Limits) -> Plan:
        nbytes = check_size("the result", self.shape, self.dtype, limits)
        build = Builder(limits, tuning.current, nbytes, self.guarded)
        return build.finish(self.strategy(build), self.inputs, self.overwrites)


def check_size(name: str, shape: Shape, dtype: DType, limits: Limits) -> int:
    nbytes = prod(shape) * dtype.itemsize
    if nbytes > limits.buffer_bytes:
        raise too_large(f"{name} ({dtype}, shape {shape})", nbytes, limits.buffer_bytes)
    return nbytes


class Session:
    def __init__(self, connection: js_bridge.Connection) -> None:
        self.connection = connection
        self.limits = connection.limits
        self._plans: dict[Job, int] = {}
        self._tuning = tuning.current

    def prepare(self, job: Job) -> int:
        """The handle of the job's plan, valid until the next call."""
        handle = self._plans.get(job)
        if handle is not None and self._tuning is tuning.current:
            return handle
        if self._tuning is not tuning.current or len(self._plans) >= MOST_PLANS:
            self._tuning = tuning.current
            self._plans.clear()
            self.connection.forget_plans()
        handle = self._plans[job] = self.connection.add_plan(job.plan(self.limits))
        return handle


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
        connection = await js_bridge.connect(asdict(tuning.bridge), device)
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


async def synchronize() -> None:
    """Waits for all queued work, and raises the first failure that nothing has raised yet."""
    if active is None:
        await init()
    await current().connection.synchronize()


def info() -> dict[str, Any]:
    """Describes the device and the memory in use. docs/api.md lists the keys."""
    connection = current().connection
    return deepcopy(connection.facts) | connection.usage()


def gpu_device() -> Any:
    """The JavaScript `GPUDevice` that arrays live on, for drawing from their buffers."""
    return current().connection.device
