"""Generated trees of steps, views and gathers, fused into each kind of kernel that takes them."""

from math import prod

import pytest
from hypothesis import strategies as st

from .drawing import REALS, WRITABLE, broadcastable, check, operands, positions

EXAMPLES = 4
_SIDES = st.sampled_from([4, 3, 8, 2, 16, 1, 6])
_DTYPES = tuple(dtype for dtype in REALS if dtype != "float16")
"""With these and small whole numbers, sums are exact in any order."""


class Tree:
    """Draws the source of expressions, and collects their operands."""

    def __init__(self, draw):
        self.draw, self.operands = draw, {}

    def name(self, strategy):
        name = f"x{len(self.operands)}"
        self.operands[name] = self.draw(strategy)
        return name

    def pick(self, *options):
        return self.draw(st.sampled_from(options))

    def of(self, shape, depth=3):
        """An expression of exactly that shape."""
        if not depth:
            return self.name(operands(shape, _DTYPES, range(4)))
        return self.pick(self.step, self.gather, self.step, self.view)(shape, depth - 1)

    def step(self, shape, depth):
        a, b = self.of(shape, depth), self.of(self.draw(broadcastable(shape)), depth // 2)
        return self.pick(
            f"({a} + {b})",
            f"({b} * {a})",
            f"np.maximum({a}, {b})",
            f"({a} > {b})",
            f"np.where({b}, {a}, 2)",
            f"({a} % 3).astype('{self.pick(*REALS)}').astype('{self.pick(*_DTYPES)}')",
        )

    def gather(self, shape, depth):
        if not shape:
            return f"{self.of((3,), depth)}[{self.name(positions((), 3))}]"
        axis, size = self.pick(*range(len(shape))), self.draw(_SIDES)
        table = self.of((*shape[:axis], size, *shape[axis + 1 :]), depth)
        rows = f"({self.of((shape[axis],), depth // 2)} * 5).astype('int16') % {size}"
        return f"{table}[{':, ' * axis}{rows}]"

    def view(self, shape, depth):
        first, *rest = shape or (1,)
        base, view = self.pick(
            (shape[::-1], ".T"),
            ((prod(shape),), ""),
            ((2, *shape), "[0]"),
            ((*shape, 2), "[..., 0]"),
            ((2 * first, *rest), "[::2]"),
            ((first + 1, *rest), "[1:]"),
            ((first + 1, *rest), "[:-1]"),
        )
        return f"{self.of(base, depth)}{view}.reshape({shape})"


@st.composite
def uses(draw, use):
    tree, shape = Tree(draw), tuple(draw(st.lists(_SIDES, min_size=1, max_size=3)))
    dtype = tree.pick(*_DTYPES)
    source = f"y = {tree.of(shape)}.astype('{dtype}', copy=False)"
    return tree.operands | {
        "source": f"{source}; {use}; del y",
        "axis": tree.pick(*range(len(shape))),
        "same": draw(operands(shape, [dtype], range(4), WRITABLE)),
        "table": draw(operands((5, *shape[1:]), [dtype], range(4), WRITABLE)),
        "i": draw(positions(shape[:1], 5)),
    }


@pytest.mark.parametrize(
    "use",
    [
        "y",
        "y.sum(axis)",
        "y.argmax(axis)",
        "y.cumsum(axis)",
        "np.sort(y, axis)",
        "y[..., None] @ same[..., None, :]",
        "same += y",
        "same[y > 1] = 1",
        "table[i] = y",
        "np.add.at(table, i, y)",
        "np.maximum.at(table, i, y)",
        "np.add.at(table, y.astype('int32') % 5, 1)",
        "np.bincount(same.astype('int32').ravel(), y.ravel(), 4)",
    ],
)
def test_a_fused_expression_agrees_with_numpy(webgpu, rounds, use):
    check(webgpu, use, uses(use), EXAMPLES * rounds, "value")
