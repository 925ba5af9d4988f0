"""Writes pure wheels whose bytes depend on neither the time nor the system."""

import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from . import HostError

_WHEEL = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_UNIX = 3


def files_under(folder: Path, prefix: str) -> dict[str, bytes]:
    return {
        f"{prefix}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def write_wheel(
    folder: Path,
    name: str,
    version: str,
    files: Mapping[str, bytes],
    needs: Sequence[str] = (),
    compression: int = zipfile.ZIP_DEFLATED,
) -> Path:
    stem = f"{name.replace('-', '_')}-{version}"
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    metadata += [f"Requires-Dist: {need}" for need in needs]
    members = dict(sorted(files.items())) | {
        f"{stem}.dist-info/METADATA": "\n".join([*metadata, ""]).encode(),
        f"{stem}.dist-info/WHEEL": _WHEEL,
    }
    wheel = folder / f"{stem}-py3-none-any.whl"
    with _open_undated(wheel, compression) as archive:
        for path, data in members.items():
            archive.writestr(path, data)
    return wheel


def without_extensions(wheel: Path) -> Path:
    """Repacks a binary wheel whose extension modules are optional."""
    name, version, *_ = wheel.name.split("-")
    with zipfile.ZipFile(wheel) as archive:
        kept = (path for path in archive.namelist() if path.endswith(".py") or "LICENSE" in path)
        files = {path: archive.read(path) for path in kept}
    # The lock pins its checksum, and compressed bytes depend on the machine's zlib.
    return write_wheel(wheel.parent, name, version, files, compression=zipfile.ZIP_STORED)


def _open_undated(wheel: Path, compression: int) -> zipfile.ZipFile:
    """A new wheel that notes neither the time nor the system. Closing it writes its RECORD."""
    try:
        from wheel.wheelfile import WheelFile
    except ImportError:
        raise HostError("`wheel` is missing; install pyweb-scatter's `host` extra") from None

    class Undated(WheelFile):  # type: ignore[misc]
        def writestr(self, name: Any, data: Any, *_: Any) -> None:
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = _UNIX, 0o644 << 16
            super().writestr(member, data, compression)

    return Undated(wheel, "w")
