"""Matrix products at the edges of their tiles, and the accuracy of those in float64."""

from fractions import Fraction

import numpy
import pytest
from samples import assert_matches, values

import pyweb_scatter as ps
import pyweb_scatter.numpy as np
from pyweb_scatter import tuning

pytestmark = pytest.mark.webgpu


async def product_of(a, b):
    return await (np.asarray(a) @ np.asarray(b)).numpy()


@pytest.mark.parametrize(
    ("dtype", "rows", "depth", "columns", "groups"),
    [
        ("float32", 530, 36, 132, 1),  # Large tiles, in quads.
        ("float32", 65, 301, 9, 256),  # Small tiles, value by value, in two parts.
        ("int32", 9, 4100, 12, 1),  # Two passes.
        ("int64", 33, 19, 35, 256),
        ("float64", 33, 301, 35, 256),
        ("float64", 290, 19, 35, 256),  # Two bands, with no attempt in fixed point.
    ],
)
async def test_tiles(dtype, rows, depth, columns, groups):
    rng = numpy.random.default_rng(depth)
    a, b = (values(rng, shape, dtype, "add") for shape in ((2, rows, depth), (columns, depth)))
    with tuning.override(product_groups=groups), numpy.errstate(all="ignore"):
        got = await (np.asarray(a) @ np.asarray(b).T).numpy()
        assert_matches(got, (a[:, :, None] * b).sum(-1, dtype), "add")


@pytest.mark.firefox
async def test_float64_is_accurate_however_it_is_scaled():
    rng = numpy.random.default_rng(0)
    a, b = (rng.standard_normal((8, 40)) * 2.0 ** rng.integers(-60, 60, (8, 40)) for _ in "ab")
    scales = 2.0 ** rng.integers(-900, 900, 40)
    a, b = a * scales, (b / scales).T
    a[0], a[1], b[:, 0] = 1 / b[:, 1], a[1] * (rng.random(40) < 0.2), b[:, 0] * 2.0**-100
    assert errors_of(await product_of(a, b), a, b).max() <= 2.0**-51


async def test_float64_is_exact_where_it_can_be():
    rng = numpy.random.default_rng(1)
    a = values(rng, (40, 40), "float64", special=False)
    a[~numpy.isfinite(a)], a[0, :3] = 1, (5e-324, -1e-310, numpy.finfo(float).max)
    assert (await product_of(a, numpy.eye(40)) == a).all()
    x = rng.standard_normal((40, 40))
    gram = await product_of(x, x.T)
    assert (gram == gram.T).all()
    opposites = numpy.repeat(x[:20], 2, axis=0) * numpy.resize([1, -1], 40)[:, None]
    assert not (await product_of(numpy.repeat(x[:, :20], 2, axis=1), opposites)).any()
    assert (await product_of(x * numpy.eye(40) * 1e200, abs(x) * 1e200) ** 2 == numpy.inf).all()


def errors_of(got, a, b):
    """As shares of the sum of the terms' magnitudes."""
    exact_a, exact_b, exact_got = (numpy.vectorize(Fraction)(x) for x in (a, b, got))
    return abs(exact_got - exact_a @ exact_b) / (abs(exact_a) @ abs(exact_b))


@pytest.mark.firefox
@pytest.mark.parametrize("kind", ["normal", "largest digits", "scaled lines"])
async def test_float64_in_fixed_point_is_rounded_once(kind):
    """The depth is the most that one pass takes. Rounding each strip would lose several bits."""
    rng = numpy.random.default_rng(2)
    a, b = rng.standard_normal((8, 1024)), rng.standard_normal((1024, 8))
    if kind == "largest digits":
        a, b = (2 - 2.0**-19 + 2.0**-20 - abs(x) * 2.0**-38 for x in (a, b))
        a[1] *= -1
    elif kind == "scaled lines":
        a, b = a * 2.0 ** rng.integers(-450, 450, (8, 1)), b * 2.0 ** rng.integers(-450, 450, 8)
    with tuning.override(product_groups=1):
        got = await product_of(a, b)
    assert errors_of(got[:3], a[:3], b).max() <= 1.05 * 2.0**-53


async def test_float64_tiles_that_fixed_point_declines():
    """Two passes, in each of which some tiles are declined and others are not."""
    rng = numpy.random.default_rng(3)
    a, b = rng.standard_normal((70, 1100)), rng.standard_normal((1100, 40))
    a[0], a[33, 5], b[5], a[66, 1090], a[67, 3] = 0, 1e30, 0, numpy.inf, numpy.nan
    with tuning.override(product_groups=1), numpy.errstate(invalid="ignore"):
        numpy.testing.assert_allclose(await product_of(a, b), a @ b, rtol=0, atol=1e-12)


async def test_float64_in_fixed_point_overflows_and_underflows():
    ones = numpy.ones((8, 64))
    assert (await product_of(ones * 1e200, ones.T * -1e200) == -numpy.inf).all()
    assert (await product_of(ones * 2.0**-540, ones.T * 2.0**-540) == 5e-324).all()


@pytest.mark.parametrize("shape", [(1, 300, 9), (1, 9, 300), (11, 9, 10), (1, 130, 131)])
async def test_a_huge_product_takes_several_launches(shape):
    rng, (batch, rows, columns) = numpy.random.default_rng(4), shape
    a, b = (rng.integers(-9, 9, x, "int32") for x in ((batch, rows, 20), (batch, 20, columns)))
    with tuning.override(product_work=1500):
        plans = ps.explain(np.matmul, np.asarray(a), np.asarray(b)).plans
        assert sum(plan.strategy == "product" for plan in plans) in (3, 4)
        assert_matches(await product_of(a, b), a @ b)


async def test_a_stack_of_rows_times_one_matrix_is_one_product():
    rng = numpy.random.default_rng(5)
    a, b = (rng.integers(-9, 9, x, "int32") for x in ((4, 6, 1, 20), (20, 9)))
    assert ps.explain(np.matmul, np.asarray(a), np.asarray(b)).strategy == "product"
    assert_matches(await product_of(a, b), a @ b)
