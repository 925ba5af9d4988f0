"""A short cut for loops: a call like an earlier one goes straight to that one's plan.

Checking arguments and describing a call takes Python twice as long as queueing it. Both depend
only on what `_signature` gathers, so they need doing only once.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec

from .array import DeviceArray
from .planner.call import Call
from .runtime import launch, rehearsal, session
from .runtime.running import about_to_change
from .runtime.values import Storage, in_buffer

_P = ParamSpec("_P")

_MOST_SIGNATURES = 256


@dataclass(slots=True)
class _Precedent:
    call: Call
    inputs: list[int]
    """Each is the position of an array among those in the arguments."""
    output: int | None
    words: Sequence[int]


def repeatable(operator: Callable[_P, DeviceArray]) -> Callable[_P, DeviceArray]:
    """For a function that returns a new array, or else its argument `out`."""
    precedents: dict[Hashable, _Precedent] = {}

    @wraps(operator)
    def run(*args: _P.args, **kwargs: _P.kwargs) -> DeviceArray:
        storages: list[Storage] = []
        signature = _signature(args, kwargs, storages)
        if precedent := precedents.get(signature):
            return _repeat(precedent, storages, kwargs.get("out"))
        launches = launch.count
        result = operator(*args, **kwargs)
        if signature and launch.count == launches + 1 and (precedent := _latest(storages, result)):
            if len(precedents) >= _MOST_SIGNATURES:
                precedents.clear()
            precedents[signature] = precedent
        return result

    return run


def _signature(args: tuple[Any, ...], kwargs: dict[str, Any], storages: list[Storage]) -> Hashable:
    """None unless every argument is a plain option or a whole stored array. Fills `storages`."""
    if rehearsal.active:
        return None
    home = session.active
    parts: list[Any] = [*kwargs]
    for value in (*args, *kwargs.values()):
        kind = type(value)
        if kind is DeviceArray:
            x = value._operand
            if x is None or value._role == "read-only":
                return None
            storage = x.storage
            is_whole = x.form is storage.form or x.is_whole
            if not (is_whole and storage.handle and storage.session is home) or storage.borrowed:
                return None
            if storage in storages:
                parts.append(storages.index(storage))
            parts.append(x.form)
            storages.append(storage)
        elif kind is str or value is None:
            parts.append(value)
        elif kind is int or kind is bool:
            parts.append((kind, value))  # True equals 1, but has another dtype.
        else:
            return None
    return tuple(parts)


def _latest(storages: list[Storage], result: DeviceArray) -> _Precedent | None:
    """The launch just made, if it took only the arguments' buffers and gave the result."""
    call, inputs, outputs, words = launch.latest
    handles, made = [storage.handle for storage in storages], result._live().storage.handle
    if not (set(inputs) <= set(handles) and made in outputs):
        return None
    output = None if call.writing == "new" else handles.index(made)
    return _Precedent(call, [handles.index(handle) for handle in inputs], output, words)


def _repeat(precedent: _Precedent, storages: list[Storage], out: Any) -> DeviceArray:
    call, home = precedent.call, session.active
    assert home
    inputs = [storages[k].handle for k in precedent.inputs]
    if precedent.output is None:
        (handle,) = home.queue(call, (0,), inputs, precedent.words)
        return DeviceArray(in_buffer(home, call.results[0], handle))
    target = storages[precedent.output]
    about_to_change(target)
    home.queue(call, (target.handle,), inputs, precedent.words)
    result: DeviceArray = out
    return result
