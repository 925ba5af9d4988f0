"""The benchmark. Its page and the desktop command both call `run`."""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from math import prod
from typing import Any

import js
import numpy as np

import pyweb_scatter as ps
from pyweb_scatter.benchmark import baseline, targets, timing
from pyweb_scatter.benchmark.workloads import Inputs, Workload, fingerprint, select
from pyweb_scatter.testing.manifest import manifest

from .. import tell
from . import contenders, peers, rates
from .contenders import Contender, Unsupported

MOST_CONTENTION = 1 << 15
"""Peers add floats by compare-exchange, whose cost grows with the square of a slot's updates."""


async def run(preset: str, patterns: list[str], with_peers: bool = True) -> dict[str, Any]:
    await ps.init()
    info, least = ps.info(), timing.BATCH_SECONDS[preset]
    report: dict[str, Any] = {
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "preset": preset,
        "adapter": info["adapter"],
        "is_software": info["is_software"],
        "browser": js.navigator.userAgent,
        "version": ps.__version__,
        "kernels": manifest()["digest"],
        "numpy": np.__version__,
        "workloads": [],
    }
    chosen = select(preset, patterns)
    for done, workload in enumerate(chosen):
        tell("progress", {"text": workload.name, "done": done, "total": len(chosen) + 1})
        report["workloads"].append(await _workload(workload, least, with_peers))
        tell("report", report)
    tell("progress", {"text": "transfers", "done": len(chosen), "total": len(chosen) + 1})
    report["rates"] = await rates.measure(preset, least)
    report["targets"] = [verdict._asdict() for verdict in targets.judge(report)]
    return report


async def _workload(workload: Workload, least: float, with_peers: bool) -> dict[str, Any]:
    inputs = workload.make()
    row: dict[str, Any] = {
        "name": workload.name,
        "inputs": ", ".join(f"{name} {x.dtype}{list(x.shape)}" for name, x in inputs.items()),
        "fingerprint": fingerprint(inputs),
        "least_bytes": _least_bytes(workload, inputs),
        "results": {},
    }
    check = baseline.checker(workload, inputs)
    entrants = contenders.ours(workload, inputs)
    if not workload.study:
        entrants["numpy"] = contenders.NumPy(workload, inputs)
        for name in targets.PEERS if with_peers else ():
            if baseline.busiest_slot(workload, inputs) > MOST_CONTENTION and workload.op != "Edges":
                row["results"][name] = {"status": "skipped", "note": "so many adds to one slot"}
            else:
                entrants[name] = peers.Peer(name, workload, inputs)
    for name, contender in entrants.items():
        try:
            row["results"][name] = await _measure(contender, check, least, workload.study)
        except (Unsupported, MemoryError) as error:
            row["results"][name] = {"status": "unsupported", "note": str(error)[:300]}
        finally:
            await contender.close()
    return row


async def _measure(
    contender: Contender, check: Callable[[Any], str | None], least: float, study: bool
) -> dict[str, Any]:
    result: dict[str, Any] = {}
    await contender.prepare()
    timed: dict[str, Callable[[int], Awaitable[object]]] = {}
    if contender.resident:
        first = 1000 * await timing.seconds(contender.run)
        result |= {} if study else {"first_ms": first}
        timed["resident_ms"] = contender.run
    if contender.round_trips and not study:
        if not isinstance(contender, contenders.NumPy):  # It has nothing to compile.
            await contender.round_trip(1)
        timed["round_trip_ms"] = contender.round_trip
    for name, run in timed.items():
        result[name] = await timing.per_call_ms(run, least)
    problem = next(filter(None, map(check, await contender.results())), None)
    return result | ({"status": "wrong", "note": problem} if problem else {"status": "ok"})


def _least_bytes(workload: Workload, inputs: Inputs) -> int | None:
    """What a row move cannot avoid: its indices, its result, and each row that it needs, once."""
    if workload.op != "GatherND" and workload.attrs.get("reduction") != "none":
        return None
    data, indices = inputs["data"], inputs["indices"]
    if workload.op == "ScatterND":
        return indices.nbytes + 2 * data.nbytes
    batches = indices if workload.attrs else indices[None]
    needed = sum(int(np.count_nonzero(np.bincount(batch.ravel()))) for batch in batches)
    return indices.nbytes + (indices.size + needed) * prod(data.shape[indices.ndim - 1 :]) * 4
