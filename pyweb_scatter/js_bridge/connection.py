"""Python's side of bridge.js. Only numbers and strings cross, so no proxy is ever made."""

import asyncio
import json
import sys
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

from ..errors import DeviceLostError, WebGPUError, WebGPUUnavailableError, out_of_range
from ..planner.plan import Kernel, Limits, Plan
from .loader import load

_T = TypeVar("_T")

_MOST_KERNELS = 512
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


async def connect(settings: Mapping[str, int], device: Any = None) -> "Connection":
    require_browser()
    import pyodide_js
    from pyodide.ffi import JsProxy

    module = await load()
    if device is not None and not (isinstance(device, JsProxy) and module.isDevice(device)):
        raise TypeError(f"device is a {type(device).__name__}; expected a JavaScript GPUDevice")
    # Pyodide's own buffer conversions fail above 2 GiB, some silently. The heap itself does not.
    bridge = await module.connect(pyodide_js._module, json.dumps(settings), device)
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


class Connection:
    """One device. Arrays are integer handles, and bytes are addresses in the wasm heap."""

    def __init__(self, module: Any, bridge: Any) -> None:
        self._module = module
        self._bridge = bridge
        self._kernels: dict[Kernel, int] = {}
        self.facts: dict[str, Any] = json.loads(module.describe(bridge))
        self.limits = Limits(
            self.facts["max_array_bytes"], self.facts["limits"]["maxComputeWorkgroupsPerDimension"]
        )
        self.run: Callable[..., int] = bridge.run
        """(plan, out or 0, *inputs) -> the result, or 0 if the device is lost."""
        self.free: Callable[[int], None] = bridge.free

    @property
    def device(self) -> Any:
        return self._bridge.device

    @property
    def was_lost(self) -> bool:
        return bool(self._bridge.lost)

    def add_plan(self, plan: Plan) -> int:
        numbers = {name: k for k, name in enumerate(("out", "faults", *plan.scratch, *plan.inputs))}
        passes = [
            {
                "kernel": self._kernel(step.kernel),
                "buffers": [numbers[name] for name in step.buffers],
                "grid": step.grid,
                "uniforms": [value & 0xFFFFFFFF for value in step.uniforms.values()],
            }
            for step in plan.passes
        ]
        message = {
            "out_bytes": plan.out_bytes,
            "overwrites": plan.overwrites,
            "scratch": list(plan.scratch.values()),
            "passes": passes,
        }
        return int(self._bridge.addPlan(json.dumps(message)))

    def forget_plans(self) -> None:
        """Voids every plan handle. Compiled kernels stay, unless there are very many."""
        crowded = len(self._kernels) > _MOST_KERNELS
        if crowded:
            self._kernels.clear()
        self._bridge.forgetPlans(crowded)

    def upload(self, address: int, nbytes: int) -> int:
        handle: int = self._bridge.upload(address, nbytes)
        if handle == 0:
            raise self.lost_error()
        if handle < 0:
            raise self._out_of_memory(f"uploading {nbytes} bytes failed")
        return handle

    async def read(self, handle: int, address: int, nbytes: int, owner: object) -> None:
        """`owner` holds the memory at `address`. It is kept alive even if this is cancelled."""
        reading = asyncio.ensure_future(self._bridge.read(handle, address, nbytes))
        reading.add_done_callback(lambda _: owner)
        self._raise(await asyncio.shield(reading))

    async def synchronize(self) -> None:
        self._raise(await asyncio.shield(self._bridge.synchronize()))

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

    def lost_error(self) -> DeviceLostError:
        return DeviceLostError(
            f"the GPU device was lost ({self._bridge.lost}), and its arrays with it; "
            "`await pyweb_scatter.init()` starts afresh"
        )

    def _kernel(self, kernel: Kernel) -> int:
        if kernel not in self._kernels:
            writable = json.dumps(kernel.writable)
            self._kernels[kernel] = self._bridge.addKernel(kernel.name, kernel.wgsl, writable)
        return self._kernels[kernel]

    def _out_of_memory(self, what: str) -> MemoryError:
        return MemoryError(f"{what}, with {self.usage()['live_bytes']} bytes of arrays on the GPU")

    def _raise(self, report: str) -> None:
        match json.loads(report):
            case {"kind": "index", "value": value, "axis": axis, "size": size}:
                raise out_of_range(int(value), axis, size)
            case {"kind": "lost"}:
                raise self.lost_error()
            case {"kind": "memory", "message": message}:
                raise self._out_of_memory(message)
            case {"message": message}:
                raise WebGPUError(message)
