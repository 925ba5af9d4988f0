"""Matrix products at the edges of their tiles, and the accuracy of those in float64."""

from fractions import Fraction

import numpy
import pytest
from samples import assert_matches, values

import pyweb_scatter.numpy as np
from pyweb_scatter import tuning

pytestmark = pytest.mark.webgpu


async def product_of(a, b):
    return await (np.asarray(a) @ np.asarray(b)).numpy()


@pytest.mark.parametrize(
    ("dtype", "rows", "depth", "columns", "groups"),
    [
        ("float32", 130, 36, 132, 1),  # Large tiles, in quads.
        ("float32", 65, 301, 9, 256),  # Small tiles, value by value, in two parts.
        ("int32", 9, 4100, 12, 1),  # Two passes.
        ("int64", 33, 19, 35, 256),
        ("float64", 33, 301, 35, 256),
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
    got = await product_of(a, b)
    exact_a, exact_b = (numpy.vectorize(Fraction)(x) for x in (a, b))
    errors = abs(numpy.vectorize(Fraction)(got) - exact_a @ exact_b)
    assert (errors <= (abs(exact_a) @ abs(exact_b)) / 2**51).all()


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
    assert (await product_of(abs(x) * 1e200, abs(x) * -1e200) == -numpy.inf).all()
