"""How real NumPy treats a DeviceArray: its functions read it back, and its operators give way."""

import dis
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from ..runtime.running import assign
from .base import operand_of
from .display import Display

_NEED_NO_VALUES = {np.shape, np.ndim, np.size, np.result_type, np.iscomplexobj, np.isrealobj}
_CHANGE_THEIR_FIRST = {np.copyto, np.put, np.place, np.putmask, np.put_along_axis, np.fill_diagonal}

_BINARY_OP = dis.opmap["BINARY_OP"]
_IN_PLACE_OPERATORS = range(13, 26)
"""The arguments of that instruction for `+=` and its kin, as `dis` lists them."""


class Interop(Display):
    __slots__ = ()

    @property
    def __array_priority__(self) -> float:
        """NumPy leaves an operator to the side with the higher priority; an ndarray has 0.

        `host += y` must change `host`, which others may refer to, and so must stay with NumPy.
        NumPy does not say which operator it is asking for, but the caller's instruction does.
        """
        caller = sys._getframe().f_back
        if caller:
            instruction, argument = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
            if instruction == _BINARY_OP and argument in _IN_PLACE_OPERATORS:
                return -1  # Still above NumPy's scalars, which cannot change.
        return 100

    def __array_function__(
        self, function: Callable[..., Any], _: object, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        """Runs the function on host copies. One that it changes is written back.

        Without this, `numpy.sum(y)` would call `y.sum()`, and give a DeviceArray.
        """
        changed = args[0] if args and function in _CHANGE_THEIR_FIRST else kwargs.get("out")
        target = changed._writable() if isinstance(changed, Interop) else None
        copy = np.asarray(changed) if target else None

        def on_host(value: Any) -> Any:
            if not isinstance(value, Interop):
                return type(value)(map(on_host, value)) if type(value) in (list, tuple) else value
            if value is changed:
                return copy
            return value._stand_in() if function in _NEED_NO_VALUES else np.asarray(value)

        options = {name: on_host(value) for name, value in kwargs.items()}
        result = np.empty(0).__array_function__(function, (np.ndarray,), on_host(args), options)
        if not target:
            return result
        assign(target, operand_of(copy, "the result"))
        return changed if result is copy else result
