"""The site's Python: Pyodide, the wheels that it loads, and our own two among them."""

import json
import shutil
from pathlib import Path
from typing import Any

from ... import __version__
from .. import assets
from ..programs import run_tool
from ..wheels import files_under, write_wheel
from .sources import ROOT, SOURCES

_PACKAGE = Path(__file__).parents[2]
_NOT_FOR_NOTEBOOKS = tuple(
    f"pyweb_scatter/{name}" for name in ("benchmark/", "host/", "site/", "docs/", "README.md")
)
_NEEDS = ("numpy", "jinja2")
_KERNEL = ("micropip", "ipython", "jedi", "comm")
_BYTECODE = Path(__file__).with_name("bytecode.py")
_RUN_UNDER_NODE = """
    import { readFileSync } from "node:fs";
    import { loadPyodide } from "./pyodide.mjs";
    // Node would print the line that threw, which is the whole of a minified file.
    process.on("uncaughtException", (error) => (console.error(error.message), process.exit(1)));
    const [, script, ...packages] = process.argv;
    const pyodide = await loadPyodide({ indexURL: process.cwd(), packages });
    pyodide.mountNodeFS("/site", ".");
    pyodide.runPython(readFileSync(script, "utf8"));
"""


def add_python(folder: Path, *, kernel: bool) -> None:
    """`kernel` adds the wheels that JupyterLite's kernel needs."""
    lock = assets.locked((*_NEEDS, "pytest", *(_KERNEL if kernel else ())))
    folder.mkdir()
    if kernel:
        _add_wheels(folder, assets.locked(_KERNEL))
    shutil.copytree(_precompiled(), folder, dirs_exist_ok=True)
    for entry in lock["packages"].values():
        entry["sha256"] = assets.sha256(folder / entry["file_name"])
    _add_our_wheels(folder, lock)
    (folder / "pyodide-lock.json").write_text(json.dumps(lock))
    _list_downloads(folder, lock)


def browser_wheel(folder: Path) -> Path:
    """Writes the package as notebooks install it, with only what runs in a browser."""
    files = files_under(_PACKAGE, "pyweb_scatter")
    files |= files_under(ROOT / "shaders", "pyweb_scatter/shaders")
    files = {name: data for name, data in files.items() if not name.startswith(_NOT_FOR_NOTEBOOKS)}
    return write_wheel(folder, "pyweb-scatter", __version__, files, _NEEDS)


def _pages_wheel(folder: Path) -> Path:
    files = files_under(SOURCES / "python" / "pyweb_pages", "pyweb_pages")
    files |= files_under(_PACKAGE / "benchmark", "pyweb_scatter/benchmark")
    return write_wheel(folder, "pyweb-pages", __version__, files, ("pyweb-scatter",))


def _add_our_wheels(folder: Path, lock: dict[str, Any]) -> None:
    for name, wheel, needs in (
        ("pyweb-scatter", browser_wheel(folder), _NEEDS),
        ("pyweb-pages", _pages_wheel(folder), ("pyweb-scatter",)),
    ):
        lock["packages"][name] = lock["packages"]["jinja2"] | {
            "name": name,
            "version": __version__,
            "file_name": wheel.name,
            "sha256": assets.sha256(wheel),
            "imports": [name.replace("-", "_")],
            "depends": needs,
        }


def _list_downloads(folder: Path, lock: dict[str, Any]) -> None:
    """Tells js/downloads.js what Python needs to start, and how to know that it is whole."""
    runtime = ("pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")
    checksums = {name: assets.sha256(folder / name) for name in runtime}
    for name in (*assets.locked(_NEEDS)["packages"], "pyweb-scatter", "pyweb-pages"):
        checksums[lock["packages"][name]["file_name"]] = lock["packages"][name]["sha256"]
    rows = [
        {"name": name, "bytes": (folder / name).stat().st_size, "sha256": checksum}
        for name, checksum in checksums.items()
    ]
    (folder / "downloads.json").write_text(json.dumps(rows))


def _precompiled() -> Path:
    """Pyodide, with the wheels that a page or a test imports at its start. See bytecode.py."""
    lock = assets.locked((*_NEEDS, "pytest"))

    def fill(folder: Path) -> None:
        shutil.copytree(assets.npm_folder(assets.PYODIDE), folder, dirs_exist_ok=True)
        _add_wheels(folder, lock)
        (folder / "pyodide-lock.json").write_text(json.dumps(lock))
        arguments = [_RUN_UNDER_NODE, str(_BYTECODE), *lock["packages"]]
        run_tool(["node", "--input-type=module", "--eval", *arguments], cwd=folder)

    wheels = sorted(entry["sha256"] for entry in lock["packages"].values())
    key = assets.short_hash((assets.PYODIDE, wheels, assets.sha256(_BYTECODE)))
    return assets.cached_folder(f"python-{key}", fill)


def _add_wheels(folder: Path, lock: dict[str, Any]) -> None:
    for entry, path in zip(lock["packages"].values(), assets.wheel_files(lock), strict=True):
        shutil.copyfile(path, folder / entry["file_name"])
