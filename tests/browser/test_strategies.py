"""Every dtype with every reduction, under every strategy that can serve it."""

import numpy as np
import pytest
from samples import PAIRS, agree, agree_tuned, positions, request_device, rows_problem, values

import pyweb_scatter as ps
from pyweb_scatter import tuning
from pyweb_scatter.planner.plan import Limits
from pyweb_scatter.planner.strategies.scatter import STRATEGIES
from pyweb_scatter.runtime import session

pytestmark = pytest.mark.webgpu


def usable(problem, **options):
    for strategy in STRATEGIES:
        with tuning.override(strategy=strategy):
            if ps.explain("scatter_nd", *problem, **options).strategy == strategy:
                yield strategy


@pytest.mark.parametrize(("dtype", "reduction"), PAIRS)
async def test_dtype_and_reduction(dtype, reduction):
    seed = PAIRS.index((dtype, reduction))
    problem = rows_problem(seed, dtype, reduction, 37, (1, 3, 8, 6, 16)[seed % 5], 300, "zipf")
    strategies = list(usable(problem, reduction=reduction))
    assert len(strategies) >= 2
    for k, strategy in enumerate(strategies, seed):
        with tuning.override(strategy=strategy, sparse=k % 3 == 0):
            await agree("scatter_nd", *problem, reduction=reduction, into=(None, "data")[k % 2])


@pytest.mark.webgpu(fresh=True)
@pytest.mark.parametrize("features", [(), ("subgroups",)], ids=["plain", "subgroups"])
async def test_every_strategy_where_it_would_not_be_chosen(features):
    await ps.init(device=await request_device(*features))
    assert ("subgroups" in ps.info()["features"]) == bool(features)
    forced = set()
    for reduction in ("none", "add"):
        for shape in ((1, 1, 1), (3, 1, 2500), (9000, 1, 40), (50, 64, 700)):
            problem = rows_problem(1, "float32", reduction, *shape, "zipf")
            chosen = ps.explain("scatter_nd", *problem, reduction=reduction).strategy
            for strategy in set(usable(problem, reduction=reduction)) - {chosen}:
                forced.add(strategy)
                await agree_tuned(
                    {"strategy": strategy}, "scatter_nd", *problem, reduction=reduction
                )
    assert forced == set(STRATEGIES)


@pytest.mark.parametrize("strategy", STRATEGIES)
async def test_folded_grids(strategy):
    reduction = "none" if strategy == "last_wins" else "add"
    problem = rows_problem(2, "int32", reduction, 1001, 3, 3000)
    limits, session.active.limits = session.active.limits, Limits(grid_width=7)
    try:
        with tuning.override(strategy=strategy):
            passes = ps.explain("scatter_nd", *problem, reduction=reduction).passes
            assert max(step.grid[1] for step in passes) > 1
            await agree("scatter_nd", *problem, reduction=reduction, layout="device")
    finally:
        session.active.limits = limits


async def test_sweeps():
    rng = np.random.default_rng(3)
    data, updates = (values(rng, (n, 2047), "int32") for n in (9, 14))
    indices = positions(rng, updates.shape, 9, "outside")
    options = {"out_of_bounds": "ignore"}
    with tuning.override(far_accesses=1, far_bytes=16, sweep_window=30000):
        passes = ps.explain("scatter_elements", data, indices, updates, **options).passes
        assert ["window" in step.uniforms for step in passes] == [False, True, True]
        await agree("gather_elements", data, indices, **options)
        for reduction in ("none", "add"):
            await agree("scatter_elements", data, indices, updates, reduction=reduction, **options)


@pytest.mark.parametrize("slots", [255, 257, 70_000, 2**24 + 1])
async def test_the_sort_at_each_number_of_digits(slots):
    rng = np.random.default_rng(slots)
    data, updates = np.zeros(slots, np.uint8), values(rng, (5000,), "uint8")
    indices = positions(rng, (2500,), slots, "outside").repeat(2)
    await agree(
        "scatter_elements", data, indices, updates, reduction="mean", out_of_bounds="ignore"
    )
