"""Runs what the desktop sends: scripts, and functions from its project's modules."""

import ast
import inspect
import linecache
import pickle
import sys
import traceback
from base64 import b64decode, b64encode
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import decode_source
from io import StringIO
from types import CodeType, ModuleType
from typing import Any

import js
import pyodide_js

import pyweb_scatter as ps


class _Project(MetaPathFinder, Loader):
    def __init__(self) -> None:
        self.modules: dict[str, dict[str, str]] = {}
        self.explain_asserts = False

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if module := self.modules.get(fullname):
            package = module["path"].endswith("/__init__.py")
            return ModuleSpec(fullname, self, origin=module["path"], is_package=package)
        if any(name.startswith(fullname + ".") for name in self.modules):
            return ModuleSpec(fullname, None, is_package=True)
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(self.compile(module, self.modules[module.__name__]), vars(module))

    def compile(self, module: ModuleType, file: dict[str, str], flags: int = 0) -> CodeType:
        path, source = file["path"], b64decode(file["source"])
        module.__file__ = path
        tree = ast.parse(source, path)
        linecache.cache[path] = len(source), None, StringIO(decode_source(source)).readlines(), path
        if self.explain_asserts:
            from _pytest.assertion.rewrite import rewrite_asserts

            rewrite_asserts(tree, source, path)
        code: CodeType = compile(tree, path, "exec", flags)
        return code


_project = _Project()
sys.meta_path.append(_project)


async def describe() -> dict[str, Any]:
    try:
        await ps.init()
    except ps.WebGPUUnavailableError as error:
        return {"unavailable": str(error)}
    return ps.info() | {
        "browser": js.navigator.userAgent,
        "pyodide": pyodide_js.version,
        "jspi": ps.js_bridge.can_block(),
    }


async def add_modules(modules: dict[str, dict[str, str]]) -> None:
    if not _project.explain_asserts:
        await pyodide_js.loadPackage("pytest", messageCallback=bool)
        from _pytest.assertion import util

        util._reprcompare = _explain_comparison
        _project.explain_asserts = True
    _project.modules = modules


async def call(request: str, modules: int) -> dict[str, Any] | None:
    if modules != len(_project.modules):
        return None
    try:
        function, args, kwargs = pickle.loads(b64decode(request))
        await ps.init()
        result = function(*args, **kwargs)
        result = await result if inspect.isawaitable(result) else result
        return {"result": b64encode(pickle.dumps(result)).decode()}
    except BaseException as error:
        return {"error": [type(error).__name__, str(error), _format(error)]}
    finally:
        _flush()


async def run_script(modules: dict[str, dict[str, str]], argv: list[str]) -> int:
    """Returns the exit status, as `python script.py` would."""
    main = sys.modules["__main__"] = ModuleType("__main__")
    sys.argv, _project.modules = argv, modules
    try:
        code = _project.compile(main, modules["__main__"], ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if running := eval(code, vars(main)):
            await running
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return stop.code or 0
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException as error:
        print(_format(error), end="", file=sys.stderr)
        return 1
    finally:
        _flush()
    return 0


def _explain_comparison(op: str, left: object, right: object) -> str:
    """pytest's own explanations need its configuration, which stays on the desktop."""
    return f"{left!r:.400} {op} {right!r:.400}".replace("\n", "\n~").replace("%", "%%")


def _format(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if frame.filename != __file__]
    return "".join(report.format())


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
