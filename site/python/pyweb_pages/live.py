"""Runs a program that loops on `await canvas.frame()`, one frame each time that the page asks."""

import asyncio
from contextlib import ExitStack
from time import perf_counter
from typing import Any

import pyweb_scatter as ps

from .program import Program
from .replies import CLOCK_MS, Reply, profiled_lines, reporting
from .rewriting import NUMPY, OURS
from .screen import Display

_PROFILED = range(5, 10)
"""These frames are profiled. The first ones compile shaders."""


class _Loop:
    def __init__(self, source: str, on_gpu: bool) -> None:
        self.display = Display()
        self.display.rest = self._rest
        self._on_gpu = on_gpu
        self._frames = 0
        self._profiling = ExitStack()
        self._profile: Any = None
        self._paused = asyncio.Event()
        """Set while the program rests, and once it has ended."""
        self._wanted = asyncio.Event()
        self._task = asyncio.ensure_future(Program(source, OURS if on_gpu else NUMPY).run())
        self._task.add_done_callback(lambda _: self._paused.set())

    async def step(self) -> Reply:
        """Lets the program run to its next `frame()`, or to its end."""
        if self._on_gpu and self._frames == _PROFILED.start:
            self._profile = self._profiling.enter_context(ps.profile())
        start = perf_counter()
        if not self._task.done():
            self._paused.clear()
            self._wanted.set()
            await self._paused.wait()
        await self.display.sent()
        reply: Reply = {"kind": "live", "step_ms": max(1000 * (perf_counter() - start), CLOCK_MS)}
        self._frames += 1
        if self._task.done():
            self.close()
            self._task.result()
            await ps.synchronize()
            return {"kind": "still"}
        if self._on_gpu and self._frames == _PROFILED.stop:
            self._profiling.close()
            reply["profile"] = {"lines": await profiled_lines(self._profile), "of": len(_PROFILED)}
        return reply

    def close(self) -> None:
        self._profiling.close()
        self._task.cancel()

    async def _rest(self) -> None:
        self._wanted.clear()
        self._paused.set()
        await self._wanted.wait()


_running: list[_Loop] = []


def end() -> None:
    while _running:
        _running.pop().close()


@reporting
async def start(source: str, on_gpu: bool) -> Reply:
    end()
    _running.append(_Loop(source, on_gpu))
    return await _running[0].step()


@reporting
async def next_frame(pointer: list[float] | None) -> Reply:
    _running[0].display.pointer = pointer
    return await _running[0].step()
