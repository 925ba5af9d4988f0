"""`linalg` gives NumPy's results and errors, and keeps norms and small matrices on the GPU."""

import numpy
import pytest

import pyweb_scatter as ps
import pyweb_scatter.numpy as np

pytestmark = [pytest.mark.webgpu, pytest.mark.filterwarnings("error")]


def noise(*shape, dtype="float64"):
    real, imag = numpy.random.default_rng(shape).standard_normal((2, *shape)) * 3
    return (real + 1j * imag if numpy.dtype(dtype).kind == "c" else real).astype(dtype)


def positive_definite(*shape, dtype="float64"):
    a = noise(*shape, dtype=dtype)
    return a @ a.mT.conj() + numpy.eye(shape[-1], dtype=dtype)


async def check(name, *arrays, **options):
    await ps.init()
    results = getattr(np.linalg, name)(*map(np.asarray, arrays), **options)
    expected = getattr(numpy.linalg, name)(*arrays, **options)
    if not isinstance(expected, tuple):
        results, expected = [results], [expected]
    for result, wanted in zip(results, map(numpy.asarray, expected), strict=True):
        share = 1e-11 if wanted.dtype in ("float64", "complex128") else 1e-5
        largest = abs(wanted[numpy.isfinite(wanted)]).max(initial=0)
        numpy.testing.assert_allclose(
            await result.numpy(),
            wanted,
            0,
            share * largest,
            err_msg=f"{name} {options}",
            strict=True,
        )


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
async def test_each_factorisation(dtype):
    for side in (17, 32):
        a = noise(23, side, side, dtype=dtype)[:5]
        await check("solve", a, noise(5, side, 2))
        await check("slogdet", a)
        await check("cholesky", positive_definite(5, side, side, dtype=dtype))
    await check("cholesky", positive_definite(5, 17, 17, dtype=dtype), upper=True)


async def test_shapes_and_dtypes():
    await check("solve", noise(3, 3), noise(3))
    await check("solve", noise(2, 1, 3, 3), noise(4, 3, 2))
    await check("solve", noise(1, 1), noise(1))
    await check("inv", noise(30, 3, 3, dtype="float32"))
    await check("det", numpy.array([[0, 1], [2, 3]]))
    await check("inv", noise(0, 3, 3))
    await check("det", noise(2, 0, 0))
    await check("cholesky", noise(0, 0))


async def test_cholesky_reads_one_triangle():
    await check("cholesky", numpy.tril(positive_definite(5, 17, 17)))


async def test_a_singular_matrix_has_a_determinant_of_zero():
    stack = numpy.array([[[1.0, 2], [2, 4]], [[0, 0], [0, 1]], [[1, 0], [0, 1]]])
    await check("det", stack)
    await check("slogdet", stack)


@pytest.mark.parametrize("name", ["inv", "cholesky"])
async def test_an_error_is_raised_by_the_call_or_else_by_the_next_read(name):
    await ps.init()
    function, bad = getattr(np.linalg, name), np.asarray([[1.0, 2], [2, 4]])
    with pytest.raises(numpy.linalg.LinAlgError):
        function(bad)
    with ps.forbid_reads():
        result = function(bad)
    with pytest.raises(numpy.linalg.LinAlgError):
        await result.numpy()
    with pytest.raises(np.linalg.LinAlgError, match="square"):
        function(bad[:1])


async def test_larger_matrices_are_borrowed():
    with pytest.warns(ps.HostFallbackWarning, match="inv"):
        await check("inv", noise(33, 33))


@pytest.mark.firefox
async def test_long_and_thin_inputs():
    await check("solve", positive_definite(70_000, 2, 2), noise(70_000, 2, 1))
    await check("solve", noise(2, 2), noise(2, 70_000))
    await check("inv", noise(32, 32))


async def test_norms():
    x = noise(4, 5, 20, dtype="float32")
    await check("norm", x)
    await check("norm", noise(7, dtype="complex64"))
    await check("norm", numpy.arange(5))
    for order in (0, 1, 3, numpy.inf, -numpy.inf):
        await check("norm", x, ord=order, axis=-1)
    for order in ("fro", 1, -numpy.inf):
        await check("norm", x, ord=order, axis=(2, 0), keepdims=True)
    await check("matrix_norm", x, ord=numpy.inf)
    await check("vector_norm", x, axis=(0, 1))
    for order, axis in [("fro", 0), (3, (0, 1)), (1, None)]:
        with pytest.raises(ValueError, match="norm"):
            np.linalg.norm(np.asarray(x), order, axis)


async def test_products():
    a, v = noise(3, 3, dtype="float32"), noise(3, dtype="float32")
    for name in ("matmul", "vecdot", "cross"):
        await check(name, a, v)
    for name in ("trace", "diagonal", "matrix_transpose"):
        await check(name, a)
    for n in (0, 1, 5, -2):
        await check("matrix_power", a, n=n)
    await check("outer", v, v)
    await check("tensordot", a, a, axes=1)
    got = await np.linalg.multi_dot([np.asarray(x) for x in (v, a, a, v)]).numpy()
    numpy.testing.assert_allclose(got, v @ a @ a @ v, 1e-4)
