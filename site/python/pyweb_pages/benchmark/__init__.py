"""The benchmark, as its page and the desktop command call it.

`run` does everything in one Python. To give each program a new one, call `begin`, then `resume`
until the report is no longer partial. The command takes the same steps in several browsers.
"""

from datetime import UTC, datetime
from typing import Any

import js
import numpy as np

import pyweb_scatter as ps
from pyweb_scatter.benchmark import reports, timing
from pyweb_scatter.benchmark.reports import Report, Row
from pyweb_scatter.benchmark.workloads import select
from pyweb_scatter.testing.manifest import manifest

from .. import tell
from . import limits
from .trial import Trial

_prepared: list[Trial] = []


async def run(preset: str, patterns: list[str], with_peers: bool = True) -> Report:
    report = await begin(preset, patterns, with_peers)
    while report["partial"]:
        await resume(report)
    return report


async def begin(
    preset: str, patterns: list[str], with_peers: bool = True, with_numpy_calls: bool = True
) -> Report:
    """A report with nothing measured yet."""
    await ps.init()
    info = ps.info()
    return {
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "preset": preset,
        "with_peers": with_peers,
        "with_numpy_calls": with_numpy_calls,
        "adapter": info["adapter"],
        "is_software": info["is_software"],
        "browser": js.navigator.userAgent,
        "version": ps.__version__,
        "kernels": manifest()["digest"],
        "numpy": np.__version__,
        "partial": True,
        "planned": [workload.name for workload in select(preset, patterns)],
        "workloads": [],
    }


async def resume(report: Report) -> Report:
    """Times the next program or group. After the last of them, it finishes the report."""

    def announce(text: str) -> None:
        done, total = len(report["workloads"]), len(report["planned"]) + 1
        tell("progress", {"text": text, "done": done, "total": total})

    for name in next(iter(reports.parts_left(report)), []):
        announce(name)
        await prepare(name, report)
        report["workloads"].append(await measure())
        reports.tally(report)
        tell("report", report)
    if not reports.parts_left(report):
        announce("transfers")
        report.update(await ceilings(report["preset"]), partial=False)
        reports.tally(report)
    return report


async def prepare(name: str, settings: dict[str, Any]) -> None:
    """Makes a workload's inputs, for the next `measure`."""
    await ps.init()
    _prepared[:] = [Trial(name, settings)]


async def measure() -> Row:
    return await _prepared.pop().measure()


async def ceilings(preset: str) -> dict[str, Any]:
    least = timing.BATCH_SECONDS[preset]
    return {"rates": await limits.rates(preset, least), "overheads": await limits.overheads(least)}
