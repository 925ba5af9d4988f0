"""Long, thin inputs for every family of kernels.

Mesa's software adapter, on which Firefox is tested, ends an invocation's loops after 65,535
iterations in all, without an error. So these fail if an invocation's work grows with its input.
"""

import numpy
import pytest
from samples import assert_matches

import pyweb_scatter as ps
import pyweb_scatter.numpy as np
from pyweb_scatter import tuning

pytestmark = [pytest.mark.webgpu, pytest.mark.firefox]

LONG = 150_000
CASES = {
    "float32 product": lambda np, x: (t := (x % 3).astype("f4")[:, None] + np.zeros(9, "f4")).T @ t,
    "float64 product": lambda np, x: (t := (x % 3).astype("f8")[:, None] + np.zeros(9)).T @ t,
    "badly scaled product": lambda np, x: (
        (t := (x % 3)[:, None] * np.where(x[:, None] % 9 == np.arange(9), 2.0**12, 1)).T @ t
    ),
    "int64 product": lambda np, x: (t := x[:, None] + np.arange(9, dtype="i8")).T @ t,
    "vector product": lambda np, x: (x % 3) @ (x % 5),
    "map": lambda np, x: x[::-1] * 3 + 1,
    "sum": lambda np, x: (x % 7).astype("f8").sum(),
    "column maxima": lambda np, x: x.reshape(-1, 2).argmax(0),
    "running sum": lambda np, x: np.cumsum(x % 7),
    "running sums of columns": lambda np, x: np.cumsum(x.reshape(-1, 2) % 7, 0),
    "mask": lambda np, x: x[x % 3 == 0],
    "sort": lambda np, x: np.sort(x),
    "argsort": lambda np, x: np.argsort(x % 9, kind="stable"),
    "search": lambda np, x: np.searchsorted(np.arange(LONG, dtype="i4"), x),
}


@pytest.mark.parametrize("case", CASES)
async def test_numpy(case):
    x = numpy.random.default_rng(0).permutation(LONG).astype("i4")
    with tuning.override(product_groups=1, sort_spans=1):
        got = await CASES[case](np, np.asarray(x)).numpy()
    assert_matches(got, numpy.asarray(CASES[case](numpy, x)))


@pytest.mark.parametrize(
    ("strategy", "dtype", "reduction"),
    [
        ("last_wins", "float32", "none"),
        ("workgroup", "float64", "add"),
        ("partition", "float32", "add"),
        ("atomic", "float32", "add"),
        ("sorted", "float64", "add"),
    ],
)
async def test_scatters_into_one_slot(strategy, dtype, reduction):
    """The tuning leaves as few workgroups as it can, as an input a hundred times longer would."""
    rows = 1 << (23 if strategy == "workgroup" and is_mesa() else 18)
    indices, updates = np.full(rows, 1, "i4"), (np.arange(rows) % 2).astype(dtype)
    few = {"local_groups": 1, "buckets": 1, "partition_spans": 1, "table_lanes": 256}
    with tuning.override(strategy=strategy, **few):
        call = np.zeros(3, dtype), indices, updates
        assert ps.explain("scatter_elements", *call, reduction=reduction).strategy == strategy
        got = await ps.scatter_elements(*call, reduction=reduction).numpy()
    assert got.tolist() == [0, rows // 2 if reduction == "add" else 1, 0]


def is_mesa():
    """Other software adapters would take long, and prove nothing."""
    from js import navigator

    return "Firefox" in navigator.userAgent
