"""What the runtime works on: operands, each a view of a storage."""

from collections.abc import Hashable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..dtypes import DType, Shape
from ..planner.forms import Form, form_of
from .rehearsal import NO_BUFFER, Rehearsal
from .session import Session


class Storage:
    """The elements behind one or more arrays, in row-major order. `op` says where they are:

        "load"      in a GPU buffer, which `handle` names
        "host"      in the NumPy array of `detail`, to be uploaded before the current call returns
        "scalar"    in the words of `detail`, which travel with each call as uniforms
        "place"     nowhere: each element is its own position

    With `args` it is pending: nothing has computed it yet, and a kernel that needs it evaluates
    `op` on them. planner/expression.py lists those ops, and there are two more:

        "lookup"    the first argument's memory, read further on by the second one's elements
        "after"     the first argument, unless any of the others is the result of a failed call
    """

    handle = 0
    uses = 0
    """How many operations have taken it as an operand."""
    changed = False
    """Whether a call has written to it. That call may have failed, which a read raises once."""
    shared = False
    """Whether JavaScript holds the buffer too, and could write to it at any time."""
    borrowed = False
    """Whether the buffer is JavaScript's own, so that even its padding must stay as it is."""
    memo: "dict[Hashable, Any] | None" = None
    """What has been worked out about its elements as indices. A write forgets it."""

    def __init__(
        self,
        session: Session | Rehearsal | None,
        form: Form,
        op: str,
        args: "tuple[Operand, ...]" = (),
        detail: Any = None,
        cost: int = 1,
        steps: int = 1,
    ) -> None:
        """`cost` is roughly the instructions for one element, and `steps` the ops among them."""
        self.session = session
        self.form = form
        self.op = op
        self.args = args
        self.detail = detail
        self.cost = cost
        self.steps = steps

    def hold(self, session: Session | Rehearsal, handle: int) -> "Storage":
        """From now on the elements are in that buffer, which is freed with this object."""
        if self.handle and isinstance(session, Session):
            # A launch may wait for a busy GPU, and another task was quicker.
            session.connection.free(handle)
            return self
        self.session, self.handle = session, handle
        self.op, self.args, self.detail = "load", (), None
        self.cost = self.steps = 1
        return self

    def __del__(self) -> None:
        if self.handle > 0:
            self.session.connection.free(self.handle)  # type: ignore[union-attr]


class Operand(NamedTuple):
    """An array as the runtime sees it: `form` laid over `storage`, from element `offset` on."""

    storage: Storage
    form: Form
    offset: int = 0

    @property
    def is_prefix(self) -> bool:
        """Whether a kernel can take the storage's buffer for this array, as it is."""
        return self.form.dense and not self.offset

    @property
    def is_whole(self) -> bool:
        return self.is_prefix and self.form.nbytes == self.storage.form.nbytes

    def coincides(self, other: "Operand") -> bool:
        """Whether the two are the same elements of the same memory."""
        a, b = self.form, other.form
        return (
            self.storage is other.storage
            and (self.offset, a.dtype, a.shape) == (other.offset, b.dtype, b.shape)
            and ((a.dense and b.dense) or a.strides == b.strides)
        )


def whole(storage: Storage) -> Operand:
    return Operand(storage, storage.form, 0)


def scalar(value: Any, dtype: DType) -> Operand:
    """A Python or NumPy scalar, converted as in NumPy's arithmetic."""
    # The cache would take one zero for the other, and it cannot hash an array.
    cached = type(value) is int or (type(value) is float and value)
    form, words = (_cached_scalar if cached else _scalar)(value, dtype)
    return Operand(Storage(None, form, "scalar", (), words, 0), form, 0)


def _scalar(value: Any, dtype: DType) -> tuple[Form, tuple[int, ...]]:
    with np.errstate(all="ignore"):
        array = np.asarray(value, dtype).reshape(1)
    if dtype.itemsize < 4:  # As kernels hold it: see planner/elementwise.py.
        array = (array.view(np.uint16) if dtype.kind == "f" else array).astype(np.int32)
    return form_of(dtype, ()), tuple(array.view(np.uint32).tolist())


_cached_scalar = lru_cache(1024, typed=True)(_scalar)


def placeholder(shape: Shape, dtype: DType) -> Operand:
    """An array with no memory behind it, good only for a rehearsal."""
    rehearsal = Rehearsal()
    return whole(Storage(rehearsal, form_of(dtype, shape), "load").hold(rehearsal, NO_BUFFER))


def places(shape: Shape, strides: Shape | None = None, offset: int = 0) -> Operand:
    """For each element of such a view, its place in the storage. By default: 0, 1, 2 and so on."""
    form = form_of(np.dtype(np.int32), shape, strides)
    return Operand(Storage(None, form_of(form.dtype, shape), "place"), form, offset)
