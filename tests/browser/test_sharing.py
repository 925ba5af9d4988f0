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


@pytest.mark.webgpu
async def test_writes_keep_off_the_owners_other_bytes():
    from pyodide.code import run_js

    make = run_js("(device) => device.createBuffer({ size: 8, usage: 0x8c })")
    buffer = make(ps.gpu_device())
    five, eight = (ps.from_gpu_buffer(buffer, n, np.uint8) for n in (5, 8))
    ones, first = np.ones(5, np.uint8), ps.zeros(5, np.int32)
    for write, expected in (
        (lambda: ps.gather(ones, first, out=five), [1] * 5),
        (lambda: ps.scatter(ones, [4], 2, out=five), [1, 1, 1, 1, 2]),
        (
            lambda: ps.scatter_elements(five, [4] * 99, 1, reduction="add", out=five),
            [9] * 4 + [108],
        ),
        (lambda: ps.bincount(first, ones, length=5, out=five), [5, 0, 0, 0, 0]),
        (lambda: ps.Edges([0], [4], shape=(5, 5)).reduce(ones, out=five), [0, 0, 0, 0, 1]),
        (lambda: five.fill(3), [3] * 5),
    ):
        for _ in range(2):  # A repeated call takes another path.
            eight.fill(9)
            write()
            assert (await eight.numpy()).tolist() == [*expected, 9, 9, 9]


@pytest.mark.webgpu
async def test_a_write_by_javascript_does_not_reach_earlier_results():
    from pyodide.code import run_js

    x, rows = ps.asarray(np.int32([0, 1])), ps.asarray([5, 6])
    before = x + 1
    buffer = x.gpu_buffer
    after, picked = x + 2, rows[x]
    run_js("(d, b) => d.queue.writeBuffer(b, 0, new Int32Array([7, 7]))")(ps.gpu_device(), buffer)
    results = [(await y.numpy()).tolist() for y in (before, after, picked, x)]
    assert results == [[1, 2], [2, 3], [5, 6], [7, 7]]
    with pytest.raises(IndexError, match="index 7"):
        await rows[x].numpy()
