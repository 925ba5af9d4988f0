"""The site's Python: Pyodide, the wheels that it loads, and our own two among them."""

import json
import shutil
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ... import __version__
from .. import assets
from ..wheels import files_under, write_wheel
from .sources import ROOT, SOURCES

_PACKAGE = Path(__file__).parents[2]
_DESKTOP_ONLY = tuple(f"pyweb_scatter/{name}" for name in ("host/", "site/", "docs/", "README.md"))
_NEEDS = ("numpy", "jinja2")
_KERNEL = ("micropip", "ipython", "jedi", "comm")


def add_python(folder: Path, *, kernel: bool) -> None:
    """`kernel` adds the wheels that JupyterLite's kernel needs."""
    shutil.copytree(assets.npm_folder(assets.PYODIDE), folder)
    lock = assets.locked((*_NEEDS, "pytest", *(_KERNEL if kernel else ())))
    for entry, path in zip(lock["packages"].values(), assets.wheel_files(lock), strict=True):
        shutil.copyfile(path, folder / entry["file_name"])
    _precompile(folder, lock)
    _add_our_wheels(folder, lock)
    (folder / "pyodide-lock.json").write_text(json.dumps(lock))
    _list_downloads(folder, lock)


def _add_our_wheels(folder: Path, lock: dict[str, Any]) -> None:
    package = files_under(_PACKAGE, "pyweb_scatter")
    package |= files_under(ROOT / "shaders", "pyweb_scatter/shaders")
    package = {name: data for name, data in package.items() if not name.startswith(_DESKTOP_ONLY)}
    pages = files_under(SOURCES / "python" / "pyweb_pages", "pyweb_pages")
    for name, files, needs in (
        ("pyweb-scatter", package, _NEEDS),
        ("pyweb-pages", pages, ("pyweb-scatter",)),
    ):
        wheel = write_wheel(folder, name, __version__, files, needs)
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


def _precompile(folder: Path, lock: dict[str, Any]) -> None:
    """Swaps the sources of NumPy and Jinja2 for bytecode, if this Python's is Pyodide's."""
    if not (sys.version.startswith(assets.WASM_PYTHON + ".") and find_spec("pyodide_build")):
        return
    for entry in (lock["packages"][name] for name in _NEEDS):
        source = folder / entry["file_name"]
        kept = assets.cached_folder(f"{entry['sha256'][:16]}-pyc", partial(_compile_wheel, source))
        source.unlink()
        wheel = Path(shutil.copy(next(kept.glob("*.whl")), folder))
        entry.update(file_name=wheel.name, sha256=assets.sha256(wheel))


def _compile_wheel(wheel: Path, into: Path) -> None:
    assets.run_pyodide(["py-compile", str(shutil.copy(wheel, into))], into)
