"""Runs a desktop project's functions in the browser. pyweb_pages/remote.py is the other half."""

import pickle
from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any

from .project import Project
from .runtime import Runtime
from .workspace import Workspace, browser_path

DEFAULT_TIMEOUT = 300.0
PICKLING_ERRORS = (pickle.PicklingError, TypeError, AttributeError)


class BrowserError(Exception):
    """A function raised in the browser. The message is its traceback."""

    def __init__(self, kind: str, summary: str, traceback: str) -> None:
        super().__init__(traceback)
        self.kind = kind
        """The name of the exception's class."""
        self.summary = summary


class TravelError(TypeError):
    """Something cannot be taken to the browser. The message names it."""


@dataclass
class Call:
    function: Callable[..., Any]
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
    timeout: float = DEFAULT_TIMEOUT
    fixtures: Sequence[str] = ()
    """Further keyword arguments: pytest's fixtures of these names, made in the browser."""
    patches: Sequence[tuple[Any, ...]] = ()
    """To hold during the call: see patches.py."""
    paths: Sequence[Path] = ()
    """Paths that the function may use, besides those among its arguments."""


class Remote:
    """Python in the browser, with the modules under `root` importable there.

    A folder in `scratch` is shared with each call that is given a path in it: its files go to the
    browser first, and those that the call writes come back.
    """

    def __init__(self, runtime: Runtime, workspace: Workspace, root: Path, scratch: Path) -> None:
        self.runtime = runtime
        self._workspace = workspace
        self._project = Project(root)
        self._scratch = scratch

    def restart(self) -> None:
        """Gives the next call a new Python and a new device."""
        self.runtime.restart()

    def describe(self) -> dict[str, Any]:
        return self.runtime.describe()

    def call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Calls a module-level function, async or not. Arguments and result travel by pickle."""
        return self.run(Call(function, args, kwargs))

    def run(self, call: Call) -> Any:
        request, paths = _pack(call)
        project, workspace = self._project, self._workspace
        project.refresh(getattr(call.function, "__module__", None))
        workspace.files |= project.files
        workspace.prepare()
        with ExitStack() as shared:
            for folder in self._scratch_folders([*paths, *call.paths]):
                workspace.update(folder)
                shared.enter_context(workspace.handing_back(folder))
            place = browser_path(Path.cwd()), project.import_path, project.modules
            reply = self.runtime.call("remote.call", request, *place, timeout=call.timeout)
        if "error" in reply:
            raise BrowserError(*reply["error"])
        return pickle.loads(b64decode(reply["result"]))

    def _scratch_folders(self, paths: list[Path]) -> set[Path]:
        levels = {level for path in paths for level in (path, *path.parents)}
        return {level for level in levels if level.parent == self._scratch and level.is_dir()}


class _Pickler(pickle.Pickler):
    """Turns each path into the browser's, and keeps a list of them."""

    def __init__(self, file: BytesIO) -> None:
        super().__init__(file)
        self.paths: list[Path] = []

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, Path):
            return NotImplemented
        self.paths.append(value)
        return Path, (browser_path(value) if value.is_absolute() else value.as_posix(),)


def _pack(call: Call) -> tuple[str, list[Path]]:
    pickler = _Pickler(file := BytesIO())
    try:
        pickler.dump((call.function, call.args, call.kwargs, call.fixtures, call.patches))
    except PICKLING_ERRORS as error:
        raise TravelError(_blame(call) or str(error)) from None
    return b64encode(file.getvalue()).decode(), pickler.paths


def _blame(call: Call) -> str | None:
    """Names the part of a call that does not pickle."""
    for name, value in (*enumerate(call.args, 1), *call.kwargs.items()):
        try:
            pickle.dumps(value)
        except PICKLING_ERRORS as error:
            return (
                f"argument {name!r} must pickle to reach the browser, and does not ({error}). "
                "Make it inside the function that runs there."
            )
    try:
        pickle.dumps(call.function)
    except PICKLING_ERRORS as error:
        return f"only a module's own functions and methods can run in the browser ({error})"
    return None
