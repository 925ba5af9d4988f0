"""The ceilings, in GB/s: a plain shader copy, an upload and a read-back."""

from typing import Any

import js
import numpy as np

import pyweb_scatter as ps
from pyweb_scatter.benchmark.timing import per_call_ms

_BYTES = {"full": 64 << 20, "quick": 16 << 20, "tiny": 4 << 20}


async def measure(preset: str, least: float) -> dict[str, float]:
    source = np.random.default_rng(0).integers(0, 256, _BYTES[preset], np.uint8)
    last: dict[str, Any] = {}

    async def upload(count: int) -> None:
        for _ in range(count):
            last["device"] = ps.asarray(source)
            await ps.synchronize()

    async def read_back(count: int) -> None:
        for _ in range(count):
            last["host"] = await last["device"].numpy()

    rates = {}
    for run in (upload, read_back):
        rates[run.__name__] = source.nbytes / await per_call_ms(run, least) / 1e6
    if not np.array_equal(last["host"], source):
        raise AssertionError("the bytes read back are not those uploaded")

    # Twice the transfers' size, as large as a device with default limits allows.
    copy = (await js.importScript("peers/copy.js")).prepare(ps.gpu_device(), 2 * source.nbytes)
    await copy.run(1)
    rates["copy"] = 4 * source.nbytes / await per_call_ms(copy.run, least) / 1e6
    copy.close()
    return rates
