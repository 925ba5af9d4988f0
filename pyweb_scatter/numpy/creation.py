"""Making and converting arrays."""

import operator
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import primitives
from ..array import DeviceArray
from ..inputs import to_array, to_data, to_shape
from .arguments import PYTHON_SCALARS, check_layout, laid_out, where_it_is
from .borrowing import borrow


def asarray(
    a: Any, dtype: Any = None, order: Any = None, *, device: Any = None, copy: bool | None = None
) -> DeviceArray:
    """`a` on the GPU. A DeviceArray of that dtype is returned as it is, unless `copy`."""
    if type(a) in (list, tuple) and not primitives.holds_arrays(a):  # Often a call's parameters.
        x = primitives.upload_and_keep(to_data(to_array(a, dtype, "x"), "x"))
    else:
        x = primitives.asarray(a, dtype)
    result = laid_out(primitives.copy(x) if copy and x is a else x, order, device)
    if copy is False and result is not a:
        raise ValueError("copy is False, but this conversion makes a copy")
    return result[...] if primitives.is_scalar(result) else result


def asanyarray(a: Any, *args: Any, **options: Any) -> DeviceArray:
    if isinstance(a, np.ndarray) and type(a) is not np.ndarray:
        raise NotImplementedError
    return asarray(a, *args, **options)


def array(
    object: Any,
    dtype: Any = None,
    *,
    copy: bool | None = True,
    order: Any = "K",
    subok: bool = False,
    ndmin: int = 0,
) -> DeviceArray:
    """A copy of `object` on the GPU, with at least `ndmin` dimensions."""
    result = (asanyarray if subok else asarray)(object, dtype, order, copy=copy)
    missing = operator.index(ndmin) - result.ndim
    return primitives.reshape(result, (1,) * missing + result.shape) if missing > 0 else result


def ascontiguousarray(a: Any, dtype: Any = None) -> DeviceArray:
    x = array(a, dtype, copy=None, ndmin=1)
    return x if x.flags.c_contiguous else primitives.copy(x)


def asfortranarray(a: Any, dtype: Any = None) -> Any:
    return array(a, dtype, copy=None, order="F", ndmin=1)


def from_dlpack(x: Any, /, *, device: Any = None, copy: bool | None = None) -> DeviceArray:
    return asarray(x if isinstance(x, DeviceArray) else np.from_dlpack(x), device=device, copy=copy)


def copy(a: Any, order: Any = "K", subok: bool = False) -> DeviceArray:
    return array(a, order=order, subok=subok)


def astype(x: Any, dtype: Any, /, *, copy: bool = True, device: Any = None) -> Any:
    check_layout(None, device)
    given, wanted = primitives.asarray(x), np.dtype(dtype)
    if not wanted.isnative:  # The GPU has one byte order, and this is for a file that has another.
        primitives.warn_fallback("astype")
        return primitives.read(given, "astype").astype(wanted)
    return given if not copy and given.dtype == wanted else primitives.cast(given, wanted)


def full(
    shape: Any, fill_value: Any, dtype: Any = None, order: Any = "C", *, device: Any = None
) -> DeviceArray:
    """`fill_value` may be an array that broadcasts to `shape`."""
    if isinstance(fill_value, float):  # NumPy casts it as an array, so even NaN gives an integer.
        fill_value = np.asarray(fill_value)
    return laid_out(primitives.full(shape, fill_value, dtype), order, device)


def zeros(shape: Any, dtype: Any = None, order: Any = "C", *, device: Any = None) -> DeviceArray:
    return laid_out(primitives.full(shape, 0, np.dtype(dtype)), order, device)


def ones(shape: Any, dtype: Any = None, order: Any = "C", *, device: Any = None) -> DeviceArray:
    return laid_out(primitives.full(shape, 1, np.dtype(dtype)), order, device)


def full_like(
    a: Any,
    fill_value: Any,
    dtype: Any = None,
    order: Any = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: Any = None,
) -> DeviceArray:
    model = where_it_is(a)
    dtype = model.dtype if dtype is None else dtype

    def filled(like: Any) -> DeviceArray:
        return full(like.shape if shape is None else shape, fill_value, dtype, order, device=device)

    is_plain = shape is None and type(fill_value) in PYTHON_SCALARS
    return primitives.by_rows(filled, model) if is_plain else filled(model)


def zeros_like(a: Any, dtype: Any = None, *args: Any, **options: Any) -> DeviceArray:
    return full_like(a, 0, dtype, *args, **options)


def ones_like(a: Any, dtype: Any = None, *args: Any, **options: Any) -> DeviceArray:
    return full_like(a, 1, dtype, *args, **options)


empty, empty_like = zeros, zeros_like


def diagonal_numbers(rows: int, columns: int | None = None) -> DeviceArray:
    """For each element of a matrix, the `k` of the diagonal that it is on."""
    shape = to_shape((rows, rows if columns is None else columns))
    return primitives.iota(shape, 1) - primitives.iota(shape, 0)


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: Any = float,
    order: Any = "C",
    *,
    device: Any = None,
) -> DeviceArray:
    return laid_out(astype(diagonal_numbers(N, M) == operator.index(k), dtype), order, device)


def identity(n: int, dtype: Any = None) -> DeviceArray:
    return eye(n, dtype=dtype)


def tri(N: int, M: int | None = None, k: int = 0, dtype: Any = float) -> DeviceArray:
    return primitives.cast(diagonal_numbers(N, M) <= k, np.dtype(dtype))


class _EitherArray(type):
    def __eq__(cls, kind: object) -> bool:
        return kind is cls or (cls is ndarray and (kind is DeviceArray or kind is np.ndarray))

    __hash__ = type.__hash__

    def __instancecheck__(cls, value: object) -> bool:
        if cls is ndarray:
            return isinstance(value, DeviceArray | np.ndarray) and not primitives.is_scalar(value)
        return super().__instancecheck__(value)

    def __subclasscheck__(cls, kind: type) -> bool:
        if cls is ndarray:
            return issubclass(kind, DeviceArray | np.ndarray)
        return super().__subclasscheck__(kind)


class ndarray(np.ndarray[Any, Any] if TYPE_CHECKING else np.ndarray, metaclass=_EitherArray):  # type: ignore[misc]
    """Arrays on the GPU and on the host are both its instances, and calling it is `empty`.

    Its subclasses are NumPy's, on the host.
    """

    def __new__(cls, shape: Any, dtype: Any = float, *args: Any, **options: Any) -> Any:
        if cls is not ndarray:
            return super().__new__(cls, shape, dtype, *args, **options)
        if args or options.keys() - {"order"} or np.dtype(dtype).kind not in "biufc":
            return borrow("ndarray", np.ndarray, (shape, dtype, *args), options)
        return empty(shape, dtype, **options)
