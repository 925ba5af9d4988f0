"""Imports the bridge's JS modules from inside the wheel."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import WebGPUUnavailableError

_IMPORT = re.compile(r'^(import .* from )"\./(\w+\.js)";$', re.MULTILINE)


def source(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


@cache
def _url(name: str) -> str:
    """A blob URL for a module. Blobs have no relative imports, so those become blob URLs too."""
    import js

    text = _IMPORT.sub(lambda found: f'{found[1]}"{_url(found[2])}";', source(name))
    blob = js.Blob.new(js.Array.of(text), type="text/javascript")
    return str(js.URL.createObjectURL(blob))


def _importer() -> Any:
    """JavaScript's `import()`, which Python can reach only through `eval`, or from the page."""
    from pyodide.code import run_js
    from pyodide.ffi import JsException

    try:
        from pyweb_scatter_page import importBridge  # type: ignore[import-not-found]
    except ImportError:
        pass
    else:
        return importBridge
    try:
        return run_js("(url) => import(url)")
    except JsException as error:
        raise WebGPUUnavailableError(
            "This page's Content Security Policy has no 'unsafe-eval' in script-src. Allow it, or "
            'run this JavaScript first: pyodide.registerJsModule("pyweb_scatter_page", '
            "{ importBridge: (url) => import(url) })"
        ) from error


async def load() -> Any:
    from pyodide.ffi import JsException

    try:
        return await _importer()(_url("connect.js"))
    except JsException as error:
        raise WebGPUUnavailableError(
            f"pyweb_scatter's JavaScript did not load ({error}). If this page has a Content "
            "Security Policy, allow blob: in script-src, or serve its files (see docs/browsers.md)."
        ) from error
