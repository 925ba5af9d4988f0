"""Many updates of few slots. Races hide on a software adapter: on a GPU, use `--rounds 100`."""

import numpy as np
import pytest
from samples import assert_matches, rows_problem

import pyweb_scatter as ps
from pyweb_scatter import tuning

pytestmark = pytest.mark.webgpu

PATHS = [
    ("last_wins", "float32", "none", 30_000, 1),
    ("last_wins", "uint8", "none", 5, 67),
    ("last_wins", "complex128", "none", 300, 4),
    ("workgroup", "float32", "add", 1, 1),
    ("workgroup", "float32", "add", 256, 1),
    ("workgroup", "int32", "mul", 7, 3),
    ("workgroup", "float64", "add", 200, 1),
    ("workgroup", "int64", "add", 1000, 1),
    ("workgroup", "uint64", "max", 9, 1),
    ("partition", "float32", "add", 300_000, 1),
    ("partition", "float32", "none", 30_000, 1),
    ("partition", "float64", "add", 20_000, 1),
    ("partition", "int8", "mean", 9001, 3),
    ("atomic", "float32", "add", 30_000, 1),
    ("atomic", "float32", "mul", 4_000_000, 1),
    ("atomic", "float16", "max", 5000, 3),
    ("atomic", "int8", "add", 9001, 1),
    ("sorted", "float32", "add", 3000, 16),
    ("sorted", "int64", "add", 70_000, 1),
    ("sorted", "int16", "mean", 2_000_000, 1),
]


@pytest.mark.parametrize("spread", ["zipf", "equal"])
@pytest.mark.parametrize(("strategy", "dtype", "reduction", "slots", "width"), PATHS)
@pytest.mark.slow
async def test_every_round_is_right(strategy, dtype, reduction, slots, width, spread, rounds):
    data, indices, updates = rows_problem(
        7, dtype, reduction, slots, width, 120_000 // width, spread
    )
    if reduction == "add" and dtype.startswith("float"):  # A NaN would hide a lost update.
        updates = np.nan_to_num(updates, posinf=1, neginf=1)
    expected = ps.reference.scatter_nd(data, indices, updates, reduction=reduction)
    data, indices, updates = map(ps.asarray, (data, indices, updates))
    with tuning.override(strategy=strategy):
        for _ in range(rounds):
            for out in (None, data.copy()):
                call = (data if out is None else out), indices, updates
                options = {"reduction": reduction, "out": out}
                assert ps.explain(ps.scatter_nd, *call, **options).strategy == strategy
                got = await ps.scatter_nd(*call, **options).numpy()
                if got.tobytes() != expected.tobytes():
                    assert_matches(got, expected, reduction)
