"""Puts a site into a folder that may also hold the user's files, such as .git and CNAME."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from .. import HostError

_RECORD = ".pyweb-scatter-site"
"""Lists the files that we wrote, one a line. Only those are ever replaced or removed."""


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yields an empty draft. Once that is filled, its files replace the site in `folder`."""
    is_site = (folder / _RECORD).exists()
    if not is_site and folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise HostError(f"{folder} holds other files; expected an empty folder or an earlier site")
    with TemporaryDirectory() as draft:
        yield Path(draft)
        _move(Path(draft), folder)


def _move(draft: Path, folder: Path) -> None:
    new = {path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file()}
    old = _written(folder)
    for name in sorted(new):
        if obstacle := _obstacle(folder, name, old):
            raise HostError(f"{obstacle} is not ours, and the site needs its name; move it away")
    folder.mkdir(parents=True, exist_ok=True)
    _record(folder, old | new)  # So that the next build can finish an interrupted one.
    for name in old:
        _remove(folder, name)
    for name in new:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft / name, folder / name)
    _record(folder, new)


def _written(folder: Path) -> set[str]:
    """The files of the earlier site that are still there."""
    if not (folder / _RECORD).exists():
        return set()
    names = (folder / _RECORD).read_text(encoding="utf-8").splitlines()
    # We write no links and nothing outside the folder, whatever the record has come to say.
    root = folder.resolve()
    paths = {name: root / name for name in names}
    return {
        name
        for name, path in paths.items()
        if path.is_file() and path.resolve() == path and path.is_relative_to(root)
    }


def _obstacle(folder: Path, name: str, ours: set[str]) -> Path | None:
    """Something of the user's that writing `name` would replace, or would have to pass through."""
    for part in reversed((Path(name), *Path(name).parents[:-1])):
        path = folder / part
        is_parent = part != Path(name) and path.is_dir()
        if path.is_symlink() or (path.exists() and not is_parent and part.as_posix() not in ours):
            return path
    return None


def _remove(folder: Path, name: str) -> None:
    (folder / name).unlink()
    with suppress(OSError):  # A folder that holds anything else stays.
        for parent in Path(name).parents[:-1]:
            (folder / parent).rmdir()


def _record(folder: Path, names: set[str]) -> None:
    (folder / _RECORD).write_text("".join(f"{name}\n" for name in sorted(names)), encoding="utf-8")
