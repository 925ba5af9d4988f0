"""Builds the static site: our pages and wheel, and the runtimes that they load."""

import json
import shutil
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .. import __version__
from ..planner.render import SHADERS
from . import HostError, assets
from .wheels import files_under, write_wheel

SOURCES = SHADERS.parent / "site"
_PACKAGE = Path(__file__).parent.parent
_NEEDS = ("numpy", "jinja2")
_KERNEL = ("micropip", "ipython", "jedi", "comm")
_MARK = ".pyweb-scatter-site"


def can_build_notebook() -> bool:
    return find_spec("jupyterlite_pyodide_kernel") is not None


def build(folder: Path, *, peers: bool = False, notebook: bool = False) -> Path:
    """`peers` adds the runtimes that the benchmark compares with; `notebook` adds JupyterLite."""
    if (folder / _MARK).exists():
        shutil.rmtree(folder)
    elif folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise HostError(f"{folder} holds other files; expected an empty folder or an earlier site")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARK).touch()
    shutil.copytree(SOURCES, folder, ignore=shutil.ignore_patterns("python"), dirs_exist_ok=True)
    _add_python(folder / "pyodide", (*_NEEDS, "pytest", *(_KERNEL if notebook else ())))
    for package in assets.PEERS if peers else ():
        shutil.copytree(assets.npm_folder(package), folder / "peers", dirs_exist_ok=True)
    if notebook:
        _add_notebook(folder)
    return folder


def _add_python(folder: Path, packages: tuple[str, ...]) -> None:
    shutil.copytree(assets.npm_folder(assets.PYODIDE), folder)
    lock = assets.locked(packages)
    for entry, path in zip(lock["packages"].values(), assets.wheel_files(lock), strict=True):
        shutil.copyfile(path, folder / entry["file_name"])
    _precompile(folder, lock)

    package = files_under(_PACKAGE, "pyweb_scatter") | files_under(SHADERS, "pyweb_scatter/shaders")
    desktop = ("pyweb_scatter/host/", "pyweb_scatter/site/")
    package = {name: data for name, data in package.items() if not name.startswith(desktop)}
    pages = files_under(SOURCES / "python" / "pyweb_pages", "pyweb_pages")
    pages |= files_under(SOURCES / "fixtures", "pyweb_pages/fixtures")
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
    (folder / "pyodide-lock.json").write_text(json.dumps(lock))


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


def _add_notebook(folder: Path) -> None:
    print("Building JupyterLite", file=sys.stderr)
    with TemporaryDirectory() as work:  # The build leaves its state beside its sources.
        placeholder = shutil.ignore_patterns("lab")
        shutil.copytree(SOURCES / "notebook", work, ignore=placeholder, dirs_exist_ok=True)
        shutil.rmtree(folder / "notebook")
        command = [sys.executable, "-m", "jupyterlite_core", "build", "--no-sourcemaps"]
        command += ["--apps", "lab", "--output-dir", str(folder.resolve() / "notebook")]
        assets.run_tool(command, cwd=work)
