"""Watches what fixtures patch, so that the browser can do it again."""

import inspect
import pickle
import sys
from collections.abc import Callable, Collection, Generator, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pkgutil import resolve_name
from types import MethodType, ModuleType
from typing import Any, NamedTuple
from unittest import mock

import pytest

from .remote import PICKLING_ERRORS, TravelError

Patch = tuple[str, str, tuple[Any, ...]]
"""A method of MonkeyPatch, its target's name for `pkgutil.resolve_name`, and other arguments."""

_ABSENT = object()


class _Place(NamedTuple):
    kind: str
    """Either "attr" or "item", as MonkeyPatch's methods end."""
    target: Any
    key: Any

    def value(self) -> object:
        if self.kind == "item":
            return self.target[self.key] if self.key in self.target else _ABSENT  # noqa: SIM401
        # A class would unwrap a static method, and bind a class method.
        read = inspect.getattr_static if isinstance(self.target, type) else getattr
        return read(self.target, self.key, _ABSENT)


_Touched = list[tuple[_Place, object]]
"""Places, and what each held before it was patched."""


class Watcher:
    """A pytest plugin that sees each use of `MonkeyPatch` and `mock.patch` as fixtures start."""

    def __init__(self) -> None:
        self._touched: dict[Any, _Touched] = {}
        """By each fixture that has started and not yet ended."""
        self._starting: list[Any] = []

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, object, object]:
        self._starting.append(fixturedef)
        try:
            # One fixture may start another, whose patches are then that one's alone.
            with _watching(lambda: self._starting[-1] is fixturedef) as touched:
                self._touched[fixturedef] = touched
                return (yield)
        finally:
            self._starting.pop()

    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        self._touched.pop(fixturedef, None)

    def describe(self, arguments: Collection[object], used: Collection[str]) -> list[Patch]:
        """The patches now in force. The test's `arguments` need none: they travel as they are.

        Raises:
            TravelError: If a patch cannot travel, and its fixture is among those that the test has
                `used`. An earlier test may have left a fixture of a wider scope running.
        """
        patches: list[Patch] = []
        for fixture, touched in self._touched.items():
            for place, before in touched:
                if _is_same(place.value(), before):
                    continue
                try:
                    patches += _describe(place, arguments)
                except TravelError as error:
                    if fixture.argname in used:
                        raise TravelError(
                            f"a patch by the fixture {fixture.argname!r} cannot reach the browser: "
                            f"{error}. Patch inside the test instead."
                        ) from None
        return patches


@contextmanager
def _watching(is_on: Callable[[], bool]) -> Iterator[_Touched]:
    touched: _Touched = []
    copies: list[tuple[Mapping[Any, Any], dict[Any, Any]]] = []

    def note(place: _Place) -> None:
        touched.append((place, place.value()))

    def attribute(_: object, target: Any, name: Any = None, *rest: Any, **named: Any) -> None:
        if isinstance(target, str):
            owner, _, name = target.rpartition(".")
            target = resolve_name(owner)
        note(_Place("attr", target, name))

    def item(_: object, dic: Any, name: Any, *rest: Any, **named: Any) -> None:
        note(_Place("item", dic, name))

    def mocked_attribute(patcher: Any) -> None:
        note(_Place("attr", patcher.getter(), patcher.attribute))

    def mocked_mapping(patcher: Any) -> None:
        given = patcher.in_dict
        mapping = resolve_name(given) if isinstance(given, str) else given
        copies.append((mapping, {key: mapping[key] for key in mapping}))

    def listen(owner: type, method: str, listener: Callable[..., None]) -> None:
        original = getattr(owner, method)

        def heard(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            if is_on():
                # The original says better what is wrong with its arguments.
                with suppress(ImportError, AttributeError, TypeError, ValueError):
                    listener(*args, **kwargs)
            return original(*args, **kwargs)

        setattr(owner, method, heard)
        listening.callback(setattr, owner, method, original)

    with ExitStack() as listening:
        for verb in ("set", "del"):
            listen(pytest.MonkeyPatch, f"{verb}attr", attribute)
            listen(pytest.MonkeyPatch, f"{verb}item", item)
        listen(type(mock.patch("os.name")), "__enter__", mocked_attribute)
        listen(mock.patch.dict, "__enter__", mocked_mapping)
        yield touched
    # A fixture may go on to change a mapping that `patch.dict` will put back.
    for mapping, before in copies:
        for key in before.keys() | set(mapping):
            place, old = _Place("item", mapping, key), before.get(key, _ABSENT)
            if not _is_same(place.value(), old):
                touched.append((place, old))


def _is_same(a: object, b: object) -> bool:
    """os.environ makes a new string for each reader, and an object binds a method anew."""
    return a is b or (type(a) is type(b) and isinstance(a, str | MethodType) and a == b)


def _describe(place: _Place, arguments: Collection[object]) -> Iterator[Patch]:
    if not (name := _name(place.target)):
        if any(place.target is argument for argument in arguments):
            return
        raise TravelError(f"{place.key!r} is patched on an object that is no module's global")
    if (value := place.value()) is _ABSENT:
        yield f"del{place.kind}", name, (place.key,)
        return
    try:
        pickle.dumps((place.key, value))
    except PICKLING_ERRORS as error:
        raise TravelError(f"the new {place.key!r} of {name} does not pickle ({error})") from None
    yield f"set{place.kind}", name, (place.key, value)


def _name(target: object) -> str | None:
    if isinstance(target, ModuleType):
        return target.__name__
    if isinstance(target, type) and "<locals>" not in target.__qualname__:
        return f"{target.__module__}:{target.__qualname__}"
    # sys.modules is in the order in which imports ended, so an owner precedes its importers.
    for module_name, module in sys.modules.copy().items():
        for name, value in getattr(module, "__dict__", {}).items():
            if value is target:
                return f"{module_name}:{name}"
    return None
