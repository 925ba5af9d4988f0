"""Devices that a test may watch, damage or destroy."""

from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import safari
from samples import request_device

import pyweb_scatter as ps
from pyweb_scatter.js_bridge import settings
from pyweb_scatter.runtime import session


@asynccontextmanager
async def own_device(patch="() => {}", **tunables):
    """Works on a new device with default limits, and then goes back to the usual one.

    `patch` is a JavaScript function that is given the device first. The block gets its result.
    """
    from pyodide.code import run_js

    usual = session.active, settings.current
    device = await request_device()
    try:
        session.active, settings.current = None, replace(settings.current, **tunables)
        result = run_js(patch)(device)
        await ps.init(device=device)
        yield result
        assert not safari.faults_on_the_device()
    finally:
        session.active, settings.current = usual
        device.destroy()


async def raise_earlier_failures():
    """Other tests may have left some for `synchronize`."""
    for _ in range(300):
        with suppress(IndexError, ValueError, ps.WebGPUError):
            return await ps.synchronize()


# Staged, since really filling the memory would take the machine down.
NO_ROOM_FOR_8_MIB = """(device) => {
  const create = device.createBuffer.bind(device), pop = device.popErrorScope.bind(device);
  device.createBuffer = (d) => create(d.size < 8 << 20 ? d : { ...d, usage: 0 });
  device.popErrorScope = async () => {
    const error = await pop();
    const staged = /usages must not be 0|Invalid usage flags/.test(error?.message);
    return staged ? new GPUOutOfMemoryError("full") : error;
  };
}"""


def refusing_shaders_with(word):
    """A patch under which no shader that contains `word` compiles."""
    return f"""(device) => {{
      const create = device.createShaderModule.bind(device);
      device.createShaderModule = (d) =>
        create(d.code.includes("{word}") ? {{ ...d, code: d.code + "refused" }} : d);
    }}"""
