"""The pytest plugin. A test marked `webgpu` runs under Pyodide in a headless browser."""

import os
from collections.abc import Iterator
from inspect import signature

import pytest

from . import HostError, settings
from .remote import DEFAULT_TIMEOUT, BrowserError, Remote, connect

_ADAPTER = pytest.StashKey[str]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--webgpu-browser", help="chromium (the default), firefox or a program")


def pytest_configure(config: pytest.Config) -> None:
    if browser := config.getoption("webgpu_browser"):
        os.environ[settings.BROWSER] = browser
    config.addinivalue_line(
        "markers",
        "webgpu(fresh=False, timeout=300): run this test under Pyodide on WebGPU; "
        "`fresh` gives it a Python of its own",
    )


@pytest.fixture(scope="session")
def webgpu(pytestconfig: pytest.Config) -> Iterator[Remote]:
    """Python in the browser: `webgpu.call(function, *args)`. Without WebGPU, it fails."""
    try:
        with connect(pytestconfig.rootpath) as remote:
            pytestconfig.stash[_ADAPTER] = remote.describe()["adapter"]
            yield remote
    except HostError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    marker = pyfuncitem.get_closest_marker("webgpu")
    if marker is None:
        return None
    remote: Remote = pyfuncitem._request.getfixturevalue("webgpu")
    test, given = pyfuncitem.obj, pyfuncitem.funcargs
    arguments = {name: given[name] for name in signature(test).parameters if name in given}
    if fresh := marker.kwargs.get("fresh"):
        remote.restart()
    try:
        remote.call_within(marker.kwargs.get("timeout", DEFAULT_TIMEOUT), test, (), arguments)
    except (BrowserError, HostError) as error:
        if isinstance(error, BrowserError) and error.kind == "Skipped":
            pytest.skip(error.summary)
        if isinstance(error, BrowserError) and error.kind == "XFailed":
            pytest.xfail(error.summary)
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    finally:
        if fresh:
            remote.restart()
    return True


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> None:
    if adapter := terminalreporter.config.stash.get(_ADAPTER, None):
        terminalreporter.write_line(f"WebGPU adapter: {adapter}")
