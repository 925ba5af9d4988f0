"""Order and groups, differences and products: routines.txt compares each function with NumPy's."""

from pathlib import Path

import numpy
import pytest

import pyweb_scatter as ps
import pyweb_scatter.numpy as np

from .comparing import Operand, agree, counting

pytestmark = pytest.mark.webgpu

METHODS = (
    "inverted_cdf", "averaged_inverted_cdf", "closest_observation", "interpolated_inverted_cdf",
    "hazen", "weibull", "linear", "median_unbiased", "normal_unbiased", "lower", "higher",
    "midpoint", "nearest",
)  # fmt: skip
OTHER_DTYPES = ["int16", "uint64", "float32", "float64"]


def pytest_generate_tests(metafunc):
    """Only the desktop has the file, so it is not read on import."""
    if "line" not in metafunc.fixturenames:
        return
    others, cases = OTHER_DTYPES * (metafunc.config.getoption("rounds") > 1), {}
    for n, line in enumerate(Path(__file__).with_name("routines.txt").read_text().splitlines(), 1):
        if line[:1] not in ("", "#"):
            dtype, _, source = line.partition(": ")
            cases |= {f"line{n}-{each}": (each, source) for each in [dtype, *others]}
    metafunc.parametrize(("dtype", "line"), cases.values(), ids=cases)


async def test_agrees_with_numpy(dtype, line):
    with_nan = "n = np.array(numpy.array([1, np.nan, 0, -2.5, np.nan, 1, 2]).astype(v.dtype)); "
    await agree(
        with_nan + line,
        "close",
        t=Operand(dtype, (2, 3, 4), "transposed", "tame"),
        m=Operand(dtype, (3, 4), values="tame", seed=1),
        v=Operand(dtype, (5,), values="tame", seed=2),
        w=Operand(dtype, (5,), "reversed", "tame", seed=3),
        r=Operand(dtype, (8, 2), values=range(2)),
        s=Operand(dtype, (), values="tame"),
        e=Operand(dtype, (0, 3)),
        METHODS=METHODS,
    )


@pytest.mark.parametrize(
    ("source", "expected", "waits"),
    [
        ("np.bincount(ids)", [1, 0, 2, 1], 0),
        ("np.bincount(ids, minlength=2)", [1, 0, 2, 1], 0),
        ("np.bincount(computed, minlength=2)", [1, 0, 2, 1], 1),
        (
            "np.bincount(computed, minlength=4) + np.bincount(computed, minlength=4)",
            [2, 0, 4, 2],
            1,
        ),
        ("np.bincount(computed % 3, minlength=3)", [2, 0, 2], 0),
        ("np.bincount(computed.clip(0, 1), minlength=2)", [1, 3], 0),
        ("np.bincount(np.digitize(computed, [1, 3]), minlength=3)", [1, 2, 1], 0),
        ("np.bincount(computed, length=3)", [1, 0, 2], 0),
        ("np.unique(ids[:, None] // [1, 3], axis=0, size=4)[:, 0]", [0, 2, 3, 0], 0),
        ("np.percentile(computed, [50, 100])", [2, 3], 0),
        ("np.isin(np.arange(3), np.arange(20) * 2)", [True, False, True], 0),
    ],
)
async def test_waits_only_for_what_is_not_known(source, expected, waits):
    ids = np.asarray([0, 2, 2, 3])
    computed = (ids.astype("float32") + 0.5).astype("int32")
    with counting("reads") as reads:
        result = eval(source, {"np": np, "ids": ids, "computed": computed})
    assert (reads[0], (await result.numpy()).tolist()) == (waits, expected)


async def test_descending_order_is_stable_and_keeps_nan_last():
    x = np.asarray([1, numpy.nan, 3, 1], "float32")
    assert (await np.argsort(x, descending=True).numpy()).tolist() == [2, 0, 3, 1]
    assert (await np.sort(x, descending=True)[:3].numpy()).tolist() == [3, 1, 1]


def test_einsum_takes_a_cheap_order():
    """From left to right, it would hold a matrix of 2**32 elements."""
    tall = np.ones((2**16, 2), "float32")
    plans = ps.explain(np.einsum, "ia,ja,jb->ib", tall, tall, tall).plans
    assert max(size for plan in plans for size in [0, *plan.scratch.values()]) < 2**22
