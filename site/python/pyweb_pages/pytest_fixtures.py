"""The pytest fixtures that act on the Python that they are in, and so must be made here."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pkgutil import resolve_name
from typing import Any

import pytest
from _pytest.capture import SysCapture, SysCaptureBinary


@contextmanager
def fixtures(names: list[str], patches: list[tuple[Any, ...]]) -> Iterator[dict[str, Any]]:
    """Yields the named fixtures, with the desktop's `patches` (see host/patches.py) in force."""
    with ExitStack() as stack:
        monkeypatch = stack.enter_context(pytest.MonkeyPatch.context())
        for method, target, arguments in patches:
            lenient = {} if method == "setitem" else {"raising": False}
            with suppress(ModuleNotFoundError):  # Then nothing here could see the patch.
                getattr(monkeypatch, method)(resolve_name(target), *arguments, **lenient)
        makers: dict[str, Callable[[], object]] = {
            "monkeypatch": lambda: monkeypatch,
            "capsys": lambda: stack.enter_context(_capture(SysCapture)),
            "capsysbinary": lambda: stack.enter_context(_capture(SysCaptureBinary)),
            "recwarn": lambda: stack.enter_context(_record_warnings()),
        }
        yield {name: makers[name]() for name in names}


class _Capture(pytest.CaptureFixture[Any]):
    @contextmanager
    def disabled(self) -> Iterator[None]:
        """pytest's own asks the session, which stays on the desktop."""
        self._suspend()
        try:
            yield
        finally:
            self._resume()


@contextmanager
def _capture(kind: Any) -> Iterator[_Capture]:
    fixture = _Capture(kind, request=None, _ispytest=True)  # type: ignore[arg-type]
    fixture._start()
    try:
        yield fixture
    finally:
        fixture.close()


@contextmanager
def _record_warnings() -> Iterator[pytest.WarningsRecorder]:
    with pytest.WarningsRecorder(_ispytest=True) as recorder:
        warnings.simplefilter("default")
        yield recorder
