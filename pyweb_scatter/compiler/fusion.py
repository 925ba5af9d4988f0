"""Groups the stored expressions into kernels.

Each is a task: a map over a shape, a reduction along some of its axes, or a strategy's launch.
A task joins the kernel of earlier ones that it has something in common with, provided that each
invocation needs only what it, or the team of its line, has computed itself.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ..dtypes import Shape
from ..planner.expression import Expression
from ..planner.forms import dense_strides, reach, same_steps
from ..planner.formula import cost_of, terms_of
from ..planner.plan import Limits
from ..planner.strategies.fused import fits_workgroup
from ..planner.terms import Place
from .graph import Graph, target_of
from .inlining import Inliner
from .placement import MOST_COST, Placement

_MOST_TOTALS = 4
"""As many as fit in the least workgroup memory."""
_MOST_TASKS = 24


@dataclass(eq=False)
class Task:
    result: Expression
    sources: dict[Expression, str]
    """What it reads or depends on, beside the target that it may write to."""
    value: Expression | None = None
    """What it computes for each element of its shape. A launch has none."""
    copies: bool = False
    """Whether its target is still needed as it was, so that it must write to a copy."""
    level: Literal["element", "line", "total"] = "element"
    stage: int = 0
    """How many stages of its kernel's reductions it waits for."""

    @property
    def shape(self) -> Shape:
        return (self.value or self.result).form.shape

    @cached_property
    def cost(self) -> int:
        return cost_of(terms_of((self.value,), self.shape)) if self.value else 0

    def loads(self, source: Expression) -> list[tuple[Place, int]]:
        """Each place at which it reads `source`, and the size of an element there."""
        if not (name := self.sources.get(source)):
            return []
        terms = terms_of((self.value,), self.shape).all
        return [
            (x.place, x.dtype.itemsize)
            for x in terms
            if x.place and x.op == "load" and x.detail == name
        ]


@dataclass(eq=False)
class Group:
    tasks: list[Task] = field(default_factory=list)
    axes: Shape | None = None
    """Those that its reductions go along, if it has any."""

    @property
    def shape(self) -> Shape:
        return self.tasks[0].shape

    @property
    def line_shape(self) -> Shape:
        return tuple(n for k, n in enumerate(self.shape) if k not in (self.axes or ()))


class Fusion:
    def __init__(
        self, graph: Graph, placement: Placement, limits: Limits, apart: set[Expression]
    ) -> None:
        """The results in `apart` join no earlier kernel."""
        self._graph, self._placement, self._limits = graph, placement, limits
        tasks = self._tasks()
        values = {task.result.args[1] for task in tasks if _has_hazard(task)}
        if values := {x for x in values if x.op != "input"}:
            placement.stored |= values  # As in NumPy, the value is then computed first.
            tasks = self._tasks()
        self.readers: dict[Expression, list[Task]] = {}
        for task in tasks[::-1]:
            if target := target_of(task.result):
                is_needed = target in placement.kept or target in self.readers
                reads_it = target in task.sources and (not task.value or _has_hazard(task))
                task.copies = is_needed or reads_it
            for source in (*task.sources, *filter(None, [target])):
                self.readers.setdefault(source, []).append(task)
        self.groups: list[Group] = []
        self._group_of: dict[Expression, int] = {}
        for task in tasks:
            self._schedule(task, may_join=task.result not in apart)

    def is_needed_outside(self, x: Expression, tasks: list[Task]) -> bool:
        readers = self.readers.get(x, ())
        return x in self._placement.kept or any(task not in tasks for task in readers)

    def _tasks(self) -> list[Task]:
        tasks, stored = [], self._placement.stored
        for x in filter(stored.__contains__, self._graph.position):
            inliner, value = Inliner(stored), None
            if x.op in ("kernel", "result"):
                for arg in x.args[: -1 if target_of(x) else None]:
                    inliner.read(arg)
            else:
                value = inliner.read(x.args[0]) if x.op == "reduce" else inliner.compute(x)
            tasks.append(Task(x, inliner.sources, value))
        return tasks

    def _schedule(self, task: Task, may_join: bool) -> None:
        x, groups = task.result, self.groups
        earliest = max((self._group_of.get(source, 0) for source in task.sources), default=0)
        if x.op == "result":
            groups[earliest].tasks.append(task)
            self._group_of[x] = earliest
            return
        if target := target_of(x):  # It must stay behind all that reads the old values.
            earliest = max(len(groups) - 1, self._group_of.get(target, -1) + 1)
        may_join = may_join and bool(task.value and task.value.form.size) and not task.copies
        candidates = range(earliest, len(groups)) if may_join else ()
        number = next((k for k in candidates if self._joins(task, groups[k])), len(groups))
        if number == len(groups):
            groups.append(Group())
            task.level, task.stage = "element", 0
        if x.op == "reduce":
            task.level, groups[number].axes = "total", x.detail.axes
        groups[number].tasks.append(task)
        self._group_of[x] = number

    def _joins(self, task: Task, group: Group) -> bool:
        """If so, it has set the task's level and stage."""
        if not group.tasks[0].value:
            return self._is_epilogue(task, group)
        x, members = task.result, {member.result: member for member in group.tasks}
        shared = (y for member in group.tasks for y in (member.result, *member.sources))
        # All results of a kernel fail together.
        risks = self._graph.risks
        if task.sources.keys().isdisjoint(shared) or risks[x] != risks[group.tasks[0].result]:
            return False
        writes = [member for member in group.tasks if member.result.op == "write"]
        if x.op == "reduce":
            fits = task.shape == group.shape and group.axes in (None, x.detail.axes) and not writes
            task.level = "total"
        elif task.shape == group.shape:
            fits, task.level = x.op != "write" or group.axes is None, "element"
        else:
            fits = group.axes is not None and _squeezed(task.shape) == _squeezed(group.line_shape)
            task.level = "line"
        earlier = [members[source] for source in task.sources if source in members]
        task.stage = max((y.stage + (y.level == "total") for y in earlier), default=0)
        waits = task.stage and task.level != "line"
        return (
            fits
            and x.op != "check"
            and all(self._can_take(task, member, group) for member in earlier)
            and (not waits or fits_workgroup(group.shape, group.axes or ()))
            and self._writes_safely([*group.tasks, task])
            and self._has_room([*group.tasks, task])
        )

    def _can_take(self, task: Task, member: Task, group: Group) -> bool:
        """Whether `task` needs only those elements of `member` that its invocation has."""
        x, strides = member.result, dense_strides(task.shape)
        if x.op == "check":
            return True
        if x.op == "write" and (not x.detail or self._graph.risks[x]):
            return False
        if member.level == "element" and task.level == "line":
            return False
        if member.level != "element" and task.level != "line":
            steps = iter(dense_strides(group.line_shape))
            strides = tuple(
                0 if k in (group.axes or ()) else next(steps) for k in range(len(strides))
            )
        is_bits = any(y.op == "bits" for y in self._placement.inside(task.result)[0])
        own = Place(0, strides)
        return not is_bits and all(_coincide(at, own, task.shape) for at, _ in task.loads(x))

    def _writes_safely(self, tasks: list[Task]) -> bool:
        writes = [task for task in tasks if task.result.op == "write"]
        return not writes or (
            all(task.result.op != "check" and not task.copies for task in tasks)
            and not any(task.level == "element" and task.stage for task in tasks)
            # An array that has refused a write fails its readers, but not the next write.
            and not any(self._graph.risks[write.result.args[0]] for write in writes)
            and not any(_disturbs(write, task) for write in writes for task in tasks)
        )

    def _has_room(self, tasks: list[Task]) -> bool:
        results = {task.result for task in tasks}
        sources = {y for task in tasks for y in task.sources if y.op != "check"} - results
        outputs = sum(self.is_needed_outside(x, tasks) for x in results)
        return (
            len(sources) + outputs < self._limits.bindings
            and len(tasks) <= _MOST_TASKS
            and sum(task.level == "total" for task in tasks) <= _MOST_TOTALS
            and sum(task.cost for task in tasks) <= MOST_COST
        )

    def _is_epilogue(self, task: Task, group: Group) -> bool:
        """Whether it is element-wise work on a launch's result, which nothing else needs."""
        x, launch = task.result, group.tasks[0].result
        own, number = Place(0, dense_strides(task.shape)), self._group_of[launch]
        return (
            launch in task.sources
            and len(group.tasks) == len(launch.detail.results) == 1
            and not (target_of(launch) or x.op in ("write", "check", "reduce"))
            and not self.is_needed_outside(launch, [task])
            and (x.form.dtype, x.form.size) == (launch.form.dtype, launch.form.size)
            and all(self._group_of.get(y, -1) < number for y in task.sources if y is not launch)
            and not any(y.op == "bits" for y in self._placement.inside(x)[0])
            and all(_coincide(at, own, task.shape) for at, _ in task.loads(launch))
        )


def _squeezed(shape: Shape) -> Shape:
    return tuple(extent for extent in shape if extent != 1)


def _coincide(a: Place, b: Place, shape: Shape) -> bool:
    is_plain = not (a.extras or b.extras)
    return is_plain and same_steps(shape, a.strides, b.strides) and a.offset == b.offset


def _has_hazard(task: Task) -> bool:
    return task.result.op == "write" and _disturbs(task, task)


def _disturbs(write: Task, reader: Task) -> bool:
    """Whether, in one kernel, one invocation could write what another has yet to read."""
    target, value, places = write.result.args
    loads, shape = reader.loads(target), write.shape
    if any(itemsize != value.form.dtype.itemsize for _, itemsize in loads):
        return True
    if not loads or places.form.size <= 1:
        return False
    if len(places.args) > 1:  # Only the GPU knows where it writes.
        return True
    written = terms_of((places,), shape).roots[0].place
    assert written
    is_peer = reader is write or (reader.level == write.level and reader.shape == shape)
    return not all(
        (is_peer and _coincide(at, written, shape)) or _are_apart(at, reader.shape, written, shape)
        for at, _ in loads
    )


def _are_apart(a: Place, a_shape: Shape, b: Place, b_shape: Shape) -> bool:
    """Whether two views have no element in common: as two rows, or as two columns."""
    if a.extras:
        return False
    for period in (0, *filter(None, map(abs, b.strides))):
        ends = []
        for (offset, strides, _), shape in (a, a_shape), (b, b_shape):
            if period:  # Whole periods leave a place's remainder as it is.
                offset, strides = offset % period, tuple(s if s % period else 0 for s in strides)
            ends.append(reach(offset, shape, strides))
        fit = not period or all(low >= 0 and high < period for low, high in ends)
        if fit and (ends[0][1] < ends[1][0] or ends[1][1] < ends[0][0]):
            return True
    return False
