"""The site's JupyterLite."""

import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from .. import assets
from ..programs import run_tool
from .sources import SOURCES

_OUR_FRAME = b"""
<link rel="stylesheet" href="../../css/notebook.css">
<script type="module" src="../../js/notebook/main.js"></script>
"""
_WIDGETS = {
    "ipywidgets-8.1.9": "f2b8cbcaae10252b809fbe4d7470db75c09b769a32cbf816d20e5ca6d3c5a79d",
    "jupyterlab_widgets-3.0.17": "40ac1e9955acf116c4d995d9bfa082d86ad9ec6d91c4f134827cf5e0a5eb75e0",
}


def can_build_notebook() -> bool:
    return find_spec("jupyterlite_pyodide_kernel") is not None


def add_notebook(folder: Path) -> None:
    print("Building JupyterLite", file=sys.stderr)
    with TemporaryDirectory() as work:  # The build leaves its state beside its sources.
        placeholder = shutil.ignore_patterns("lab")
        shutil.copytree(SOURCES / "notebook", work, ignore=placeholder, dirs_exist_ok=True)
        shutil.rmtree(folder / "notebook")
        command = [sys.executable, "-m", "jupyterlite_core", "build", "--no-sourcemaps"]
        command += ["--apps", "lab", "--output-dir", str(folder.resolve() / "notebook")]
        command += ["--FederatedExtensionAddon.extra_labextensions_path", _add_widgets(Path(work))]
        run_tool(command, cwd=work)
    page = folder / "notebook" / "lab" / "index.html"
    page.write_bytes(page.read_bytes().replace(b"</head>", _OUR_FRAME + b"</head>"))


def _add_widgets(work: Path) -> str:
    """Lets `%pip install ipywidgets` work offline. Returns the folder of its front end."""
    entries = {}
    for stem, sha256 in _WIDGETS.items():
        name, version = stem.split("-")
        file_name = f"{stem}-py3-none-any.whl"
        entries[name] = {"name": name, "version": version, "file_name": file_name, "sha256": sha256}
    (work / "pypi").mkdir()
    for entry, path in zip(
        entries.values(), assets.wheel_files({"packages": entries}), strict=True
    ):
        shutil.copyfile(path, work / "pypi" / entry["file_name"])
        shutil.unpack_archive(path, work / "unpacked", "zip")
    return str(next(work.glob("unpacked/*.data/data/share/jupyter/labextensions")))
