"""Buffers shared with other users of the device."""

import shutil

import numpy as np
import pytest

import pyweb_scatter as ps


async def through_onnx_runtime(module):
    from pyodide.code import run_js
    from pyodide.ffi import to_js
    from pyweb_pages.benchmark.onnx_model import one_node_model

    x = np.zeros(4, np.float32)
    start = run_js(
        """async (url, model) => {
          const ort = await import(url);
          const options = { executionProviders: ["webgpu"], preferredOutputLocation: "gpu-buffer" };
          const session = await ort.InferenceSession.create(model, options);
          const negate = async (buffer) => {
            const data = ort.Tensor.fromGpuBuffer(buffer, { dataType: "float32", dims: [4] });
            return (await session.run({ data })).output;
          };
          return [await ort.env.webgpu.device, negate];
        }"""
    )
    model = to_js(one_node_model("Neg", {}, {"data": x}))
    device, negate = await start(module, model)
    await ps.init(device=device)
    ours = ps.scatter_nd(x, [[1], [3], [1]], [1, 2, 4], reduction="add")
    theirs = await negate(ours.gpu_buffer)
    back = ps.from_gpu_buffer(theirs.gpuBuffer, 4, np.float32)
    result = await ps.gather(back, [3, 1]).numpy()
    back.release()
    return result.tolist(), list(await theirs.getData())


def test_to_onnx_runtime_and_back(webgpu):
    from pyweb_scatter.host import assets  # The browser, which loads this file too, has no host.

    shutil.copytree(assets.npm_folder(assets.PEERS[0]), webgpu.runtime.folder / "ort")
    try:
        module = webgpu.runtime.url + "ort/ort.bundle.min.mjs"
        result, still_theirs = webgpu.call(through_onnx_runtime, module)
    finally:
        webgpu.restart()
    assert result == [-2, -5]
    assert still_theirs == [0, -5, 0, -2]


@pytest.mark.webgpu
async def test_ownership():
    owner = ps.asarray(np.arange(4, dtype=np.int32))
    buffer = owner.gpu_buffer
    alias = ps.from_gpu_buffer(buffer, (2, 2), np.int32)
    with pytest.raises(ValueError, match="shares its memory"):
        ps.gather(alias.reshape(4), [0, 1, 2, 3], out=owner)
    del owner
    assert (await alias.numpy()).tolist() == [[0, 1], [2, 3]]
    del alias
    stale = ps.from_gpu_buffer(buffer, 4, np.int32)
    with pytest.raises(ps.WebGPUError, match="destroyed"):
        await stale.copy().numpy()


@pytest.mark.webgpu
async def test_bad_buffers_and_devices():
    from pyodide.code import run_js

    def make(usage):
        return run_js("(d, usage) => d.createBuffer({ size: 16, usage })")(ps.gpu_device(), usage)

    with pytest.raises(TypeError, match="expected a JavaScript GPUBuffer"):
        ps.from_gpu_buffer(b"1234", 1, np.int32)
    with pytest.raises(ValueError, match="expected STORAGE and COPY_SRC"):
        ps.from_gpu_buffer(make(0x80), 1, np.int32)
    with pytest.raises(ValueError, match="has 16 bytes; expected at least 20"):
        ps.from_gpu_buffer(make(0x84), 5, np.int32)
    with pytest.raises(TypeError, match="expected a JavaScript GPUDevice"):
        await ps.init(device=make(0x84))
