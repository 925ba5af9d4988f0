"""Describes what fixtures have done with `monkeypatch`, so that the browser can do it again."""

import pickle
import sys
from collections.abc import Collection, Iterator
from types import ModuleType
from typing import Any

import pytest

from .remote import PICKLING_ERRORS, TravelError

Patch = tuple[str, str, tuple[Any, ...]]
"""A method of MonkeyPatch, its target's name for `pkgutil.resolve_name`, and other arguments."""


def describe(monkeypatch: pytest.MonkeyPatch, arguments: Collection[object]) -> list[Patch]:
    """The patches now in force. The test's `arguments` need none: they travel as they are."""
    patches = []
    for method, target, rest in _changes(monkeypatch):
        if not (name := _name(target)):
            if any(target is argument for argument in arguments):
                continue
            raise TravelError(f"{rest[0]!r} is patched on an object that is no module's global")
        try:
            pickle.dumps(rest)
        except PICKLING_ERRORS as error:
            raise TravelError(f"the new {rest[0]!r} of {name} does not pickle ({error})") from None
        patches.append((method, name, rest))
    return patches


def _changes(monkeypatch: pytest.MonkeyPatch) -> Iterator[tuple[str, object, tuple[Any, ...]]]:
    for target, name, _ in monkeypatch._setattr:
        if hasattr(target, name):
            yield "setattr", target, (name, getattr(target, name))
        else:
            yield "delattr", target, (name,)
    for mapping, key, _ in monkeypatch._setitem:
        if key in mapping:
            yield "setitem", mapping, (key, mapping[key])
        else:
            yield "delitem", mapping, (key,)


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
