"""`pyweb-scatter bench`: the benchmark page's run, headless, with PyTorch and CuPy beside it."""

import argparse
import json
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext, suppress
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from threading import Event, Lock
from typing import Any

from ..benchmark import npbench, reports, samples
from ..benchmark.captions import caption
from ..benchmark.reports import Report, Row
from ..benchmark.workloads import GROUPS, PRESETS, WORKLOADS, Settings, Workload
from . import HostError, desktop_bench, runtime
from .bench_tables import render
from .turns import Turns

_NO_DRIVER_CACHE = {"__GL_SHADER_DISK_CACHE": "0", "MESA_SHADER_CACHE_DISABLE": "true"}
_MOST_SECONDS, _MOST_HURRIED_SECONDS = 300, 20
"""For timing one workload in a browser."""


def add_options(add: Callable[..., argparse.Action]) -> None:
    """Declares the arguments of `bench` through a parser's `add_argument`."""
    add("--preset", choices=PRESETS, help="default: full, or tiny on a software adapter")
    groups = ", ".join([*GROUPS, "npbench", "npbench_loops"])
    only = f"only workloads with this in their name, or a group: {groups}; timed in order"
    add("-k", dest="patterns", metavar="TEXT", action="append", default=[], help=only)
    for flag, name, text in (
        ("--no-peers", "peers", "only this package and NumPy"),
        ("--no-web-peers", "web_peers", "leave out the browser's peers, but not PyTorch or CuPy"),
        ("--no-numpy-calls", "numpy_calls", "time NumPy on the programs only"),
        ("--no-numpy", "numpy", "check against NumPy, but do not time it"),
    ):
        add(flag, dest=name, action="store_false", help=text)
    add("--hurry", action="store_true", help="time short batches, while others are prepared")
    add("--npbench", dest="folder", metavar="FOLDER", type=Path, help="add NPBench's programs")
    add("--json", dest="json_path", metavar="FILE", type=Path, help="also write the report here")


def bench(
    preset: str | None,
    patterns: list[str],
    peers: bool,
    web_peers: bool,
    numpy_calls: bool,
    numpy: bool,
    hurry: bool,
    folder: Path | None,
    json_path: Path | None,
) -> int:
    sources = npbench.read(folder) if folder else {}
    if folder and not sources:
        raise HostError(f"{folder} has no NAME_numpy.py; expected NPBench's programs")
    settings = Settings("full", peers and web_peers, numpy, numpy_calls, hurry, sources)
    if not settings.select(patterns):
        names = ", ".join(name for name in WORKLOADS if "/" not in name)
        raise HostError(
            f"-k matches no workload; expected a group ({', '.join(GROUPS)}) "
            f"or part of one of {names}"
        )
    if json_path:
        json_path.touch()  # A path that cannot be written should fail now, not after the run.

    os.environ.update(_NO_DRIVER_CACHE)
    with runtime.start() as browser:
        software = browser.describe()["is_software"]
        settings = replace(settings, preset=preset or ("tiny" if software else "full"))
        report = browser.call("benchmark.begin", settings.preset, [])
        _Run(report, settings, settings.select(patterns), peers, json_path).time_all(browser)
    print(render(report))
    return "failure" in report or any(
        result["status"] in ("wrong", "failed", "unchecked")
        for row in report["workloads"]
        for name, result in row["results"].items()
        if name.startswith("ours")
    )


class _Run:
    """Browsers and desktop processes prepare side by side, and take turns on the GPU."""

    def __init__(
        self,
        report: Report,
        settings: Settings,
        workloads: list[Workload],
        with_peers: bool,
        json_path: Path | None,
    ) -> None:
        self._report, self._settings, self._json_path = report, settings, json_path
        self._workloads = {each.name: each for each in workloads}
        self._ranks = {name: rank for rank, name in enumerate(self._workloads)}
        self._peers = {w.name: desktop_bench.installed_peers(w) * with_peers for w in workloads}
        self._desktop_rows: dict[str, Row] = {}
        self._turns, self._saving, self._stopped = Turns(), Lock(), Event()
        report |= {"planned": list(self._workloads), "hurried": settings.hurried}
        self._timeout = _MOST_HURRIED_SECONDS if settings.hurried else _MOST_SECONDS
        report |= {"peers": {}, "rates": {}, "overheads": {}}

    def time_all(self, browser: runtime.Runtime) -> None:
        cores = os.cpu_count() or 1
        workers = min(max(cores // (2 if self._settings.hurried else 4), 1), 8)
        names = [name for name, w in self._workloads.items() if w.sampled or self._peers[name]]
        shares = [names[k::workers] for k in range(min(workers, len(names)))]
        parts = reports.parts(self._workloads.values())
        with ExitStack() as cleanup:
            desktops = [cleanup.enter_context(desktop_bench.start()) for _ in shares]
            for_desktops, for_browsers = ThreadPoolExecutor(workers), ThreadPoolExecutor(workers)
            cleanup.callback(for_desktops.shutdown, cancel_futures=True)
            cleanup.callback(for_browsers.shutdown, cancel_futures=True)
            cleanup.callback(self._stopped.set)
            with self._turns.to_get_ready():  # Rehearsals use the GPU, so even a hurry waits.
                in_browsers = for_browsers.map(self._time_in_browser, parts)
                list(for_desktops.map(self._rehearse, desktops, shares))
            on_desktops = for_desktops.map(self._time_on_desktop, desktops, shares)
            self._time_ceilings(browser)
            list(chain(in_browsers, on_desktops))
        self._report["partial"] = False
        self._save()

    def _aside(self) -> AbstractContextManager[None]:
        """For work that needs only the CPU. Unless we hurry, it waits while anything is timed."""
        return nullcontext() if self._settings.hurried else self._turns.to_get_ready()

    def _time_ceilings(self, browser: runtime.Runtime) -> None:
        try:
            with closing(browser), self._turns.to_time(rank=-1):
                settings = asdict(self._settings)
                ceilings = browser.call("benchmark.ceilings", settings, timeout=self._timeout)
        except HostError as error:
            ceilings = {"failure": reports.failure(error)["note"]}
        with self._saving:
            self._report |= ceilings

    def _time_in_browser(self, names: list[str]) -> None:
        with ExitStack() as cleanup:
            with self._aside():
                browser = cleanup.enter_context(runtime.start(peers=self._settings.with_peers))
            for name in names:
                try:
                    with self._aside():
                        browser.call("benchmark.prepare", name, asdict(self._settings))
                    with self._turns.to_time(self._ranks[name]):
                        if self._stopped.is_set():
                            return
                        done = len(self._report["workloads"])
                        print(f"[{done + 1}/{len(self._workloads)}] {name}", file=sys.stderr)
                        browser.call("benchmark.measure", timeout=self._timeout)
                    with nullcontext() if self._settings.hurried else self._turns.to_time():
                        browser.call("benchmark.measure_numpy")
                    with self._aside():
                        row = browser.call("benchmark.check")
                except HostError as error:  # The next call gets a new Python.
                    row = caption(name) | {"results": {"ours": reports.failure(error)}}
                self._save(row)

    def _rehearse(self, call: Callable[..., Any], names: list[str]) -> None:
        for name in filter(self._peers.get, names):
            with suppress(Exception):  # The real run reports it.
                call(desktop_bench.rehearse, name, self._settings, self._peers[name])

    def _time_on_desktop(self, call: Callable[..., Any], names: list[str]) -> None:
        for name in names:
            try:
                with self._aside():
                    call(desktop_bench.prepare, name, self._settings, self._peers[name])
                with self._turns.to_time(self._ranks[name]):
                    if self._stopped.is_set():
                        return
                    call(desktop_bench.measure, self._settings.batch_seconds(self._workloads[name]))
                with self._aside():
                    self._desktop_rows[name] = call(desktop_bench.check)
            except Exception as error:  # One workload's failure should not cost the others.
                self._desktop_rows[name] = {"results": {"desktop": reports.failure(error)}}
            self._save()

    def _save(self, *new_rows: Row) -> None:
        """After each workload too, so that an interrupted run keeps what it has measured."""
        with self._saving:
            self._report["workloads"] += new_rows
            for row in self._report["workloads"]:
                if theirs := self._desktop_rows.pop(row["name"], None):
                    self._report["peers"] |= theirs.get("versions", {})
                    _join(row, theirs, self._workloads[row["name"]])
            reports.tally(self._report)
            if self._json_path:
                self._json_path.write_text(json.dumps(self._report, indent=1) + "\n")


def _join(row: Row, theirs: Row, workload: Workload) -> None:
    """Adds the desktop's results to a browser's row, and checks its samples."""
    ours: dict[str, Any] = row["results"]["ours"]
    got = ours.pop("samples", None)
    if len({each["fingerprint"] for each in (row, theirs) if "fingerprint" in each}) > 1:
        note = "this NumPy draws other inputs than the browser's"
        row["results"]["desktop"] = {"status": "failed", "note": note}
        return
    row["results"] |= theirs["results"]
    if got and "samples" in theirs:
        problem = samples.difference(got, theirs["samples"], workload.tolerance)
        ours["status"] = "wrong" if problem else "ok"
        if problem:
            ours |= {"note": problem, "samples": got}
