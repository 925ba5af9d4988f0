"""Making and converting arrays."""

import operator
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import primitives
from ..array import DeviceArray
from ..dtypes import supported
from ..inputs import to_shape
from .arguments import check_layout, truth
from .borrowing import borrow


def asarray(
    a: Any, dtype: Any = None, order: Any = None, *, device: Any = None, copy: bool | None = None
) -> DeviceArray:
    """`a` on the GPU. A DeviceArray of that dtype is returned as it is, unless `copy`."""
    check_layout(order, device)
    is_ours = isinstance(a, DeviceArray)
    result = astype(a, dtype, copy=False) if is_ours and dtype else primitives.asarray(a, dtype)
    if copy is False and result is not a:
        raise ValueError("copy is False, but this conversion makes a copy")
    return primitives.copy(result) if copy and result is a else result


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
    ndmin: int = 0,
) -> DeviceArray:
    """A copy of `object` on the GPU, with at least `ndmin` dimensions."""
    result = asarray(object, dtype, order, copy=copy)
    missing = ndmin - result.ndim
    return primitives.reshape(result, (1,) * missing + result.shape) if missing > 0 else result


def ascontiguousarray(a: Any, dtype: Any = None) -> DeviceArray:
    x = array(a, dtype, copy=None, ndmin=1)
    return x if x.flags.c_contiguous else primitives.copy(x)


def asfortranarray(a: Any, dtype: Any = None) -> Any:
    x = array(a, dtype, copy=None, ndmin=1)
    return x if x.flags.f_contiguous else primitives.copy(x.T).T


def from_dlpack(x: Any, /, *, device: Any = None, copy: bool | None = None) -> DeviceArray:
    return asarray(x if isinstance(x, DeviceArray) else np.from_dlpack(x), device=device, copy=copy)


def copy(a: Any, order: Any = "K") -> DeviceArray:
    return array(a, order=order)


def astype(x: Any, dtype: Any, /, *, copy: bool = True, device: Any = None) -> DeviceArray:
    check_layout(None, device)
    given, wanted = primitives.asarray(x), supported(np.dtype(dtype), "dtype")
    if given.dtype == wanted and not copy:
        return given
    if given.dtype.kind == "c" and wanted.kind == "b":
        return truth(given)
    if given.dtype.kind == "c" and wanted.kind != "c":
        message = "Casting complex values to real discards the imaginary part"
        warnings.warn(message, np.exceptions.ComplexWarning, stacklevel=4)
    return primitives.cast(given, wanted)


def full(
    shape: Any, fill_value: Any, dtype: Any = None, order: Any = "C", *, device: Any = None
) -> DeviceArray:
    """`fill_value` may be an array that broadcasts to `shape`."""
    check_layout(order, device)
    if isinstance(fill_value, float):  # NumPy casts it as an array, so even NaN gives an integer.
        fill_value = np.asarray(fill_value)
    wanted = None if dtype is None else supported(np.dtype(dtype), "dtype")
    return primitives.full(to_shape(shape), fill_value, wanted)


def zeros(shape: Any, dtype: Any = None, order: Any = "C", *, device: Any = None) -> DeviceArray:
    return full(shape, 0, np.dtype(dtype), order, device=device)


def ones(shape: Any, dtype: Any = None, order: Any = "C", *, device: Any = None) -> DeviceArray:
    return full(shape, 1, np.dtype(dtype), order, device=device)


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
    is_on_gpu = isinstance(a, DeviceArray) or primitives.holds_arrays(a)
    model = primitives.asarray(a) if is_on_gpu else np.asarray(a)
    shape, dtype = model.shape if shape is None else shape, model.dtype if dtype is None else dtype
    return full(shape, fill_value, dtype, order, device=device)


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
    check_layout(order, device)
    return astype(diagonal_numbers(N, M) == operator.index(k), dtype)


def identity(n: int, dtype: Any = None) -> DeviceArray:
    return eye(n, dtype=dtype)


def tri(N: int, M: int | None = None, k: int = 0, dtype: Any = float) -> DeviceArray:
    return astype(diagonal_numbers(N, M) <= k, dtype)


class _EitherArray(type):
    def __instancecheck__(cls, value: object) -> bool:
        if cls is ndarray:
            return isinstance(value, DeviceArray | np.ndarray)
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
