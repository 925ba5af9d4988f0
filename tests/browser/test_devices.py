"""What we ask of a device, and how hard we drive it."""

import asyncio

import numpy as np
import pytest
from devices import own_device, refusing_shaders_with

import pyweb_scatter as ps
from pyweb_scatter import tuning
from pyweb_scatter.planner.strategies.scatter import STRATEGIES

pytestmark = pytest.mark.webgpu

TRAFFIC = """(device) => {
  const { queue } = device, submit = queue.submit.bind(queue);
  const push = device.pushErrorScope.bind(device);
  const seen = { messages: 0, submits: 0, inFlight: 0, mostInFlight: 0 };
  device.pushErrorScope = (filter) => (seen.messages++, push(filter));
  queue.submit = (buffers) => {
    submit(buffers);
    seen.messages++;
    if (!buffers.length) return;
    seen.submits++;
    seen.mostInFlight = Math.max(seen.mostInFlight, ++seen.inFlight);
    queue.onSubmittedWorkDone().then(() => seen.inFlight--);
  };
  return seen;
}"""


def count_to(x, calls):
    for _ in range(calls):
        x = ps.scatter_nd(x, [[0]], 1, reduction="add")
    return x


async def test_the_adapters_larger_limits_are_taken():
    from js import navigator

    adapter = await navigator.gpu.requestAdapter(powerPreference="high-performance")
    for name in (
        "maxStorageBuffersPerShaderStage",
        "maxComputeWorkgroupStorageSize",
        "maxComputeInvocationsPerWorkgroup",
    ):
        assert ps.info()["limits"][name] == getattr(adapter.limits, name)


async def test_a_device_below_our_needs_is_refused():
    compatibility_mode = """(device) => Object.defineProperty(
      device.limits, "maxComputeInvocationsPerWorkgroup", { value: 128 })"""
    message = "maxComputeInvocationsPerWorkgroup is 128, and pyweb_scatter needs 256"
    with pytest.raises(ps.WebGPUUnavailableError, match=message):
        async with own_device(compatibility_mode):
            pass


async def test_a_submit_is_bounded_by_its_work():
    async with own_device(TRAFFIC, batch_work=32 << 20, batch_ms=1e9) as seen:
        submits = []
        for nbytes in (4, 8 << 20):
            x = ps.asarray(np.zeros(nbytes // 4, np.int32))
            await count_to(x, 3).numpy()
            before = seen.submits
            assert (await count_to(x, 40).numpy())[0] == 40
            submits.append(seen.submits - before)
        assert submits[0] < 10
        assert submits[1] >= 20


async def test_the_work_of_a_product_is_in_its_terms():
    async with own_device(TRAFFIC, batch_work=8 << 20, batch_ms=1e9) as seen:
        x = ps.asarray(np.ones((112, 112)))
        await (x @ x).numpy()
        before = seen.submits
        assert (await (x @ x @ x @ x @ x @ x @ x).numpy() == 112**6).all()
        assert seen.submits - before >= 6


async def test_python_waits_for_a_gpu_that_is_far_behind():
    async with own_device(TRAFFIC, batch_calls=1, work_in_flight=16 << 20) as seen:
        x = ps.asarray(np.zeros(1, np.int32))
        await count_to(x, 1).numpy()
        assert (await count_to(x, 500).numpy()).tolist() == [500]
        # The limit of 16, and two flushes of 24 calls with an upload each.
        assert seen.mostInFlight <= 120 < 1000 <= seen.submits


@pytest.mark.firefox
async def test_nothing_is_sent_while_idle():
    async with own_device(TRAFFIC) as seen:
        assert (await ps.asarray([3]).numpy()).tolist() == [3]
        await asyncio.sleep(0.1)
        before = seen.messages
        await asyncio.sleep(0.2)
        assert seen.messages == before


async def test_lending_a_buffer_does_not_wait_for_new_kernels():
    async with own_device(TRAFFIC) as seen:
        x = count_to(ps.asarray([5]), 2)
        before = seen.submits
        assert x.gpu_buffer
        submits = seen.submits
        assert submits > before
        assert (await x.numpy()).tolist() == [7]
        assert seen.submits == submits + 1


async def test_a_device_that_refuses_compare_exchange():
    """As Safari is reported to. Hash tables are where it would be tempting."""
    data, ids = np.ones(5000, np.float32), np.arange(300) ** 2 % 5000
    async with own_device(refusing_shaders_with("atomicCompareExchangeWeak")):
        for strategy in STRATEGIES:
            reduction = "none" if strategy == "last_wins" else "add"
            arguments = data, ids, np.arange(300, dtype=np.float32)
            with tuning.override(strategy=strategy, sparse=True):
                result = ps.scatter_elements(*arguments, reduction=reduction)
            expected = ps.reference.scatter_elements(*arguments, reduction=reduction)
            assert np.array_equal(await result.numpy(), expected)
