"""Questions about arrays that need none of their values."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .. import primitives
from ..array import DeviceArray
from .arguments import stand_in

_FLAGS = ("C_CONTIGUOUS", "F_CONTIGUOUS", "OWNDATA", "WRITEABLE", "ALIGNED", "WRITEBACKIFCOPY")
_FLAG_OF = dict(zip("CFOWAX", _FLAGS, strict=True))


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
    return primitives.is_scalar(element) or np.isscalar(element)


def _about_overlap(function: Callable[..., bool]) -> Callable[..., bool]:
    def overlap(a: Any, b: Any, /, *args: Any, **options: Any) -> bool:
        if isinstance(a, DeviceArray) and isinstance(b, DeviceArray):
            found = primitives.footprints(a, b)
            return found is not None and function(*found, *args, **options)
        is_mixed = isinstance(a, DeviceArray) or isinstance(b, DeviceArray)
        return not is_mixed and function(a, b, *args, **options)

    return overlap


shares_memory, may_share_memory = map(_about_overlap, (np.shares_memory, np.may_share_memory))


class Flags:
    """`array.flags`."""

    __slots__ = ("_array",)

    def __init__(self, array: DeviceArray) -> None:
        self._array = array

    def __getitem__(self, key: str) -> Any:
        return getattr(self, _FLAG_OF.get(key, key).lower())

    def __setitem__(self, key: str, value: bool) -> None:
        setattr(self, _FLAG_OF.get(key, key).lower(), value)

    def __repr__(self) -> str:
        return "".join(f"  {key} : {self[key]}\n" for key in _FLAGS)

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
    owndata = property(lambda self: self._array.base is None)
    writeable = property(
        lambda self: self._array.writeable,
        lambda self, value: primitives.set_writeable(self._array, bool(value)),
    )
    aligned, writebackifcopy = True, False
