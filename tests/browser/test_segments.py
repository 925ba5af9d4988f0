"""segment_reduce, bincount and Edges."""

import numpy as np
import pytest
from samples import PAIRS, agree, agree_tuned, assert_matches, positions, values

import pyweb_scatter as ps
from pyweb_scatter import tuning
from pyweb_scatter.dtypes import reduced_dtype

pytestmark = pytest.mark.webgpu

REDUCING = [pair for pair in PAIRS if pair[1] != "none"]


def exact(x, reduction):
    """The mean of integers adds them as floats, so any order must give the same sum."""
    return x % 100 if reduction == "mean" and x.dtype.kind in "iu" else x


@pytest.mark.parametrize(("dtype", "reduction"), REDUCING[::2])
async def test_segment_reduce(dtype, reduction):
    seed = REDUCING.index((dtype, reduction))
    rng = np.random.default_rng(seed)
    ids = positions(rng, (20, 9), 120, "zipf" if seed % 4 else "outside")
    rows = values(rng, ids.shape + [(), (4,), (3, 1)][seed % 3], dtype, reduction)
    options = {
        "reduction": reduction,
        "out_of_bounds": "ignore",
        "into": [None, "other"][seed % 4 // 2],
    }
    await agree("segment_reduce", exact(rows, reduction), ids, 120, **options)


@pytest.mark.parametrize("strategy", ["workgroup", "atomic", "sorted"])
@pytest.mark.parametrize("reduction", ["add", "max"])
async def test_empty_segments_and_signed_zeros(strategy, reduction):
    rows = np.array([-0.0, -np.inf, -3, 1, -1], np.float32)
    arguments = "segment_reduce", rows, [0, 1, 2, 3, 3], 6
    await agree_tuned({"strategy": strategy}, *arguments, reduction=reduction)


async def test_segments_with_no_values():
    await agree("segment_reduce", np.zeros((0, 2), np.int8), [], 3, reduction="mul", into="other")
    await agree("segment_reduce", [1.5, 2.5], [0, 0], 1, reduction="mean", deterministic=True)


@pytest.mark.parametrize("length", [1, 300, 50_000])
async def test_bincount(length):
    rng = np.random.default_rng(length)
    ids = positions(rng, (20_000,), length, "zipf").astype(np.int32)
    weights = values(rng, ids.shape, "float32", "add", special=False)
    for given in (None, weights, weights > 0, weights.astype(float)):
        got = await ps.bincount(ps.asarray(ids), given, length=length).numpy()
        assert got.dtype == (np.int32 if given is None or given.dtype == bool else given.dtype)
        assert np.array_equal(got, np.bincount(ids, given, length))


async def test_results_have_numpys_dtypes():
    narrow, flags = np.uint8([200, 100]), np.array([True, True])
    for got, expected in (
        (ps.bincount([0, 0], narrow, length=1), narrow.sum()),
        (ps.segment_reduce(narrow, [0, 0], 1), narrow.sum()),
        (ps.segment_reduce(narrow, [0, 0], 1, reduction="mul"), narrow.prod()),
        (ps.segment_reduce(flags, [0, 0], 1), flags.sum()),
        (ps.segment_reduce([1, 2], [0, 0], 1, reduction="mean"), np.mean([1, 2])),
        (ps.Edges([0, 1], [0, 0], shape=(1, 2)).reduce(narrow), narrow.sum()),
        (ps.Edges([0, 1], [0, 0], [0.5, 2], (1, 2)).reduce([1, 2]), np.float64(4.5)),
    ):
        assert (got.dtype, (await got.numpy()).tolist()) == (expected.dtype, [expected])


@pytest.mark.parametrize("where", [np.asarray, ps.asarray], ids=["host", "GPU"])
async def test_a_negative_id_raises_unless_it_is_dropped(where):
    for call in (
        lambda **rule: ps.bincount(where([0, -1]), length=2, **rule),
        lambda **rule: ps.segment_reduce([1, 1], where([0, -1]), 2, **rule),
        lambda **rule: ps.Edges([0, 0], where([0, -1]), shape=(2, 1), **rule).reduce([1]),
    ):
        with pytest.raises(IndexError, match="index -1"):
            await call().numpy()
        assert (await call(out_of_bounds="drop").numpy()).tolist() == [1, 0]


def graph(rng, count=900, shape=(40, 25)):
    return (
        positions(rng, (count,), shape[1], "uniform"),
        positions(rng, (count,), 30, "zipf"),
        shape,
    )


@pytest.mark.parametrize(("dtype", "reduction"), REDUCING[1::2] + REDUCING[-2:-1])
async def test_edges_reduce(dtype, reduction):
    seed = REDUCING.index((dtype, reduction))
    rng = np.random.default_rng(seed)
    sources, targets, shape = graph(rng)
    tail = [(), (4,), (3,)][seed % 3]
    real = np.finfo(dtype).dtype if dtype.startswith("complex") else dtype
    kind = (
        "add"
        if real != "bool" and np.dtype(dtype).kind in "fc" and reduction != "mul"
        else reduction
    )
    x = values(rng, (shape[1], *tail), dtype, kind)
    weights = values(rng, sources.shape, dtype, kind, special=False)
    x, weights = exact(x, reduction), exact(weights, reduction)
    if reduction == "mul" and x.dtype.kind == "f":
        x = np.sign(x)
    dtype = reduced_dtype(reduction, x.dtype)
    with np.errstate(all="ignore"):
        terms = weights.reshape(-1, *(1,) * len(tail)).astype(dtype) * x[sources]
    edges = ps.Edges(sources, targets, weights, shape)
    if seed % 4 == 1:
        initial, expected = (
            None,
            ps.reference.segment_reduce(terms, targets, 40, reduction=reduction),
        )
    else:
        initial = values(rng, (40, *tail), dtype.name, kind)
        expected = ps.reference.scatter_nd(initial, targets[:, None], terms, reduction=reduction)
    assert_matches(await edges.reduce(x, reduction, initial).numpy(), expected, reduction)


async def test_edges_with_scalar_and_in_place_initial_and_cast_weights():
    edges = ps.Edges([0, 1, 1], [1, 1, 0], [1, 10, 100], shape=(3, 2))
    x = np.array([2, 3], np.float32)
    assert (await edges.reduce(x, initial=0.5).numpy()).tolist() == [300.5, 32.5, 0.5]
    total = ps.full(3, 7, np.float32)
    edges.reduce(x, "min", total, out=total)
    assert (await total.numpy()).tolist() == [7, 2, 7]
    assert (await edges.reduce(x * 1j, out=ps.zeros(3, "c8")).numpy()).tolist() == [300j, 32j, 0]
    edges.release()
    with pytest.raises(ValueError, match="this Edges was released"):
        edges.reduce(x)


async def test_edges_that_are_dropped_or_absent():
    edges = ps.Edges([0, 9, 1, 1], [0, 0, 9, -1], shape=(2, 2), out_of_bounds="ignore")
    assert (await edges.reduce([4, 6], "mean").numpy()).tolist() == [4, 0]
    nothing = ps.Edges([], [], np.zeros(0, np.float32), shape=(2, 0))
    assert (await nothing.reduce(np.zeros((0, 1)), "max").numpy()).tolist() == [[0], [0]]


@pytest.mark.parametrize("fan", [2, 32])
async def test_a_hub_gives_the_same_bits_on_every_run(fan, rounds):
    rng = np.random.default_rng(5)
    sources, targets, shape = graph(rng, 70_000)
    x, weights = rng.random((25, 8), np.float32), rng.random(70_000, np.float32)
    with tuning.override(fan=fan):
        runs = [
            await ps.Edges(sources, targets, weights, shape).reduce(x).numpy()
            for _ in range(rounds + 1)
        ]
    assert len({run.tobytes() for run in runs}) == 1
    expected = ps.reference.segment_reduce(weights[:, None] * x[sources].astype(float), targets, 40)
    np.testing.assert_allclose(runs[0], expected, rtol=1e-5)


async def test_edges_never_hold_a_row_for_each_edge():
    edges = ps.Edges(*graph(np.random.default_rng(6), 70_000)[:2], shape=(40, 25))
    plan = ps.explain(edges.reduce, np.zeros((25, 64), np.float32))
    assert plan.scratch_bytes < 70_000 * 64 * 4 / 30
