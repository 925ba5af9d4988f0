"""The front page's editor: one program on NumPy and on the GPU, timed and compared."""

from contextlib import redirect_stderr, redirect_stdout, suppress
from io import StringIO
from math import inf
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

import pyweb_scatter as ps

from . import live
from .pictures import Picture
from .program import Program
from .replies import CLOCK_MS, Reply, profiled_lines, reporting
from .results import Collector, Result, compare
from .rewriting import NUMPY, OURS
from .screen import Display

RUNS = 3
"""So many runs of a script, or frames of a `picture`, are timed."""
_LONG_MS = 2000
"""A script that takes longer on NumPy is not repeated there."""
_MOST_SHOWN = 100
"""The values of a larger result are cut short."""


class _Run(NamedTuple):
    results: list[Result]
    ms: float
    text: str
    """What it printed, and the value of its last line."""
    has_drawn: bool


_expected: list[_Run] = []
"""NumPy's runs: none if it failed."""
_running: list[Program] = []
"""The program on the GPU, while it has more frames to give."""


@reporting
async def run_on_numpy(source: str) -> Reply:
    live.end()
    _running.clear()
    _expected.clear()
    program = Program(source, NUMPY)
    Display(is_shown=False)
    await program.set_up()
    runs = [await _run(program)]
    while len(runs) < RUNS and (program.has_picture or runs[0].ms < _LONG_MS):
        runs.append(await _run(program, is_repeat=True))
    _expected[:] = runs
    return {"numpy_ms": _best_ms(runs)}


@reporting
async def run_on_gpu(source: str) -> Reply:
    program = Program(source, OURS)
    Display()
    await program.set_up()
    runs = [await _run(program, is_shown=True)]
    runs += [await _run(program, is_repeat=True) for _ in range(RUNS - 1)]
    lines = await _profile(program)
    if not runs[0].has_drawn:
        await _draw(runs[0].results)
    _running[:] = [program]
    reply: Reply = {
        "kind": program.kind,
        "gpu_ms": _best_ms(runs),
        "first_ms": runs[0].ms,
        "profile": {"lines": lines, "of": 1},
        "on_cpu": _work_on_cpu(runs[-1], lines),
    }
    if _expected:
        reply |= {"numpy_ms": _best_ms(_expected), "verdict": _verdict(program, runs)}
    return reply


@reporting
async def next_frame(*view: float) -> Reply:
    (program,) = _running
    value = await program.frame(view)
    if value is None:
        return {"kind": "still"}
    collector = Collector(ignores_floats=False)
    collector.add("picture", value)
    await _draw(await collector.results())
    return {"kind": program.kind}


async def _run(program: Program, is_shown: bool = False, is_repeat: bool = False) -> _Run:
    """The time includes reading the results back. A repeat prints nothing."""
    display, collector = Display(is_shown), Collector(program.reads_clock)
    program.note = collector.add
    printed = StringIO()
    try:
        with redirect_stdout(printed), redirect_stderr(printed):
            start = perf_counter()
            value = await program.frame()
            collector.add("result", value)
            if not (len(collector) or program.has_picture):
                _collect_arrays(program.names, collector)
            results = await collector.results()
            await ps.synchronize()
            ms = max(1000 * (perf_counter() - start), CLOCK_MS)
            await display.sent()
            if not (value is None or isinstance(value, ps.Canvas) or program.has_picture):
                await _print(value)
    finally:
        program.note = lambda name, value: None
        if not is_repeat:
            print(printed.getvalue(), end="")
    return _Run(results, ms, printed.getvalue(), display.count > 0)


async def _profile(program: Program) -> list[dict[str, Any]]:
    """A run of its own, so that the times hold no profiling, and the profile no comparing."""
    Display(is_shown=False)
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()), ps.profile() as profile:
        _result = await program.frame()  # Work that nothing refers to would not run.
    return await profiled_lines(profile)


def _collect_arrays(names: dict[str, Any], collector: Collector) -> None:
    for name, value in names.items():
        if isinstance(value, np.ndarray | np.generic | ps.DeviceArray):
            collector.add(name, value)


async def _print(value: Any) -> None:
    if isinstance(value, tuple):
        for item in value:
            await _print(item)
        return
    if isinstance(value, ps.DeviceArray):
        value = await value.numpy()
    with np.printoptions(threshold=_MOST_SHOWN, linewidth=56):
        print(value if getattr(value, "ndim", None) == 0 else repr(value))


async def _draw(results: list[Result]) -> None:
    """The last result that makes a picture."""
    display = Display()
    for result in reversed(results):
        with suppress(ValueError):
            Picture(result.values)
            break
    await display.sent()


def _best_ms(runs: list[_Run]) -> float:
    return min(run.ms for run in runs)


def _verdict(program: Program, runs: list[_Run]) -> dict[str, str]:
    """That of the run that agrees least."""
    pairs = list(zip(runs, _expected, strict=False))
    if differences := [compare(a.results, b.results) for a, b in pairs if a.results or b.results]:
        error, text = max(differences, key=lambda difference: difference.size)
    elif not (runs[0].text or _expected[0].text):
        return {"text": "The program shows nothing, so there is nothing to compare."}
    elif runs[0].text == _expected[0].text:
        error, text = 0, "The two runs printed the same."
    else:
        return {"text": "The two runs printed different text, and showed no arrays to compare."}
    if error < inf:
        return {"tone": "good", "text": f"✓ {text}"}
    if program.is_unseeded:
        return {
            "text": "The two runs drew different random numbers. To compare them, give a seed, as "
            "in default_rng(0)."
        }
    return {"tone": "bad", "text": f"✕ {text}"}


def _work_on_cpu(run: _Run, lines: list[dict[str, Any]]) -> str:
    has_kernels = any(line["kernels"] for line in lines) and not run.has_drawn
    if not (has_kernels or any(result.from_gpu for result in run.results)):
        return "The work ran on the CPU both times: it computed no array on the GPU."
    if numbers := [str(line["line"]) for line in lines if line["fallbacks"]]:
        where = f"Line{'s' * (len(numbers) > 1)} {', '.join(numbers)}"
        return f"{where} ran on the CPU, in NumPy, and read arrays back for that."
    return ""
