"""Finds the Python files of the project that is being tested."""

import os
import sys
import sysconfig
from pathlib import Path

from .workspace import browser_path, python_files

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))


class Project:
    """The modules under `root` that the desktop has imported, or could."""

    def __init__(self, root: Path) -> None:
        self.files: set[Path] = set()
        self.modules: dict[str, str] = {}
        """The browser's path of each module that has been imported."""
        self.import_path: list[str] = []
        """`sys.path` for the browser, without what is installed on the desktop."""
        self._root = root
        self._seen_modules: set[str] = set()
        self._seen_folders: set[Path] = set()
        self._seen_path: list[str] = []

    def refresh(self, wanted: str | None) -> None:
        """Takes in new imports. The module named `wanted` counts even outside the root."""
        if sys.path != self._seen_path:
            self._seen_path = sys.path.copy()
            folders = [Path(os.path.abspath(entry)) for entry in sys.path]
            self.import_path = [browser_path(path) for path in folders if not _is_installed(path)]
            for folder in folders:
                self._add_folder(folder)
        for name in sys.modules.keys() - self._seen_modules:
            self._seen_modules.add(name)
            self._add_module(name)
        if wanted and wanted not in self.modules:
            self._add_module(wanted, anywhere=True)

    def _add_module(self, name: str, anywhere: bool = False) -> None:
        file = str(getattr(sys.modules.get(name), "__dict__", {}).get("__file__"))
        if not file.endswith(".py") or name.split(".")[0] in ("pyweb_scatter", "__main__"):
            return
        path = Path(os.path.abspath(file))
        if (anywhere or path.is_relative_to(self._root)) and not _is_installed(path):
            self.modules[name] = browser_path(path)
            self.files.add(path)
            if "." in name or path.name == "__init__.py":
                self._add_folder(path.parent)

    def _add_folder(self, folder: Path) -> None:
        if folder not in self._seen_folders:
            self._seen_folders.add(folder)
            if folder.is_relative_to(self._root) and not _is_installed(folder):
                self.files |= python_files(folder)


def _is_installed(path: Path) -> bool:
    in_packages = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return in_packages or path.is_relative_to(_STANDARD_LIBRARY)
