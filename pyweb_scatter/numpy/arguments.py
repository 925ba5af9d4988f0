"""Arguments that many of NumPy's functions share: axes, dtypes, `out` and `fill_value`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import NDArray

from .. import primitives
from ..array import DeviceArray
from ..dtypes import DType, Shape

Axes: TypeAlias = int | tuple[int, ...] | None

BOOL = np.dtype(np.bool_)
FLOAT64 = np.dtype(np.float64)
INTP = np.dtype(np.intp)
PYTHON_SCALARS = (int, float, complex)
"""These take the dtype of the array that they meet."""
_ONE_ZERO = bytes(16)


def axes_of(axis: Axes, ndim: int) -> Shape:
    """The axes that a reduction goes along, in order."""
    if axis is None:
        return tuple(range(ndim))
    if isinstance(axis, tuple):
        return tuple(sorted(normalize_axis_tuple(axis, ndim)))
    return () if not ndim and axis in (0, -1) else (normalize_axis_index(axis, ndim),)


def along(a: Any, axis: int | None) -> tuple[DeviceArray, int]:
    """The array and the axis to work along. With no axis, the array is flattened."""
    x = primitives.asarray(a)
    if axis is None or not x.ndim:
        x = flattened(x)
    return x, 0 if axis is None else normalize_axis_index(axis, x.ndim)


def flattened(a: Any) -> DeviceArray:
    """In one dimension, to be read. Unlike `ravel` it makes no view, for which `x[mask]` waits."""
    x = primitives.asarray(a)
    return x if x.ndim == 1 else primitives.reshape(x, (x.size,))


def operand(value: Any) -> Any:
    """`value` on the GPU, unless it is a Python scalar, whose dtype is still open."""
    return value if type(value) in PYTHON_SCALARS else primitives.asarray(value)


def is_on_gpu(value: Any) -> bool:
    return isinstance(value, DeviceArray) or primitives.holds_arrays(value)


def where_it_is(value: Any) -> Any:
    """`value` as an array, left on the host if it is there, so that checks of it raise at once."""
    return primitives.asarray(value) if is_on_gpu(value) else np.asarray(value)


def common_dtype(*operands: Any) -> DType:
    """`result_type` of what `operand` gives."""
    return np.result_type(*[getattr(x, "dtype", x) for x in operands])


def stand_in(x: DeviceArray) -> NDArray[Any]:
    """A host array of that shape and dtype, with no memory, to put questions to NumPy."""
    return np.ndarray(x.shape, x.dtype, _ONE_ZERO, 0, (0,) * x.ndim)


def on_host(value: Any, what: str) -> Any:
    """An argument that decides a shape. If only the GPU has it, this waits for it."""
    if primitives.holds_arrays(value):
        return type(value)(on_host(item, what) for item in value)
    if isinstance(value, DeviceArray):
        if (known := primitives.kept_values(value)) is None:
            known = primitives.read(value, what, "pass Python numbers for its sizes")
        return known[()]
    return value


def padded(x: DeviceArray, count: int | DeviceArray, fill_value: Any) -> DeviceArray:
    """`x`, with `fill_value` or 0 past its first `count` rows. An int `count` is all of them."""
    if isinstance(count, int):
        return x
    fill = primitives.asarray(0 if fill_value is None else fill_value, x.dtype)
    return primitives.where(primitives.iota(x.shape, 0) < count, x, fill)


@contextmanager
def destination(array: Any, name: str) -> Iterator[DeviceArray]:
    """An array on the GPU to change. If `array` is NumPy's, the change is read back into it."""
    if not isinstance(array, DeviceArray | np.ndarray):
        raise TypeError(f"{name} is a {type(array).__name__}; expected an array")
    on_gpu = primitives.asarray(array)
    yield on_gpu
    if on_gpu is not array:
        instead = f"pass `asarray({name})` instead"
        array[...] = primitives.read(on_gpu, "changing a NumPy array", instead)


def deliver(result: DeviceArray, out: Any) -> Any:
    """What a function returns: its result, a scalar if 0-d, or else its `out`, set to it."""
    if out is None:
        return result if result.ndim else primitives.snapshot(result)
    with destination(out[0] if isinstance(out, tuple) else out, "out") as target:
        if not primitives.have_one_shape(target, result):
            raise ValueError(f"out has shape {target.shape}; expected {result.shape}")
        primitives.assign(target, result)
    return out[0] if isinstance(out, tuple) else out


def truth(a: Any) -> DeviceArray:
    """Where `a` is not zero."""
    x = primitives.asarray(a)
    return x if x.dtype.kind == "b" else primitives.elementwise(np.not_equal, x, 0)


def parts_of(z: DeviceArray) -> tuple[DeviceArray, DeviceArray]:
    """The real and imaginary parts, to be read. As in `flattened`, `z[mask]` does not wait."""
    return primitives.by_rows(lambda x: x.real, z), primitives.by_rows(lambda x: x.imag, z)


def mask_for(x: DeviceArray, where: Any) -> DeviceArray:
    """A reduction's `where`, in the shape of `x`."""
    mask = primitives.asarray(where)
    return mask if primitives.have_one_shape(mask, x) else primitives.broadcast_to(mask, x.shape)


def laid_out(x: DeviceArray, order: Any, device: Any = None) -> DeviceArray:
    """`x`, or a copy if it has to be in Fortran's order. Any other `order` is as good as C's."""
    if order in (None, "C", "K") and device is None:
        return x
    check_layout(order, device)
    if order not in ("F", "f") or x.flags.f_contiguous:
        return x
    return primitives.transpose(primitives.copy(x.T), range(x.ndim)[::-1])


def check_layout(order: Any, device: Any = None) -> None:
    """NumPy raises if they are not valid."""
    if order not in (None, "C", "K") or device is not None:
        np.asarray(0, order=order, device=device)
