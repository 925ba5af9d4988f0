"""`pytest --webgpu-all`: all of pytest in the browser. pyweb_pages/session.py is the other half."""

import os
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from fnmatch import fnmatch
from pathlib import Path

import pytest

from . import HostError, runtime
from .project import Project
from .workspace import MOST_BYTES, Workspace, browser_path


def run(
    config: pytest.Config, options: Namespace, requirements: list[str | Path], files: set[Path]
) -> int:
    """Runs `config`'s command line there, and returns pytest's exit status."""
    root = config.rootpath
    files = files | set(_suite_files(root, config.getini("norecursedirs")))
    if config.inipath:
        files.add(config.inipath)
    project = Project(root)
    project.refresh(None)
    with runtime.start() as browser, ExitStack() as outputs:
        print(f"WebGPU adapter: {browser.describe()['adapter']}", flush=True)
        workspace = Workspace(browser, requirements, files)
        workspace.packages.append("pytest")
        workspace.prepare()
        if options.webgpu_output:
            outputs.enter_context(workspace.handing_back(Path(options.webgpu_output)))
        if report := getattr(options, "xmlpath", None):
            outputs.enter_context(workspace.handing_back(Path(report).parent, Path(report).name))
        arguments = list(map(str, config.invocation_params.args))
        place = browser_path(Path.cwd()), project.import_path
        return int(browser.call("session.run", arguments, _environment(), *place))


def _suite_files(root: Path, skipped: list[str]) -> Iterator[Path]:
    """All that is under `root`, but for the folders in which pytest would not look for tests."""
    size = 0
    for folder, folders, names in os.walk(root):
        folders[:] = [
            name
            for name in folders
            if not any(fnmatch(name, pattern) for pattern in (*skipped, "__pycache__"))
            and not Path(folder, name, "pyvenv.cfg").exists()
        ]
        files = [path for name in names if (path := Path(folder, name)).is_file()]
        if (size := size + sum(path.stat().st_size for path in files)) > MOST_BYTES:
            raise HostError(
                f"pytest's root, {root}, holds more than {MOST_BYTES:,} bytes, which do not fit in "
                "the browser. Choose another with --rootdir, or list folders in norecursedirs."
            )
        yield from (*files, *(Path(folder, name) for name in folders))


def _environment() -> dict[str, str]:
    """Ours, with what the browser cannot find out about the terminal."""
    terminal = {"COLUMNS": str(shutil.get_terminal_size().columns)}
    if sys.stdout.isatty() and "NO_COLOR" not in os.environ:
        terminal["PY_COLORS"] = "1"
    return terminal | dict(os.environ)
