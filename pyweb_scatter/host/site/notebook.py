"""The site's JupyterLite."""

import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from ..programs import run_tool
from .sources import SOURCES

_OUR_FRAME = b"""
<link rel="stylesheet" href="../../css/notebook.css">
<script type="module" src="../../js/notebook/main.js"></script>
"""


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
        run_tool(command, cwd=work)
    page = folder / "notebook" / "lab" / "index.html"
    page.write_bytes(page.read_bytes().replace(b"</head>", _OUR_FRAME + b"</head>"))
