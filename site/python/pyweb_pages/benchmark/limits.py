"""What bounds every workload: the rates of copies, and the fixed costs of calls."""

import json
from time import perf_counter
from typing import Any

import js
import numpy as np

import pyweb_scatter as ps
from pyweb_scatter.benchmark.timing import per_call_ms, per_run_ms

_BYTES = {"full": 64 << 20, "quick": 16 << 20, "tiny": 4 << 20}
_STEPS = {"full": 4096, "quick": 1024, "tiny": 16}
_WARM_UP_BYTES = 32 << 20


async def warm_up(least: float) -> None:
    """Keeps the GPU busy for two batches' time. An idle one runs at a fraction of its clock."""
    if ps.info()["is_software"]:
        return
    copy = (await js.importScript("peers/copy.js")).prepare(ps.gpu_device(), _WARM_UP_BYTES)
    end = perf_counter() + 2 * least
    while perf_counter() < end:
        await copy.run(100)
    copy.close()


async def rates(preset: str, least: float) -> dict[str, float]:
    """GB/s of a plain shader copy, an upload and a read-back."""
    source = np.random.default_rng(0).integers(0, 256, _BYTES[preset], np.uint8)
    last: dict[str, Any] = {}

    async def upload(count: int) -> None:
        for _ in range(count):
            last["device"] = ps.asarray(source)
            await ps.synchronize()

    async def read_back(count: int) -> None:
        for _ in range(count):
            last["host"] = await last["device"].numpy()

    speeds = {}
    for run in (upload, read_back):
        speeds[run.__name__] = source.nbytes / await per_call_ms(run, least) / 1e6
    if not np.array_equal(last["host"], source):
        raise AssertionError("the bytes read back are not those uploaded")

    # Twice the transfers' size, as large as a device with default limits allows.
    copy = (await js.importScript("peers/copy.js")).prepare(ps.gpu_device(), 2 * source.nbytes)
    await copy.run(1)
    await warm_up(least)
    speeds["copy"] = 4 * source.nbytes / await per_call_ms(copy.run, least) / 1e6
    copy.close()
    return speeds


async def read_costs(least: float) -> dict[str, float]:
    """Milliseconds of a read of 16 bytes, and of the bare `mapAsync` that it needs."""
    small = ps.asarray(np.ones(4, np.float32))
    descriptor = json.dumps({"size": small.nbytes, "usage": js.GPUBufferUsage.MAP_READ})
    buffer, for_reading = (
        ps.gpu_device().createBuffer(js.JSON.parse(descriptor)),
        js.GPUMapMode.READ,
    )

    async def small_read(count: int) -> None:
        for _ in range(count):
            await small.numpy()

    async def bare_map(count: int) -> None:
        for _ in range(count):
            await buffer.mapAsync(for_reading)
            buffer.unmap()

    await warm_up(least)
    times = {f"{run.__name__}_ms": await per_call_ms(run, least) for run in (small_read, bare_map)}
    buffer.destroy()
    return times


async def recording_costs(preset: str, least: float) -> dict[str, float]:
    """Milliseconds of a loop's step on small arrays, with its share of launches and of one wait.

    Every loop has the same length, so only the first of a kind compiles.
    """
    small, steps = ps.asarray(np.ones(4, np.float32)), _STEPS[preset]

    async def operator(count: int) -> None:
        total = small
        for _ in range(count):
            total = total + small
        if (await total.numpy())[0] != count + 1:
            raise AssertionError("the operators' sum is wrong")

    async def operator_in_place(count: int) -> None:
        total = small.copy()
        for _ in range(count):
            total += small
        if (await total.numpy())[0] != count + 1:
            raise AssertionError("the sum in place is wrong")

    async def slices(count: int) -> None:
        for _ in range(count):
            small[1:-1]

    async def stencil_step(count: int) -> None:
        line = np.arange(1000.0)  # Averaging neighbours leaves it as it is.
        a, b = ps.asarray(line), ps.asarray(line)
        for _ in range(count):
            b[1:-1] = (a[:-2] + a[1:-1] + a[2:]) / 3
            a, b = b, a
        if not np.array_equal(await a.numpy(), line):
            raise AssertionError("the stencil's result is wrong")

    async def sliding_step(count: int) -> None:
        """Its slices change their offsets and lengths each time."""
        a, total = ps.asarray(np.ones((64, 64), np.float32)), ps.zeros((64,), np.float32)
        for k in range(count):
            i, j = k % 64, 32 + k % 32
            total[i] += a[i, :j] @ a[:j, j]
        if (await total.numpy()).sum(dtype=float) != (32 + np.arange(count) % 32).sum():
            raise AssertionError("the products' sum is wrong")

    runs = {
        "operator_ms": operator,
        "operator_in_place_ms": operator_in_place,
        "slice_ms": slices,
        "stencil_step_ms": stencil_step,
        "sliding_step_ms": sliding_step,
    }
    times = {}
    for name, run in runs.items():
        await run(steps)
        await warm_up(least)
        times[name] = await per_run_ms(run, least, fewest=3, count=steps)
    return times
