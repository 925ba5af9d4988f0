"""The pytest plugin. A test marked `webgpu` runs under Pyodide in a headless browser."""

import os
from argparse import Namespace
from collections.abc import Iterator
from copy import copy
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any
from unittest import TestCase

import pytest

from . import HostError, patches, runtime, session, settings
from .remote import DEFAULT_TIMEOUT, BrowserError, Call, Remote, TravelError
from .workspace import Workspace, find_files, find_requirements

_ADAPTER = pytest.StashKey[str]()
_OPTIONS = pytest.StashKey[Namespace]()
_WATCHER = pytest.StashKey[patches.Watcher]()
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
    add = parser.getgroup("webgpu", "testing in a browser").addoption
    add("--webgpu-browser", help="chromium (the default), firefox or a program")
    add("--webgpu-all", action="store_true", help="run all of pytest in the browser")
    add("--webgpu-output", metavar="FOLDER", help="with --webgpu-all, hand back this folder")
    for flag, metavar, name, text in (
        ("--webgpu-with", "PACKAGE", "webgpu_packages", "requirements or wheels for the browser"),
        ("--webgpu-file", "GLOB", "webgpu_files", "globs of the files that the browser may read"),
    ):
        parser.addini(name, text, type="linelist")
        add(flag, metavar=metavar, action="append", default=[], help=f"adds to {name}")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    """With --webgpu-all, only the browser imports conftest.py, and knows the options it adds."""
    options = early_config.known_args_namespace
    if options.webgpu_all:
        early_config.stash[_OPTIONS] = copy(options)
        options.noconftest = True
        args.clear()


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    if not (options := config.stash.get(_OPTIONS, None)):
        return None
    _choose_browser(options)
    try:
        return session.run(config, options, *_needs(config, options))
    except (HostError, OSError) as error:
        raise pytest.UsageError(str(error)) from None


def pytest_configure(config: pytest.Config) -> None:
    _choose_browser(config.option)
    config.stash[_WATCHER] = patches.Watcher()
    config.addinivalue_line(
        "markers",
        "webgpu(fresh=False, timeout=300): run this test under Pyodide on WebGPU; "
        "`fresh` gives it a Python of its own",
    )


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """A suite with no test for the browser is left alone."""
    watcher, plugins = config.stash[_WATCHER], config.pluginmanager
    if any(i.get_closest_marker("webgpu") for i in items) and not plugins.is_registered(watcher):
        plugins.register(watcher)


def _choose_browser(options: Namespace) -> None:
    if options.webgpu_browser:
        os.environ[settings.BROWSER] = options.webgpu_browser


def _needs(config: pytest.Config, options: Namespace) -> tuple[list[str | Path], set[Path]]:
    """The packages and the files that the ini file and the command line name."""
    root, here, ini = config.rootpath, config.invocation_params.dir, config.getini
    requirements = find_requirements(ini("webgpu_packages"), root, "webgpu_packages")
    requirements += find_requirements(options.webgpu_with, here, "--webgpu-with")
    files = find_files(ini("webgpu_files"), root, "webgpu_files")
    return requirements, files | find_files(options.webgpu_file, here, "--webgpu-file")


@pytest.fixture(scope="session")
def webgpu(
    pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Remote]:
    """Python in the browser: `webgpu.call(function, *args)`. Without WebGPU, it fails."""
    root = pytestconfig.rootpath
    try:
        requirements, files = _needs(pytestconfig, pytestconfig.option)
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
    request = item._request
    remote: Remote = request.getfixturevalue("webgpu")
    if fresh := marker.kwargs.get("fresh"):
        remote.restart()
    try:
        remote.run(_describe(item, request, marker.kwargs.get("timeout", DEFAULT_TIMEOUT)))
    except (BrowserError, HostError, TravelError) as error:
        if isinstance(error, BrowserError) and error.kind == "Skipped":
            pytest.skip(error.summary)
        if isinstance(error, BrowserError) and error.kind == "XFailed":
            pytest.xfail(error.summary)
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    finally:
        if fresh:
            remote.restart()


def _describe(item: pytest.Function, request: pytest.FixtureRequest, timeout: float) -> Call:
    # Other plugins replace `item.obj` with their wrappers.
    test = getattr(item.instance or item.module, item.originalname)
    given = item.funcargs
    arguments = {name: given[name] for name in signature(test).parameters if name in given}
    special = [name for name, value in arguments.items() if _is_from_a_plugin(value)]
    for name in special:
        if name in _INSTEAD:
            raise TravelError(f"the fixture {name!r} cannot reach the browser. {_INSTEAD[name]}.")
    made_there = [name for name in special if name in _MADE_IN_THE_BROWSER]
    return Call(
        test,
        kwargs={name: value for name, value in arguments.items() if name not in made_there},
        timeout=timeout,
        fixtures=made_there,
        patches=item.config.stash[_WATCHER].describe(arguments.values(), request.fixturenames),
        paths=[path for path in given.values() if isinstance(path, Path)],
    )


def _is_from_a_plugin(value: object) -> bool:
    """A fixture of the user's own may have the same name as one of pytest's."""
    return isinstance(value, Remote) or type(value).__module__.startswith(("_pytest", "pytest_"))


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    """Under pytest-xdist, only the workers have met the adapter."""
    if adapter := getattr(node, "workeroutput", {}).get("webgpu_adapter"):
        node.config.stash[_ADAPTER] = adapter


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> None:
    if adapter := terminalreporter.config.stash.get(_ADAPTER, None):
        terminalreporter.write_line(f"WebGPU adapter: {adapter}")
