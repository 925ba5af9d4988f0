"""Memory that arrays share, and the views of it that they are."""

from math import prod
from typing import Any
from weakref import ref

from ..dtypes import DType, Shape
from ..planner.forms import check_size, dense_strides, is_dense
from . import session
from .nodes import Kind, Node, kind_of


class Memory:
    """Its `node` has its elements as they are now. A write puts another in its place."""

    __slots__ = ("__weakref__", "node", "owner")

    def __init__(self, node: Node) -> None:
        self.node = node
        self.owner: ref[Any] | None = None
        """The array that had these elements before there was a view of them."""

    @property
    def nbytes(self) -> int:
        return prod(self.node.shape) * self.node.dtype.itemsize

    def as_table(self, dtype: DType, shape: Shape) -> "View":
        """Its first bytes, as a dense array."""
        return View(self, dtype, shape, dense_strides(shape), 0, True)


class View:
    """Elements of a memory, from `offset` on. That and the strides count elements of `dtype`."""

    shifts: tuple[tuple["View", int], ...] = ()
    """See ShiftedView."""

    def __init__(
        self,
        memory: Memory,
        dtype: DType,
        shape: Shape,
        strides: Shape,
        offset: int,
        writeable: bool,
    ) -> None:
        self.memory = memory
        self.dtype = dtype
        self.shape = shape
        self.strides = strides
        self.offset = offset
        self.writeable = writeable
        self.is_original = False
        """Whether the memory was made for it."""
        self.slices: dict[Any, View] | None = None
        """Some of its own views, by their keys. A loop takes the same ones again and again."""
        self._was_written = False
        self._recipe: tuple[Kind, Shape] | None = None
        """The kind and the numbers of a node of its elements."""

    @classmethod
    def of(cls, node: Node) -> "View":
        """All of a new memory."""
        view = cls(Memory(node), node.dtype, node.shape, dense_strides(node.shape), 0, True)
        view.is_original = True
        return view

    def resolved(self, name: str = "") -> "View":
        return self

    def restrided(self, shape: Shape, strides: Shape, further: int = 0) -> "View":
        offset = 0 if 0 in shape else self.offset + further
        return View(self.memory, self.dtype, shape, strides, offset, self.writeable)

    def moved(self, further: int) -> "View":
        return self.restrided(self.shape, self.strides, further)

    def shifted(self, position: "View", step: int) -> "View":
        """Moved by `step` times a single position that is on the GPU."""
        return ShiftedView(self, (*self.shifts, (position, step)))

    def retyped(self, dtype: DType, shape: Shape, byte_strides: Shape) -> "View":
        """The same bytes as another dtype."""
        own, size = self.dtype.itemsize, dtype.itemsize
        shifts = [(position, step * own) for position, step in self.shifts]
        used = [step for n, step in zip(shape, byte_strides, strict=True) if n > 1]
        if any(step % size for step in (self.offset * own, *used, *(step for _, step in shifts))):
            raise ValueError(
                f"the elements do not lie at multiples of {size} bytes; expected a copy()"
            )
        strides = tuple([step // size for step in byte_strides])
        view = View(self.memory, dtype, shape, strides, self.offset * own // size, self.writeable)
        return ShiftedView(view, tuple((x, step // size) for x, step in shifts)) if shifts else view

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def known_shape(self) -> Shape:
        return self.shape

    @property
    def is_prefix(self) -> bool:
        """Whether its elements lie in order at the start of the memory."""
        return self.is_original or (not self.offset and is_dense(self.shape, self.strides))

    @property
    def is_whole(self) -> bool:
        node = self.memory.node
        if self.is_original and self.shape == node.shape:
            return True
        return self.is_prefix and self.dtype == node.dtype and prod(self.shape) == prod(node.shape)

    @property
    def is_shared(self) -> bool:
        buffer = self.memory.node.buffer
        return bool(buffer and buffer.is_shared)

    def coincides(self, other: "View") -> bool:
        """Whether the two are the same elements of the same memory."""
        return (
            self.memory is other.memory
            and not (self.shifts or other.shifts)
            and (self.offset, self.shape, self.dtype) == (other.offset, other.shape, other.dtype)
            and (self.strides == other.strides or (self.is_prefix and other.is_prefix))
        )

    def source(self, name: str = "the array") -> Node:
        """The memory's node, for use in the current context."""
        if self.memory.node.home is not session.active:
            session.admit(self.memory, name)
        return self.memory.node

    def value(self, name: str = "the array") -> Node:
        """Its elements as they are now."""
        source = self.memory.node
        if source.home is not session.active:
            source = self.source(name)
        if recipe := self._recipe:
            node: Node = source.home.record(recipe[0], self.shape, (source,), recipe[1])
            return node
        return source if self.is_original and self.shape == source.shape else self.laid_over(source)

    def snapshot(self) -> Node:
        """The same for a read, which may be from a device that is no longer the current one."""
        return self.laid_over(self.memory.node)

    def laid_over(self, source: Node) -> Node:
        shape, strides, dtype = self.shape, self.strides, self.dtype
        if shape == source.shape and dtype is source.dtype and self.is_prefix:
            return source
        kind, numbers = kind_of("view", dtype, (len(shape), 1, 0)), (self.offset, *shape, *strides)
        self._recipe = kind, numbers
        node: Node = source.home.record(kind, shape, (source,), numbers)
        return node

    def write(self, value: Node, name: str = "the destination", in_place: bool = False) -> None:
        """`value` has this dtype, and broadcasts to this shape.

        Without `in_place`, a write to all of the memory may leave it in another buffer.
        """
        old, shape = self.source(name), self.shape
        context = old.home
        if shape == old.shape and self.is_whole:
            kind = kind_of("overwrite", old.dtype, in_place or self.is_shared)
            self.memory.node = context.record(kind, shape, (old, value))
        else:
            if not (old.buffer or old.kind.op == "write"):
                check_size(name, old.dtype, old.shape, context.limits)
            kind, numbers = (
                kind_of("write", old.dtype, len(shape)),
                (self.offset, *shape, *self.strides),
            )
            self.memory.node = context.record(kind, old.shape, (old, value), numbers)
            # Where the place changes from step to step, a short program serves more of them.
            if not self._was_written:
                self._was_written = True
                context.flush_soon()


class ShiftedView(View):
    """A view whose offset only the GPU knows, such as `x[x[:, 0].argmax()]`."""

    def __init__(self, view: View, shifts: tuple[tuple[View, int], ...]) -> None:
        super().__init__(
            view.memory, view.dtype, view.shape, view.strides, view.offset, view.writeable
        )
        self.shifts = shifts

    def restrided(self, shape: Shape, strides: Shape, further: int = 0) -> View:
        return ShiftedView(super().restrided(shape, strides, further), self.shifts)

    @property
    def is_prefix(self) -> bool:
        return False

    def laid_over(self, source: Node) -> Node:
        is_current = source.home is session.active
        positions = [x.value() if is_current else x.snapshot() for x, _ in self.shifts]
        kind = kind_of("view", self.dtype, (self.ndim, 1 + len(positions), 0))
        node: Node = source.home.record(kind, self.shape, (source, *positions), self._numbers())
        return node

    def write(self, value: Node, name: str = "the destination", in_place: bool = False) -> None:
        old = self.source(name)
        check_size(name, old.dtype, old.shape, old.home.limits)
        # The positions are stored first, since they may be read from this very memory.
        known = [
            old.home.record(kind_of("store", x.dtype), (), (x.value(),)) for x, _ in self.shifts
        ]
        kind = kind_of("write", old.dtype, self.ndim)
        self.memory.node = old.home.record(kind, old.shape, (old, value, *known), self._numbers())
        old.home.flush_soon()

    def _numbers(self) -> Shape:
        return (self.offset, *self.shape, *self.strides, *(step for _, step in self.shifts))
