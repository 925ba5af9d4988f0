"""Nothing grows with the number of calls."""

import gc

import numpy as np
import pytest
from devices import own_device

import pyweb_scatter as ps


def proxies():
    """JavaScript values that Python holds, and Python objects that JavaScript does."""
    import pyodide_js

    gc.collect()
    module = pyodide_js._module
    return module._hiwire_num_refs(), module.pyproxy_alloc_map.size


# Gives a function that returns the number and the bytes of buffers not yet destroyed.
COUNT_BUFFERS = """(device) => {
  const live = new Set(), create = device.createBuffer.bind(device);
  device.createBuffer = (descriptor) => {
    const buffer = create(descriptor), destroy = buffer.destroy.bind(buffer);
    buffer.destroy = () => (live.delete(buffer), destroy());
    live.add(buffer);
    return buffer;
  };
  return () => [live.size, [...live].reduce((sum, { size }) => sum + size, 0)];
}"""


async def mixed_calls(first, count):
    for k in range(first, first + count, 4):
        data, ids = np.ones(1 + k * 7 % 9001, np.float32), np.zeros(1 + k % 61, np.int32)
        x = ps.scatter_elements(data, ids, 1, reduction="add")
        ps.scatter(x, ids, 2, out=x)
        y = ps.gather(x.copy(), ps.asarray(ids))
        if k % 200 == 0:
            assert (await y.numpy() == 2).all()
    await ps.synchronize()


@pytest.mark.webgpu
@pytest.mark.slow
async def test_ten_thousand_mixed_calls():
    import pyodide_js

    cap = 256 << 10
    async with own_device(COUNT_BUFFERS, pool_bytes=cap, most_plans=64) as buffers:
        pyodide_js._module.enable_pyproxy_allocation_tracing()
        await mixed_calls(0, 400)
        before = proxies()
        await mixed_calls(400, 9600)
        assert all(now <= then + 10 for now, then in zip(proxies(), before, strict=True))
        pyodide_js._module.disable_pyproxy_allocation_tracing()
        info = ps.info()
        assert (info["live_bytes"], info["live_buffers"]) == (0, 0)
        assert 0 < info["pooled_bytes"] <= cap
        assert info["cached_plans"] <= 64
        assert info["cached_kernels"] < 40
        count, nbytes = buffers()
        assert count < 200
        assert nbytes < cap + (1 << 20)


@pytest.mark.webgpu
async def test_a_plan_outlives_the_cache_of_kernels():
    async with own_device(most_kernels=1):
        for dtype in (np.int8, np.int16, np.int32) * 2:
            assert (await ps.gather(np.arange(4, dtype=dtype), [3]).numpy()).tolist() == [3]
        assert ps.info()["cached_kernels"] == 1


@pytest.mark.webgpu
async def test_the_last_reference_frees_the_buffer():
    gc.collect()
    before = ps.info()["live_bytes"]
    x = ps.zeros(1 << 20, np.uint8)
    view = x.reshape(2, -1)
    del x
    assert ps.info()["live_bytes"] == before + (1 << 20)
    view.release()
    assert ps.info()["live_bytes"] == before


@pytest.mark.webgpu
async def test_thousands_of_live_arrays_keep_their_faults_apart():
    bad = ps.gather([1], ps.asarray([4]))
    arrays = [ps.asarray([k]) for k in range(3000)]
    assert (await ps.gather(arrays[-1], [0]).numpy()).tolist() == [2999]
    with pytest.raises(IndexError, match="index 4"):
        await bad.copy().numpy()
