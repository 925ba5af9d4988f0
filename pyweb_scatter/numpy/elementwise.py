"""The ufuncs, `where` and `clip`."""

from typing import Any

import numpy as np

from ..array import DeviceArray
from ..array.base import operand_of
from ..array.keys import parse, rows_of
from ..array.operators import argument_of, run_ufunc
from ..dtypes import DType, check_reduction
from ..planner.elementwise import OPERATIONS
from ..runtime import arithmetic
from ..runtime.arithmetic import apply, cast, loop_for
from ..runtime.running import assign
from ..runtime.values import Operand, scalar
from .destinations import deliver, destination

_REDUCTIONS = {
    "add": "add",
    "subtract": "add",
    "multiply": "mul",
    "minimum": "min",
    "maximum": "max",
}


class Ufunc:
    """One of NumPy's ufuncs, on the GPU. Attributes not defined here are NumPy's own."""

    def __init__(self, ufunc: np.ufunc) -> None:
        self._ufunc = ufunc

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_ufunc"), name)

    def __repr__(self) -> str:
        return f"<ufunc {self.__name__!r} on the GPU>"

    def __call__(
        self, *arguments: Any, out: Any = None, where: Any = True, **unsupported: Any
    ) -> Any:
        ufunc = self._ufunc
        if unsupported:
            raise TypeError(
                f"{ufunc.__name__} got {', '.join(unsupported)}, which is not on the GPU"
            )
        if len(arguments) != ufunc.nin:
            if len(arguments) != ufunc.nargs or out is not None:
                raise TypeError(
                    f"{ufunc.__name__} got {len(arguments)} inputs; expected {ufunc.nin}"
                )
            arguments, out = arguments[:-1], arguments[-1]
        result = run_ufunc(ufunc, *map(argument_of, arguments, ("x1", "x2")))
        return deliver(result, out, ufunc.__name__, _mask(where, out))

    def at(self, a: Any, indices: Any, b: Any = None, /) -> None:
        """`a[indices] = ufunc(a[indices], b)`, with each repeat of an index counted.

        It is there for add, subtract, multiply, minimum and maximum.
        """
        ufunc = self._ufunc
        if ufunc.__name__ not in _REDUCTIONS:
            raise TypeError(f"{ufunc.__name__}.at is not on the GPU; {', '.join(_REDUCTIONS)} are")
        if b is None:
            raise ValueError(f"{ufunc.__name__}.at needs a second operand")
        if not isinstance(a, DeviceArray):
            with destination(a, "a") as target:
                return self.at(target, indices, b)
        x, reduction = a._writable("a"), _REDUCTIONS[ufunc.__name__]
        check_reduction(reduction, a.dtype)
        updates, selection = _updates(ufunc, b, a.dtype), rows_of(x, indices)
        if not selection:
            key = parse(x, indices)
            if not key.picks:
                return assign(key.plain, apply(ufunc, key.plain, updates))
            selection = key.selection()
        selection.scatter(
            apply(np.negative, updates) if ufunc is np.subtract else updates, reduction
        )


def _updates(ufunc: np.ufunc, b: Any, dtype: DType) -> Operand:
    """The second operand of `ufunc.at`, in the dtype of the first."""
    if type(b) is int and dtype.kind == "f":
        return scalar(b, dtype)
    updates = operand_of(b, "b")
    given = updates.form.dtype
    if given == dtype and dtype.kind != "b":
        return updates
    loop_for(ufunc, scalar(0, dtype), updates)  # NumPy may have no such loop.
    picks = ufunc in (np.minimum, np.maximum)
    # NumPy would round after every step, in the order of the updates.
    rounds = dtype.kind in "iu" and given.kind == "f" and not picks
    if (rounds and not (type(b) is float and b.is_integer())) or given.kind == "c" != dtype.kind:
        raise TypeError(f"b has dtype {given}; expected one that casts to {dtype}, the dtype of a")
    if picks and dtype.kind in "iub" and not np.can_cast(given, dtype):
        # An update that loses must not wrap round and win.
        limits = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        bound = {"max": limits[1]} if ufunc is np.minimum else {"min": limits[0]}
        updates = DeviceArray(updates).clip(**bound)._usable()
    return cast(updates, dtype)


def _mask(where: Any, out: Any) -> Operand | None:
    if where is True:
        return None
    if out is None:
        raise TypeError("where is given without out; expected both, or the function `where`")
    mask = operand_of(where, "where")
    if mask.form.dtype.kind != "b":
        raise TypeError(f"where has dtype {mask.form.dtype}; expected bool")
    return mask


def where(condition: Any, x: Any = None, y: Any = None, /) -> Any:
    """`x` where `condition` is true, and else `y`. With neither, it is `nonzero`."""
    if x is None and y is None:
        return DeviceArray._of(condition, "condition").nonzero()
    if x is None or y is None:
        raise ValueError("either both or neither of x and y should be given")
    choices = argument_of(x, "x"), argument_of(y, "y")
    dtype = np.result_type(*(c.form.dtype if isinstance(c, Operand) else c for c in choices))
    chosen, other = (c if isinstance(c, Operand) else _choice(c, dtype) for c in choices)
    return DeviceArray(
        arithmetic.where(operand_of(condition, "condition"), chosen, other, dtype), "array"
    )


def _choice(value: complex, dtype: DType) -> Operand:
    try:
        return scalar(value, dtype)
    except OverflowError:  # Some versions of NumPy let it wrap.
        return scalar(np.where(True, value, np.zeros((), dtype)), dtype)


def clip(
    a: Any,
    a_min: Any = None,
    a_max: Any = None,
    out: Any = None,
    *,
    min: Any = None,
    max: Any = None,
) -> Any:
    """`minimum(maximum(a, a_min), a_max)`. Either bound may be None."""
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    return deliver(DeviceArray._of(a, "a").clip(low, high)._usable(), out, "clip")


def divmod(x1: Any, x2: Any, /) -> tuple[DeviceArray, DeviceArray]:
    return _UFUNCS["floor_divide"](x1, x2), _UFUNCS["remainder"](x1, x2)


_UFUNCS = {name: Ufunc(getattr(np, name)) for name in OPERATIONS if hasattr(np, name)}
# NumPy's other names for them, such as `abs` and `mod`.
_UFUNCS |= {
    name: _UFUNCS[ufunc.__name__]
    for name, ufunc in vars(np).items()
    if isinstance(ufunc, np.ufunc) and ufunc.__name__ in OPERATIONS
}
globals().update(_UFUNCS)
__all__ = ["clip", "divmod", "where", *_UFUNCS]
