"""Fetches third-party runtimes through npm and pip: pinned, checksummed and cached."""

import hashlib
import json
import os
import shutil
import sys
import tarfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from . import HostError
from .programs import run_tool
from .wheels import without_extensions

LOCK = Path(__file__).with_name("pyodide-lock.json")
"""Pins every wheel of the site. `python build.py lock` writes it."""
WASM_PYTHON = "3.14"
WASM_PLATFORM = "pyemscripten_2026_0"


class NpmPackage(NamedTuple):
    spec: str
    sha256: str
    files: tuple[str, ...]


PYODIDE = NpmPackage(
    "pyodide@314.0.8",
    "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    (
        "pyodide.mjs",
        "pyodide.asm.mjs",
        "pyodide.asm.wasm",
        "python_stdlib.zip",
        "pyodide-lock.json",
    ),
)
PEERS = (
    NpmPackage(
        "onnxruntime-web@1.31.1",
        "bdccdb9fbb9ab537247c0c734e9b1d2b1b338b4f2a09faa58f0dc1cfa27c312c",
        (
            "dist/ort.bundle.min.mjs",
            "dist/ort-wasm-simd-threaded.jsep.wasm",
            "dist/ort.webgpu.bundle.min.mjs",
            "dist/ort-wasm-simd-threaded.asyncify.wasm",
        ),
    ),
    NpmPackage(
        "@tensorflow/tfjs-core@4.22.0",
        "e8f8aa285ad0237b901e7d79995a1450993cf11fb1b3cc02f09de167fdaf9496",
        ("dist/tf-core.min.js",),
    ),
    NpmPackage(
        "@tensorflow/tfjs-backend-webgpu@4.22.0",
        "e60089ded350de2a7ec0b367bd44c62a516da312d69a84a3f2e1aa3bb31c97e6",
        ("dist/tf-backend-webgpu.min.js",),
    ),
)


def cache() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pyweb-scatter"
    folder = Path(os.environ.get("PYWEB_SCATTER_CACHE") or default).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cached_folder(name: str, fill: Callable[[Path], object]) -> Path:
    """A folder in the cache, which `fill` writes if it is missing or has been damaged.

    It appears only once `fill` has finished, and its name ends with a checksum of its contents.
    """
    for folder in cache().glob(f"{name}.*"):
        if folder.name == f"{name}.{_folder_checksum(folder)}":
            return folder
        _say_damaged(folder)
        shutil.rmtree(folder)
    with TemporaryDirectory(dir=cache()) as work:
        draft = Path(work, name)
        draft.mkdir()
        fill(draft)
        folder = cache() / f"{name}.{_folder_checksum(draft)}"
        with suppress(OSError):  # Another process got there first.
            draft.rename(folder)
    return folder


def short_hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def npm_folder(package: NpmPackage) -> Path:
    """A folder that holds the package's `files`, under their base names."""

    def fetch(folder: Path) -> None:
        tarball = _npm_pack(package.spec, package.sha256, folder)
        with tarfile.open(tarball) as archive:
            for name in package.files:
                member = archive.extractfile(f"package/{name}")
                assert member
                (folder / Path(name).name).write_bytes(member.read())
        tarball.unlink()

    return cached_folder(short_hash(tuple(package)), fetch)


def npm_tarball(spec: str, checksum: str) -> Path:
    """The whole package, as npm has it."""
    (tarball,) = cached_folder(checksum[:16], partial(_npm_pack, spec, checksum)).iterdir()
    return tarball


def locked(names: Iterable[str]) -> dict[str, Any]:
    """The lock, cut down to `names` and what they need."""
    lock: dict[str, Any] = json.loads(LOCK.read_text(encoding="utf-8"))
    packages, pending = {}, list(names)
    while pending:
        name = pending.pop()
        packages[name] = lock["packages"][name]
        pending += set(packages[name]["depends"]) - set(packages)
    return lock | {"packages": packages}


def wheel_files(lock: dict[str, Any]) -> list[Path]:
    paths = {
        cache() / f"{entry['sha256'][:16]}-{entry['file_name']}": entry
        for entry in lock["packages"].values()
    }
    missing = {path: entry for path, entry in paths.items() if not _is_whole(path, entry["sha256"])}
    if missing:
        with TemporaryDirectory(dir=cache()) as work:
            download([f"{e['name']}=={e['version']}" for e in missing.values()], Path(work))
            for path, entry in missing.items():
                _verify(Path(work, entry["file_name"]), entry["sha256"]).replace(path)
    return list(paths)


def download(requirements: list[str], folder: Path) -> None:
    """Fills `folder` with a wheel that Pyodide can load for each requirement."""
    # A desktop wheel is taken only where there is no other, and then only its Python is kept.
    pip_download(requirements, folder, "--no-deps", "--platform", "musllinux_1_2_x86_64")
    for wheel in list(folder.glob("*musllinux*")):
        without_extensions(wheel)
        wheel.unlink()


def pip_download(requirements: list[str], folder: Path, *options: str) -> None:
    _announce(requirements, "pip")
    run_tool(
        [
            *(sys.executable, "-m", "pip", "download", "--only-binary=:all:", "--quiet"),
            *("--python-version", WASM_PYTHON, "--platform", f"{WASM_PLATFORM}_wasm32"),
            *("--dest", str(folder), *options, *requirements),
        ]
    )


def _announce(names: list[str], tool: str) -> None:
    print(f"Fetching {', '.join(names)} with {tool} into {cache()}", file=sys.stderr)


def _verify(path: Path, expected: str) -> Path:
    if (found := sha256(path)) != expected:
        raise HostError(f"{path.name} has SHA-256 {found}; expected {expected}. It was not used.")
    return path


def _npm_pack(spec: str, checksum: str, folder: Path) -> Path:
    npm = shutil.which("npm")
    if not npm:
        raise HostError(f"{spec} comes from npm, which is not on PATH; install Node.js")
    _announce([spec], "npm")
    run_tool([npm, "pack", "--loglevel=error", spec], cwd=folder)
    (tarball,) = folder.glob("*.tgz")
    return _verify(tarball, checksum)


def _is_whole(path: Path, checksum: str) -> bool:
    if not path.exists():
        return False
    if not (whole := sha256(path) == checksum):
        _say_damaged(path)
    return whole


def _folder_checksum(folder: Path) -> str:
    files = (path for path in folder.rglob("*") if path.is_file())
    return short_hash(sorted((path.relative_to(folder).as_posix(), sha256(path)) for path in files))


def _say_damaged(path: Path) -> None:
    print(f"{path} is damaged, and will be replaced", file=sys.stderr)
