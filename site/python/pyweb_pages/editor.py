"""The front page's editor: one program on NumPy and on the GPU, timed and compared.

Each public function returns a `Reply` of js/front/runner.js.
"""

import traceback
from collections.abc import Awaitable, Callable
from contextlib import redirect_stdout, suppress
from functools import wraps
from io import StringIO
from math import inf
from time import perf_counter
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

import pyweb_scatter as ps

from .pictures import Picture
from .program import FILE, Program

FRAMES = 3
"""So many are timed and compared."""
MOST_PRINTED = 4000
TOLERANCE = 1e-4
"""Floats agree if they differ by less than this share of the largest."""
_CLOCK_MS = 0.1
"""Browsers round the time, so a quick frame may seem to take none."""

Reply: TypeAlias = dict[str, Any]


class _Frame(NamedTuple):
    values: NDArray[Any]
    ms: float
    from_gpu: bool


_expected: list[_Frame] = []
_running: list[Program] = []
"""The program on the GPU, while it has more frames to give."""


def _reporting(step: Callable[..., Awaitable[Reply]]) -> Callable[..., Awaitable[Reply]]:
    """Adds what the program printed to a step's reply, and turns what it raised into one."""

    @wraps(step)
    async def reported(*arguments: Any) -> Reply:
        with redirect_stdout(StringIO()) as printed:
            try:
                reply = await step(*arguments)
            except ps.DeviceLostError:
                raise
            except (Exception, SystemExit, KeyboardInterrupt) as error:
                where = "On NumPy" if step.__name__ == "run_on_numpy" else "On the GPU"
                reply = {"error": f"{where}:\n{_visitors_traceback(error)}"}
        return reply | {"printed": printed.getvalue()[-MOST_PRINTED:]}

    return reported


@_reporting
async def run_on_numpy(source: str) -> Reply:
    _running.clear()
    _expected[:] = await _first_frames(Program(source, "numpy"))
    return {"numpy_ms": _best_ms(_expected)}


@_reporting
async def run_on_gpu(source: str) -> Reply:
    program = Program(source, "pyweb_scatter.numpy")
    frames = await _first_frames(program)
    _running[:] = [program]
    return _shown(frames[-1].values) | {
        "kind": program.kind,
        "numpy_ms": _best_ms(_expected),
        "gpu_ms": _best_ms(frames),
        "first_ms": frames[0].ms,
        "verdict": _verdict(frames),
    }


@_reporting
async def next_frame(*view: float) -> Reply:
    (program,) = _running
    frame = await _timed(program.frame(view))
    return _shown(frame.values) | {"kind": program.kind} if frame else {"kind": "still"}


async def _first_frames(program: Program) -> list[_Frame]:
    await program.set_up()
    frames = [await _timed(program.frame())]
    with redirect_stdout(StringIO()):  # The repeats would print it all again.
        frames += [await _timed(program.frame()) for _ in range(FRAMES - 1)]
    if not frames[0]:
        raise ValueError("the program's result is None; expected an array")
    return [frame for frame in frames if frame]


async def _timed(work: Awaitable[Any]) -> _Frame | None:
    start = perf_counter()
    result = await work
    if result is None:
        return None
    from_gpu = isinstance(result, ps.DeviceArray)
    values = await result.numpy() if from_gpu else np.asarray(result)
    if values.dtype.kind not in "biufc":
        raise ValueError(f"the program's result is {result!r:.60}; expected an array of numbers")
    ms = max(1000 * (perf_counter() - start), _CLOCK_MS)
    return _Frame(np.array(values), ms, from_gpu)  # A copy, for the next frame may reuse it.


def _best_ms(frames: list[_Frame]) -> float:
    return min(frame.ms for frame in frames)


def _shown(values: NDArray[Any]) -> Reply:
    with suppress(ValueError):
        return {"picture": Picture(values).url()}
    print(repr(values))
    return {}


def _verdict(frames: list[_Frame]) -> dict[str, Any]:
    """That of the frame that agrees least."""
    pairs = zip(frames, _expected, strict=False)
    error, text = max(_compare(ours.values, theirs.values) for ours, theirs in pairs)
    if len(frames) != len(_expected):
        error, text = inf, f"✕ The GPU gave {len(frames)} frames, and NumPy {len(_expected)}."
    if not frames[0].from_gpu:
        text += " The result was not an array on the GPU, so NumPy may have done the work."
    return {"agree": error < inf, "text": text}


def _compare(got: NDArray[Any], wanted: NDArray[Any]) -> tuple[float, str]:
    """The rounding error, which is infinite if they disagree, and a sentence on it."""
    ours, theirs = (f"{x.dtype}{list(x.shape)}" for x in (got, wanted))
    if ours != theirs:
        return inf, f"✕ The results differ: {ours} on the GPU, {theirs} in NumPy."
    unequal = (got != wanted) & ((got == got) | (wanted == wanted))
    if not unequal.any():
        return 0, "✓ The results are identical."
    if got.dtype.kind in "fc":
        error = float(abs(got[unequal] - wanted[unequal]).max())
        if error <= TOLERANCE * abs(wanted[np.isfinite(wanted)]).max(initial=0):
            return error, f"✓ The results agree, but for rounding of up to {error:.2g}."
    return inf, f"✕ The results differ in {unequal.sum():,} of {got.size:,} values."


def _visitors_traceback(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if frame.filename == FILE]
    return "".join(report.format(chain=False))
