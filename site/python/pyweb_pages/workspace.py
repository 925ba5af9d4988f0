"""Packages and files from the desktop, and files for it. host/workspace.py is the other half."""

from base64 import b64encode
from importlib import invalidate_caches
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pyodide_js
from pyodide.ffi import to_js
from pyodide.http import pyfetch


async def install(packages: list[str]) -> None:
    """Loads each of the site's own packages by its name, and other wheels by their URLs."""
    errors: list[str] = []  # Pyodide reports them, but does not raise.
    if packages:
        await pyodide_js.loadPackage(
            to_js(packages), messageCallback=bool, errorCallback=errors.append
        )
    if errors:
        raise ImportError("\n".join(errors))


async def receive(url: str) -> None:
    response = await pyfetch(url, cache="no-store")
    ZipFile(BytesIO(await response.bytes())).extractall("/")
    invalidate_caches()


async def list_files(folder: str) -> dict[str, tuple[int, int]]:
    """Each file's size and time of change. Makes the folder if it is missing."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    return {
        str(path.relative_to(folder)): (path.stat().st_size, path.stat().st_mtime_ns)
        for path in Path(folder).rglob("*")
        if path.is_file()
    }


async def read(path: str, start: int, count: int) -> str:
    with open(path, "rb") as file:
        file.seek(start)
        return b64encode(file.read(count)).decode()
