"""Views, writes, masks, loops, reads and garbage in any order: laziness must never show."""

import pytest
from hypothesis import Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    consumes,
    initialize,
    rule,
    run_state_machine_as_test,
)

from .comparing import agree


def one_of(text):
    return st.sampled_from([line.strip() for line in text.strip().splitlines()])


# Arrays are n x n. In a template, {a}, {b} and {c} are arrays, and t counts a loop's steps.
VIEWS = st.sampled_from(["", "", "[::-1]", ".T", "[:, ::-1]", "[...]", "[None][0]", ".T[::-1]"])
PARTS = st.sampled_from(
    ["[1:]", "[:-1]", "[::2, 1]", "[2]", "[1, 3]", "[:, -2:]", "[[3, 0, 3]]", "[t]", "[:t, t:]"]
)
OPERATORS = st.sampled_from("+-*^")
VALUES = one_of("""
    {a}.copy()
    {a} {op} {b}
    {a} {op} {b}[t]
    {a} {op} {b}[t, 1]
    {a} {op} {b}[:, t, None] {op} {c}[t]
    {a}[{b}[0] & 3]
    {a}[{b} & 3, {c} & 3]
    {a}[:, {b}[t] & 3]
    {a} - {b}.max(1, keepdims=True)
    {a} {op} ({a} {op} {b}).min(0)
    {a} {op} {b}.sum(dtype=dtype) {op} {b}.max()
    {a} {op} ({a} - {a}.max(1)[:, None]).sum(1, dtype)[:, None]
    {a} {op} {b}[{b}[:, 0].argmax()]
    {a} {op} {b}[{c} & 1 == 1].sum(dtype=dtype)
    {a} {op} {b}[{c}[0] & 1 == 1].sum(0, dtype)
    {a} + len({b}[{b} & 3 == 1]) % 100
    np.where({a} > {b}, {c}, t)
    np.roll({a} {op} {b}, t, 1)
    np.concatenate([{a}[t:] * 2, {b}[:t] + 1])
    np.pad({a}[1:-1, 1:-1] + {b}[:-2, 2:], 1)
    np.stack([{a}, {b} + 1, {c}])[::2].sum(0, dtype)
    {a}.T.reshape(-1)[::-1].reshape(n, n) + 1
    np.cumsum({a}, 1, dtype) {op} {b}
    np.sort({a}) {op} {b}
    {a} @ {b} {op} {c}
    {a} + np.bincount(({b} & 3).astype("int32").ravel(), minlength=n).astype(dtype)
    np.full((n, n), t, dtype)
""")
WRITES = one_of("""
    {a} {op}= {b}
    {a}[...] = {b} {op} {a}
    {a}[1:] {op}= {a}[:-1]
    {a}[t] {op}= {b}[:, t]
    {a}[t, t] = {a}[t - 1, 0] {op} {b}[0, t]
    {a}[t, t:] -= {a}[t, :t] @ {b}[:t, t:]
    {a}[1:-1, 1:-1] = {b}[:-2, 1:-1] {op} {b}[2:, 1:-1] {op} {c}[1:-1, :-2]
    {a}[:, t] = {b}.max(1)
    {a}[0], {b}[1] = {b}[1].copy(), {a}[0] + 1
    {a}[{b} & 1 == 1] = 7
    {a}[{a} > {b}] *= 3
    {a}[{b} > 9] = {c}[{b} > 9] + 1
    {a}[{b}[0] & 1 == 1] += 2
    {a}[{b}[0].argmin()] {op}= {c}[t]
    {a}[{a}[0, 0] & 3][1:] = 5
    np.add.at({a}, {b}[1] & 3, {c} + 1)
    np.maximum.at({a}, ({b} & 3, {c} & 3), {a})
    np.add.at({a}[0], ({b} & 3)[{c} > 5], 1)
    np.subtract({b}, {c}, out={a})
    {a}.view("uint8")[t, :2] += 1
""")


class History(RuleBasedStateMachine):
    """Writes a program on integers, then runs it whole, since a read would settle things."""

    arrays = Bundle("arrays")

    def __init__(self, webgpu, dtype, n):
        super().__init__()
        self.webgpu, self.lines = webgpu, [f"import gc; n, t, dtype = {n}, 1, {dtype!r}"]

    def define(self, expression):
        name = f"x{len(self.lines)}"
        self.lines.append(f"{name} = {expression}")
        return name

    @initialize(target=arrays)
    def upload(self):
        return self.define("np.asarray((numpy.arange(n * n) * 7 % 31).astype(dtype).reshape(n, n))")

    @initialize(target=arrays, how=st.sampled_from(["np.ones(n * n)", "np.arange(n * n)"]))
    def make(self, how):
        return self.define(how + ".astype(dtype).reshape(n, n)")

    @rule(target=arrays, a=arrays, view=VIEWS)
    def view(self, a, view):
        return self.define(a + view)

    @rule(target=arrays, value=VALUES, a=arrays, b=arrays, c=arrays, view=VIEWS, op=OPERATORS)
    def compute(self, value, a, b, c, view, op):
        return self.define(value.format(a=a, b=b + view, c=c, op=op))

    @rule(value=VALUES, a=arrays, b=arrays, c=arrays, op=OPERATORS)
    def rebind(self, value, a, b, c, op):
        self.lines.append(f"{a} = " + value.format(a=a, b=b, c=c, op=op))

    @rule(write=WRITES, a=arrays, b=arrays, c=arrays, view=VIEWS, op=OPERATORS)
    def write(self, write, a, b, c, view, op):
        if ".view(" not in write:
            self.lines.append(write.format(a=a, b=b + view, c=c, op=op))
        else:  # It takes rows that lie in order, as a copy's do in NumPy too.
            self.lines.append(f"{a} = {a}.copy(); " + write.format(a=a))

    @rule(a=arrays, part=PARTS, op=OPERATORS | st.just(""), b=arrays, view=VIEWS)
    def assign(self, a, part, op, b, view):
        # Between overlapping lines of different strides, NumPy reads what it has just written.
        is_line = not op and part in ("[::2, 1]", "[2]", "[t]")
        self.lines.append(f"{a}{part} {op}= {b}{view}{part}" + " + 0" * is_line)

    @rule(length=st.integers(1, 4))
    def repeat(self, length):
        """The last lines again, with other offsets and lengths."""
        body = [line for line in self.lines[3:][-length:] if not line.startswith(("for", "del"))]
        if body and not any(line.startswith("del") for line in self.lines[-length:]):
            self.lines.append("for t in (3, n - 1, n // 2, 0, 2):\n  " + "\n  ".join(body))

    @rule(a=arrays, part=PARTS)
    def read(self, a, part):
        self.lines.append(a + part)

    @rule(a=arrays)
    def branch(self, a):
        self.lines.append(f"int({a}[t, 2]), bool({a}[0, t] > 5)")

    @rule(target=arrays, a=consumes(arrays), collects=st.booleans())
    def forget(self, a, collects):
        name = self.define(f"{a}[::-1] + 1")
        self.lines.append(f"del {a}" + "; _ = gc.collect(0)" * collects)
        return name

    def teardown(self):
        self.webgpu.call(agree, "\n".join(self.lines))


@pytest.mark.parametrize(("dtype", "n"), [("int32", 4), ("uint8", 5), ("int64", 4), ("int32", 20)])
def test_a_history_has_numpys_outcome(webgpu, rounds, dtype, n):
    limits = settings(max_examples=3 * rounds, stateful_step_count=16, phases=[Phase.generate])
    machine = seed(f"{dtype} {n}")(lambda: History(webgpu, dtype, n))
    run_state_machine_as_test(machine, settings=limits)
