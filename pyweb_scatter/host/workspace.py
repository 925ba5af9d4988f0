"""Gives the browser a user's packages and files, and takes files back.

A file has the same path in the browser as on the desktop. pyweb_pages/workspace.py is the other
half.
"""

import os
import secrets
import shutil
from base64 import b64decode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from glob import glob
from itertools import chain
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from . import HostError, packages
from .runtime import START_TIMEOUT, Runtime

MOST_BYTES = 1 << 30
"""Of the files sent at once. They pass through Python's memory, which is 32-bit."""
_CHUNK_BYTES = 1 << 23
_PACKAGE = Path(__file__).parents[1]


class Workspace:
    """What each Python of `runtime` is given before it runs a user's code."""

    def __init__(self, runtime: Runtime, requirements: list[str | Path], files: set[Path]) -> None:
        self.files = files
        """Each is sent once, by the next `prepare`."""
        self._runtime = runtime
        self.packages, wheels = packages.fetch(requirements, runtime.folder / "pyodide")
        # Served under a secret name, because every user of this machine can reach the server.
        self._outbox = runtime.folder / secrets.token_hex()
        self._outbox.mkdir()
        self.packages += [self._url(Path(shutil.copy(wheel, self._outbox))) for wheel in wheels]
        self._python: object | None = None
        self._sent: dict[Path, tuple[int, int]] = {}

    def prepare(self) -> None:
        """Sends what the running Python still lacks, which after a restart is everything."""
        if self._python is None or self._python is not self._runtime.python:
            self._call("install", self.packages)
            self._python, self._sent = self._runtime.python, {}
        self._send({path for path in self.files - self._sent.keys() if path.exists()})

    def update(self, folder: Path) -> None:
        """Sends the files of `folder` that are new, or have changed since they were sent."""
        self._send({path for path in _contents(folder) if self._sent.get(path) != _stamp(path)})

    @contextmanager
    def handing_back(self, folder: Path, only: str | None = None) -> Iterator[None]:
        """Copies to the desktop what the block's calls write under `folder`, or `only` one file."""
        before = self._list(folder)
        yield
        refused = []
        for name, stamp in self._list(folder).items():
            if stamp == before.get(name) or only not in (None, name):
                continue
            if (folder / name).resolve().is_relative_to(folder.resolve()):
                self._take(folder / name, size=stamp[0])
            else:
                refused.append(name)
        if refused:
            raise HostError(f"did not write {refused}, which would lie outside {folder}")

    def _list(self, folder: Path) -> dict[str, list[int]]:
        listing: dict[str, list[int]] = self._call("list_files", browser_path(folder))
        return listing

    def _take(self, path: Path, size: int) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            for start in range(0, size, _CHUNK_BYTES):
                file.write(b64decode(self._call("read", browser_path(path), start, _CHUNK_BYTES)))

    def _send(self, paths: set[Path]) -> None:
        if not paths:
            return
        _refuse_too_large(paths)
        stamps = {path: _stamp(path) for path in paths}
        parcel = self._outbox / "files.zip"
        with ZipFile(parcel, "w", strict_timestamps=False) as archive:
            for path in stamps:
                archive.write(path, browser_path(path))
        self._call("receive", self._url(parcel))
        parcel.unlink()
        self._sent |= stamps

    def _call(self, function: str, *arguments: object) -> Any:
        return self._runtime.call(f"workspace.{function}", *arguments, timeout=START_TIMEOUT)

    def _url(self, path: Path) -> str:
        return f"{self._runtime.url}{self._outbox.name}/{path.name}"


def browser_path(path: str | Path) -> str:
    """The same absolute path. On Windows, C:\\data becomes /C:/data."""
    return "/" + Path(os.path.abspath(path)).as_posix().lstrip("/")


def find_files(patterns: Iterable[str], base: Path, option: str) -> set[Path]:
    """What the names or globs stand for, from `base`. A folder stands for all that is in it."""
    matches = (_matches(pattern, base, option) for pattern in patterns)
    paths = {path for match in chain.from_iterable(matches) for path in _contents(match)}
    _refuse_too_large(paths)
    return paths


def find_requirements(texts: Iterable[str], base: Path, option: str) -> list[str | Path]:
    """The texts, with each name or glob of wheels replaced by their paths."""
    found: list[str | Path] = []
    for text in texts:
        found += _matches(text, base, option) if text.endswith(".whl") else [text]
    return found


def python_files(folder: Path) -> set[Path]:
    """The modules and packages in `folder`, but for this one, which the browser has."""
    folders = (marker.parent for marker in folder.glob("*/__init__.py"))
    nested = (package.rglob("*.py") for package in folders if package != _PACKAGE)
    return {path for path in chain(folder.glob("*.py"), *nested) if path.is_file()}


def _matches(pattern: str, base: Path, option: str) -> list[Path]:
    literal = (base / pattern).exists()  # A name such as data[1].csv is no glob.
    names = [pattern] if literal else sorted(glob(pattern, root_dir=base, recursive=True))
    if not names:
        raise HostError(f"{option}: nothing matches {pattern!r} in {base}")
    return [Path(os.path.abspath(base / name)) for name in names]


def _refuse_too_large(paths: set[Path]) -> None:
    sizes = {path: path.stat().st_size for path in paths}
    if (total := sum(sizes.values())) > MOST_BYTES:
        raise HostError(
            f"the files for the browser have {total:,} bytes; at most {MOST_BYTES:,} fit. "
            f"The largest is {max(sizes, key=sizes.__getitem__)}"
        )


def _contents(top: Path) -> Iterator[Path]:
    return (path for path in (top, *top.rglob("*")) if path.is_file() or path.is_dir())


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
