"""DeviceArray, and how inputs reach the GPU."""

import asyncio

import numpy as np
import pytest
from samples import LAYOUTS, agree, assert_matches, laid_out, values

import pyweb_scatter as ps
from pyweb_scatter.dtypes import NAMES

pytestmark = pytest.mark.webgpu


@pytest.mark.parametrize("dtype", NAMES)
async def test_bits_survive_the_round_trip(dtype):
    array = values(np.random.default_rng(0), (7, 3), dtype)
    for layout in LAYOUTS:
        assert_matches(await ps.asarray(laid_out(array, layout)).copy().numpy(), array)
    assert_matches(await ps.full((5, 3), array[0, 0]).numpy(), np.full((5, 3), array[0, 0]))
    assert_matches(await ps.zeros((0, 3), dtype).numpy(), np.zeros((0, 3), dtype))


@pytest.mark.parametrize("nbytes", [1, 65_537, (4 << 20) + 3, 21 << 20])
async def test_transfers_of_each_size_class(nbytes):
    array = values(np.random.default_rng(nbytes), (nbytes,), "uint8")
    for _ in range(2):
        assert np.array_equal(await ps.asarray(array).numpy(), array)


async def test_attributes_and_reprs():
    x = ps.asarray(np.arange(6, dtype=np.int16)).reshape(-1, 2)
    assert (x.shape, x.dtype, x.ndim, x.size, x.nbytes, len(x)) == ((3, 2), np.int16, 2, 6, 12, 3)
    assert repr(x) == "DeviceArray(shape=(3, 2), dtype=int16)"
    assert ps.info()["adapter"] in x._repr_html_()
    assert np.asarray(x).tolist() == [[0, 1], [2, 3], [4, 5]]
    with pytest.raises(ValueError, match=r"array of size 6 into shape \(4, -1\)"):
        x.reshape(4, -1)


@pytest.mark.parametrize("size", [8, 1 << 20])
async def test_changing_an_input_after_the_call_changes_nothing(size):
    data, indices = np.ones(size, np.float32), np.array([1])
    result = ps.scatter(data, indices, 5)
    assert data[1] == 1
    data[:], indices[:] = 9, 0
    assert (await result.numpy())[:3].tolist() == [1, 5, 1]


async def test_a_read_sees_the_array_as_it_was_then():
    x = ps.zeros(2, np.int32)
    reads = []
    for _ in range(3):
        ps.scatter_nd(x, [[0]], 1, reduction="add", out=x)
        reads.append(asyncio.ensure_future(x.numpy()))
        await asyncio.sleep(0)
    assert [read[0] for read in await asyncio.gather(*reads)] == [1, 2, 3]


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("float64", "float16"),
        ("float64", "float32"),
        ("float16", "float64"),
        ("int64", "float32"),
        ("uint64", "float64"),
        ("int8", "int64"),
        ("int64", "uint8"),
        ("bool", "float16"),
        ("float32", "bool"),
        ("float32", "complex128"),
        ("complex128", "complex64"),
    ],
)
async def test_casts_on_the_gpu_match_numpy(given, wanted):
    rng = np.random.default_rng(1)
    array = values(rng, (3000,), given)
    if given == "float64":
        array[::2] = rng.normal(size=1500) * 10.0 ** rng.integers(-9, 6, 1500)
    with np.errstate(all="ignore"):
        expected = array.astype(wanted)
    assert_matches(await ps.asarray(ps.asarray(array), wanted).numpy(), expected, "cast")


async def test_lists_scalars_and_device_updates_convert():
    data = np.zeros((3, 2), np.float16)
    await agree("scatter_nd", data, [[2], [0]], [[1, 2], [3.5, True]])
    await agree(
        "scatter_nd", data, np.array([[2], [2]]), np.array(3), reduction="add", layout="device"
    )
    await agree("scatter_nd", data, np.array([[1]]), np.array([[0.1, 7e4]]), layout="device")
    await agree("gather", [1, 2], [2**70, 1], out_of_bounds="ignore")
    await agree("gather", np.arange(256).reshape((2,) * 8), 1, axis=5)
    await agree("scatter_nd", np.array(1.5), np.zeros((3, 0), int), [1, 2, 4], reduction="mul")


@pytest.mark.parametrize("reduction", ["none", "add"])
@pytest.mark.parametrize("width", [1, 64])
async def test_unique_indices(reduction, width):
    rng = np.random.default_rng(2)
    data, updates = (values(rng, (n, width), "int8") for n in (999, 500))
    problem = data, rng.permutation(999)[:500, None], updates
    for into in (None, "data"):
        await agree("scatter_nd", *problem, reduction=reduction, unique_indices=True, into=into)


async def test_a_circular_kv_cache_in_place():
    cache, expected = ps.zeros((2, 3, 5, 4), np.float16), np.zeros((2, 3, 5, 4), np.float16)
    for step in range(7):
        token, starts = np.full((2, 3, 1, 4), step, np.float16), np.array([step, 2**40 + step])
        ps.tensor_scatter(cache, token, ps.asarray(starts), mode="circular", out=cache)
        expected[[0, 1], :, starts % 5] = step
    assert_matches(await cache.numpy(), expected)


async def test_a_repeated_call_takes_its_own_arrays_and_keeps_its_checks():
    rows = ps.asarray([[1], [1]])
    for step in range(1, 4):
        x, updates = ps.zeros(2, np.int32), ps.full(2, step, np.int32)
        before = x + 0
        assert ps.scatter_nd(x, rows, updates, reduction="add", out=x) is x
        other = ps.scatter_nd(x, rows, updates, reduction="add", out=ps.zeros(2, np.int32))
        results = before, x, other, ps.scatter_nd(x, rows, step), ps.gather(x[::-1], rows)
        assert [(await y.numpy()).tolist() for y in results] == [
            [0, 0], [0, 2 * step], [0, 4 * step], [0, step], [[0], [0]],
        ]  # fmt: skip
        with pytest.raises(ValueError, match="out shares its memory with updates"):
            ps.scatter_nd(x, rows, x, reduction="add", out=x)
    updates.release()
    with pytest.raises(ValueError, match="updates was released"):
        ps.scatter_nd(x, rows, updates, reduction="add", out=x)


async def test_a_repeated_call_tells_true_from_one():
    segment = ps.full((), 0)
    for value in (1, True, 1):
        assert (
            ps.segment_reduce(value, segment, 1, reduction="max").dtype == np.asarray(value).dtype
        )


async def test_a_row_takes_the_old_values_of_a_column():
    a = ps.asarray(np.arange(16).reshape(4, 4))
    a[1] = a[:, 2]
    assert (await a[1].numpy()).tolist() == [2, 6, 10, 14]
