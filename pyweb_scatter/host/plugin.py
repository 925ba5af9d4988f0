"""The pytest plugin. A test marked `webgpu` runs under Pyodide in a headless browser."""

import os
from collections.abc import Iterator
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any
from unittest import TestCase

import pytest

from . import HostError, patches, runtime, settings
from .remote import DEFAULT_TIMEOUT, BrowserError, Call, Remote, TravelError
from .workspace import Workspace, find_files, find_requirements

_ADAPTER = pytest.StashKey[str]()
_MADE_IN_THE_BROWSER = ("monkeypatch", "capsys", "capsysbinary", "recwarn")
_PASS_A_VALUE = "Use it in a fixture, and let that return a plain value"
_INSTEAD = {
    "cache": _PASS_A_VALUE,
    "capfd": "Use capsys",
    "capfdbinary": "Use capsysbinary",
    "caplog": "Use unittest.TestCase().assertLogs()",
    "capteesys": "Use capsys",
    "mocker": "Use monkeypatch, or unittest.mock inside the test",
    "pytestconfig": _PASS_A_VALUE,
    "record_property": "Use it in a desktop test that calls webgpu.call",
    "request": _PASS_A_VALUE,
    "subtests": "Use pytest.mark.parametrize",
    "tmp_path_factory": "Use tmp_path, or a fixture that returns a path",
    "tmpdir": "Use tmp_path",
    "tmpdir_factory": "Use tmp_path, or a fixture that returns a path",
    "webgpu": "Call the function directly, or drop the marker",
}
"""Fixtures that are tied to the desktop, and what a test in the browser can do."""


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--webgpu-browser", help="chromium (the default), firefox or a program")
    parser.addini("webgpu_packages", "requirements or wheels for the browser", type="linelist")
    parser.addini("webgpu_files", "globs of the files that the browser may read", type="linelist")


def pytest_configure(config: pytest.Config) -> None:
    if browser := config.getoption("webgpu_browser"):
        os.environ[settings.BROWSER] = browser
    config.addinivalue_line(
        "markers",
        "webgpu(fresh=False, timeout=300): run this test under Pyodide on WebGPU; "
        "`fresh` gives it a Python of its own",
    )


@pytest.fixture(scope="session")
def webgpu(
    pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Remote]:
    """Python in the browser: `webgpu.call(function, *args)`. Without WebGPU, it fails."""
    root, ini = pytestconfig.rootpath, pytestconfig.getini
    try:
        files = find_files(ini("webgpu_files"), root, "webgpu_files")
        requirements = find_requirements(ini("webgpu_packages"), root, "webgpu_packages")
        with runtime.start() as browser:
            workspace = Workspace(browser, requirements, files)
            workspace.packages.append("pytest")
            adapter = pytestconfig.stash[_ADAPTER] = browser.describe()["adapter"]
            getattr(pytestconfig, "workeroutput", {})["webgpu_adapter"] = adapter
            yield Remote(browser, workspace, root, scratch=tmp_path_factory.getbasetemp())
    except HostError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    """Takes over the whole call, before pytest-asyncio or anyio can run it on the desktop."""
    marker = item.get_closest_marker("webgpu")
    if marker and isinstance(item, pytest.Function) and not isinstance(item.instance, TestCase):
        item.runtest = partial(_run_in_browser, item, marker)  # type: ignore[method-assign]


def _run_in_browser(item: pytest.Function, marker: pytest.Mark) -> None:
    remote: Remote = item._request.getfixturevalue("webgpu")
    if fresh := marker.kwargs.get("fresh"):
        remote.restart()
    try:
        remote.run(_describe(item, marker.kwargs.get("timeout", DEFAULT_TIMEOUT)))
    except (BrowserError, HostError, TravelError) as error:
        if isinstance(error, BrowserError) and error.kind == "Skipped":
            pytest.skip(error.summary)
        if isinstance(error, BrowserError) and error.kind == "XFailed":
            pytest.xfail(error.summary)
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    finally:
        if fresh:
            remote.restart()


def _describe(item: pytest.Function, timeout: float) -> Call:
    # Other plugins replace `item.obj` with their wrappers.
    test = getattr(item.instance or item.module, item.originalname)
    given = item.funcargs
    arguments = {name: given[name] for name in signature(test).parameters if name in given}
    special = [name for name, value in arguments.items() if _is_from_a_plugin(value)]
    for name in (*special, *given.keys() & {"mocker"}):
        if name in _INSTEAD:
            raise TravelError(f"the fixture {name!r} cannot reach the browser. {_INSTEAD[name]}.")
    made_there = [name for name in special if name in _MADE_IN_THE_BROWSER]
    return Call(
        test,
        kwargs={name: value for name, value in arguments.items() if name not in made_there},
        timeout=timeout,
        fixtures=made_there,
        patches=_fixtures_patches(item, arguments),
        paths=[path for path in given.values() if isinstance(path, Path)],
    )


def _is_from_a_plugin(value: object) -> bool:
    """A fixture of the user's own may have the same name as one of pytest's."""
    return isinstance(value, Remote) or type(value).__module__.startswith(("_pytest", "pytest_"))


def _fixtures_patches(item: pytest.Function, arguments: dict[str, object]) -> list[patches.Patch]:
    try:
        return patches.describe(item._request.getfixturevalue("monkeypatch"), arguments.values())
    except TravelError as error:
        fixtures = item._fixtureinfo.name2fixturedefs
        users = [
            name for name, versions in fixtures.items() if "monkeypatch" in versions[-1].argnames
        ]
        raise TravelError(
            f"a monkeypatch by the fixture {' or '.join(map(repr, users))} cannot reach the "
            f"browser: {error}. Patch inside the test instead."
        ) from None


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    """Under pytest-xdist, only the workers have met the adapter."""
    if adapter := getattr(node, "workeroutput", {}).get("webgpu_adapter"):
        node.config.stash[_ADAPTER] = adapter


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> None:
    if adapter := terminalreporter.config.stash.get(_ADAPTER, None):
        terminalreporter.write_line(f"WebGPU adapter: {adapter}")
