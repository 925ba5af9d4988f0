"""NumPy's ufuncs as objects that compute on the GPU."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from .. import primitives
from ..array import DeviceArray
from . import ufunc_methods
from .arguments import PYTHON_SCALARS, check_layout, destination, operand
from .borrowing import PLAIN, is_foreign, or_borrowed

_TWO_OUTPUTS: dict[np.ufunc, tuple[Any, Any]] = {
    np.divmod: (np.floor_divide, np.remainder),
    np.frexp: ("frexp_mantissa", "frexp_exponent"),
    np.modf: ("modf_fraction", np.trunc),
}


class Ufunc:
    """One of NumPy's ufuncs, on the GPU. Attributes not defined here are NumPy's own."""

    def __init__(self, ufunc: np.ufunc) -> None:
        def method(name: str, ours: Callable[..., Any]) -> Callable[..., Any]:
            title = f"{ufunc.__name__}.{name}".removesuffix(".__call__")
            return or_borrowed(title, partial(ours, ufunc), getattr(ufunc, name))

        self.__wrapped__, self.__doc__ = ufunc, ufunc.__doc__
        self._call = method("__call__", call)
        self.outer = method("outer", _outer)
        self.reduce = method("reduce", ufunc_methods.reduce)
        self.accumulate = method("accumulate", ufunc_methods.accumulate)
        self.reduceat = method("reduceat", ufunc_methods.reduceat)
        self.at = method("at", ufunc_methods.at)

    __class__ = np.ufunc  # type: ignore[assignment]
    """So that `isinstance` takes it for one."""

    def __call__(self, *args: Any, **options: Any) -> Any:
        return self._call(*args, **options)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "__wrapped__"), name)

    def __reduce__(self) -> tuple[Any, ...]:
        return wrap, (self.__wrapped__,)

    def __repr__(self) -> str:
        return f"<ufunc {self.__name__!r} on the GPU>"


@cache
def wrap(ufunc: np.ufunc) -> Ufunc:
    return Ufunc(ufunc)


def call(ufunc: np.ufunc, *args: Any, **options: Any) -> Any:
    if not PLAIN.issuperset(map(type, args)) and any(map(is_foreign, args)):
        raise NotImplementedError
    _check_is_numpys(ufunc)
    if not options and len(args) == ufunc.nin and ufunc.nout == 1:
        return primitives.elementwise(ufunc, *args)
    inputs, outputs = args[: ufunc.nin], args[ufunc.nin :]
    if outputs:
        return _call_with_options(ufunc, inputs, out=outputs, **options)
    return _call_with_options(ufunc, inputs, **options)


def _check_is_numpys(ufunc: np.ufunc) -> None:
    """SciPy's ufuncs come here too, and some have the same names as NumPy's."""
    if ufunc.signature or vars(np).get(ufunc.__name__) is not ufunc:
        raise NotImplementedError


def _call_with_options(
    ufunc: np.ufunc,
    inputs: tuple[Any, ...],
    *,
    out: Any = None,
    where: Any = True,
    dtype: Any = None,
    casting: Any = "same_kind",
    order: Any = "K",
    subok: bool = True,
) -> Any:
    check_layout(order)
    outs = out if isinstance(out, tuple) else (None,) * ufunc.nout if out is None else (out,)
    if not all(x is None or isinstance(x, DeviceArray | np.ndarray) for x in outs):
        raise TypeError("return arrays must be of ArrayType")
    mask = None if where is True else primitives.asarray(where)
    if mask is not None and mask.dtype.kind != "b":
        raise TypeError(f"where has dtype {mask.dtype}; expected bool")

    inputs = tuple(map(operand, inputs))
    kinds = [type(x) if type(x) in PYTHON_SCALARS else x.dtype for x in inputs]
    kinds += [None if x is None else x.dtype for x in outs]
    asked = {} if dtype is None else {"signature": (None,) * ufunc.nin + (dtype,) * ufunc.nout}
    loop = ufunc.resolve_dtypes(tuple(kinds), casting=casting, **asked)  # type: ignore[arg-type]
    if asked or ufunc.nout == 2:
        inputs = tuple(map(primitives.asarray, inputs, loop))

    results = [primitives.elementwise(step, *inputs) for step in _TWO_OUTPUTS.get(ufunc, (ufunc,))]
    for k, array in enumerate(outs):
        if array is not None:
            with destination(array, "out") as target:
                primitives.assign(target, results[k], mask)
            results[k] = array
    return results[0] if ufunc.nout == 1 else tuple(results)


def _outer(ufunc: np.ufunc, a: Any, b: Any, /, **options: Any) -> Any:
    a, b = primitives.asarray(a), primitives.asarray(b)
    if ufunc.nin != 2:
        raise ValueError("outer product only supported for binary functions")
    return call(ufunc, primitives.reshape(a, a.shape + (1,) * b.ndim), b, **options)
