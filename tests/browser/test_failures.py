"""Failures that only a device can show, each provoked for real."""

import asyncio

import numpy as np
import pytest
from devices import own_device, raise_earlier_failures, refusing_shaders_with
from samples import request_device

import pyweb_scatter as ps
from pyweb_scatter import tuning
from pyweb_scatter.planner.address import Lookup
from pyweb_scatter.planner.layout import take
from pyweb_scatter.planner.strategies.grouping import group
from pyweb_scatter.planner.strategies.scatter import STRATEGIES
from pyweb_scatter.primitives.recording import record, record_launch
from pyweb_scatter.runtime import reading

pytestmark = pytest.mark.webgpu

DATA = np.arange(12, dtype=np.float32).reshape(3, 4)


@pytest.fixture(autouse=True)
def clean_slate(webgpu):
    webgpu.call(raise_earlier_failures)


def on_gpu(values, dtype=np.int32):
    return ps.asarray(np.array(values, dtype))


def bad_gather():
    return ps.gather(DATA, on_gpu([0, 7]))


OUT_OF_RANGE = {
    "index -5 .* axis 1 with size 4": lambda: ps.gather(DATA, on_gpu([-5]), axis=1),
    "index 3 .* axis 0 with size 3": lambda: ps.gather(DATA[:, :0], on_gpu([3])),
    "index 0 .* axis 0 with size 0": lambda: ps.gather(DATA[:0], on_gpu([0])),
    "index 4294967297 .* axis 1": lambda: ps.gather_nd(DATA, on_gpu([[1, 2**32 + 1]], "i8")),
    f"index {2**64 - 1} ": lambda: ps.gather_elements(DATA, on_gpu([[2**64 - 1]], "u8")),
    "index 255 .* axis 0": lambda: ps.scatter(DATA, on_gpu([[255]], "u1"), 1),
    "index 4 ": lambda: ps.tensor_scatter(DATA, DATA[:, :2], on_gpu([0, 3, 0]), axis=1),
    "index 2 .* size 2": lambda: ps.bincount(on_gpu([1] * 99 + [2]), length=2),
    "index 5 .* axis 1": lambda: ps.Edges(on_gpu([5]), [0], shape=(1, 3)).reduce(DATA),
}


@pytest.mark.parametrize("message", OUT_OF_RANGE)
async def test_indices_that_only_the_gpu_sees(message):
    result = OUT_OF_RANGE[message]()
    for _ in range(2):
        with pytest.raises(IndexError, match=message):
            await result.numpy()
    await ps.synchronize()


async def test_a_quiet_read_leaves_the_failure_pending():
    x = ps.asarray(DATA)
    ps.scatter_nd(x, on_gpu([[3]]), 1, out=x)
    for quiet in (True, True, False):
        with pytest.raises(IndexError, match="index 3"):
            await reading.read(x._value(), quiet)
    assert np.array_equal(await x.numpy(), DATA)


async def test_every_output_of_a_plan_carries_its_failure():
    task = Lookup(take((3,), (2,), 0), strict=True)
    results = [((2, 2), np.dtype(np.uint32)), ((4,), np.dtype(np.uint32))]
    kernel = ps.DeviceArray(record_launch(group, task, results, [on_gpu([1, 7])], {}, checks=True))
    outputs = [record("result", x[1], x[0], kernel, detail=k) for k, x in enumerate(results)]
    for output in outputs:
        with pytest.raises(IndexError, match="index 7"):
            await output.numpy()


async def test_a_failure_reaches_all_that_is_computed_from_it_and_nothing_else():
    bad, good = bad_gather(), ps.gather(DATA, on_gpu([1]))
    derived = ps.scatter_nd(DATA, [[0], [1]], ps.asarray(bad.copy(), np.float16), reduction="add")
    del bad
    with pytest.raises(IndexError, match="index 7"):
        np.asarray(derived.reshape(-1))
    assert (await good.numpy()).tolist() == [DATA[1].tolist()]
    ps.gather(DATA, [2, 1, 0], out=derived)
    assert np.array_equal(await derived.numpy(), DATA[::-1])


async def test_synchronize_raises_once_even_if_the_result_is_gone():
    bad_gather()
    others = [ps.zeros(3) for _ in range(5)]
    with pytest.raises(IndexError, match="index 7"):
        await ps.synchronize()
    await ps.synchronize()
    assert not (await others[0].numpy()).any()


@pytest.mark.parametrize("strategy", STRATEGIES)
async def test_a_failed_call_in_place_changes_nothing(strategy, rounds):
    reduction = "none" if strategy == "last_wins" else "add"
    x, indices = ps.asarray(DATA), on_gpu([[0]] * 2000 + [[3]])
    for _ in range(rounds):
        with tuning.override(strategy=strategy):
            ps.scatter_nd(x, indices, 1, reduction=reduction, out=x)
        with pytest.raises(IndexError, match="index 3"):
            await x.numpy()
        assert np.array_equal(await x.numpy(), DATA)


@pytest.mark.parametrize("strategy", STRATEGIES)
async def test_a_bad_index_is_found_in_any_row(strategy):
    """Only the first pass that reads the indices checks them."""
    reduction = "none" if strategy == "last_wins" else "add"
    for row in (0, 255, 256, 1023, 1024, 2500):
        indices = np.zeros((3001, 1))
        indices[row] = 3 + row
        with tuning.override(strategy=strategy):
            result = ps.scatter_nd(DATA, on_gpu(indices), 1, reduction=reduction)
        with pytest.raises(IndexError, match=f"index {3 + row} "):
            await result.numpy()


@pytest.mark.firefox
@pytest.mark.parametrize("rows", [1, 255, 256, 257])
async def test_no_workgroup_writes_if_only_the_last_row_is_bad(rows):
    ones = np.ones((rows, 2048), np.int32)
    data, out = on_gpu(ones), on_gpu(2 * ones)
    indices = on_gpu([*range(rows - 1), rows])
    ps.scatter_nd(data, indices[:, None], 7, out=data, unique_indices=True)
    ps.gather(on_gpu(ones), indices, out=out)
    for array, before in ((data, ones), (out, 2 * ones)):
        with pytest.raises(IndexError, match=f"index {rows} "):
            await array.numpy()
        np.testing.assert_array_equal(await array.numpy(), before)


async def test_many_rows_in_place_into_a_small_table():
    """The pass that checks the indices reduces them too."""
    x, indices = ps.asarray(DATA[0]), np.arange(100_000)[:, None] % 4
    ps.scatter_nd(x, on_gpu(indices), 1, reduction="add", out=x)
    indices[77_777] = 4
    ps.scatter_nd(x, on_gpu(indices), 1, reduction="add", out=x)
    with pytest.raises(IndexError, match="index 4 "):
        await x.numpy()
    assert np.array_equal(await x.numpy(), DATA[0] + 25_000)


async def test_out_keeps_its_values_whichever_way_the_call_fails():
    out = ps.full((2, 4), 5, np.float32)
    with pytest.raises(IndexError):
        ps.gather(DATA, [0, 7], out=out)
    for call in (
        lambda: ps.gather(DATA, on_gpu([0, 7]), out=out),
        lambda: ps.scatter_nd(out, [[0], [1]], bad_gather(), out=out),
    ):
        call()
        with pytest.raises(IndexError, match="index 7"):
            await out.numpy()
        assert (await out.numpy() == 5).all()


async def test_use_after_release():
    x = ps.asarray(DATA)
    view, queued = x.reshape(-1), ps.gather(x, [1])
    x.release()
    x.release()
    for use in (x.copy, lambda: ps.gather(x, [0]), lambda: ps.gather(DATA, [0, 1, 2], out=x)):
        with pytest.raises(ValueError, match="was released"):
            use()
    with pytest.raises(ValueError, match="was released"):
        await x.numpy()
    assert repr(x).endswith("released)")
    assert np.array_equal(await view.numpy(), DATA.ravel())
    assert np.array_equal(await queued.numpy(), DATA[1:2])


async def test_out_overlapping_an_input():
    x = on_gpu([2, 0, 1])
    for name, call in (
        ("data", lambda: ps.gather(x, [0, 1, 2], out=x)),
        ("indices", lambda: ps.scatter(x, x.reshape(3), 1, out=x)),
        ("updates", lambda: ps.scatter(x, [0, 1, 2], x, out=x)),
    ):
        with pytest.raises(ValueError, match=f"out shares its memory with {name}"):
            call()
    assert (await x.numpy()).tolist() == [2, 0, 1]


async def test_a_shader_that_does_not_compile():
    async with own_device(refusing_shaders_with("float32_sin")):
        data = ps.asarray(DATA)
        for _ in range(2):
            before, broken = ps.asarray(DATA) + 1, np.sin(data)
            for array in (broken.copy(), broken):
                with pytest.raises(ps.WebGPUError, match=r"compiling the shader .* failed"):
                    await array.numpy()
            assert np.array_equal(await before.numpy(), DATA + 1)


async def test_blocking_inside_a_synchronous_callback_names_the_way_out():
    from pyodide.code import run_js

    x = ps.zeros(1)
    with pytest.raises(RuntimeError, match=r"await y\.numpy\(\)"):
        run_js("(f) => f()")(lambda: np.asarray(x))


async def test_many_reads_in_flight():
    arrays = [ps.full(1 + k * 97, k, np.int32) for k in range(300)]
    reads = [asyncio.ensure_future(x.numpy()) for x in (*arrays, *arrays, bad_gather())]
    del arrays
    await asyncio.sleep(0)
    reads[5].cancel()
    *results, failure = await asyncio.gather(*reads, return_exceptions=True)
    assert isinstance(failure, IndexError)
    for k, result in enumerate(results):
        assert k == 5 or np.array_equal(result, np.full(1 + k % 300 * 97, k % 300))


async def test_past_the_adapter_limit():
    limit = ps.info()["max_array_bytes"]
    with pytest.raises(MemoryError, match=f"needs {limit + 1} bytes, and the limit .* is {limit}"):
        ps.zeros((limit + 1,), np.uint8)


async def test_a_device_with_default_limits():
    async with own_device():
        old = ps.asarray(DATA)
        await ps.init(device=await request_device())
        limit = ps.info()["max_array_bytes"]
        assert limit == 128 << 20
        with pytest.raises(MemoryError, match=f"data .* needs {limit + 4} bytes, .* is {limit}"):
            ps.gather(np.broadcast_to(np.float32(0), (limit // 4 + 1,)), [0])
        with pytest.raises(MemoryError, match="the result"):
            ps.gather(np.zeros((1, 1 << 20), np.int8), [0] * 129)
        full = ps.zeros(limit, np.uint8)
        ps.scatter_nd(full, [[-1]] * 99, 2, reduction="add", out=full)
        assert (await ps.gather(full, [0, -1]).numpy()).tolist() == [0, 198]
        with pytest.raises(ValueError, match="on the device from before"):
            old.copy()
        assert np.array_equal(await old.numpy(), DATA)


async def test_a_destroyed_device_and_recovery():
    async with own_device():
        x = ps.asarray(DATA)
        ps.gpu_device().destroy()
        for attempt in (x.numpy, ps.synchronize):
            with pytest.raises(ps.DeviceLostError, match=r"init\(\)` starts afresh"):
                await attempt()
        with pytest.raises(ps.DeviceLostError):
            ps.gather(DATA, [0])
        await ps.init()
        assert np.array_equal(await ps.gather(DATA, [2]).numpy(), DATA[2:])
        with pytest.raises(ps.DeviceLostError):
            x.copy()


@pytest.mark.webgpu(fresh=True)
@pytest.mark.slow
async def test_arrays_above_2_gib_in_the_heap():
    ballast = [np.empty(1 << 29, np.uint8) for _ in range(4)]
    data = np.arange(1 << 24, dtype=np.int32)
    got = await ps.scatter(data, data[:2], data[-2:]).numpy()
    assert min(data.ctypes.data, got.ctypes.data) > 2**31 > ballast[0].ctypes.data
    assert got[:2].tolist() == data[-2:].tolist()
    assert np.array_equal(got[2:], data[2:])
