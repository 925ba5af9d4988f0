"""Chooses the expressions that get a buffer. Any other is computed by each kernel that uses it.

Costs are in instructions, as planner/registers.py counts them.
"""

from collections import defaultdict
from math import prod
from typing import Any, NamedTuple

from ..planner.expression import Expression
from ..planner.plan import Limits
from ..planner.registers import cost_of_step
from .graph import Graph, checks, is_prefix, target_of
from .symbols import hint

MOST_COST = 1500
_MOST_STEPS = 80
"""These two bound a shader's length, and so the time that it takes to compile."""
_MOST_REPEATED_CODE = 600
"""The same for the further copies of an expression that one kernel needs at several places."""
_MOST_SHARED_COST = 32
"""A costlier expression is computed once, not in each kernel that uses it."""
_LONGEST_FOLD = 16
"""A reduction of no more terms is a loop inside the kernel that uses it."""
_BYTE_COST = 10
"""A GPU does about this much in the time that a byte takes to or from its memory."""
_LAUNCH_COST = 1 << 26
"""And this much in the time that one more kernel takes to start."""
_RANDOM_ACCESS = 8
"""An element at a random place counts for this many in order."""
_CHEAP = 16
_WORTH_KEEPING = 256


class _Estimate(NamedTuple):
    """Of an expression, if nothing below it were stored that need not be."""

    cost: int
    sources: frozenset[Expression]
    """The buffers that it reads."""


class Placement:
    def __init__(self, graph: Graph, limits: Limits, wanted: int | None, finish: bool) -> None:
        """`wanted` is a node that is about to be read. `finish` leaves nothing new for later."""
        self._graph, self._limits = graph, limits
        self._estimates: dict[Expression, _Estimate] = {}
        for x in graph.position:
            self._estimates[x] = self._estimate(x)
        self._overwriter = {target_of(x): x for x in reversed(graph.position)}
        self.kept = self._choose_kept(None if wanted is None else graph.of_node[wanted], finish)
        """Those whose buffer outlives the program."""
        self.stored = self.kept | set(filter(checks, graph.position))
        self._store_repeated()
        self._store_long()

    def inside(self, x: Expression) -> tuple[set[Expression], set[Expression]]:
        """What the kernel of `x` computes on the way, and the buffers that it reads."""
        fused, sources, found = set(), set(), list(x.args)
        while found:
            if (arg := found.pop()).op == "input" or arg in self.stored:
                sources.add(arg)
            elif arg not in fused:
                fused.add(arg)
                found += arg.args
        return fused, sources

    def split(self, x: Expression) -> bool:
        """Stores a part of `x`, so that its kernel binds fewer buffers. False if none helps."""
        parts = sorted(
            filter(self._may_store, self.inside(x)[0]), key=self._graph.position.__getitem__
        )
        saved = {part: len(self.inside(part)[1]) - 1 for part in parts}
        enough = min(max(saved.values(), default=0), self._limits.bindings // 2)
        if enough > 0:
            parts = [part for part in parts if saved[part] >= enough]
            self.stored.add(min(parts, key=lambda part: hint(part.form.nbytes)))
        return enough > 0

    def _estimate(self, x: Expression) -> _Estimate:
        cost, sources = _own_cost(x), frozenset[Expression]()
        for arg in x.args:
            below = _Estimate(1, frozenset([arg])) if _has_buffer(arg) else self._estimates[arg]
            cost, sources = cost + below.cost, sources | below.sources
        return _Estimate(cost, sources)

    def _choose_kept(self, wanted: Expression | None, finish: bool) -> set[Expression]:
        graph, kept = self._graph, set()
        used = {arg for x in graph.position for arg in x.args}
        for x in graph.held:
            if x is not wanted and not _has_buffer(x) and self._can_wait(x, x in used, finish):
                kept |= {source for source in self._estimates[x].sources if source.op != "input"}
            else:
                kept.add(x)
        return kept

    def _can_wait(self, x: Expression, is_used: bool, finish: bool) -> bool:
        """Whether a variable's value is better left pending. Most are never looked at again."""
        cost, sources = self._estimates[x]
        if not self._fits(x):
            return True
        if not sources:
            return cost <= _CHEAP
        if x in self._graph.old:
            return False
        own, pinned = hint(x.form.nbytes), sum(hint(source.form.nbytes) for source in sources)
        if 4 * pinned < own and cost <= MOST_COST:  # As the differences between all pairs.
            return is_used or not finish
        is_safe = not any(source in self._overwriter for source in sources)
        if is_used and is_safe and sources <= self._graph.lasting:  # Waiting takes no memory.
            return sum(map(_own_cost, _down_to(sources, x, set()))) <= _WORTH_KEEPING
        is_view = _under_views(x) in sources and not finish
        return (is_used or is_view) and is_safe and pinned <= own and cost <= _CHEAP

    def _store_repeated(self) -> None:
        """Goes from the results back, and counts how often each element would be computed."""
        # For each expression: by the kernel and the views through which it is reached, how many.
        demands: dict[Expression, dict[tuple[Any, ...], int]] = defaultdict(dict)
        for x in reversed(self._graph.position):
            demand = demands.get(x)
            if x.op == "input" or not (demand or x in self.stored):
                continue
            if demand and (_has_buffer(x) or self._pays(x, demand) or self._is_urgent(x, demand)):
                self.stored.add(x)
            if x in self.stored:
                demand = {(x,): hint((x.args[2] if x.op == "write" else x).form.size)}
            self.stored.update(arg for arg in _bound_by(x) if arg.op != "input")
            assert demand
            for k, arg in enumerate(x.args):
                for path, count in demand.items():
                    further, factor = _passage(x, k)
                    demands[arg][path + further] = max(int(count * factor), 1)

    def _pays(self, x: Expression, demand: dict[tuple[Any, ...], int]) -> bool:
        size, count = hint(x.form.size), sum(demand.values())
        if (len(demand) == 1 and count <= size) or not self._may_store(x):
            return False
        cost, sources = self._estimates[x]
        kernels = len({path[0] for path in demand})
        if kernels > 1 and cost > _MOST_SHARED_COST:
            return True
        if (len(demand) - 1) * cost > _MOST_REPEATED_CODE or (x.op == "reduce" and count > size):
            return True
        read = sum(min(hint(y.form.nbytes), size * y.form.dtype.itemsize) for y in sources)
        traffic = (kernels + 1) * hint(x.form.nbytes) - (kernels - 1) * read
        return (count - size) * cost > _BYTE_COST * traffic + _LAUNCH_COST

    def _is_urgent(self, x: Expression, demand: dict[tuple[Any, ...], int]) -> bool:
        """Whether it takes a part of an array that changes before a kernel would get to it.

        Storing the part spares a copy of the whole.
        """
        write, position = self._overwriter.get(x.args[0]) if x.args else None, self._graph.position
        if not write or hint(x.form.nbytes) >= hint(x.args[0].form.nbytes):
            return False
        # An assignment can read the array that it writes to. A strategy cannot.
        return any(position[path[0]] >= position[write] + (write.op == "write") for path in demand)

    def _store_long(self) -> None:
        """Goes from the inputs on, and cuts where a kernel would get too long or bind too much."""
        needed = set(self.stored).union(*(self.inside(x)[0] for x in self.stored))
        most_sources = self._limits.bindings - 2  # Beside the result and the failures.
        for x in self._graph.position:
            while x in needed and x.args:
                fused, sources = self.inside(x)
                if len(fused) > _MOST_STEPS or sum(map(_own_cost, fused)) > MOST_COST:
                    parts = [arg for arg in map(_under_views, x.args) if arg in fused]
                    if not (parts := list(filter(self._may_store, parts))):
                        break
                    self.stored.add(max(parts, key=lambda part: len(self.inside(part)[0])))
                elif sum(y.op != "check" for y in sources) <= most_sources or not self.split(x):
                    break

    def _may_store(self, x: Expression) -> bool:
        return bool(x.args) and _under_views(x) is x and self._fits(x)

    def _fits(self, x: Expression) -> bool:
        return x.form.nbytes <= self._limits.buffer_bytes


def bound_source(x: Expression) -> Expression:
    """The array whose buffer a kernel binds, to find the elements of `x` at its start."""
    return bound_source(x.args[0]) if is_prefix(x) and _has_buffer(_under_views(x)) else x


def _down_to(
    sources: frozenset[Expression], x: Expression, seen: set[Expression]
) -> set[Expression]:
    """`x`, and each expression between it and its sources."""
    seen.add(x)
    for arg in x.args:
        if arg not in sources and arg not in seen:
            _down_to(sources, arg, seen)
    return seen


def _has_buffer(x: Expression) -> bool:
    """Whether no other kernel could compute it on the way."""
    if x.op == "reduce":
        return _terms(x) > _LONGEST_FOLD
    return x.op in ("input", "store", "write", "check", "kernel", "result")


def _bound_by(x: Expression) -> list[Expression]:
    """The arguments that must be in a buffer."""
    bound = [x.args[0]] if x.op == "bits" else []
    if x.op == "kernel":
        bound += map(bound_source, x.args[x.detail.operands :][: len(x.detail.buffers)])
    return [*bound, target] if (target := target_of(x)) else bound


def _passage(x: Expression, k: int) -> tuple[tuple[Expression, ...], float]:
    """If `x` changes the index, itself. And how many elements of argument `k` one of its takes."""
    match x.op:
        case "view" if k == 0:
            return (x,), _RANDOM_ACCESS if x.detail.steps else 1
        case "reduce":
            return (x,), hint(_terms(x))
        case "concatenate" | "kernel" | "check":
            return (x,), max(hint(x.args[k].form.size), 1) / max(hint(x.form.size), 1)
    return (), 1


def _terms(reduction: Expression) -> int:
    return prod(reduction.args[0].form.shape[k] for k in reduction.detail.axes)


def _under_views(x: Expression) -> Expression:
    return _under_views(x.args[0]) if x.op in ("view", "bits") and len(x.args) == 1 else x


def _own_cost(x: Expression) -> int:
    return cost_of_step(x.op, [arg.form.dtype for arg in x.args], x.form.dtype, x.detail)
