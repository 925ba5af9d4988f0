"""Draws that NumPy makes, and whose arrays are uploaded."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from ... import primitives
from ..borrowing import borrow

_NUMBERS = frozenset({int, float, bool, type, type(None)})


def from_numpy(method: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Calls a method of one of NumPy's own generators."""
    if not kwargs and _NUMBERS.issuperset(map(type, args)):  # Loops draw one number at a time.
        result = method(*args)
        return primitives.upload_and_keep(result) if type(result) is np.ndarray else result
    return borrow(f"random.{method.__name__}", method, args, kwargs)


def borrow_other_methods(ours: type) -> None:
    """Gives a subclass of one of NumPy's generators each draw that it does not define itself.

    Its `_host()` must give a plain generator on the same stream, since NumPy's methods call one
    another and expect their own arrays.
    """

    def borrowed(name: str) -> Callable[..., Any]:
        @wraps(getattr(ours, name))
        def method(self: Any, *args: Any, **kwargs: Any) -> Any:
            return from_numpy(getattr(self._host(), name), *args, **kwargs)

        return method

    for name in dir(ours):
        if not name.startswith("_") and name not in vars(ours):
            setattr(ours, name, borrowed(name))
