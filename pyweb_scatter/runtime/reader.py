"""Takes operands apart: into expressions, which decide the plan, and the data of one call."""

from functools import lru_cache

from ..planner.expression import Expression, Load, node
from ..planner.forms import Form, axis_map
from .values import Operand, Storage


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
        storage, form, offset = operand
        if storage.args:
            expression = self.fused.get(storage) or self._fuse(storage)
            if form is storage.form:
                return expression
            return node("view", form, (expression,), axis_map(form, storage.form))
        if storage.op == "scalar":
            self.words += storage.detail
            return node("scalar", form, (), len(self.words) - len(storage.detail))
        if storage.op == "place":
            return node("place", form, (), self._word(offset))
        if offset:
            return node("load", form, (), self._load(storage, offset, 0))
        return _load_from_start(form, self.inputs.setdefault(storage, len(self.inputs)))

    def _fuse(self, storage: Storage) -> Expression:
        op, args = storage.op, storage.args
        if op == "after":
            expression = self.read(args[0])
            for earlier in args[1:]:
                self.inputs.setdefault(earlier.storage, len(self.inputs))
        elif op == "lookup":
            source, further = args
            load = self._load(source.storage, source.offset, storage.detail)
            expression = node("load", source.form, (self.read(further),), load)
        else:
            expression = node(op, storage.form, tuple(map(self.read, args)), storage.detail)
        self.fused[storage] = expression
        return expression

    def _load(self, storage: Storage, offset: int, step: int) -> Load:
        """`step` divides whatever else is added to the place."""
        number = self.inputs.setdefault(storage, len(self.inputs))
        bits = offset | step | 16
        return Load(number, self._word(offset), bits & -bits)

    def _word(self, offset: int) -> int | None:
        if not offset:
            return None
        self.words.append(offset & 0xFFFFFFFF)
        return len(self.words) - 1


@lru_cache(4096)
def _load_from_start(form: Form, number: int) -> Expression:
    return node("load", form, (), Load(number, None, 16))
