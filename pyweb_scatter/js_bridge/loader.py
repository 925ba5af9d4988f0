"""Imports the bridge's JS modules from inside the wheel."""

import re
from functools import cache
from pathlib import Path
from typing import Any

_IMPORT = re.compile(r'^(import .* from )"\./(\w+\.js)";$', re.MULTILINE)


@cache
def _url(name: str) -> str:
    """A blob URL for a module. Blobs have no relative imports, so those become blob URLs too."""
    from pyodide.code import run_js

    source = Path(__file__).with_name(name).read_text(encoding="utf-8")
    source = _IMPORT.sub(lambda found: f'{found[1]}"{_url(found[2])}";', source)
    make = run_js("(text) => URL.createObjectURL(new Blob([text], {type: 'text/javascript'}))")
    return str(make(source))


async def load() -> Any:
    from pyodide.code import run_js

    return await run_js("(url) => import(url)")(_url("connect.js"))
