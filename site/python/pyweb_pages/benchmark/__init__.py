"""The benchmark, as its page and the desktop command call it.

`run` does everything in one Python. The command takes the same steps in several browsers.
"""

from datetime import UTC, datetime
from typing import Any

import js
import numpy as np

import pyweb_scatter as ps
from pyweb_scatter.benchmark import reports
from pyweb_scatter.benchmark.reports import Report, Row
from pyweb_scatter.benchmark.workloads import Settings
from pyweb_scatter.testing.manifest import manifest

from .. import tell
from . import limits
from .trial import Trial

_prepared: list[Trial] = []


async def run(preset: str, patterns: list[str]) -> Report:
    report, settings = await begin(preset, patterns), {"preset": preset}

    def announce(text: str) -> None:
        done, total = len(report["workloads"]), len(report["planned"]) + 1
        tell("progress", {"text": text, "done": done, "total": total})

    for name in report["planned"]:
        announce(name)
        await prepare(name, settings)
        await measure()
        await measure_numpy()
        report["workloads"].append(await check())
        reports.tally(report)
        tell("report", report)
    announce("transfers")
    report.update(await ceilings(settings), partial=False)
    reports.tally(report)
    return report


async def begin(preset: str, patterns: list[str]) -> Report:
    """A report with nothing measured yet. It plans only what a browser can check alone."""
    await ps.init()
    info = ps.info()
    return {
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "preset": preset,
        "adapter": info["adapter"],
        "is_software": info["is_software"],
        "browser": js.navigator.userAgent,
        "version": ps.__version__,
        "kernels": manifest()["digest"],
        "numpy": np.__version__,
        "partial": True,
        "planned": [each.name for each in Settings(preset).select(patterns) if not each.sampled],
        "workloads": [],
    }


async def prepare(name: str, settings: dict[str, Any]) -> None:
    """Makes a workload's inputs, for `measure`, `measure_numpy` and then `check`."""
    await ps.init()
    _prepared.clear()
    _prepared.append(Trial(name, Settings(**settings)))


async def measure() -> None:
    await _prepared[0].measure()


async def measure_numpy() -> None:
    await _prepared[0].measure_numpy()


async def check() -> Row:
    return _prepared.pop().check()


async def ceilings(settings: dict[str, Any]) -> dict[str, Any]:
    await ps.init()
    preset, least = settings["preset"], Settings(**settings).batch_seconds()
    return {
        "rates": await limits.rates(preset, least),
        "overheads": await limits.read_costs(least) | await limits.recording_costs(preset, least),
    }
