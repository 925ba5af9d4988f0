"""What an array is: its attributes and memory, and how values get in and out."""

import operator
from collections.abc import Callable, Coroutine
from typing import Any, Literal, NoReturn, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .. import inputs
from ..dtypes import DType, Shape, supported
from ..runtime import reading, sharing, views
from ..runtime.arithmetic import as_it_is_now, cast
from ..runtime.joining import join
from ..runtime.launch import store
from ..runtime.operands import Holder, data_operand, from_host
from ..runtime.rehearsal import current
from ..runtime.running import assign, copy
from ..runtime.values import Operand, scalar

_T = TypeVar("_T")

Role: TypeAlias = Literal["result", "array", "read-only"]
"""A "result" of shape () stands for a NumPy scalar: `+=` makes a new one instead of changing it."""

_READ_INSTEAD = "read a DeviceArray y with `await y.numpy()`"


class Base(Holder):
    __slots__ = ("_role",)

    def __init__(self, operand: Operand, role: Role = "result") -> None:
        self._operand = operand
        self._form = operand.form
        self._role = role

    @classmethod
    def _of(cls, value: Any, name: str) -> Self:
        """`value` itself if it is an array on the GPU, or else its upload."""
        return value if isinstance(value, cls) else cls._holding(operand_of(value, name))

    @classmethod
    def _holding(cls, operand: Operand) -> Self:
        """An array for an operand that may still be on the host, or on no device yet."""
        storage = operand.storage
        if storage.op == "host":
            store(storage)
        storage.session = storage.session or current()
        return cls(operand, "array")

    def _view(self, operand: Operand) -> Self:
        return type(self)(operand, "read-only" if self._role == "read-only" else "array")

    def _writable(self, name: str = "the destination") -> Operand:
        if self._role == "read-only":
            raise ValueError(f"{name} is read-only, as a broadcast is; expected its copy()")
        return self._usable(name)

    def _stand_in(self) -> NDArray[Any]:
        """A host array of this shape and dtype, with no memory, to put questions to NumPy."""
        return np.broadcast_to(np.zeros((), self.dtype), self.shape)

    @property
    def shape(self) -> Shape:
        return self._form.shape

    @property
    def dtype(self) -> DType:
        return self._form.dtype

    @property
    def ndim(self) -> int:
        return len(self._form.shape)

    @property
    def size(self) -> int:
        return self._form.size

    @property
    def itemsize(self) -> int:
        return self._form.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self._form.nbytes

    def __len__(self) -> int:
        if not self._form.shape:
            raise TypeError("len() of a DeviceArray of shape ()")
        return self._form.shape[0]

    def copy(self) -> Self:
        """A copy, made on the GPU."""
        return type(self)(copy(self._usable()), "array")

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a DeviceArray cannot be pickled; pickle `await array.numpy()` instead")

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> Self:
        """The values as another dtype. Without `copy`, this array itself if it has that one."""
        wanted, x = supported(np.dtype(dtype), "dtype"), self._usable()
        if wanted == x.form.dtype and not copy:
            return self
        result = as_it_is_now(x) if wanted == x.form.dtype else convert(x, wanted, "the array")
        return type(self)(result, "result" if self._role == "result" else "array")

    def fill(self, value: Any) -> None:
        """Sets every element to the scalar `value`."""
        given = assigned_operand(value, self.dtype)
        if given.form.shape:
            raise ValueError(f"value has shape {given.form.shape}; expected a scalar")
        assign(self._writable(), given)

    def numpy(self) -> Coroutine[Any, Any, NDArray[Any]]:
        """Starts to read the array as it is now. `await` the result, a new NumPy array.

        Raises:
            IndexError: If a call that the array comes from had an index out of range. Other
                failures of such a call are raised here too.
        """
        return reading.read(self._live())

    def _wait(self, what: str, instead: str = _READ_INSTEAD) -> NDArray[Any]:
        return reading.wait_for(self._live(), what, instead)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("copy is False, but reading a DeviceArray always makes a copy")
        return np.asarray(self._wait("converting to a NumPy array"), dtype)

    def tolist(self) -> Any:
        """The values as nested lists. It waits for the GPU."""
        return self._wait("tolist()").tolist()

    def _as_python(self, conversion: Callable[[Any], _T]) -> _T:
        conversion(self._stand_in())  # A wrong shape or dtype is refused without a read.
        instead = f"{_READ_INSTEAD}, or choose on the GPU with `where`"
        return conversion(self._wait(f"{conversion.__name__}()", instead))

    def __bool__(self) -> bool:
        return self._as_python(bool)

    def __int__(self) -> int:
        return self._as_python(int)

    def __float__(self) -> float:
        return self._as_python(float)

    def __complex__(self) -> complex:
        return self._as_python(complex)

    def __index__(self) -> int:
        return self._as_python(operator.index)

    def __round__(self, ndigits: int | None = None) -> Any:
        """A single value, rounded on the host. It waits for the GPU."""
        if self.shape:
            raise TypeError(f"round() got shape {self.shape}; expected (), or `rint` for an array")
        return round(self._wait("round()").flat[0], ndigits)

    def release(self) -> None:
        """Lets go of the memory now. Views of it keep it."""
        self._operand = None

    @property
    def gpu_buffer(self) -> Any:
        """The JavaScript `GPUBuffer`, with all work on it submitted.

        The array owns it, and destroys it when freed. It may be longer than `nbytes`.

        Raises:
            ValueError: For a view whose elements are not the first of its buffer, in order.
        """
        return sharing.lend(self._live())


def operand_of(value: Any, name: str) -> Operand:
    """As `data_operand`, but lists with arrays on the GPU in them are joined there."""
    if isinstance(value, Holder):
        return value._usable(name)
    if not holds_arrays(value):
        return data_operand(value, name)
    parts = [operand_of(item, name) for item in value]
    shapes = {part.form.shape for part in parts}
    if len(shapes) > 1:
        raise ValueError(f"{name} has items of shapes {sorted(shapes)}; expected one shape")
    rows = [views.broadcast(part, (1, *part.form.shape)) for part in parts]
    return join(rows, 0, np.result_type(*{part.form.dtype for part in parts}))


def holds_arrays(value: Any) -> bool:
    """Whether `value` is a list or tuple with a DeviceArray somewhere in it."""
    if not isinstance(value, (list, tuple)):
        return False
    kinds = set(map(type, value))
    nested = any(issubclass(kind, list | tuple) for kind in kinds)
    return any(issubclass(kind, Holder) for kind in kinds) or (
        nested and any(map(holds_arrays, value))
    )


def assigned_operand(value: Any, dtype: DType, name: str = "value") -> Operand:
    """`value` as `dtype`, converted as in NumPy's assignment."""
    if type(value) in (int, float):
        return scalar(value, dtype)
    if isinstance(value, Holder) or holds_arrays(value):
        return convert(operand_of(value, name), dtype, name)
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufc":
        return from_host(inputs.to_array(value, None, name), dtype, name)
    return from_host(inputs.to_array(value, dtype, name), dtype, name)


def convert(x: Operand, dtype: DType, name: str) -> Operand:
    if x.form.dtype.kind == "c" and dtype.kind != "c":
        raise TypeError(f"dtype is {dtype}; expected a complex one, since {name} is {x.form.dtype}")
    return cast(x, dtype)
