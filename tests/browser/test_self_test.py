"""`ps.self_test()` covers the kernels, and tells of those that are wrong."""

import shutil

import numpy as np
import pytest

import pyweb_scatter as ps
from pyweb_scatter.planner.strategies.scatter import STRATEGIES
from pyweb_scatter.testing import adapter, families, manifest
from pyweb_scatter.testing.checking import difference


def test_every_strategy_is_tried():
    assert {f"scatter, {strategy}" for strategy in STRATEGIES} <= families.trials().keys()


def toward_zero(exact):
    nearest = exact.astype(np.float32)
    return np.where(abs(nearest) > abs(exact), np.nextafter(nearest, np.float32(0)), nearest)


def ties_away(exact):
    return (exact * (1 + 2.0**-50)).astype(np.float32)


@pytest.mark.parametrize(
    ("name", "device"),
    [
        ("rounding", toward_zero),
        ("rounding", ties_away),
        ("NaN", lambda exact: np.where(np.isnan(exact), 0, exact).astype(np.float32)),
        ("infinity", lambda exact: np.nan_to_num(exact.astype(np.float32), nan=np.nan)),
        ("-0", lambda exact: exact.astype(np.float32) + np.float32(0)),
    ],
)
def test_float32_arithmetic_that_wgsl_allows_would_be_found(name, device):
    b = families._float32_operands()[name].astype(float)
    a = b[:, None]
    expected = families.trials()[f"float32 {name}"].on_host()
    with np.errstate(all="ignore"):
        for exact, right in zip([a + b, a - b, a * b], expected, strict=False):
            assert not difference(exact.astype(np.float32), right)
            assert difference(device(exact), right)


def test_the_digest_follows_the_number_library(monkeypatch, tmp_path):
    monkeypatch.setattr(manifest, "SHADERS", shutil.copytree(manifest.SHADERS, tmp_path / "copy"))
    before = manifest.digest()
    (tmp_path / "copy" / "numbers" / "float64.wgsl").write_text("")
    assert manifest.digest() != before


@pytest.mark.webgpu
async def test_failures_are_reported_and_stop_nothing(monkeypatch):
    right = families.trials()["gather"]
    trials = {
        "wrong": right._replace(on_host=lambda: right.on_host() + 1),
        "broken": right._replace(on_gpu=lambda: ps.gather([1], ps.asarray([7]))),
        "right": right,
    }
    monkeypatch.setattr(adapter, "trials", lambda: trials)
    steps = []
    report = await ps.self_test(lambda *step: steps.append(step))
    assert steps == [("wrong", 0, 3), ("broken", 1, 3), ("right", 2, 3)]
    assert not report.ok
    tally, _, named_adapter, _, wrong, broken = str(report).splitlines()
    assert (tally, named_adapter) == ("1 passed, 2 failed", f"adapter: {ps.info()['adapter']}")
    assert wrong.startswith("FAILED wrong: element [0, 0] is 0.0; expected 1.0")
    assert broken.startswith("FAILED broken: IndexError: index 7 is out of bounds")
