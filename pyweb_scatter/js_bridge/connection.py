"""Python's side of bridge.js. Only numbers and strings are sent, so no proxy can leak."""

import asyncio
import json
import sys
from array import array
from collections.abc import Awaitable, Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from itertools import count
from time import perf_counter
from typing import Any, TypeVar

from ..errors import BadValueError, DeviceLostError, WebGPUError, WebGPUUnavailableError
from ..planner.plan import Kernel, Limits
from ..planner.program import Program
from . import settings
from .loader import load, source
from .messages import describe
from .meter import Meter

_T = TypeVar("_T")

_STORAGE_AND_COPY_SRC = 0x80 | 0x04
_FREE, _DROP = -1, -2
_LOST, _BEHIND, _CROWDED = 1, 2, 4
"""See `execute` in bridge.js for these five."""
_LINGER_SECONDS = 0.05
"""Commands go to the bridge with the next that are due or, if none come, after this long."""


def can_block() -> bool:
    """Whether `block_on` works here: it takes JSPI, and a Python stack entered asynchronously."""
    if sys.platform != "emscripten":
        return False
    from pyodide.ffi import can_run_sync

    return bool(can_run_sync())


def has_jspi() -> bool:
    import js

    return hasattr(js.WebAssembly, "Suspending")


def block_on(work: Awaitable[_T]) -> _T:
    from pyodide.ffi import run_sync

    result: _T = run_sync(work)
    return result


async def connect(device: Any = None) -> "Connection":
    require_browser()
    import pyodide_js
    from pyodide.ffi import JsProxy

    module = await load()
    if device is not None and not (isinstance(device, JsProxy) and module.isDevice(device)):
        raise TypeError(f"device is a {type(device).__name__}; expected a JavaScript GPUDevice")
    # Pyodide's own buffer conversions fail above 2 GiB, some silently. The heap itself does not.
    heap = pyodide_js._module
    tunables = json.dumps(asdict(settings.current))
    bridge = await module.connect(heap, tunables, source("ledger.wgsl"), device)
    if isinstance(bridge, str):
        raise WebGPUUnavailableError(bridge)
    connection = Connection(module, bridge)
    if await connection.is_lost():
        raise connection.lost_error()
    return connection


def require_browser() -> None:
    if sys.platform != "emscripten":
        raise WebGPUUnavailableError(
            "pyweb_scatter reaches the GPU only under Pyodide in a browser, and this is desktop "
            "Python. Run the script with `pyweb-scatter run`, or use pyweb_scatter.reference."
        )


class Read:
    """A read under way. The memory that it fills outlives it, even if it is never awaited."""

    __slots__ = ("_connection", "_owner", "_receipt")

    def __init__(self, connection: "Connection", receipt: Any, owner: object = None) -> None:
        self._connection = connection
        self._receipt = receipt
        self._owner = owner
        connection.meter.count("waits")

    def __await__(self) -> Generator[Any, None, None]:
        if (rest := self._receipt.rest()) is not None:
            with self._connection.meter.waiting():
                yield from rest.__await__()
        self._collect()

    def block(self) -> None:
        """Waits as `block_on` does, without the turns of the event loop that a task takes."""
        if (rest := self._receipt.rest()) is not None:
            with self._connection.meter.waiting():
                block_on(rest)
        self._collect()

    def _collect(self) -> None:
        if failure := self._receipt.collect():
            raise self._connection.error_of(failure)

    def __del__(self) -> None:
        self._receipt.abandon()


class Connection:
    """One device. Arrays are integer handles, and bytes are addresses in the wasm heap."""

    def __init__(self, module: Any, bridge: Any) -> None:
        self._module = module
        self._bridge = bridge
        self._kernels: dict[Kernel, int] = {}
        self.facts: dict[str, Any] = json.loads(module.describe(bridge))
        device = self.facts["limits"]
        self.limits = Limits(
            buffer_bytes=self.facts["max_array_bytes"],
            grid_width=device["maxComputeWorkgroupsPerDimension"],
            bindings=device["maxStorageBuffersPerShaderStage"],
            workgroup_bytes=device["maxComputeWorkgroupStorageSize"],
            workgroup_size=min(
                device["maxComputeInvocationsPerWorkgroup"], device["maxComputeWorkgroupSizeX"]
            ),
            subgroups=self.facts.pop("subgroup_size"),
        )
        self.meter = Meter()
        self.kept_bytes = 0
        """Those of buffers that are only kept in case they are of use again."""
        self.on_crowded: Callable[[], None] = lambda: None
        """Called when they and the pool's idle buffers have passed its cap."""
        self._execute: Callable[[int, int, int], int] = bridge.execute
        self._commands: list[int] = []
        self._held_steps = 0
        self._busy_until = 0.0
        """Until this time the GPU has work, and more would only wait in the bridge's batch."""
        self._has_timer = False
        self._status = 0
        """What the bridge has said since `send_if_due` last looked."""
        self._handles = count(1)
        self._free_handles: list[int] = []
        self._temporaries: list[int] = []
        """The handles that every program may use for arrays that do not outlive it."""

    @property
    def device(self) -> Any:
        return self._bridge.device

    @property
    def was_lost(self) -> bool:
        return bool(self._bridge.lost)

    @property
    def failures_heard(self) -> int:
        """How many calls the reads so far have shown to have found a bad value."""
        return int(self._bridge.ledger.heard)

    @property
    def has_timestamps(self) -> bool:
        return "timestamp-query" in self.facts["features"]

    @contextmanager
    def metered(self, meter: Meter) -> Iterator[None]:
        """Inside the block, `meter` hears of all work, and kernels are timed if they can be."""
        self.send()
        self._bridge.timeKernels(self.has_timestamps)
        outside, self.meter = self.meter, meter
        try:
            yield
        finally:
            self.meter = outside
            self._bridge.timeKernels(False)

    def kernel_times(self) -> Awaitable[str]:
        """JSON: the milliseconds of each kernel that was timed since the last call, in order."""
        self.send()
        times: Awaitable[str] = self._bridge.stopwatch.lap()
        return times

    def new_handle(self) -> int:
        return self._free_handles.pop() if self._free_handles else next(self._handles)

    def free(self, handle: int) -> None:
        self._commands += _FREE, handle
        self._free_handles.append(handle)
        if not self._has_timer:
            self._set_timer()

    def add_program(self, program: Program, words: int) -> int:
        """`words` is how many each run of it is given."""
        while len(self._temporaries) < program.slots:
            self._temporaries.append(next(self._handles))
        message = describe(program, words, self._temporaries, self._kernel)
        handle = int(self._bridge.addProgram(json.dumps(message)))
        while len(self._kernels) > settings.current.most_kernels:
            self._bridge.dropKernel(self._kernels.pop(next(iter(self._kernels))))
        return handle

    def drop_program(self, program: int) -> None:
        self._commands += _DROP, program

    def run(self, program: int, handles: Sequence[int], words: Sequence[int], steps: int) -> None:
        """Notes a run for the next `send`. `handles` are its inputs', then its new results'."""
        self._commands += program, *handles, *words
        self._held_steps += steps

    def send_if_due(self, is_large: bool) -> None:
        """When the GPU is far behind, this waits if Python can, and other tasks run meanwhile."""
        if is_large and (now := perf_counter()) >= self._busy_until:
            self._busy_until = now + settings.current.held_ms / 1000
            self.send()
        elif self._held_steps >= settings.current.held_steps:
            self.send()
        elif not self._has_timer:
            self._set_timer()
        status, self._status = self._status, 0
        if status & _LOST:
            raise self.lost_error()
        if status & _BEHIND and can_block():
            with self.meter.waiting():
                block_on(self._bridge.catchUp())

    def send(self) -> None:
        """Hands all commands so far to the bridge, in one call."""
        if not self._commands:
            return
        commands, self._commands, self._held_steps = self._commands, [], 0
        values = array("d", commands)
        status = self._execute(*values.buffer_info(), self.kept_bytes)
        if status & _CROWDED:
            self.on_crowded()
        self._status |= status

    def upload(self, address: int, nbytes: int) -> int:
        self.meter.count("bytes_up", nbytes)
        handle = self.new_handle()
        self.send()
        handle = int(self._bridge.upload(handle, address, nbytes))
        if handle == 0:
            raise self.lost_error()
        if handle < 0:
            raise self._out_of_memory(f"uploading {nbytes} bytes failed")
        return handle

    def read(
        self,
        handle: int,
        address: int,
        nbytes: int,
        owner: object,
        *,
        start: int = 0,
        quiet: bool = False,
    ) -> Read:
        """Copies an array's bytes from `start` on, as they are now, to `address`.

        `owner` holds the memory there, and is kept until the copy is over. Awaiting the result
        raises the array's failure, which a `quiet` read leaves for the next read to raise too.
        """
        self.meter.count("bytes_down", nbytes)
        self.send()
        return Read(self, self._bridge.read(handle, start, nbytes, address, quiet), owner)

    def synchronize(self) -> Read:
        """Waits for the work queued so far, and raises the earliest failure not yet raised."""
        self.send()
        return Read(self, self._bridge.synchronize())

    def lend(self, handle: int) -> Any:
        if self.was_lost:
            raise self.lost_error()
        self.send()
        return self._bridge.lend(handle)

    def glimpse(self, handle: int) -> Any:
        """Its `GPUBuffer`, for commands that are submitted before Python goes on."""
        self.send()
        return self._bridge.glimpse(handle)

    def borrow(self, buffer: Any, nbytes: int) -> int:
        from pyodide.ffi import JsProxy

        candidate: Any = buffer
        if not (isinstance(buffer, JsProxy) and self._module.isBuffer(buffer)):
            raise TypeError(f"buffer is a {type(buffer).__name__}; expected a JavaScript GPUBuffer")
        if candidate.usage & _STORAGE_AND_COPY_SRC != _STORAGE_AND_COPY_SRC:
            raise ValueError(
                f"buffer has usage {candidate.usage:#x}; expected STORAGE and COPY_SRC"
            )
        needed = max(-(-nbytes // 4) * 4, 4)
        if candidate.size < needed:
            raise ValueError(f"buffer has {candidate.size} bytes; expected at least {needed}")
        if self.was_lost:
            raise self.lost_error()
        spare = self.new_handle()
        self.send()
        return int(self._bridge.borrow(buffer, spare))

    async def is_lost(self) -> bool:
        return bool(await self._bridge.probe())

    def close(self) -> None:
        self.send()
        self._bridge.close()

    def usage(self) -> dict[str, int]:
        self.send()
        usage: dict[str, int] = json.loads(self._bridge.usage())
        return usage

    def error_of(self, failure: str) -> Exception:
        """The exception for a Failure of failures.js, given as JSON."""
        match found := json.loads(failure):
            case {"kind": "index", "site": site, "value": value, "axis": axis, "size": size}:
                return BadValueError(site, int(value), axis, size)
            case {"kind": "lost"}:
                return self.lost_error()
            case {"kind": "memory", "message": message}:
                return self._out_of_memory(message)
        return WebGPUError(found["message"])

    def lost_error(self) -> DeviceLostError:
        return DeviceLostError(
            f"the GPU device was lost ({self._bridge.lost}), and its arrays with it; "
            "`await pyweb_scatter.init()` starts afresh"
        )

    def _set_timer(self) -> None:
        self._has_timer = True
        asyncio.get_event_loop().call_later(_LINGER_SECONDS, self._send_leftovers)

    def _send_leftovers(self) -> None:
        self._has_timer = False
        self.send()

    def _kernel(self, kernel: Kernel) -> int:
        """Its handle. `_kernels` has those used last at its end."""
        if not (handle := self._kernels.pop(kernel, 0)):
            self.meter.count("compilations")
            handle = self._bridge.addKernel(kernel.name, kernel.wgsl, json.dumps(kernel.writable))
        self._kernels[kernel] = handle
        return handle

    def _out_of_memory(self, what: str) -> MemoryError:
        return MemoryError(f"{what}, with {self.usage()['live_bytes']} bytes of arrays on the GPU")
