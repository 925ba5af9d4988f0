"""What the editor's steps tell the page: a `Reply` of js/front/runner.js."""

import traceback
from collections.abc import Awaitable, Callable
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import asdict
from functools import wraps
from io import StringIO
from typing import Any, TypeAlias

import pyweb_scatter as ps

from .program import FILE

Reply: TypeAlias = dict[str, Any]

MOST_PRINTED = 8000
CLOCK_MS = 0.1
"""Browsers round the time, so a quick step may seem to take none."""


def reporting(step: Callable[..., Awaitable[Reply]]) -> Callable[..., Awaitable[Reply]]:
    """Adds what the program printed to a step's reply, and turns what it raised into one."""

    @wraps(step)
    async def reported(*arguments: Any) -> Reply:
        with redirect_stdout(StringIO()) as printed, redirect_stderr(printed):
            try:
                reply = await step(*arguments)
            except ps.DeviceLostError:
                raise
            except (Exception, SystemExit, KeyboardInterrupt) as error:
                reply = {"error": _visitors_traceback(error)}
        return reply | {"printed": printed.getvalue()[-MOST_PRINTED:]}

    return reported


def _visitors_traceback(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if frame.filename == FILE]
    return "".join(report.format(chain=False))


async def profiled_lines(profile: Any) -> list[dict[str, Any]]:
    """The rows of a `ps.profile()` that are the visitor's own."""
    await profile.finish()
    return [asdict(line) for line in profile.lines if line.filename == FILE]
