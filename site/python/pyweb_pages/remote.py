"""Runs what the desktop sends: scripts, and functions from its project's modules."""

import ast
import gc
import inspect
import linecache
import os
import pickle
import sys
import traceback
from base64 import b64decode, b64encode
from contextlib import suppress
from importlib.util import decode_source
from io import IOBase, StringIO
from types import ModuleType
from typing import Any

import js
import pyodide_js

import pyweb_scatter as ps

_OWN_PATH = [folder for folder in sys.path if folder]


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


async def self_test() -> tuple[bool, str]:
    report = await ps.self_test()
    return report.ok, str(report)


async def call(request: str, cwd: str, path: list[str], modules: dict[str, str]) -> dict[str, Any]:
    from . import project, pytest_fixtures  # They need pytest, which pages and scripts lack.

    project.modules = modules
    try:
        enter(cwd, path)
        function, args, kwargs, fixture_names, patches = pickle.loads(b64decode(request))
        await ps.init()
        with pytest_fixtures.fixtures(fixture_names, patches) as fixtures:
            result = function(*args, **kwargs, **fixtures)
            result = await result if inspect.isawaitable(result) else result
        return {"result": b64encode(pickle.dumps(result)).decode()}
    except BaseException as error:
        report = _format(error, packages="webgpu_packages", files="webgpu_files")
        return {"error": [type(error).__name__, str(error), report]}
    finally:
        flush()


async def run_script(file: str, encoded: str, cwd: str, argv: list[str]) -> int:
    """Returns the exit status, as `python script.py` would."""
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__, sys.argv, source = file, argv, b64decode(encoded)
    try:
        enter(cwd, [os.path.dirname(file)])
        code = compile(source, file, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        linecache.cache[file] = len(source), None, StringIO(decode_source(source)).readlines(), file
        if running := eval(code, vars(main)):
            await running
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return stop.code or 0
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException as error:
        print(_format(error, packages="--with", files="--file"), end="", file=sys.stderr)
        return 1
    finally:
        flush_open_files()
        flush()
    return 0


def enter(cwd: str, path: list[str]) -> None:
    """Takes on the desktop's working folder and import path."""
    os.makedirs(cwd, exist_ok=True)
    os.chdir(cwd)
    sys.path[:] = _OWN_PATH + path
    sys.dont_write_bytecode = True  # It would be handed back.


def _format(error: BaseException, packages: str, files: str) -> str:
    """The traceback. `packages` and `files` name the options that would supply a missing one."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if frame.filename != __file__]
    lines = list(report.format())
    if isinstance(error, ModuleNotFoundError):
        lines.append(f"The browser has only the packages that {packages} adds.\n")
    if isinstance(error, FileNotFoundError):
        lines.append(f"The browser has only the data files that {files} names.\n")
    return "".join(lines)


def flush_open_files() -> None:
    """As the end of a process would, so that the files handed back are whole."""
    for file in gc.get_objects():
        if issubclass(type(file), IOBase):
            with suppress(ValueError, OSError):  # It is closed already.
                file.flush()


def flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
