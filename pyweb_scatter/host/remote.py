"""Runs a desktop project's functions in the browser. pyweb_pages/remote.py is the other half."""

import inspect
import pickle
import sys
import sysconfig
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from .runtime import Runtime, start

DEFAULT_TIMEOUT = 300.0


class BrowserError(Exception):
    """A function raised in the browser. The message is its traceback."""

    def __init__(self, kind: str, summary: str, traceback: str) -> None:
        super().__init__(traceback)
        self.kind = kind
        """The name of the exception's class."""
        self.summary = summary


class Remote:
    """Python in the browser, with the modules under `root` importable there."""

    def __init__(self, runtime: Runtime, root: Path) -> None:
        self.runtime = runtime
        self._root = root
        self._seen: set[str] = set()
        self._modules: dict[str, dict[str, Any]] = {}

    def restart(self) -> None:
        """Gives the next call a new Python and a new device."""
        self.runtime.restart()

    def describe(self) -> dict[str, Any]:
        return self.runtime.describe()

    def call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Calls a module-level function, async or not. Arguments and result travel by pickle."""
        return self.call_within(DEFAULT_TIMEOUT, function, args, kwargs)

    def call_within(
        self,
        timeout: float,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
    ) -> Any:
        try:
            request = b64encode(pickle.dumps((function, args, kwargs))).decode()
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise TypeError(
                f"{function.__name__} and its arguments must pickle to reach the browser: {error}"
            ) from None
        self._find_modules(function)
        reply = self._send(request, timeout)
        if "error" in reply:
            raise BrowserError(*reply["error"])
        return pickle.loads(b64decode(reply["result"]))

    def _send(self, request: str, timeout: float) -> Any:
        # A worker says so if it lacks modules: it may have been restarted, or they may be new.
        reply = self.runtime.call("remote.call", request, len(self._modules), timeout=timeout)
        if reply is None:
            self.runtime.call("remote.add_modules", self._modules)
            reply = self.runtime.call("remote.call", request, len(self._modules), timeout=timeout)
        return reply

    def _find_modules(self, function: Callable[..., Any]) -> None:
        installed = [Path(sysconfig.get_path(name)) for name in ("purelib", "platlib", "stdlib")]
        own = getattr(inspect.getmodule(function), "__file__", None)
        for name in sys.modules.keys() - self._seen:
            self._seen.add(name)
            file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
            if not str(file).endswith(".py") or name.split(".")[0] in ("pyweb_scatter", "__main__"):
                continue
            path = Path(str(file))
            ours = file == own or path.is_relative_to(self._root)
            if ours and not any(map(path.is_relative_to, installed)):
                self._modules[name] = _read(path)


@contextmanager
def connect(root: Path) -> Iterator[Remote]:
    with start() as runtime:
        yield Remote(runtime, root)


def script_modules(script: Path) -> dict[str, dict[str, Any]]:
    """The script as `__main__`, and the modules and packages beside it."""
    folder = script.parent
    packages = (marker.parent.rglob("*.py") for marker in folder.glob("*/__init__.py"))
    modules = {
        ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"): path
        for path in chain(folder.glob("*.py"), *packages)
        if path.is_file()
    }
    return {name: _read(path) for name, path in (modules | {"__main__": script}).items()}


def _read(path: Path) -> dict[str, Any]:
    """The source stays bytes, so that the browser's Python decodes it as it would any file."""
    return {"path": path.as_posix(), "source": b64encode(path.read_bytes()).decode()}
