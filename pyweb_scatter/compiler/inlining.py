"""Cuts the expressions of one kernel out of the graph."""

from collections.abc import Container

from ..planner.expression import INT32, Expression, load, node
from ..planner.forms import form_of
from .graph import spread


class Inliner:
    """It numbers buffers and words as it meets them, so that equal kernels get equal calls."""

    def __init__(self, stored: Container[Expression]) -> None:
        self._stored = stored
        self.sources: dict[Expression, str] = {}
        """The arrays that the kernel reads or depends on, and the name of each one's buffer."""
        self.words: list[int] = []
        """For each of the kernel's words, its number among the program's."""
        self.known: dict[Expression, Expression] = {}
        """What stands for each expression. A kernel enters its own results."""

    def read(self, x: Expression) -> Expression:
        """A load of `x` if that has a buffer, and otherwise how to compute it."""
        if x not in self.known:
            is_stored = x.op == "input" or x in self._stored
            self.known[x] = load(self.name(x), x.form) if is_stored else self.compute(x)
        return self.known[x]

    def name(self, x: Expression) -> str:
        return self.sources.setdefault(x, f"input{len(self.sources)}")

    def compute(self, x: Expression) -> Expression:
        match x.op:
            case "scalar":
                first = len(self.words)
                self.words += range(x.detail, x.detail + max(x.form.dtype.itemsize // 4, 1))
                return node("scalar", x.form, (), first)
            case "bits":
                return load(self.name(x.args[0]), x.form)
            case "after" | "copy" | "store":
                for earlier in x.args[1:]:
                    self.read(earlier)
                return self.read(x.args[0])
            case "check":
                indices = self.read(x.args[0])
                return node("check", form_of(INT32, indices.form.shape), (indices,), x.detail)
            case "write":
                self.read(x.args[2])
                return spread(self.read(x.args[1]), x.args[2].form.shape)
        return node(x.op, x.form, tuple(map(self.read, x.args)), x.detail)
