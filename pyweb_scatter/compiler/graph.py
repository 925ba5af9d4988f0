"""The recorded nodes as one graph of expressions, in which equal ones are shared.

Beside the ops of planner/expression.py, it has these:

    op          It is                                                  detail
    "input"     an array that is in a buffer already                   its number
    "bits"      the argument's buffer, read as another dtype
    "copy"      its argument, as an array of its own                   the node's number
    "store"     its argument, in a buffer
    "after"     its first argument, unless another one has failed
    "write"     its first argument, with the second at the places      whether those are all
                that the third gives
    "kernel"    the result of a strategy                               Launch
    "result"    one of the results of a kernel that has several        its number

A "check" has the site of its call as a second argument.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..dtypes import DType, Shape
from ..planner.expression import Axis, Expression, Strided, iota, node, reshaped, view
from ..planner.forms import broadcast, form_of, is_dense
from .launches import with_sizes


@dataclass(slots=True)
class Recorded:
    """One node as the runtime hands it over: see runtime/nodes.py."""

    op: str
    dtype: DType
    detail: Any
    args: list[int]
    """The positions of earlier nodes."""
    numbers: Sequence[int]
    """For a scalar, the number of its first word."""
    is_held: bool = False
    """Whether something outside the graph refers to it."""
    is_old: bool = False
    """Whether an earlier program left it pending."""
    may_have_failed: bool = False


class Graph:
    def __init__(self, nodes: Sequence[Recorded]) -> None:
        self.position: dict[Expression, int] = {}
        """Every expression, after its arguments."""
        self.origin: dict[Expression, int] = {}
        """The first node that each comes from."""
        self.risks: dict[Expression, frozenset[Expression]] = {}
        """The checks and inputs whose failure would reach each."""
        self.inputs: list[Expression] = []
        self.held: dict[Expression, int] = {}
        """Those that are referred to from outside, and the node of each."""
        self.lasting: set[Expression] = set()
        """The inputs that are."""
        self.old: set[Expression] = set()
        self.of_node: list[Expression] = []
        self._replaces: dict[int, Expression] = {}
        """For each overwrite that was skipped: the array that it would have written to."""
        for number, recorded in enumerate(nodes):
            x = self._build(recorded, number)
            is_result = recorded.is_held and recorded.op != "input"
            if is_result and (x in self.held or x.op in ("input", "scalar")):
                x = node("copy", x.form, (x,), number)
            self._enter(x, number, recorded.may_have_failed)
            self.of_node.append(x)
            if is_result:
                self.held[x] = number
            elif recorded.is_held:
                self.lasting.add(x)
            if recorded.is_old:
                self.old.add(x)

    def _enter(self, x: Expression, number: int, may_have_failed: bool = False) -> None:
        if x in self.position:
            return
        risks = frozenset([x] if may_have_failed or checks(x) else [])
        for arg in x.args:
            self._enter(arg, number)
            risks |= self.risks[arg]
        self.position[x], self.origin[x], self.risks[x] = len(self.position), number, risks

    def _build(self, recorded: Recorded, number: int) -> Expression:
        op, dtype, detail, numbers = recorded.op, recorded.dtype, recorded.detail, recorded.numbers
        args = tuple(self.of_node[k] for k in recorded.args)
        if op == "write" or (op == "kernel" and detail.target):
            args = _with_own_target(args, 0 if op == "write" else len(args) - 1, number)
        shape: Shape
        match op:
            case "input":
                self.inputs.append(node(op, form_of(dtype, tuple(numbers)), (), len(self.inputs)))
                return self.inputs[-1]
            case "iota":
                return iota(tuple(numbers))
            case "view":
                rank, _, last_axes = detail
                positions = (reshaped(x, x.form.shape + (1,) * last_axes) for x in args[1:])
                return _view(dtype, (args[0], *positions), *_geometry(numbers, rank))
            case "write":
                shape, strided = _geometry(numbers, detail)
                place = node("view", iota(shape).form, (iota(()), *args[2:]), strided)
                return node(op, args[0].form, (*args[:2], place), False)
            case "overwrite":
                return self._overwrite(recorded, number, *args)
            case "scalar":
                shape, detail = (), numbers[0]
            case "position" | "check":
                shape, detail = (
                    args[0].form.shape if op == "position" else (0,),
                    Axis(numbers[0], *detail),
                )
            case "reduce":
                shape = tuple(n for k, n in enumerate(args[0].form.shape) if k not in detail.axes)
            case "concatenate":
                detail, first = detail[0], args[0].form.shape
                length = sum(x.form.shape[detail] for x in args)
                shape = (*first[:detail], length, *first[detail + 1 :])
            case "kernel":
                detail = with_sizes(detail, numbers)
                shape = (args[-1].form if detail.target else detail.results[0]).shape
            case "result":
                shape = args[0].detail.results[detail].shape
            case "after" | "copy" | "store":
                shape, detail = args[0].form.shape, number if op == "copy" else None
            case _:
                shape = broadcast(*(x.form.shape for x in args))
        return node(op, form_of(dtype, shape), args, detail)

    def _overwrite(
        self, recorded: Recorded, number: int, old: Expression, value: Expression
    ) -> Expression:
        """Where nothing can fail, the array may simply become its new value, and fuse like any."""
        shape, must_be_in_place = old.form.shape, recorded.detail
        if not (must_be_in_place or self.risks[old] or self.risks[value]):
            target = self._replaces.get(recorded.args[0], old)
            if not (recorded.is_held and target.op == "input" and _is_aligned(value, target, {})):
                self._replaces[number] = target
                return spread(value, shape)
            old = target
        return node("write", old.form, (old, value, iota(shape)), True)


def checks(x: Expression) -> bool:
    """Whether it must run even if its result is gone, since it may have an error to report."""
    return x.op == "check" or (x.op == "kernel" and x.detail.checks)


def target_of(x: Expression) -> Expression | None:
    """The array whose buffer it writes to, if it makes none of its own."""
    if x.op == "kernel" and x.detail.target:
        return x.args[-1]
    return x.args[0] if x.op == "write" else None


def spread(x: Expression, shape: Shape) -> Expression:
    """`x`, broadcast."""
    if x.form.shape == shape:
        return x
    return node("cast", form_of(x.form.dtype, shape), (x,), None)


def _with_own_target(args: tuple[Expression, ...], k: int, number: int) -> tuple[Expression, ...]:
    """Two arrays of zeros are one expression, but filling each is quicker than copying one."""
    x = args[k]
    if x.op == "view" and x.args[0].op == "scalar":
        x = node("copy", x.form, (x,), ~number)
    return (*args[:k], x, *args[k + 1 :])


def _geometry(numbers: Sequence[int], rank: int) -> tuple[Shape, Strided]:
    offset, *rest = numbers
    strides, steps = tuple(rest[rank : 2 * rank]), tuple(rest[2 * rank :])
    return tuple(rest[:rank]), Strided(offset, strides, steps)


def _view(dtype: DType, args: tuple[Expression, ...], shape: Shape, at: Strided) -> Expression:
    source, given = args[0], args[0].form.dtype
    is_part = given.kind == "c" and dtype.str[1:] == f"f{given.itemsize // 2}"
    if is_part and source.op != "input" and not any(s % 2 for s in (*at.strides, *at.steps)):
        halves = (tuple(step // 2 for step in steps) for steps in at[1:])
        pairs = _view(given, args, shape, Strided(at.offset // 2, *halves))
        return node("imag" if at.offset % 2 else "real", form_of(dtype, shape), (pairs,), None)
    if dtype != given:
        form = form_of(dtype, (source.form.nbytes // dtype.itemsize,))
        source = node("bits", form, (source,), None)
    if at.steps:
        return node("view", form_of(dtype, shape), (source, *args[1:]), at)
    return view(source, shape, at)


def is_prefix(x: Expression) -> bool:
    """Whether it is a view that a kernel could take its source's buffer for."""
    if x.op == "bits":
        return True
    at = x.detail
    return x.op == "view" and not at.steps and is_dense(x.form.shape, at.strides) and not at.offset


def _is_aligned(x: Expression, array: Expression, seen: dict[Expression, bool]) -> bool:
    """Whether each element of `x` needs no element of `array` but the one in its own place."""
    if x not in seen:
        moves = x.op in ("view", "bits", "concatenate")
        seen[x] = x.op in ("reduce", "kernel", "write") or all(
            not _reads(arg, array, set()) if moves else _is_aligned(arg, array, seen)
            for arg in x.args
        )
    return seen[x]


def _reads(x: Expression, array: Expression, seen: set[Expression]) -> bool:
    seen.add(x)
    return x is array or any(_reads(arg, array, seen) for arg in x.args if arg not in seen)
