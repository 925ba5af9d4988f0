"""Runs all of pytest here, for `pytest --webgpu-all`. host/session.py is the other half."""

import inspect
import os
from collections.abc import Generator
from functools import wraps
from typing import Any

import pytest
from pyodide.ffi import run_sync

import pyweb_scatter as ps

from .remote import enter, flush, flush_open_files


async def run(arguments: list[str], environment: dict[str, str], cwd: str, path: list[str]) -> int:
    """Variables that Pyodide has set, such as HOME and PATH, keep their values."""
    os.environ.update(environment | dict(os.environ))
    enter(cwd, path)
    await ps.init()
    try:
        return int(pytest.main(["--capture=sys", *arguments], plugins=[_Plugin()]))
    finally:
        flush_open_files()
        flush()


class _Plugin:
    """Stands in for host/plugin.py, whose options the desktop has already obeyed."""

    def pytest_addoption(self, parser: pytest.Parser) -> None:
        parser.addoption("--webgpu-all", action="store_true")
        for name in ("browser", "output", "with", "file"):
            parser.addoption(f"--webgpu-{name}")
        for name in ("packages", "files"):
            parser.addini(f"webgpu_{name}", "read on the desktop", type="linelist")

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "webgpu: every test runs in the browser already")

    @pytest.hookimpl(wrapper=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> Generator[None, object, object]:
        """Runs an async test on the browser's event loop."""
        test = pyfuncitem.obj

        @wraps(test)
        def waiting(*args: Any, **kwargs: Any) -> Any:
            return run_sync(test(*args, **kwargs))

        if inspect.iscoroutinefunction(test):
            pyfuncitem.obj = waiting
        try:
            return (yield)
        finally:
            pyfuncitem.obj = test
