"""Ordinary inputs that are easy to misread, on every function that takes them."""

import warnings

import numpy as np
import pytest
from samples import agree

import pyweb_scatter as ps
import pyweb_scatter.numpy as gpu

pytestmark = pytest.mark.webgpu

ROW, CACHE = [1, 2, 3], [[1, 2, 3]]


async def values(array):
    return (await array.numpy()).tolist()


@pytest.mark.parametrize("layout", ["c", "device"])
async def test_drop_takes_negative_indices_for_missing(layout):
    ids = np.array([0, 1, -1, 2, 3])
    for name, args, options, expected in (
        ("segment_reduce", ([1, 2, 40, 3, 50], ids, 3), {}, [1, 2, 3]),
        ("bincount", (ids,), {"length": 3}, [1, 1, 1]),
        ("gather", (ROW, ids), {}, [1, 2, 0, 3, 0]),
        ("gather_elements", (ROW, ids), {}, [1, 2, 0, 3, 0]),
        ("gather_nd", (ROW, ids[:, None]), {}, [1, 2, 0, 3, 0]),
        ("scatter", (ROW, ids[:3], 9), {}, [9, 9, 3]),
        ("scatter_elements", (ROW, ids, 1), {"reduction": "add"}, [2, 3, 4]),
        ("scatter_nd", (ROW, ids[:, None], 1), {"reduction": "add"}, [2, 3, 4]),
        ("tensor_scatter", (CACHE, [[8, 9]], ids[2:3]), {"axis": 1}, CACHE),
        ("tensor_scatter", (CACHE, [[8, 9]], ids[2:3]), {"axis": 1, "mode": "circular"}, CACHE),
    ):
        assert (
            getattr(ps.reference, name)(*args, **options, out_of_bounds="drop").tolist() == expected
        )
        await agree(name, *args, **options, out_of_bounds="drop", layout=layout)
    ends = ps.asarray(ids) if layout == "device" else ids
    for sources, targets in ((ends, [0] * 5), ([0] * 5, ends)):
        edges = ps.Edges(sources, targets, shape=(3, 3), out_of_bounds="drop")
        assert sum(await values(edges.reduce([1, 1, 1]))) == 3


async def test_masked_entries_are_refused():
    masked, x = np.ma.array([0, 1, 2], mask=[0, 1, 0]), ps.asarray(ROW)
    for call in (
        lambda: ps.asarray(masked),
        lambda: ps.asarray(masked, float),
        lambda: ps.asarray([masked, masked]),
        lambda: ps.full(2, np.ma.masked),
        lambda: ps.gather(masked, [0]),
        lambda: ps.gather(ROW, masked),
        lambda: ps.scatter(ROW, [0, 1, 2], masked),
        lambda: ps.segment_reduce(masked, [0, 0, 0], 1),
        lambda: ps.bincount([0, 0, 0], masked, length=1),
        lambda: ps.Edges([0, 0, 0], [0, 0, 0], masked, (1, 1)),
        lambda: ps.reference.gather(masked, [0]),
        lambda: x[masked],
        lambda: x.__setitem__(..., masked),
    ):
        with pytest.raises(TypeError, match="filled"):
            call()
    assert await values(ps.asarray(np.ma.array(ROW))) == ROW
    assert int(gpu.sum(masked)) == masked.sum()


@pytest.mark.parametrize("half", [0.5, [0.5], (np.float32(0.5),)], ids=repr)
async def test_fractions_do_not_go_into_integers(half):
    for module in (ps, ps.reference):
        with pytest.raises(TypeError, match=r"updates has the fraction 0\.5"):
            module.scatter_elements([10], [0], half, reduction="mul")
        with pytest.raises(TypeError, match="update has the fraction"):
            module.tensor_scatter([[1]], half if half == 0.5 else [half], axis=1)
    with pytest.raises(TypeError, match="initial has the fraction"):
        ps.Edges([0], [0], shape=(1, 1)).reduce([1], initial=half)
    assert await values(ps.scatter_elements([10], [0], [2.0], reduction="mul")) == [20]


async def test_a_tuple_of_arrays_is_warned_of():
    m = np.arange(4).reshape(2, 2)
    for indices in (np.nonzero(m > 1), gpu.nonzero(m > 1)):
        with pytest.warns(UserWarning, match=r"m\[i, j\]") as caught:
            ps.gather_nd(m, indices)
        assert caught[0].filename == __file__
        with pytest.warns(UserWarning, match=r"m\[i, j\]"):
            ps.scatter_nd(m, indices, 0)
    with warnings.catch_warnings(action="error"):
        assert await values(ps.gather_nd(m, ((1, 0), (0, 1)))) == [2, 1]


async def test_a_linear_window_does_not_run_round_the_end():
    for module in (ps, ps.reference):
        with pytest.raises(IndexError, match="index 3 is out of bounds for axis 1"):
            module.tensor_scatter(CACHE, [[8, 9]], [-1], axis=1)
    with pytest.raises(IndexError, match="index 3 is out of bounds for axis 1"):
        await ps.tensor_scatter(CACHE, [[8, 9]], ps.asarray([-1]), axis=1).numpy()
    ignoring = ps.tensor_scatter(CACHE, [[8, 9]], [-1], axis=1, out_of_bounds="ignore")
    assert await values(ignoring) == [[1, 2, 8]]


@pytest.mark.parametrize("dtype", ["int32", "uint32", "int64", "int8"])
async def test_floats_past_an_integer_type_convert_as_on_the_host(dtype):
    floats = np.array([3e10, -3e10, np.inf, -np.inf, np.nan, 1.9, -1.9], np.float32)
    with np.errstate(invalid="ignore"):
        expected = floats.astype(dtype).tolist()
    assert await values(ps.asarray(ps.asarray(floats), dtype)) == expected
    assert await values(ps.asarray(floats, dtype)) == expected


async def test_weights_keep_their_range():
    for weights, x in ((np.float32([1e5, 1]), np.float16), (np.float64([1e300, 1]), np.float32)):
        edges, x = ps.Edges([0, 1], [0, 0], weights, (1, 2)), np.array([0, 1], x)
        assert (edges.reduce(x).dtype, await values(edges.reduce(x))) == (weights.dtype, [1])
        out = ps.full(1, 2, x.dtype)
        assert await values(edges.reduce(x, initial=out, out=out)) == [3]


async def test_empty_lists():
    x = np.ones((2, 3), np.int32)
    await agree("scatter_nd", x, [], [])
    await agree("scatter_nd", x, np.zeros((0, 1), int), [], reduction="add", into="data")
    await agree("scatter_elements", x, np.zeros((0, 3), int), [])
    await agree("scatter", x[0], [], np.array([]))
    assert await values(ps.Edges([], [], [], shape=(1, 2)).reduce(x)) == [[0, 0, 0]]


async def test_run_op_takes_its_inputs_in_order():
    await agree("run_op", "Gather", [[5, 6], [1]])
    await agree("run_op", "TensorScatter", [CACHE, [[8]], None], {"axis": 1})
    with pytest.raises(ValueError, match="inputs has 3 items; expected data, indices"):
        ps.run_op("Gather", [ROW, [0], [0]])


async def test_errors_speak_of_what_the_caller_wrote():
    x, cache = ps.asarray([0, 1]), ps.asarray(CACHE)
    forgotten = x.numpy()
    for error, text, call in (
        (ValueError, "memory with x;", lambda: ps.Edges(x, x, shape=(2, 2)).reduce(x, out=x)),
        (ValueError, "memory with values;", lambda: ps.segment_reduce(x, [0, 1], 2, out=x)),
        (ValueError, "memory with ids;", lambda: ps.bincount(x, length=2, out=x)),
        (ValueError, "with update;", lambda: ps.tensor_scatter(CACHE, cache, axis=1, out=cache)),
        (ValueError, r"i\[:, None\]", lambda: ps.gather_nd(ROW, [0, 1])),
        (ValueError, r"i\[:, None\]", lambda: ps.scatter_nd(np.ones((2, 2)), [0, 1], [5, 6])),
        (TypeError, "data is a .* `await` missing", lambda: ps.gather(forgotten, [0])),
        (TypeError, "`await` missing", lambda: x + forgotten),
        (ValueError, "at most 64", lambda: ps.zeros((1,) * 65)),
        (
            ValueError,
            "at most 64",
            lambda: ps.gather(ps.zeros((1,) * 40), np.zeros((1,) * 30, int)),
        ),
        (MemoryError, "elements", lambda: ps.zeros((0, 2**40))),
        (MemoryError, "elements", lambda: ps.zeros(0).reshape(0, 2**40)),
    ):
        with pytest.raises(error, match=text):
            call()
    await forgotten


async def test_every_operator_takes_views():
    host = np.arange(24, dtype=np.int16).reshape(4, 6)
    x, rows = ps.asarray(host), ps.asarray([[2, 9], [0, 9], [2, 9]])[:, :1]
    ps.scatter_nd(x.T[1::2], rows, x[:3, :4], reduction="add", out=x.T[1::2])
    np.add.at(host.T[1::2], [2, 0, 2], host[:3, :4].copy())
    ps.gather(x[::-1], [0, 1], out=x[1:3])
    host[1:3] = host[::-1][[0, 1]]
    ps.segment_reduce(x[:3, 0], rows[:, 0], 3, out=x[0, :3])
    host[0, :3] = ps.reference.segment_reduce(host[:3, 0], [2, 0, 2], 3)
    assert await values(x) == host.tolist()
    with pytest.raises(ValueError, match="out is read-only"):
        ps.gather(ROW, [0, 1], out=gpu.broadcast_to(x[0, :1].astype(int), 2))
    with pytest.raises(ValueError, match="is a view"):
        _ = x[1:].gpu_buffer
