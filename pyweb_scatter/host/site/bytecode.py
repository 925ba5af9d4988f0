"""Adds bytecode to a folder of Pyodide and its wheels, so that Python starts sooner.

Only Pyodide's own Python can write its bytecode, so python.py runs this file there, under Node.
"""

import os
import py_compile
import sys
from importlib import import_module
from importlib.util import cache_from_source
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

_AT_THE_START = """
    numpy numpy.fft numpy.random numpy.testing numpy.typing jinja2 pytest
    pyodide.http pyodide.webloop
"""
"""Only what these import is compiled, because visitors must download it."""


def main(folder: Path) -> None:
    for name in _AT_THE_START.split():
        import_module(name)
    used = {getattr(module, "__file__", "") for module in list(sys.modules.values())}
    library = Path(os.__file__).parent
    packages = Path(str(sys.modules["numpy"].__file__)).parents[1]
    _repack(folder / "python_stdlib.zip", library, used)
    for wheel in list(folder.glob("*.whl")):
        _repack(wheel, packages, used)


def _repack(archive: Path, installed: Path, used: set[str]) -> None:
    """Also leaves out NumPy's tests, which are a third of its wheel."""
    with ZipFile(archive) as old:
        files = {name: old.read(name) for name in old.namelist() if "/tests/" not in name}
    for name in list(files):
        if name.endswith(".py") and (path := str(installed / name)) in used:
            # A module that is imported from an archive has its bytecode beside it.
            place = cache_from_source(name) if archive.suffix == ".whl" else f"{name}c"
            files[place] = _compile(files[name], path)
    with ZipFile(archive, "w") as new:
        for name, content in files.items():
            undated = ZipInfo(name)
            undated.external_attr = (0o755 if undated.is_dir() else 0o644) << 16
            new.writestr(undated, content, ZIP_DEFLATED)


def _compile(source: bytes, path: str) -> bytes:
    """Valid for as long as the source has the same hash, whatever its date."""
    Path("source.py").write_bytes(source)
    by_hash = py_compile.PycInvalidationMode.CHECKED_HASH
    py_compile.compile("source.py", "code.pyc", path, doraise=True, invalidation_mode=by_hash)
    return Path("code.pyc").read_bytes()


if __name__ == "__main__":
    main(Path("/site"))
