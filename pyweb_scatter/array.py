"""The array class. It only holds a value: primitives/ computes, and adds the operators to it."""

import operator
from collections.abc import Callable, Coroutine
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, Protocol, TypeVar
from weakref import ref

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .dtypes import DType, Shape
from .planner.forms import dense_strides
from .runtime import reading, session, sharing
from .runtime.nodes import Node, kind_of
from .runtime.views import View

_T = TypeVar("_T")


class Source(Protocol):
    """What may yet become a View."""

    @property
    def dtype(self) -> DType: ...
    @property
    def ndim(self) -> int: ...
    @property
    def shape(self) -> Shape: ...
    @property
    def known_shape(self) -> tuple[int | None, ...]: ...
    def resolved(self, name: str) -> View: ...
    def read(self) -> Coroutine[Any, Any, NDArray[Any]]: ...


class _Released(NamedTuple):
    dtype: DType
    ndim: int
    shape: Any

    @property
    def known_shape(self) -> Any:
        return self.shape

    def resolved(self, name: str = "the array") -> NoReturn:
        raise ValueError(f"{name} was released; expected a live DeviceArray")

    def read(self) -> NoReturn:
        self.resolved()


class DeviceArray:
    """An array on the GPU, with the attributes, operators and methods of an ndarray.

    Work on it is queued and returns at once. `await x.numpy()` brings its values back.
    """

    # Most results are never sliced, so they hold just their `_node`. The others have a `_source`.
    # A plain node of shape () stands for a NumPy scalar, which `+=` replaces instead of changing.
    __slots__ = ("__weakref__", "_node", "_source")

    def __init__(self, node: Node | None, source: View | Source | None = None) -> None:
        if type(node) is not Node and source is None:  # As `statistics` does with `type(x[0])`.
            raise TypeError("DeviceArray() takes no values; use `asarray`, or a scalar's `item()`")
        self._node = node
        self._source: Any = source

    def _value(self, name: str = "the array") -> Node:
        """Its elements as they are now."""
        node = self._node
        if node is None:
            if type(self._source) is View:
                return self._source.value(name)
        elif node.home is session.active or node.home is None:
            return node
        return self._view(name).value(name)

    def _view(self, name: str = "the array", writes: bool = False) -> View:
        """Its place in memory. A scalar's views are copies, unless it is itself written to."""
        view = self._source
        if type(view) is not View:
            if (node := self._node) is None:
                view = self._source = view.resolved(name)
            else:
                if node.home is None:
                    node = session.current().record(kind_of("copy", node.dtype), (), (node,))
                view = View.of(node)
                if node.shape or writes:
                    self._node, self._source, view.memory.owner = None, view, ref(self)
        if writes and not view.writeable:
            raise ValueError(f"{name} is read-only, as a broadcast is; expected its copy()")
        return view  # type: ignore[no-any-return]

    def _readable(self) -> Node:
        """As `_value`, but also on a device that is no longer the current one."""
        return self._node or self._view().snapshot()

    @property
    def shape(self) -> Shape:
        return (self._node or self._source).shape

    @property
    def dtype(self) -> DType:
        return (self._node or self._source).dtype

    @property
    def ndim(self) -> int:
        return len(self._node.shape) if self._node else self._source.ndim

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def strides(self) -> Shape:
        """In bytes, as NumPy's."""
        steps = dense_strides(self.shape) if self._node else self._view().strides
        return tuple(step * self.itemsize for step in steps)

    @property
    def writeable(self) -> bool:
        return getattr(self._source, "writeable", True)

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("len() of a DeviceArray of shape ()")
        return self.shape[0]

    def __repr__(self) -> str:
        shape = str(self.shape if self._node else self._source.known_shape).replace("None", "?")
        released = ", released" if type(self._source) is _Released else ""
        return f"DeviceArray(shape={shape}, dtype={self.dtype}{released})"

    def numpy(self) -> Coroutine[Any, Any, NDArray[Any]]:
        """Starts to read the array as it is now. `await` the result, a new NumPy array.

        Raises:
            IndexError: If a call that the array comes from had an index out of range. Other
                failures of such a call are raised here too.
        """
        if self._node or isinstance(self._source, View):
            return reading.read(self._readable())
        return self._source.read()  # type: ignore[no-any-return]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("copy is False, but reading a DeviceArray always makes a copy")
        return np.asarray(reading.wait_for(self._readable(), "converting to a NumPy array"), dtype)

    def tolist(self) -> Any:
        """The values as nested lists. It waits for the GPU."""
        return reading.wait_for(self._readable(), "tolist()").tolist()

    def _as_python(self, conversion: Callable[[Any], _T]) -> _T:
        shape = self.shape  # NumPy refuses a wrong shape or dtype, with no read.
        conversion(np.ndarray(shape, self.dtype, bytes(16), 0, (0,) * len(shape)))
        instead = f"{reading.READ_INSTEAD}, or choose on the GPU with `where`"
        return conversion(reading.wait_for(self._readable(), f"{conversion.__name__}()", instead))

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

    def release(self) -> None:
        """Lets go of the memory now. Views of it keep it."""
        shape = self.shape if self._node else self._source.known_shape
        self._node, self._source = None, _Released(self.dtype, len(shape), shape)

    @property
    def gpu_buffer(self) -> Any:
        """The JavaScript `GPUBuffer`, with all work on it submitted.

        The array owns it, and destroys it when freed. It may be longer than `nbytes`.

        Raises:
            ValueError: For a view whose elements are not the first of its buffer, in order.
        """
        return sharing.lend(self._view(writes=self._node is not None))

    if TYPE_CHECKING:  # primitives/operators.py and numpy/methods.py add the rest.

        def __getattr__(self, name: str) -> Any: ...
        def __getitem__(self, key: Any) -> "DeviceArray": ...
        def __setitem__(self, key: Any, value: Any) -> None: ...
        def __iter__(self) -> Any: ...
        def __neg__(self) -> "DeviceArray": ...
        def __add__(self, other: Any) -> "DeviceArray": ...
        def __eq__(self, other: Any) -> Any: ...

        __pos__ = __abs__ = __invert__ = __neg__
        __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __matmul__ = __rmatmul__ = __add__
        __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __add__
        __pow__ = __rpow__ = __lshift__ = __rlshift__ = __rshift__ = __rrshift__ = __add__
        __and__ = __rand__ = __or__ = __ror__ = __xor__ = __rxor__ = __add__
        __lt__ = __le__ = __gt__ = __ge__ = __add__
        __ne__ = __eq__
