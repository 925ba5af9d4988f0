"""Builds the static site: Python and a page to run it in, and on request all the rest."""

import shutil
from pathlib import Path

from .. import assets
from .folder import replacing
from .notebook import add_notebook, can_build_notebook
from .pages import add_pages
from .python import add_python
from .sources import SOURCES

__all__ = ["SOURCES", "build", "can_build_notebook"]

_NOT_SERVED_AS_THEY_ARE = shutil.ignore_patterns("pages", "programs", "python")


def build(
    folder: Path, *, pages: bool = False, peers: bool = False, notebook: bool = False
) -> Path:
    """Writes the site. With no options that is runner.html alone, which is quick.

    Args:
        folder: A new or empty folder, or an earlier site. Files that others added to it stay.
        pages: Adds the pages for visitors, and the manual.
        peers: Adds the runtimes that the benchmark compares with.
        notebook: Adds JupyterLite.

    Raises:
        HostError: If the folder is of another kind, or a download fails. Nothing has changed then.
    """
    with replacing(folder) as draft:
        shutil.copytree(SOURCES, draft, ignore=_NOT_SERVED_AS_THEY_ARE, dirs_exist_ok=True)
        add_python(draft / "pyodide", kernel=notebook)
        if pages:
            add_pages(draft)
        for package in assets.PEERS if peers else ():
            shutil.copytree(assets.npm_folder(package), draft / "peers", dirs_exist_ok=True)
        if notebook:
            add_notebook(draft)
    return folder
