"""Sorts, running totals and compaction at the edges of their methods."""

import numpy
import pytest
from samples import assert_matches, values

import pyweb_scatter as ps
import pyweb_scatter.numpy as np
from pyweb_scatter import tuning

pytestmark = pytest.mark.webgpu


async def assert_sorts(x):
    """With ties, so that an unstable sort would move a zero or a NaN."""
    x[..., ::3] = x[..., ::-1][..., ::3]
    order = numpy.argsort(x, kind="stable")
    assert_matches(await np.argsort(np.asarray(x)).numpy(), order)
    assert_matches(await np.sort(np.asarray(x)).numpy(), numpy.take_along_axis(x, order, -1))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
async def test_short_lines(dtype):
    rng = numpy.random.default_rng(0)
    for shape in ((300, 9), (5, 1), (7, 256), (3, 513), (2, 1024)):
        await assert_sorts(values(rng, shape, dtype))


@pytest.mark.parametrize(
    ("dtype", "least_subgroup"), [("float32", 1), ("float32", 256), ("float64", 256)]
)
async def test_long_lines_with_and_without_subgroups(dtype, least_subgroup):
    rng = numpy.random.default_rng(1)
    with tuning.override(least_subgroup=least_subgroup, sort_spans=4):
        for shape in ((9001,), (2, 4099)):
            await assert_sorts(values(rng, shape, dtype))


async def test_a_sort_leaves_its_input_as_it_was():
    x = numpy.random.default_rng(4).random(5000, "float32")
    on_gpu = np.asarray(x)
    assert_matches(await np.sort(on_gpu).numpy(), numpy.sort(x))
    assert_matches(await np.sort(-on_gpu[1:]).numpy(), numpy.sort(-x[1:]))
    assert_matches(await on_gpu.numpy(), x)


@pytest.mark.parametrize("share", [0.01, 0.5, 1])
async def test_compaction_across_tiles(share):
    x = numpy.random.default_rng(2).random(3 * 8192 + 33, "float32")
    on_gpu = np.asarray(x)
    assert_matches(await on_gpu[on_gpu < share].numpy(), x[x < share])
    assert_matches(
        await np.nonzero(on_gpu < share, size=99)[0].numpy(), (x < share).nonzero()[0][:99]
    )


@pytest.mark.parametrize(
    ("dtype", "least", "most", "rounds"),
    [
        ("bool", 0, 1, 1),
        ("int8", -128, 127, 2),
        ("int32", -(2**31), -(2**31) + 99, 2),
        ("int64", -5, 2**32 - 6, 5),
        ("uint64", 0, 2**35, 6),
        ("int64", -(2**62), -(2**62) + 9, 1),
    ],
)
async def test_digits_that_the_range_rules_out_are_skipped(dtype, least, most, rounds):
    """`rounds` are those of the least device, whose digits have 7 bits."""
    x = numpy.random.default_rng(3).integers(least, most, 5000, dtype, endpoint=True)
    x[:2] = most, least
    for sort in (np.sort, np.argsort):
        passes = ps.explain(sort, np.asarray(x)).passes
        assert 0 < sum(each.kernel.name == "sort/place" for each in passes) <= rounds
    await assert_sorts(x)
