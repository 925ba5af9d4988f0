"""`ps.profile()` charges each cost to the line that caused it."""

import asyncio
import sys
import time

import numpy
import pytest

import pyweb_scatter as ps
import pyweb_scatter.numpy as np
from pyweb_scatter.js_bridge import Connection

pytestmark = pytest.mark.webgpu


def charged(profile, column):
    """By the comment that ends each line."""
    assert {line.filename for line in profile.lines} == {charged.__code__.co_filename}
    values = {line.source.rpartition("# ")[2]: getattr(line, column) for line in profile.lines}
    return {name: value for name, value in values.items() if value}


def spin(ms):
    end = time.perf_counter() + ms / 1000
    while time.perf_counter() < end: pass  # fmt: skip # noqa: E701 # spin


async def test_transfers_waits_and_fallbacks():
    data = numpy.ones((50, 50), numpy.float32)
    with ps.profile() as profile, pytest.warns(ps.HostFallbackWarning):
        x = np.asarray(data)  # up
        for k in range(3):
            float((x + k).sum())  # loop
        await x.numpy()  # down
        np.linalg.eigvals(x * 2)  # host
    assert charged(profile, "bytes_up")["up"] == 10_000
    assert charged(profile, "bytes_down") == {"loop": 12, "down": 10_000, "host": 10_000}
    assert charged(profile, "waits") == {"loop": 3, "down": 1, "host": 1}
    assert charged(profile, "fallbacks") == {"host": 1}


@pytest.mark.firefox
async def test_a_kernel_counts_for_its_own_line_however_late_it_runs():
    x = np.asarray(numpy.ones((300, 300), numpy.float32))
    _before = x @ x.T
    with ps.profile() as profile:
        y = x @ x  # product
        z = np.cosh(x) * x
        z = np.arctan(z) - np.floor(x) ** z  # fused
        await y.numpy()
    kernels = charged(profile, "kernels")
    assert kernels.keys() == {"product", "fused"} and kernels["fused"] == 1
    assert charged(profile, "compilations")
    if "timestamp-query" in ps.info()["features"]:
        assert "product" in charged(profile, "gpu_ms").keys() <= kernels.keys()


async def test_pythons_time_is_each_lines_own_and_leaves_out_pauses():
    async def pause():
        await asyncio.sleep(0.3)  # pause

    with ps.profile() as profile:
        spin(100), time.sleep(0.05)  # after
        await pause()
    ms = charged(profile, "python_ms")
    assert ms["spin"] > 90 and ms["after"] > 45
    assert ms.get("pause", 0) < 300


async def test_profiles_nest_and_leave_nothing_behind():
    x = np.asarray(numpy.ones(4, numpy.float32))
    with pytest.raises(KeyError), ps.profile() as outer:
        for _ in range(2100):  # More kernels than one set of queries holds.
            x = np.sort(x[::-1])  # many
        with ps.profile() as inner:
            x = x.cumsum()  # inner
        raise KeyError
    await outer.finish()
    assert charged(inner, "kernels").keys() == {"inner"}
    kernels = charged(outer, "kernels")
    assert kernels["many"] > 2048 and kernels["inner"] == charged(inner, "kernels")["inner"]
    table = repr(outer)
    assert float(x.sum()) == 10
    assert repr(outer) == table
    assert "pyweb_scatter.profile" not in map(sys.monitoring.get_tool, range(6))


async def test_it_prints_as_text_and_as_html():
    with ps.profile() as profile:
        await np.asarray(numpy.ones(1000)).numpy()  # <b>
    header, *rows, total = str(profile).splitlines()
    (row,) = [row for row in rows if row.endswith("# <b>")]
    for column in ("up", "down"):
        end = header.index(f" {column} ") + len(column) + 1
        assert row[:end].endswith(" 8 kB") and total[:end].endswith(" 8 kB")
    assert "# &lt;b&gt;" in profile._repr_html_() and "<b>" not in profile._repr_html_()


async def test_it_says_when_the_gpus_times_are_missing(monkeypatch):
    x = np.asarray(numpy.ones(4))
    monkeypatch.setattr("pyweb_scatter.profiler.blocks.can_block", lambda: False)
    if "timestamp-query" in ps.info()["features"]:
        with ps.profile() as profile:
            x = x.cumsum()
        assert "await profile.finish()" in str(profile)
        await profile.finish()
        assert "missing" not in str(profile)
    monkeypatch.setattr(Connection, "has_timestamps", False)
    with ps.profile() as profile:
        x = x.cumsum()  # scan
    await profile.finish()
    assert "no timestamp queries" in str(profile) and charged(profile, "kernels")["scan"]
    assert all(line.gpu_ms is None for line in profile.lines)
