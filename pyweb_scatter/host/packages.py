"""Fetches the packages that a user's code needs in the browser."""

import json
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from . import HostError, assets


def fetch(requirements: Iterable[str | Path], pyodide: Path) -> tuple[list[str], list[Path]]:
    """Resolves requirements and local wheels with pip, once for each list of them.

    Args:
        requirements: Texts such as `toolz>=1`, and the paths of wheels.
        pyodide: The site's Python. Its own packages, NumPy among them, keep their versions.

    Returns:
        The names of those of the site's packages that are needed, and the other wheels.
    """
    wanted = [r if isinstance(r, Path) else _checked(r) for r in requirements]
    if not wanted:
        return [], []
    own = json.loads((pyodide / "pyodide-lock.json").read_text())["packages"]
    names = {entry["file_name"]: name for name, entry in own.items()}

    def fill(folder: Path) -> None:
        _download(wanted, {name: pyodide / file for file, name in names.items()}, folder)
        for file in names.keys() & {wheel.name for wheel in folder.iterdir()}:
            (folder / file).unlink()
            (folder / f"{names[file]}.own").touch()

    contents = [assets.sha256(r) if isinstance(r, Path) else r for r in wanted]
    key = assets.short_hash((sorted(contents), sorted(names), assets.WASM_PLATFORM))
    folder = assets.cached_folder(f"packages-{key}", fill)
    return [marker.stem for marker in folder.glob("*.own")], sorted(folder.glob("*.whl"))


def _checked(text: str) -> str:
    """pip would take other text for an option, or for a folder to build."""
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        return str(Requirement(text))
    except InvalidRequirement:
        raise HostError(
            f"{text!r} is neither one requirement, such as toolz>=1, nor the path of a wheel"
        ) from None


def _download(wanted: list[str | Path], pinned: dict[str, Path], folder: Path) -> None:
    requirements = list(map(str, wanted))
    with TemporaryDirectory() as work:
        constraints = Path(work, "constraints.txt")
        constraints.write_text("".join(f"{n} @ {path.as_uri()}\n" for n, path in pinned.items()))
        try:
            assets.pip_download(requirements, folder, "--constraint", str(constraints))
        except HostError as error:
            raise HostError(
                f"pip could not get {', '.join(requirements)} for Pyodide. Usually that means that "
                "a package, or one that it needs, has no wheel for Pyodide: neither a pure one nor "
                f"one tagged {assets.WASM_PLATFORM}_wasm32. If you have one, give its path. "
                "Nor can NumPy, Jinja2 or pytest be changed to another version.\n"
                + "".join(str(error).splitlines(keepends=True)[1:])
            ) from None
