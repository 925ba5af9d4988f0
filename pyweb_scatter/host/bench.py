"""`pyweb-scatter bench`: the benchmark page's run, headless, with PyTorch beside it."""

import argparse
import json
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from threading import Event
from typing import Any

from ..benchmark import reports, timing
from ..benchmark.reports import Report, Row
from ..benchmark.workloads import GROUPS, PRESETS, WORKLOADS, select
from . import HostError, runtime, torch_bench
from .turns import Turns

_MEASURES = {
    "resident_ms": "Inputs and result on the GPU, ms a call",
    "round_trip_ms": "From host arrays to a host array, ms a call",
    "unwarmed_ms": "The same, before the GPU is warmed up",
    "waited_ms": "One call and its wait, ms",
    "first_ms": "First call, ms",
}
_NO_DRIVER_CACHE = {"__GL_SHADER_DISK_CACHE": "0", "MESA_SHADER_CACHE_DISABLE": "true"}
_CORES_PER_BROWSER = 4


def add_options(add: Callable[..., argparse.Action]) -> None:
    """Declares the arguments of `bench` through a parser's `add_argument`."""
    add("--preset", choices=PRESETS, help="default: full, or tiny on a software adapter")
    only = f"only workloads with this in their name, or a group: {', '.join(GROUPS)}"
    add("-k", dest="patterns", metavar="TEXT", action="append", default=[], help=only)
    for flag, name, text in (
        ("--no-peers", "peers", "only this package and NumPy"),
        ("--no-web-peers", "web_peers", "leave out the browser's peers, but not PyTorch"),
        ("--no-numpy-calls", "numpy_calls", "time NumPy on the programs only"),
    ):
        add(flag, dest=name, action="store_false", help=text)
    add("--json", dest="json_path", metavar="FILE", type=Path, help="also write the report here")


def bench(
    preset: str | None,
    patterns: list[str],
    peers: bool,
    json_path: Path | None,
    web_peers: bool = True,
    numpy_calls: bool = True,
) -> int:
    if not select("full", patterns):
        names = ", ".join(name for name in WORKLOADS if "/" not in name)
        raise HostError(
            f"-k matches no workload; expected a group ({', '.join(GROUPS)}) "
            f"or part of one of {names}"
        )
    if json_path:
        json_path.touch()  # A path that cannot be written should fail now, not after the run.

    def save() -> None:
        """After each workload too, so that an interrupted run keeps what it has measured."""
        reports.tally(report)
        if json_path:
            json_path.write_text(json.dumps(report, indent=1) + "\n")

    os.environ.update(_NO_DRIVER_CACHE)
    with runtime.start() as browser:
        software = browser.describe()["is_software"]
        preset = preset or ("tiny" if software else "full")
        report = browser.call("benchmark.begin", preset, patterns, peers and web_peers, numpy_calls)
        report |= browser.call("benchmark.ceilings", preset)
    torch = torch_bench.describe() if peers else None
    background, turns = ThreadPoolExecutor(1), Turns()
    torch_trial = turns.to_get_ready()(torch_bench.Trial)
    try:
        chosen = filter(torch_bench.takes_part, select(preset, patterns) if torch else [])
        trials = {w.name: background.submit(torch_trial, w) for w in chosen}
        _time_in_browsers(report, save, turns)
    except BaseException:
        background.shutdown(cancel_futures=True)
        raise
    background.shutdown()  # Its thread would slow PyTorch's calls.
    if torch:
        report["torch"] = torch
        print(f"PyTorch {torch}", file=sys.stderr)
    for row in report["workloads"]:
        if trial := trials.pop(row["name"], None):
            try:
                row["results"] |= trial.result().measure(row, timing.BATCH_SECONDS[preset])
            except Exception as error:  # One workload's failure should not cost the others.
                note = f"{type(error).__name__}: {error}"[:300]
                row["results"]["torch"] = {"status": "failed", "note": note}
            save()
    report["partial"] = False
    save()
    print(render(report))
    return any(
        result["status"] in ("wrong", "failed")
        for row in report["workloads"]
        for name, result in row["results"].items()
        if name.startswith("ours")
    )


def _time_in_browsers(report: Report, save: Callable[[], None], turns: Turns) -> None:
    """Each part gets a new browser."""
    stopped = Event()

    def time_part(names: list[str]) -> None:
        with ExitStack() as cleanup:
            with turns.to_get_ready():
                browser = cleanup.enter_context(runtime.start(peers=report["with_peers"]))
            for name in names:
                with turns.to_get_ready():
                    browser.call("benchmark.prepare", name, settings)
                with turns.to_time():
                    if stopped.is_set():
                        return
                    done = len(report["workloads"])
                    print(f"[{done + 1}/{len(report['planned'])}] {name}", file=sys.stderr)
                    report["workloads"].append(browser.call("benchmark.measure"))
                    save()

    settings = {key: report[key] for key in ("preset", "with_peers", "with_numpy_calls")}
    browsers = ThreadPoolExecutor(min(max((os.cpu_count() or 1) // _CORES_PER_BROWSER, 1), 4))
    try:
        list(browsers.map(time_part, reports.parts_left(report)))
    finally:
        stopped.set()
        browsers.shutdown(cancel_futures=True)


def render(report: Report) -> str:
    """The report as Markdown."""
    parts = [f"{report['adapter']}, preset {report['preset']}, kernels {report['kernels'][:12]}"]
    if report["partial"]:
        parts.append("This report is partial: its run did not finish.")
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
    overheads = report["overheads"].items()
    parts.append(", ".join(f"{name} {time:.3g}" for name, time in overheads))
    parts += [note for row in report["workloads"] for note in _problems(row)]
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


def _problems(row: Row) -> list[str]:
    """What failed, and what we got wrong. The peers are known to let duplicates race."""
    return [
        f"{row['name']}, {who}: {result['note']}"
        for who, result in row["results"].items()
        if result["status"] == "failed" or (result["status"] == "wrong" and who.startswith("ours"))
    ]


def _number(value: float) -> str:
    return f"{value:.3g}" if value < 100 else f"{value:.0f}"


def _cell(result: dict[str, Any] | None, measure: str) -> str:
    if result is None:
        return ""
    time = _number(result[measure]) if measure in result else ""
    return time if result["status"] == "ok" else f"{time} {result['status']}".strip()


def _table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
