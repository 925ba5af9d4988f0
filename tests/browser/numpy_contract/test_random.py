"""A seed gives NumPy's numbers in NumPy's order, whichever side draws them."""

import copy

import numpy
import pytest
from samples import request_device

import pyweb_scatter as ps
import pyweb_scatter.numpy as np
from pyweb_scatter.numpy.random.stream import FEWEST_ON_GPU

pytestmark = [pytest.mark.webgpu, pytest.mark.filterwarnings("error")]

MANY = FEWEST_ON_GPU + 1


async def assert_same(got, expected, source):
    if not isinstance(expected, numpy.ndarray):
        assert not isinstance(got, numpy.ndarray), source
        assert got == expected, source
        return
    got = await got.numpy()
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype), source
    assert got.tobytes() == expected.tobytes(), source


async def check(*sources, make="np.random.default_rng(7)"):
    """Runs each on both generators, and only then reads the results and the state."""
    await ps.init()
    results = []
    for module in (np, numpy):
        names = {"np": module, "n": MANY, "x": module.asarray(numpy.arange(60.0).reshape(12, 5))}
        names["rng"] = eval(make, names)
        results.append([eval(source, names) for source in (*sources, "x")])
    for got, expected, source in zip(*results, (*sources, "x"), strict=True):
        await assert_same(got, expected, source)


async def test_floats():
    await check(
        "rng.random(n)",
        "rng.random(n, 'float32')",
        "rng.random((2, n))",  # Leaves alone the half step that the last draw kept.
        "rng.random(n + 1, 'float32')",
        "rng.random()",
        "rng.random(n, 'float32')",
        "rng.uniform(-2, 5, (n, 2))",
        "rng.uniform([0, 1], 3, (n, 2))",
        "rng.bit_generator.state",
    )


@pytest.mark.firefox
@pytest.mark.parametrize("dtype", ["float32", "float64"])
async def test_a_long_run_of_normals(dtype):
    await check(
        f"rng.standard_normal(300_001, '{dtype}')",
        *[f"rng.standard_normal({size}, '{dtype}')" for size in (1, 2, 3, 40)],
        "rng.integers(10, size=200_000)",
        "rng.bit_generator.state",
    )


@pytest.mark.firefox
async def test_millions_of_words_of_which_some_are_rejected():
    await check("rng.integers(200, size=3_500_000, dtype='uint8')", "rng.random()")


async def test_normal_takes_arrays():
    await check(
        "rng.normal(3, 2, n)",
        "rng.normal(x, np.asarray([1, 2, 3, 4, 5]))",
        "rng.normal(size=(2, 3))",
        "rng.normal()",
        "rng.standard_normal(out=x)",
        "rng.random(out=x.T)",
        "rng.normal(0, 0, n)",
    )


async def test_integers_of_each_width():
    await check(
        "rng.integers(256, size=n, dtype='uint8')",
        "rng.integers(2**32, size=n)",
        "rng.integers(-5, 2**31 + 5, n)",  # Nearly half of the words are rejected.
        "rng.integers(-(2**62), 2**62, n, endpoint=True)",
        "rng.integers(2**64, size=n, dtype='uint64')",
        "rng.integers(-100, 100, n, 'int8')",
        "rng.integers(3, 40_000, n, 'uint16')",
        "rng.integers(2, size=n, dtype=bool)",
        "rng.integers(7, size=(3, 1), dtype='int32')",
        "rng.bit_generator.state",
        "rng.integers(4, 5, n)",
        "rng.integers([1, 5], 9)",
        "rng.integers(9)",
    )


async def test_numpy_draws_the_rest_from_the_same_stream():
    await check(
        "rng.standard_normal(n)",
        "rng.exponential(2.0, 5)",
        "rng.multivariate_normal([0, 0], [[1, 0], [0, 1]], 3)",
        "rng.poisson(3, np.asarray(4))",
        "rng.spawn(2)[1].random(n)",
        "rng.random(0)",
    )
    await check("rng.random(n)", make="np.random.Generator(np.random.MT19937(1))")


@pytest.mark.parametrize(
    "make",
    ["np.random.default_rng(1)", "np.random.RandomState(1)", "np.random.seed(1) or np.random"],
)
async def test_rows_and_parameters_stay_on_the_gpu(make):
    await check(
        "rng.shuffle(x)",
        "rng.permutation(x)",
        "rng.permutation(6)",
        "rng.choice(x[:, 0], 4, replace=False)",
        "rng.choice(x[:, 0], (2, 3))",
        "rng.choice(12, 20, p=x[:, 1] / x[:, 1].sum())",
        "{k: k for k in range(12)}[rng.choice(12, p=x[:, 1] / x[:, 1].sum())]",
        "rng.choice([5, 6, 7], 4, p=[0.5, 0.25, 0.25])",
        "rng.choice(['a', 'b'], 3).tolist()",
        "rng.shuffle(items := [1, 2, 3, 4, 5]) or items",
        "rng.normal(size=3)",
        "rng.normal(x, x[0] + 1)",
        "rng.uniform(x[0], x.max(), (2, 5))",
        make=make,
    )


async def test_a_small_draw_is_a_parameter_of_the_next_without_a_read_until_it_changes():
    await check("rng.binomial(9, rng.uniform(0.1, 0.5, 4))", "rng.poisson(rng.gamma(2, 3, (2, 3)))")
    rng = np.random.default_rng(1)
    chances = rng.random(4)
    chances[:] = 1
    with pytest.warns(ps.HostFallbackWarning, match="binomial"):
        assert rng.binomial(9, chances).tolist() == [9] * 4


async def test_axes_of_picks():
    await check("rng.shuffle(x, 1)", "rng.permutation(x, -1)", "rng.choice(x, n, axis=1)")


async def test_draws_on_the_gpu_do_not_wait_and_numpy_catches_up_without_reading():
    await ps.init()
    before = ps.info()["reads"]
    rng, theirs = np.random.default_rng(3), numpy.random.default_rng(3)
    for each in (rng, theirs):
        each.standard_normal(MANY), each.integers(10, size=MANY), each.random(MANY)
    assert ps.info()["reads"] == before
    with ps.forbid_reads():
        assert rng.random() == theirs.random()


async def test_a_bit_generator_that_others_hold_never_lags():
    await ps.init()
    source, theirs = numpy.random.PCG64(5), numpy.random.default_rng(5)
    rng = np.random.default_rng(source)
    rng.standard_normal(MANY), theirs.standard_normal(MANY)
    assert source.state == theirs.bit_generator.state
    await assert_same(copy.deepcopy(rng).random(3), theirs.random(3), "a copy")


@pytest.mark.webgpu(fresh=True)
@pytest.mark.slow
async def test_a_generator_outlives_its_device():
    await ps.init()
    rng, theirs = np.random.default_rng(4), numpy.random.default_rng(4)
    rng.integers(9, size=MANY), theirs.integers(9, size=MANY)
    await ps.init(device=await request_device())
    await assert_same(rng.random(MANY), theirs.random(MANY), "the second draw")


async def test_bad_arguments_draw_nothing():
    await ps.init()
    rng = np.random.default_rng(2)
    for kind, call in [
        (ValueError, lambda: rng.random(-1)),
        (TypeError, lambda: rng.random(2.5)),
        (MemoryError, lambda: rng.standard_normal(2**31 - 1)),
        (TypeError, lambda: rng.random(MANY, "int32")),
        (ValueError, lambda: rng.normal(0, -1, MANY)),
        (ValueError, lambda: rng.normal([0, 1], 1, MANY)),
        (ValueError, lambda: rng.uniform(1, 0, MANY)),
        (OverflowError, lambda: rng.uniform(0, numpy.inf, MANY)),
        (ValueError, lambda: rng.integers(5, 5, MANY)),
        (ValueError, lambda: rng.integers(300, size=MANY, dtype="uint8")),
    ]:
        with pytest.raises(kind):
            call()
    assert rng.random() == numpy.random.default_rng(2).random()
    with pytest.raises(ValueError, match="do not sum to 1"):
        await rng.choice(2, 3, p=np.asarray([0.5, 0.6])).numpy()
