"""NumPy's ufuncs as objects that compute on the GPU."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from .. import primitives
from ..array import DeviceArray
from ..primitives import DIRECT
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
        is_simple = _is_numpys(ufunc) and ufunc.nout == 1
        self._short_arity = ufunc.nin if is_simple else None
        is_binary = ufunc.nin == 2 and ufunc is not np.power
        self._short_way: Callable[..., Any] = (
            primitives.binary if is_binary else primitives.elementwise
        )
        self.outer = method("outer", _outer)
        self.reduce = method("reduce", ufunc_methods.reduce)
        self.accumulate = method("accumulate", ufunc_methods.accumulate)
        self.reduceat = method("reduceat", ufunc_methods.reduceat)
        self.at = method("at", ufunc_methods.at)

    __class__ = np.ufunc  # type: ignore[assignment]
    """So that `isinstance` takes it for one."""

    def __call__(self, *args: Any, **options: Any) -> Any:
        if not options and len(args) == self._short_arity and DIRECT.issuperset(map(type, args)):
            try:
                return self._short_way(self.__wrapped__, *args)
            except (NotImplementedError, TypeError):
                pass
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
    if not _is_numpys(ufunc):
        raise NotImplementedError
    inputs, outputs = args[: ufunc.nin], args[ufunc.nin :]
    if outputs:
        if "out" in options:
            raise TypeError("cannot specify 'out' as both a positional and keyword argument")
        options["out"] = outputs[0] if len(outputs) == 1 else outputs
    if len(inputs) == ufunc.nin and ufunc.nout == 1:
        if not options:
            return primitives.elementwise(ufunc, *inputs)
        if len(options) == 1 and type(out := options.get("out")) is DeviceArray:
            result = primitives.elementwise(ufunc, *inputs)
            if result.dtype == out.dtype and result.ndim <= out.ndim:
                primitives.assign(out, result)
                return out
    return _call_with_options(ufunc, inputs, **options)


def _is_numpys(ufunc: np.ufunc) -> bool:
    """SciPy's ufuncs come here too, and some have the same names as NumPy's."""
    return not ufunc.signature and vars(np).get(ufunc.__name__) is ufunc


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
                if results[k].ndim > target.ndim:
                    raise ValueError(f"out has shape {target.shape}; expected {results[k].shape}")
                primitives.assign(target, results[k], mask)
            results[k] = array
    return results[0] if ufunc.nout == 1 else tuple(results)


def _outer(ufunc: np.ufunc, a: Any, b: Any, /, **options: Any) -> Any:
    a, b = primitives.asarray(a), primitives.asarray(b)
    if ufunc.nin != 2:
        raise ValueError("outer product only supported for binary functions")
    return call(ufunc, primitives.reshape(a, a.shape + (1,) * b.ndim), b, **options)
