"""Every dtype with every reduction, and every strategy at the edges of its method."""

import asyncio
import itertools
from contextlib import contextmanager

import numpy as np
import pytest
from samples import PAIRS, agree, positions, request_device, rows_problem, values

import pyweb_scatter as ps
from pyweb_scatter import tuning
from pyweb_scatter.runtime import session
from pyweb_scatter.runtime.context import Context
from pyweb_scatter.tuning import STRATEGIES

pytestmark = pytest.mark.webgpu

# Small problems then have several windows, helpers and tiles, as only large ones would.
CRAMPED = {"local_entries": 256, "helper_terms": 64, "most_buckets": 16, "partition_spans": 2}


def usable(problem, **options):
    for strategy in STRATEGIES:
        with tuning.override(strategy=strategy):
            if ps.explain("scatter_nd", *problem, **options).strategy == strategy:
                yield strategy


async def forced(strategy, name, *arrays, changes=None, into=None, **options):
    """Checks the result of `strategy`, and that the call did not fall back on another."""
    with tuning.override(strategy=strategy, **changes or {}):
        explanation = ps.explain(name, *arrays, **options)
        assert explanation.strategy == strategy
        await agree(name, *arrays, into=into, **options)
    return explanation


@contextmanager
def limited(**changes):
    """Works in a context of its own, whose programs are compiled for those limits."""
    usual = session.active
    connection, limits = usual.backend, usual.limits
    usual.flush()
    connection.limits = limits._replace(**changes)
    session.active = Context(connection)
    session.active.kept, connection.on_crowded = usual.kept, usual.kept.drop
    try:
        yield
    finally:
        session.active, connection.limits = usual, limits


@pytest.mark.parametrize(("dtype", "reduction"), PAIRS)
async def test_dtype_and_reduction(dtype, reduction):
    """Each pair meets the two ways to accumulate, in a table and in registers, in some strategy."""
    seed = PAIRS.index((dtype, reduction))
    problem = rows_problem(seed, dtype, reduction, 37, (1, 3, 8, 6, 1)[seed % 5], 300, "zipf")
    strategies = list(usable(problem, reduction=reduction))
    assert len(strategies) >= 2
    for k, family in enumerate(
        (("direct", "sorted"), ("last_wins", "workgroup", "partition", "atomic"))
    ):
        if choices := [strategy for strategy in strategies if strategy in family]:
            strategy = choices[seed // 2 % len(choices)]
            changes, into = {"sparse": seed % 3 == k}, (None, "data")[(seed + k) % 2]
            await forced(
                strategy, "scatter_nd", *problem, changes=changes, into=into, reduction=reduction
            )


@pytest.mark.parametrize(
    ("dtype", "reduction", "width"),
    [("float64", "add", 1), ("int32", "add", 4), ("float16", "max", 1)],
)
async def test_runs_that_cross_lanes_and_tiles(dtype, reduction, width):
    options = {"reduction": reduction, "out_of_bounds": "ignore", "changes": {"fan": 2}}
    for spread in ("uniform", "zipf", "equal", "outside"):
        problem = rows_problem(5, dtype, reduction, 1501, width, 21000, spread)
        explanation = await forced("sorted", "scatter_nd", *problem, **options)
        names = [each.kernel.name for each in explanation.passes]
        assert names[-4:-1] == ["scatter/tiles", "scatter/partials", "scatter/partials"]


@pytest.mark.parametrize(
    ("dtype", "reduction", "slots", "width"),
    [
        ("float32", "add", 2001, 3),
        ("float16", "mean", 4099, 1),
        ("uint8", "mul", 4099, 1),
        ("int64", "mean", 2001, 1),
        ("float64", "min", 2099, 1),
        ("float64", "add", 601, 1),
        ("complex64", "add", 2099, 1),
        ("float32", "none", 4501, 2),
    ],
)
async def test_windows_and_crowded_buckets(dtype, reduction, slots, width):
    options = {"reduction": reduction, "out_of_bounds": "ignore", "changes": CRAMPED}
    for spread in ("uniform", "zipf", "equal", "sorted", "outside"):
        problem = rows_problem(4, dtype, reduction, slots, width, 9001, spread)
        explanation = await forced("partition", "scatter_nd", *problem, **options)
        uniforms = explanation.passes[-1].uniforms
        assert uniforms["windows"] > 1
        assert uniforms["helpers"] > 2


@pytest.mark.parametrize(("slots", "width"), [(1, 1), (301, 1), (100, 7), (3, 1100)])
async def test_tables_for_all_the_slots(slots, width):
    for rows in (1, 40_000 // width):
        problem = rows_problem(5, "float32", "add", slots, width, rows, "zipf")
        changes = CRAMPED if slots > 1 else {}
        explanation = await forced(
            "workgroup", "scatter_nd", *problem, changes=changes, reduction="add"
        )
        assert len(explanation.passes) == (1 if rows == 1 else 2)


@pytest.mark.parametrize("strategy", ["workgroup", "partition"])
@pytest.mark.parametrize(("dtype", "reduction"), [("uint8", "max"), ("int64", "min")])
async def test_a_table_tells_an_empty_segment_from_the_identity(strategy, dtype, reduction):
    limits = np.iinfo(dtype)
    ids = np.array([0, 0, 2, 4, 4] * 9)
    segments = np.array([limits.min] * 2 + [7] + [limits.max] * 2, dtype)
    await forced(strategy, "segment_reduce", np.tile(segments, 9), ids, 6, reduction=reduction)


@pytest.mark.parametrize("strategy", ["atomic", "sorted"])
async def test_few_ids_in_a_long_result(strategy):
    ids = np.random.default_rng(6).integers(0, 100_001, 50).repeat(2)
    for into in (None, "other"):
        explanation = await forced(strategy, "bincount", ids, length=100_001, into=into)
        assert explanation.scratch_bytes < 100_000


async def test_a_sparse_table_whose_slots_collide():
    rng = np.random.default_rng(7)
    data = np.zeros(1_000_000, np.int32)
    indices = rng.permutation(np.tile(rng.choice(len(data), 9000, replace=False), 2)[:11_000])
    updates = values(rng, indices.shape, "int32")
    for strategy, reduction in (("last_wins", "none"), ("atomic", "add")):
        explanation = await forced(
            strategy, "scatter_elements", data, indices, updates, reduction=reduction
        )
        assert "scatter/claim" in [step.kernel.name for step in explanation.passes]


@pytest.mark.parametrize("strategy", STRATEGIES)
async def test_folded_grids(strategy):
    reduction = "none" if strategy == "last_wins" else "add"
    problem = rows_problem(2, "int32", reduction, 1001, 3, 3000)
    with limited(grid_width=3):
        changes = {"helper_terms": 64}
        explanation = await forced(
            strategy, "scatter_nd", *problem, changes=changes, reduction=reduction
        )
    assert max(step.grid[1] for step in explanation.passes) > 1


async def test_swept_gathers():
    rng = np.random.default_rng(3)
    data, indices = values(rng, (9, 2047), "int32"), positions(rng, (14, 2047), 9, "negative")
    with tuning.override(far_accesses=1, far_bytes=16, sweep_window=30000):
        assert "window" in ps.explain("gather_elements", data, indices).passes[0].uniforms
        await agree("gather_elements", data, indices)


@pytest.mark.parametrize("slots", [255, 257, 70_000, 2**24 + 1])
async def test_the_sort_at_each_number_of_digits(slots):
    rng = np.random.default_rng(slots)
    targets = positions(rng, (2500,), slots, "outside").repeat(4)[rng.permutation(10_000)]
    data, updates = np.zeros(slots, np.uint8), values(rng, targets.shape, "uint8")
    options = {"reduction": "mean", "out_of_bounds": "ignore", "changes": {"sort_spans": 2}}
    await forced("sorted", "scatter_elements", data, targets, updates, **options)


@pytest.mark.firefox
@pytest.mark.parametrize("strategy", STRATEGIES)
async def test_the_browser_accepts_every_kind_of_kernel(strategy):
    """Browsers' compilers disagree on details, and parsing is far quicker than running."""
    from pyodide.code import run_js

    errors_in = run_js(
        """async (device, code) => {
          device.pushErrorScope("validation");
          device.createShaderModule({ code });
          return (await device.popErrorScope())?.message ?? "";
        }"""
    )
    dtypes = ("int8", "int64", "float16", "float32", "float64")
    kernels = set()
    for (dtype, reduction), width in itertools.product(PAIRS, (1, 4)):
        if dtype in dtypes:
            problem = rows_problem(0, dtype, reduction, 9, width, 99)
            with tuning.override(strategy=strategy, sparse=width == 4, helper_terms=1):
                explanation = ps.explain("scatter_nd", *problem, reduction=reduction)
            if explanation.strategy == strategy:
                kernels |= {step.kernel.wgsl for step in explanation.passes}
    assert kernels
    errors = await asyncio.gather(*(errors_in(ps.gpu_device(), code) for code in kernels))
    assert not "".join(errors)


@pytest.mark.webgpu(fresh=True)
async def test_at_the_default_limits():
    """Elsewhere the kernels take all the lanes and workgroup memory that the adapter has."""
    await ps.init(device=await request_device())
    assert ps.info()["limits"]["maxComputeWorkgroupStorageSize"] == 16384
    for strategy, dtype, reduction, slots in (
        ("workgroup", "float32", "add", 4096),
        ("workgroup", "float64", "add", 1000),
        ("partition", "float32", "none", 300_000),
        ("partition", "float64", "add", 40_000),
        ("atomic", "int32", "max", 9000),
        ("sorted", "float32", "add", 9000),
    ):
        problem = rows_problem(1, dtype, reduction, slots, 1, 30_000, "zipf")
        await forced(strategy, "scatter_nd", *problem, reduction=reduction)
