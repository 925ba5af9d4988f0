"""Takes operands apart: into expressions, which decide the plan, and the data of one call."""

from functools import lru_cache

from ..planner.expression import Expression, Load, Position, node
from ..planner.forms import Form, axis_map, broadcast_form, dense_form, form_of
from .values import INT32, Operand, Storage


class Reader:
    """Reads the operands of one call."""

    __slots__ = ("fused", "inputs", "words")

    def __init__(self) -> None:
        self.inputs: dict[Storage, int] = {}
        """Each storage that the expressions load or depend on, and its number."""
        self.words: list[int] = []
        self.fused: dict[Storage, Expression] = {}
        """Each pending storage that they compute, after its arguments."""

    def read(self, operand: Operand) -> Expression:
        storage, form = operand.storage, operand.form
        if storage.args:
            expression = self.fused.get(storage) or self._fuse(storage)
            return expression if form is storage.form else _view(form, expression)
        op = storage.op
        if op == "scalar":
            first = len(self.words)
            self.words += storage.detail
            return node(op, form, (), first)
        if op == "place":
            return node(op, form, (), self._word(operand.offset))
        if operand.offset:
            return self._load(operand, 0, ())
        return _load(form, self.inputs.setdefault(storage, len(self.inputs)), None, 16, ())

    def _fuse(self, storage: Storage) -> Expression:
        op, args = storage.op, storage.args
        if op == "after":
            expression = self.read(args[0])
            for earlier in args[1:]:
                self.inputs.setdefault(earlier.storage, len(self.inputs))
        elif op == "lookup":
            positions, last_axes, step = storage.detail
            further = _total_position(positions, last_axes, *[self.read(x) for x in args[1:]])
            expression = self._load(args[0], step, (further,))
        elif len(args) == 2:
            pair = self.read(args[0]), self.read(args[1])
            expression = node(op, storage.form, pair, storage.detail)
        else:
            expression = node(op, storage.form, tuple(map(self.read, args)), storage.detail)
        self.fused[storage] = expression
        return expression

    def _load(self, source: Operand, step: int, further: tuple[Expression, ...]) -> Expression:
        """`step` divides what `further` adds to the place."""
        number = self.inputs.setdefault(source.storage, len(self.inputs))
        bits = source.offset | step | 16
        return _load(source.form, number, self._word(source.offset), bits & -bits, further)

    def _word(self, offset: int) -> int | None:
        if not offset:
            return None
        self.words.append(offset & 0xFFFFFFFF)
        return len(self.words) - 1


@lru_cache(4096)
def _load(
    form: Form, number: int, word: int | None, alignment: int, further: tuple[Expression, ...]
) -> Expression:
    return node("load", form, further, Load(number, word, alignment))


@lru_cache(4096)
def _view(form: Form, base: Expression) -> Expression:
    return node("view", form, (base,), axis_map(form, dense_form(base.form)))


@lru_cache(4096)
def _total_position(
    axes: tuple[tuple[int, int], ...], last_axes: int, *indices: Expression
) -> Expression:
    """The sum of where `indices` point on `axes` of (size, stride), with `last_axes` more axes."""
    total, *others = (
        node("position", form_of(INT32, index.form.shape), (index,), Position(*axis, True))
        for index, axis in zip(indices, axes, strict=True)
    )
    for position in others:
        form = broadcast_form(INT32, total.form, position.form)
        total = node("add", form, (total, position), (INT32, INT32))
    shape, strides = total.form.shape + (1,) * last_axes, total.form.strides + (0,) * last_axes
    return _view(form_of(INT32, shape, strides), total)
