"""Python's side of bridge.js. Only numbers and strings are sent, so no proxy can leak."""

import json
import sys
from collections.abc import Awaitable, Callable, Generator, Sequence
from dataclasses import asdict
from typing import Any, TypeVar

from ..errors import DeviceLostError, WebGPUError, WebGPUUnavailableError, found_on_gpu
from ..planner.plan import MAX_INPUTS, Kernel, Limits, PerCall, Plan
from . import settings
from .loader import load, source

_T = TypeVar("_T")

_STORAGE_AND_COPY_SRC = 0x80 | 0x04


def can_block() -> bool:
    """Whether `block_on` works here: it takes JSPI, and a Python stack entered asynchronously."""
    if sys.platform != "emscripten":
        return False
    from pyodide.ffi import can_run_sync

    return bool(can_run_sync())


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

    def __await__(self) -> Generator[Any, None, None]:
        yield from self._receipt.done().__await__()
        self._collect()

    def block(self) -> None:
        """Waits as `block_on` does, without the turns of the event loop that a task takes."""
        block_on(self._receipt.done())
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
        self._run = bridge.run
        self.free: Callable[[int], None] = bridge.free

    @property
    def device(self) -> Any:
        return self._bridge.device

    @property
    def was_lost(self) -> bool:
        return bool(self._bridge.lost)

    def add_plan(self, plan: Plan) -> int:
        if len(plan.inputs) > MAX_INPUTS:
            raise ValueError(f"a plan has {len(plan.inputs)} inputs; the most is {MAX_INPUTS}")
        names = ("faults", *plan.outputs, *plan.scratch, *plan.inputs)
        numbers = {name: k for k, name in enumerate(names)}
        passes = [
            {
                "kernel": self._kernel(step.kernel),
                "buffers": [numbers[name] for name in step.buffers],
                "grid": step.grid,
                "uniforms": [
                    ~v.number if isinstance(v, PerCall) else v & 0xFFFFFFFF
                    for v in step.uniforms.values()
                ],
                "watch": step.watch,
            }
            for step in plan.passes
        ]
        message = {
            "outputs": list(plan.outputs.values()),
            "inputs": len(plan.inputs),
            "overwrites": plan.overwrites,
            "checks": any(step.watch in ("report", "both") for step in plan.passes),
            "scratch": list(plan.scratch.values()),
            "passes": passes,
        }
        handle = int(self._bridge.addPlan(json.dumps(message)))
        while len(self._kernels) > settings.current.most_kernels:
            self._bridge.dropKernel(self._kernels.pop(next(iter(self._kernels))))
        return handle

    def drop_plan(self, plan: int) -> None:
        self._bridge.dropPlan(plan)

    def run(
        self, plan: int, outputs: Sequence[int], inputs: Sequence[int], words: Sequence[int]
    ) -> Sequence[int]:
        """Queues a plan, and returns the handles of its outputs. Outputs of 0 are made anew.

        `words` are the values of its `PerCall` uniforms, each from 0 to 2**32 - 1. When the GPU is
        far behind, this waits for it if Python can, and other tasks run meanwhile.
        """
        made = self._run(plan, *outputs, *inputs, *words)
        if not made:
            raise self.lost_error()
        if type(made) is not str:
            return (made,)
        handles, is_behind = json.loads(made)
        if is_behind and can_block():
            block_on(self._bridge.catchUp())
        return tuple(handles)

    def upload(self, address: int, nbytes: int) -> int:
        handle: int = self._bridge.upload(address, nbytes)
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
        return Read(self, self._bridge.read(handle, start, nbytes, address, quiet), owner)

    def synchronize(self) -> Read:
        """Waits for the work queued so far, and raises the earliest failure not yet raised."""
        return Read(self, self._bridge.synchronize())

    def lend(self, handle: int) -> Any:
        if self.was_lost:
            raise self.lost_error()
        return self._bridge.lend(handle)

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
        return int(self._bridge.borrow(buffer))

    async def is_lost(self) -> bool:
        return bool(await self._bridge.probe())

    def close(self) -> None:
        self._bridge.close()

    def usage(self) -> dict[str, int]:
        usage: dict[str, int] = json.loads(self._bridge.usage())
        return usage

    def error_of(self, failure: str) -> Exception:
        """The exception for a Failure of failures.js, given as JSON."""
        match found := json.loads(failure):
            case {"kind": "index", "value": value, "axis": axis, "size": size}:
                return found_on_gpu(int(value), axis, size)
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

    def _kernel(self, kernel: Kernel) -> int:
        """Its handle. `_kernels` has those used last at its end."""
        handle: int = self._kernels.pop(kernel, 0) or self._bridge.addKernel(
            kernel.name, kernel.wgsl, json.dumps(kernel.writable)
        )
        self._kernels[kernel] = handle
        return handle

    def _out_of_memory(self, what: str) -> MemoryError:
        return MemoryError(f"{what}, with {self.usage()['live_bytes']} bytes of arrays on the GPU")
