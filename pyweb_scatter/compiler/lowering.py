"""Turns the groups of a graph into a program: a plan for each, and slots for their arrays."""

from collections.abc import Sequence
from typing import Any

from ..planner.builder import TooManyBindings
from ..planner.call import Call, output_name, plan_of
from ..planner.expression import Expression, load, node, reshaped
from ..planner.formula import PREVIOUS
from ..planner.plan import Limits, PerCall, Plan
from ..planner.program import Program, Role, Step
from ..planner.strategies import fused
from ..tuning import Tuning
from .fusion import Fusion, Group
from .graph import Graph, checks, target_of
from .inlining import Inliner
from .launches import Launch
from .placement import Placement, bound_source
from .symbols import Symbol, Trace

_UNNAMED = {"scalar", "view", "copy", "after", "store", "bits", "position", "result", "kernel"}
"""Ops that a printed step leaves out."""


class _Crowded(Exception):
    """A kernel had more buffers than it can bind, and the graph has been cut differently."""


class Lowering:
    def __init__(
        self,
        graph: Graph,
        placement: Placement,
        limits: Limits,
        tuning: Tuning,
        trace: Trace,
        words: int,
    ) -> None:
        """`words` is how many the graph's scalars have. Those of the trace follow them."""
        self._graph, self._placement, self._limits, self._tuning = graph, placement, limits, tuning
        self._trace, self._words = trace, words
        self._apart: set[Expression] = set()

    def program(self) -> Program:
        while True:
            self._fusion = Fusion(self._graph, self._placement, self._limits, self._apart)
            self._slots = {x: k for k, x in enumerate(self._graph.inputs)}
            self._slot_count = len(self._slots)
            self._steps: list[Step] = []
            try:
                for group in self._fusion.groups:
                    self._lower(group)
            except _Crowded:
                continue
            graph, kept = self._graph, self._placement.kept
            results = {graph.held.get(x, graph.origin[x]): x for x in self._slots if x in kept}
            slots = {k: self._slots[x] for k, x in results.items() if graph.of_node[k] is x}
            return Program(tuple(self._steps), len(graph.inputs), slots)

    def _lower(self, group: Group) -> None:
        inliner = Inliner(self._placement.stored)
        targets = {task.result: target_of(task.result) for task in group.tasks}
        for task in group.tasks:
            if (target := targets[task.result]) and task.copies:
                self._copy(target, task.result)
            elif target:
                self._slots[task.result] = self._slots[target]
        describe = self._describe_fused if group.tasks[0].value else self._describe_launch
        call, results, bound = describe(group, inliner)
        first, error = group.tasks[0].result, None
        try:
            plan = plan_of(
                call, self._limits, first.detail.tuning if first.op == "kernel" else self._tuning
            )
        except (TooManyBindings, MemoryError) as problem:
            if isinstance(problem, TooManyBindings) and self._make_room(group):
                raise _Crowded from None
            fitting = (
                x.nbytes if x.nbytes <= self._limits.buffer_bytes else 0 for x in call.results
            )
            sizes = {output_name(k): nbytes for k, nbytes in enumerate(fitting)}
            plan, error = Plan("failure", sizes, {}, ()), str(problem)

        inputs = {name: self._slots[x] for x, name in inliner.sources.items() if name[:3] != "out"}
        checking = next(filter(checks, targets), None)
        site = checking.args[-1 - bool(target_of(checking))].detail if checking else None
        self._steps.append(
            Step(
                self._resolved(plan, inliner.words),
                inputs | {name: self._slots[x] for name, x in bound.items()},
                tuple(self._output(x) for x in results),
                node=self._graph.origin[group.tasks[-1].result],
                ops=self._ops(group),
                forms=tuple(map(str, call.results)),
                site=0 if site is None else PerCall(site),
                may_fail=any(self._graph.risks[x] for x in targets),
                error=error,
            )
        )

    def _make_room(self, group: Group) -> bool:
        last = group.tasks[-1].result
        if len(group.tasks) > 1 and last.op != "result":
            self._apart.add(last)
            return True
        return self._placement.split(group.tasks[0].result)

    def _describe_fused(
        self, group: Group, inliner: Inliner
    ) -> tuple[Call, Sequence[Expression | None], dict[str, Expression]]:
        tasks = group.tasks
        results = [
            x
            for x in (task.result for task in tasks)
            if x.op == "write" or self._fusion.is_needed_outside(x, tasks)
        ]
        names = {x: output_name(k) for k, x in enumerate(results)}
        for task in tasks:
            if task.result.op == "write" and not task.copies:
                inliner.sources[task.result.args[0]] = names[task.result]
        stores: list[fused.Store] = []
        line_stores: list[fused.Store] = []
        totals: list[fused.Total] = []
        for task in tasks:
            x, name = task.result, names.get(task.result, "")
            if task.level == "total":
                value = node("total", x.form, (), len(totals))
                totals.append(fused.Total(x.detail.operation, inliner.read(x.args[0]), task.stage))
            else:
                value = inliner.compute(x)
            inliner.known[x] = value
            place = inliner.read(x.args[2]) if x.op == "write" else None
            if x.op == "check":
                stores.append(fused.Store("", value))
            elif name and task.level == "element":
                stores.append(fused.Store(name, value, place, task.stage))
            elif name:
                place = place and reshaped(place, group.line_shape)
                line_stores.append(fused.Store(name, reshaped(value, group.line_shape), place))
        parts = tuple(stores), group.axes or (), tuple(totals), tuple(line_stores)
        forms, in_place = tuple(x.form for x in results), any(x.op == "write" for x in results)
        return (
            Call(fused.fused, fused.Fusion(group.shape, *parts), (), forms, in_place),
            results,
            {},
        )

    def _describe_launch(
        self, group: Group, inliner: Inliner
    ) -> tuple[Call, Sequence[Expression | None], dict[str, Expression]]:
        x, *others = (task.result for task in group.tasks)
        launch: Launch = x.detail
        operands = tuple(map(inliner.read, x.args[: launch.operands]))
        buffers = zip(launch.buffers, x.args[len(operands) :], strict=False)
        bound = {name: bound_source(buffer) for name, buffer in buffers}
        results: list[Expression | None] = [x]
        epilogue = None
        if len(launch.results) > 1:
            parts = {part.detail: part for part in others}
            results = [parts.get(k) for k in range(len(launch.results))]
        elif others:
            inliner.known[x], results = load(PREVIOUS, x.form), [others[0]]
            epilogue = inliner.compute(others[0])
        in_place = bool(launch.target)
        return Call(*launch[:2], operands, launch.results, in_place, epilogue), results, bound

    def _output(self, x: Expression | None) -> tuple[int, Role]:
        if x and (target := target_of(x)):
            is_all = x.detail.target == "overwrites" if x.op == "kernel" else x.detail
            reads_it = any(
                x is task.result and target in task.sources for task in self._fusion.readers[target]
            )
            return self._slots[x], "overwrites" if is_all and not reads_it else "updates"
        return self._new_slot(x), "makes"

    def _new_slot(self, x: Expression | None) -> int:
        if x:
            self._slots[x] = self._slot_count
        self._slot_count += 1
        return self._slot_count - 1

    def _copy(self, array: Expression, successor: Expression) -> None:
        plan = self._resolved(Plan("copy", {"out": array.form.nbytes}, {}, ()), [])
        inputs, slot = {"data": self._slots[array]}, self._new_slot(successor)
        origin, forms = self._graph.origin[successor], (str(array.form),)
        self._steps.append(Step(plan, inputs, ((slot, "continues"),), origin, forms=forms))

    def _resolved(self, plan: Plan, words: list[int]) -> Plan:
        """With all that changes from run to run as one of the program's words."""

        def resolve(value: Any) -> Any:
            if type(value) is Symbol:
                return PerCall(self._words + self._trace.word(value))
            return PerCall(words[value.number]) if type(value) is PerCall else value

        return plan.mapped(resolve)

    def _ops(self, group: Group) -> tuple[str, ...]:
        found = {
            x
            for task in group.tasks
            for x in (task.result, *self._placement.inside(task.result)[0])
        }
        names = map(_name_of, sorted(found, key=self._graph.position.__getitem__))
        return tuple(name for name in names if name not in _UNNAMED)


def _name_of(x: Expression) -> str:
    if x.op == "reduce":
        return f"{x.detail.operation}.reduce"
    if x.op == "iota" or (x.op == "cast" and x.form.dtype == x.args[0].form.dtype):
        return "view"
    return "gather" if x.op == "view" and x.detail.steps else x.op
