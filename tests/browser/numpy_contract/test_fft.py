"""`fft` gives NumPy's results, to a share of the largest of them."""

import numpy
import pytest

import pyweb_scatter as ps
import pyweb_scatter.numpy as np

pytestmark = [pytest.mark.webgpu, pytest.mark.filterwarnings("error")]

ERROR = {2: 1e-3, 4: 2e-6, 8: 2e-14}
"""By the bytes of a real number."""


def noise(shape, dtype):
    real, imag = numpy.random.default_rng(0).standard_normal((2, *shape)) * 9
    return (real + 1j * imag if numpy.dtype(dtype).kind == "c" else real).astype(dtype)


async def check(name, x, *args, **options):
    await ps.init()
    with ps.forbid_reads():
        result = getattr(np.fft, name)(np.asarray(x), *args, **options)
    got, expected = await result.numpy(), getattr(numpy.fft, name)(x, *args, **options)
    case = f"{name} of {x.dtype} {x.shape} with {args} {options}"
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype), case
    allowed = ERROR[numpy.finfo(got.dtype).dtype.itemsize] * abs(expected).max(initial=0)
    assert abs(got - expected).max(initial=0) <= allowed, case


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
async def test_rows_of_each_kind_of_length(dtype):
    for n in (1, 2, 3, 4, 8, 12, 30, 64, 127, 128, 360, 512, 1000):
        await check("fft", noise((5, n), dtype))
    await check("ifft", noise((700, 6), dtype))


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
async def test_a_length_with_a_large_prime_factor(dtype):
    await check("fft", noise((3, 131), dtype))
    await check("ifft", noise((3, 2 * 101 * 131), dtype)[:, :131], norm="ortho")


async def test_several_axes():
    await check("fft2", noise((64, 64), "complex64"))
    await check("ifftn", noise((3, 5, 7), "complex64"), norm="forward")
    await check("fftn", noise((5, 3, 7), "complex128"), axes=(1, 0), norm="ortho")
    await check("fft", noise((3**7, 3), "complex64"), axis=0)
    await check("fft2", noise((7, 5), "complex64"), s=(5, 9))


async def test_real_forms():
    await check("rfft", noise((3, 64), "float64"))
    await check("irfft", noise((3, 33), "complex128"))
    await check("rfft2", noise((9, 15), "float32"), norm="ortho")
    await check("irfft2", noise((9, 8), "complex64"), s=(9, 15))
    await check("irfft", noise((3,), "complex64"), 15)
    await check("hfft", noise((8,), "complex64"), 15)
    await check("ihfft", noise((15,), "float32"))


async def test_other_dtypes_and_no_elements():
    await check("fft", noise((64,), "int8"))
    await check("fft", noise((64,), "float16"))
    await check("fft", noise((0, 8), "float32"))
    await check("rfftn", noise((0, 8), "float64"), axes=(1,))


async def test_each_line_has_its_own_scale_and_its_own_nans():
    await ps.init()
    x = noise((6, 64), "complex128") * numpy.array([[1e-300], [1], [1e300], [0], [1], [1]])
    x[4, 5], x[5] = numpy.nan, numpy.arange(64)
    got, expected = await np.fft.fft(np.asarray(x)).numpy(), numpy.fft.fft(x)
    for row in (0, 1, 2, 3, 5):
        assert abs(got[row] - expected[row]).max() <= 1e-14 * abs(expected[row]).max()
    assert numpy.isnan(got[4]).all()
    assert got[5, 0] == 2016


@pytest.mark.firefox
@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
async def test_long_and_thin_inputs(dtype):
    await check("fft", noise((2**18,), dtype))
    await check("fft", noise((127**2,), dtype))
    await check("fft", noise((70_000, 2), dtype))


async def test_frequencies_and_shifts():
    await ps.init()
    for n in (1, 8, 9):
        for name in ("fftfreq", "rfftfreq"):
            got = await getattr(np.fft, name)(n, 0.3).numpy()
            numpy.testing.assert_array_equal(got, getattr(numpy.fft, name)(n, 0.3), strict=True)
    await check("fftshift", noise((4, 5), "float32"))
    await check("ifftshift", noise((4, 5), "float32"), axes=-1)


async def test_bad_arguments():
    await ps.init()
    x = np.ones((2, 4))
    for kind, call in [
        (ValueError, lambda: np.fft.fft(x, 0)),
        (ValueError, lambda: np.fft.fft(x[:, :0])),
        (ValueError, lambda: np.fft.irfft(x[:, :1])),
        (ValueError, lambda: np.fft.fft(x, norm="none")),
        (ValueError, lambda: np.fft.fftn(x, (2, 2), (0,))),
        (ValueError, lambda: np.fft.fftfreq(2.5)),
        (IndexError, lambda: np.fft.fft(x, axis=2)),
        (TypeError, lambda: np.fft.rfft(x * 1j)),
    ]:
        with pytest.raises(kind):
            call()
