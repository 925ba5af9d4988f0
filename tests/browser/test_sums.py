"""Long float64 sums and dot products, which are rounded only at their end."""

from fractions import Fraction

import numpy as np
import pytest

import pyweb_scatter as ps

pytestmark = pytest.mark.webgpu


def sums_of(a, b):
    """Each row's sum, and its dot product."""
    a, b = ps.asarray(a), ps.asarray(b)
    return np.asarray(a.sum(1)), np.asarray((a * b).sum(1))


@pytest.mark.parametrize("length", [17, 300, 9000])
def test_they_are_as_close_to_the_exact_sums_as_numpys(length):
    rng = np.random.default_rng(length)
    shape = 8, length
    scales = np.array([1, 1e-150, 1e150, 1, 1, 1, 5e-324, 1])[:, None]
    a, b = rng.standard_normal(shape) * scales, rng.standard_normal(shape)
    a[3], b[3], b[6] = abs(a[3]), abs(b[3]), b[6] * 1e300
    a[4] *= 10 ** rng.uniform(-30, 30, length)
    a[5], a[7, ::3] = -(1.02 ** np.arange(length)), 0
    for got, factors in zip(sums_of(a, b), (np.ones(shape), b), strict=True):
        for total, row, others in zip(got, a, factors, strict=True):
            terms = [Fraction(x) * Fraction(y) for x, y in zip(row, others, strict=True)]
            assert abs(Fraction(total) - sum(terms)) <= sum(map(abs, terms)) / 2**50


def test_whole_numbers_are_exact():
    rng = np.random.default_rng(0)
    a, b = rng.integers(-(2**21), 2**21, (2, 8, 300))
    a[0], b[0] = 0, 1
    a[0, :3] = 2**53 - 1, -5, 1
    sums, dots = sums_of(a.astype(float), b.astype(float))
    assert (sums.tolist(), dots.tolist()) == (a.sum(1).tolist(), (a * b).sum(1).tolist())


def test_infinities_nans_and_zeros_are_numpys():
    inf, nan = np.inf, np.nan
    a, b = np.ones((2, 8, 300))
    a[:6, 0], a[:6, 32] = [inf, -inf, inf, nan, inf, 1e308], [1, -inf, -inf, 1, 1, 1e308]
    a[6], a[7], b[0, 0], b[4, 0] = -0.0, 1e-200, -2, 0
    b[7] = 1e-200
    with np.errstate(all="ignore"):
        expected = a.sum(1), (a * b).sum(1)
    for got, wanted in zip(sums_of(a, b), expected, strict=True):
        np.testing.assert_allclose(got, wanted, 1e-14)
        assert not np.signbit(got[6])
