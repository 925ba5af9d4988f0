"""Every dtype with every reduction, under every strategy that can serve it."""

import pytest
from samples import PAIRS, agree, rows_problem

import pyweb_scatter as ps
from pyweb_scatter import tuning
from pyweb_scatter.strategies.scatter import STRATEGIES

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
