"""Element-wise work on a product or a scatter runs in the kernel that stores its result."""

import numpy
import pytest
from samples import assert_matches

import pyweb_scatter as ps
import pyweb_scatter.numpy as np
from pyweb_scatter import primitives, tuning

pytestmark = pytest.mark.webgpu


async def assert_joins(work, *arrays):
    on_gpu = [np.asarray(x) for x in arrays]
    explanation = ps.explain(work, np, *on_gpu)
    assert len(explanation.plans) == 1
    assert "compute/map" not in [each.kernel.name for each in explanation.passes]
    assert_matches(await work(np, *on_gpu).numpy(), work(numpy, *arrays))


@pytest.mark.parametrize(
    ("dtype", "rows", "depth", "columns", "groups"),
    [
        ("float32", 70, 20, 132, 1),  # Large tiles.
        ("int32", 9, 4100, 13, 1),  # Two passes, value by value.
        ("float32", 9, 300, 12, 256),  # Two parts.
        ("float64", 40, 40, 33, 1),  # Some tiles are declined.
    ],
)
async def test_after_a_product(dtype, rows, depth, columns, groups):
    rng = numpy.random.default_rng(0)
    shapes = (rows, depth), (depth, columns), (columns,)
    a, b, bias = (rng.integers(-9, 9, shape).astype(dtype) for shape in shapes)
    a[0, 0], b[0] = 2**20, 0
    with tuning.override(product_groups=groups):
        await assert_joins(lambda np, a, b, bias: np.maximum(a @ b + bias, 0), a, b, bias)


@pytest.mark.parametrize(
    ("strategy", "dtype"),
    [("workgroup", "f4"), ("partition", "f8"), ("atomic", "i4"), ("sorted", "f4")],
)
async def test_after_a_scatter(strategy, dtype):
    def work(np, ids, terms, scales):
        if np is numpy:
            return numpy.bincount(ids, terms, 1000).astype(dtype) * scales + 1
        return primitives.segment_reduce(terms, ids, 1000) * scales + 1

    rng = numpy.random.default_rng(1)
    ids = (900 * rng.random(5000) ** 9).astype("int32")  # Some slots are crowded, and some empty.
    terms, scales = (rng.integers(-9, 9, size).astype(dtype) for size in (5000, 1000))
    with tuning.override(strategy=strategy, helper_terms=64):
        await assert_joins(work, ids, terms, scales)
