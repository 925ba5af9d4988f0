"""What the runtime works on: operands, each a view of a storage."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from math import copysign
from types import MappingProxyType
from typing import Any

import numpy as np

from ..dtypes import DType, Shape
from ..planner.forms import Form, dense_form, form_of
from .rehearsal import NO_BUFFER, Rehearsal
from .session import Session

INT32 = np.dtype(np.int32)
_serial = count()


class Storage:
    """The elements behind one or more arrays, in row-major order. `op` says where they are:

        "load"      in a GPU buffer, which `handle` names
        "host"      in the NumPy array of `detail`, to be uploaded before the current call returns
        "scalar"    in the words of `detail`, which travel with each call as uniforms
        "place"     nowhere: each element is its own position

    With `args` it is pending: nothing has computed it yet, and a kernel that needs it evaluates
    `op` on them. planner/expression.py lists those ops, and there are two more:

        "lookup"    the first argument's memory, read further on by where the others point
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
    memos: Mapping[Hashable, Any] = MappingProxyType({})
    """What is known of its values: see memos.py."""
    inputs: frozenset[int] | None = None
    """A number for each buffer that computing it would bind, once `count_inputs` is called."""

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
        self.inputs = None
        return self

    def count_inputs(self) -> frozenset[int]:
        if self.inputs is None:
            self.inputs = frozenset((next(_serial),) if self.handle and self.form.size else ())
        return self.inputs

    def __del__(self) -> None:
        if self.handle > 0:
            self.session.connection.free(self.handle)  # type: ignore[union-attr]


@dataclass(eq=False, slots=True)
class Operand:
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
        return self is other or (
            self.storage is other.storage
            and (self.offset, a.dtype, a.shape) == (other.offset, b.dtype, b.shape)
            and ((a.dense and b.dense) or a.strides == b.strides)
        )


def in_buffer(session: Session | Rehearsal, form: Form, handle: int) -> Operand:
    """All of a new storage, which frees the buffer when it goes."""
    storage = Storage(session, form, "load")
    storage.handle = handle
    return Operand(storage, form)


def whole(storage: Storage) -> Operand:
    return Operand(storage, storage.form, 0)


def scalar(value: Any, dtype: DType) -> Operand:
    """A Python or NumPy scalar, converted as in NumPy's arithmetic."""
    known = constant(value, dtype)
    return Operand(Storage(None, known.form, "scalar", (), known.storage.detail, 0), known.form)


def constant(value: Any, dtype: DType) -> Operand:
    """A `scalar` that may be shared, and so must never be stored or written to."""
    if type(value) is int:
        return _shared_constant(value, dtype, 0)
    if type(value) is float:  # The cache would take one zero for the other.
        return _shared_constant(value, dtype, copysign(1, value))
    return _constant(value, dtype, 0)


def _constant(value: Any, dtype: DType, _sign: float) -> Operand:
    with np.errstate(all="ignore"):
        array = np.asarray(value, dtype).reshape(1)
    if dtype.itemsize < 4:  # As kernels hold it: see planner/elementwise.py.
        array = (array.view(np.uint16) if dtype.kind == "f" else array).astype(np.int32)
    return whole(Storage(None, form_of(dtype, ()), "scalar", (), array.view(np.uint32).tolist(), 0))


_shared_constant = lru_cache(1024)(_constant)


def placeholder(shape: Shape, dtype: DType) -> Operand:
    """An array with no memory behind it, good only for a rehearsal."""
    return in_buffer(Rehearsal(), form_of(dtype, shape), NO_BUFFER)


def places(shape: Shape, strides: Shape | None = None, offset: int = 0) -> Operand:
    """For each element of such a view, its place in the storage. By default: 0, 1, 2 and so on."""
    form = form_of(INT32, shape, strides)
    return Operand(Storage(None, dense_form(form), "place"), form, offset)
