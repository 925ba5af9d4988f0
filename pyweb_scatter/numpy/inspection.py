"""Questions about arrays that need none of their values."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import primitives
from ..array import DeviceArray
from .arguments import stand_in


def _described(value: Any) -> Any:
    if primitives.holds_arrays(value):
        value = primitives.asarray(value)
    return stand_in(value) if isinstance(value, DeviceArray) else value


def _about_stand_ins(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args, **options: function(
        *map(_described, args), **{name: _described(x) for name, x in options.items()}
    )


def _about_dtypes(function: Callable[..., Any]) -> Callable[..., Any]:
    """These do not ask for a shape, which a selection by mask would have to wait for."""
    return lambda *args, **options: function(
        *(np.empty(0, x.dtype) if isinstance(x, DeviceArray) else _described(x) for x in args),
        **{name: _described(x) for name, x in options.items()},
    )


shape, size = _about_stand_ins(np.shape), _about_stand_ins(np.size)
result_type, can_cast = _about_dtypes(np.result_type), _about_dtypes(np.can_cast)
common_type = _about_dtypes(np.common_type)
iscomplexobj, isrealobj = _about_dtypes(np.iscomplexobj), _about_dtypes(np.isrealobj)


def ndim(a: Any) -> int:
    return a.ndim if isinstance(a, DeviceArray) else np.ndim(_described(a))


def isscalar(element: Any) -> bool:
    """A 0-d DeviceArray is one, since it stands in for NumPy's scalars."""
    return not element.ndim if isinstance(element, DeviceArray) else np.isscalar(element)


def may_share_memory(a: Any, b: Any, /, max_work: Any = None) -> bool:
    if isinstance(a, DeviceArray) and isinstance(b, DeviceArray):
        return bool(a.size and b.size) and primitives.shares_base(a, b)
    is_mixed = isinstance(a, DeviceArray) or isinstance(b, DeviceArray)
    return not is_mixed and np.may_share_memory(a, b)


def shares_memory(a: Any, b: Any, /, max_work: Any = None) -> bool:
    return may_share_memory(a, b)


class Flags:
    """`array.flags`, to be read."""

    __slots__ = ("_array",)

    def __init__(self, array: DeviceArray) -> None:
        self._array = array

    def __getitem__(self, key: str) -> Any:
        short = {"C": "c_contiguous", "F": "f_contiguous", "W": "writeable"}
        return getattr(self, short.get(key, key.lower()))

    def _is_packed(self, direction: int) -> bool:
        x, expected = self._array, self._array.itemsize
        for extent, stride in zip(x.shape[::direction], x.strides[::direction], strict=True):
            if extent != 1 and stride != expected:
                return not x.size
            expected *= extent
        return True

    c_contiguous = contiguous = property(lambda self: self._is_packed(-1))
    f_contiguous = property(lambda self: self._is_packed(1))
    fnc = property(lambda self: self.f_contiguous and not self.c_contiguous)
    forc = property(lambda self: self.f_contiguous or self.c_contiguous)
    writeable = property(lambda self: self._array.writeable)
    aligned = True
