"""`pyweb-scatter bench`: the benchmark page's run, headless, with PyTorch beside it."""

import json
import sys
from pathlib import Path
from typing import Any

from ..benchmark import targets, timing
from ..benchmark.workloads import WORKLOADS, select
from . import HostError, runtime, torch_bench

_MEASURES = {
    "resident_ms": "Inputs and result on the GPU, ms a call",
    "round_trip_ms": "From host arrays to a host array, ms a call",
    "first_ms": "First call, ms",
}
_MARKS = {"ok": "", "wrong": " wrong", "unsupported": "unsupported", "skipped": "skipped"}


def bench(preset: str | None, patterns: list[str], peers: bool, json_path: Path | None) -> int:
    if not select("full", patterns):
        raise HostError(f"-k matches no workload; expected part of one of {', '.join(WORKLOADS)}")
    if json_path:
        json_path.touch()  # A path that cannot be written should fail now, not after the run.

    def save(report: dict[str, Any]) -> None:
        """After each workload too, so that an interrupted run keeps what it has measured."""
        if json_path:
            json_path.write_text(json.dumps(report, indent=1) + "\n")

    with runtime.start(peers=peers) as browser:
        software = browser.describe()["is_software"]
        preset = preset or ("tiny" if software else "full")
        browser.listeners |= {"progress": _progress, "report": save}
        report = browser.call("benchmark.run", preset, patterns, peers)
    if peers and (torch := torch_bench.describe()):
        report["torch"] = torch
        print(f"PyTorch {torch}", file=sys.stderr)
        for workload, row in zip(select(preset, patterns), report["workloads"], strict=True):
            save(report)
            torch_bench.measure(workload, row, timing.BATCH_SECONDS[preset])
        report["targets"] = [verdict._asdict() for verdict in targets.judge(report)]
    save(report)
    print(render(report))
    return any(
        result["status"] == "wrong"
        for row in report["workloads"]
        for name, result in row["results"].items()
        if name.startswith("ours")
    )


def render(report: dict[str, Any]) -> str:
    """The report as Markdown."""
    parts = [f"{report['adapter']}, preset {report['preset']}, kernels {report['kernels'][:12]}"]
    if report["is_software"]:
        parts.append("This is a software adapter: its times say nothing about a GPU.")
    for measure, title in _MEASURES.items():
        rows = {
            row["name"]: row["results"]
            for row in report["workloads"]
            if any(measure in result for result in row["results"].values())
        }
        timed = (who for results in rows.values() for who in results if measure in results[who])
        columns = list(dict.fromkeys(timed))
        cells = [
            [name, *(_cell(results.get(who), measure) for who in columns)]
            for name, results in rows.items()
        ]
        parts += [title, _table([["workload", *columns], *cells])] if cells else []
    parts.append(", ".join(f"{name} {rate:.4g} GB/s" for name, rate in report["rates"].items()))
    verdicts = [
        [
            target["what"],
            _number(target["value"]),
            target["bound"],
            "yes" if target["met"] else "no",
        ]
        for target in report["targets"]
    ]
    return "\n\n".join([*parts, _table([["target", "measured", "bound", "met"], *verdicts])])


def _progress(step: dict[str, Any]) -> None:
    print(f"[{step['done'] + 1}/{step['total']}] {step['text']}", file=sys.stderr, flush=True)


def _number(value: float) -> str:
    return f"{value:.3g}" if value < 100 else f"{value:.0f}"


def _cell(result: dict[str, Any] | None, measure: str) -> str:
    if result is None:
        return ""
    return (_number(result[measure]) if measure in result else "") + _MARKS[result["status"]]


def _table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
