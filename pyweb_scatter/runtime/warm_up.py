"""Loads what nearly every program needs, while the browser looks for a GPU.

Under Pyodide, parsing a template or a module takes longer than a driver takes to compile a small
kernel.
"""

import asyncio
from collections.abc import Awaitable, Iterator
from importlib import import_module
from typing import TypeVar

from ..planner import library, render

_T = TypeVar("_T")

_RARE_TEMPLATES = ("fourier/", "linalg/", "random/")

modules: list[str] = []
"""The layers above name theirs here."""


async def during(work: Awaitable[_T]) -> _T:
    """Gives the result of `work` once all is loaded, or raises its error at once."""
    task = asyncio.ensure_future(work)
    for _ in _steps():
        if not task.done():
            await asyncio.sleep(0)
        elif task.exception():
            break
    return await task


def _steps() -> Iterator[object]:
    yield from map(import_module, modules)
    templates = render.environment()
    for name in templates.list_templates(["jinja"]):
        if not name.startswith(_RARE_TEMPLATES):
            yield templates.get_template(name)
    yield library.sources()
