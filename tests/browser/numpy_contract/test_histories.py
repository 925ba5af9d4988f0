"""Views, writes and pending expressions in any order: laziness must never show."""

import numpy as np
import pytest
from hypothesis import Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    initialize,
    rule,
    run_state_machine_as_test,
)

from .comparing import agree

VIEWS = st.sampled_from(["", "[::-1]", ".T", "[:, ::-1]", "[...]", "[None][0]", ".T[::-1]"])
PARTS = st.sampled_from(["[1:]", "[::2, 1]", "[2]", "[1, 3]", "[:, -2:]", "[[3, 0, 3]]"])
OPERATORS = st.sampled_from("+-*^")


class History(RuleBasedStateMachine):
    """Writes a program on 4 x 4 integers, then runs it whole, since a read would settle things."""

    arrays = Bundle("arrays")

    def __init__(self, webgpu, dtype):
        super().__init__()
        self.webgpu, self.dtype, self.lines = webgpu, dtype, []

    def define(self, expression):
        name = f"x{len(self.lines)}"
        self.lines.append(f"{name} = {expression}")
        return name

    @initialize(target=arrays)
    def upload(self):
        return self.define(f"np.asarray(numpy.arange(16, dtype='{self.dtype}').reshape(4, 4))")

    @initialize(
        target=arrays, how=st.sampled_from(["np.ones((4, 4), {})", "np.arange(16, dtype={})"])
    )
    def make(self, how):
        return self.define(how.format(repr(self.dtype)) + ".reshape(4, 4)")

    @rule(target=arrays, a=arrays, view=VIEWS | st.just(".copy()"))
    def view(self, a, view):
        return self.define(a + view)

    @rule(target=arrays, a=arrays, operator=OPERATORS, b=arrays, view=VIEWS | st.just("[1]"))
    def compute(self, a, operator, b, view):
        return self.define(f"{a} {operator} {b}{view}")

    @rule(target=arrays, a=arrays, b=arrays)
    def gather(self, a, b):
        return self.define(f"{a}[{b}[0] & 3]")

    @rule(target=arrays, a=arrays, b=arrays)
    def reduce(self, a, b):
        return self.define(f"{a} - {b}.max(1, keepdims=True)")

    @rule(a=arrays, part=PARTS, operator=OPERATORS | st.just(""), b=arrays, view=VIEWS)
    def assign(self, a, part, operator, b, view):
        self.lines.append(f"{a}{part} {operator}= {b}{view}{part}")

    @rule(a=arrays, operator=OPERATORS, b=arrays, view=VIEWS)
    def update(self, a, operator, b, view):
        self.lines.append(f"{a} {operator}= {b}{view}")

    @rule(a=arrays, b=arrays, value=st.integers(0, 99))
    def assign_where(self, a, b, value):
        self.lines.append(f"{a}[{b} & 1 == 1] = {value}")

    @rule(a=arrays, b=arrays, c=arrays)
    def scatter(self, a, b, c):
        self.lines.append(f"np.add.at({a}, {b}[1] & 3, {c} + 1)")

    @rule(a=arrays, b=arrays)
    def rebind(self, a, b):
        self.lines.append(f"{a} = {b} + 1")

    @rule(a=arrays, part=PARTS)
    def read(self, a, part):
        self.lines.append(a + part)

    def teardown(self):
        self.webgpu.call(agree, "\n".join(self.lines))


@pytest.mark.parametrize("dtype", ["int32", "uint8"])
def test_a_history_has_numpys_outcome(webgpu, rounds, dtype):
    limits = settings(max_examples=6 * rounds, stateful_step_count=16, phases=[Phase.generate])
    machine = seed(np.dtype(dtype).num)(lambda: History(webgpu, dtype))
    run_state_machine_as_test(machine, settings=limits)
