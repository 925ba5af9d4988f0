"""The operators' dispatch cache: a call like an earlier one runs that one's program at once.

Checking the arguments, recording nodes and looking their graph up take longer than a small
scatter does. All three depend only on what is in the key here, and on the ranges of the values.
"""

from collections.abc import Callable, Iterable
from functools import partial, wraps
from typing import Any, ParamSpec
from weakref import ref

from . import tuning
from .array import DeviceArray
from .planner.plan import PerCall
from .primitives.scattering import is_deterministic
from .runtime import session
from .runtime.bounds import limits_of
from .runtime.context import Context, Run
from .runtime.nodes import Buffer, Node
from .runtime.views import View

_P = ParamSpec("_P")

_OPTIONS = frozenset([str, bool, int, type(None)])
_INERT_FACTS = frozenset(["extremes", "copy", "asked", "count"])
"""No operator looks at these. Any other, such as a passed check, may change what a call records."""
_STORING = frozenset(["kernel", "store"])
"""The ops of pending nodes that a flush gives a buffer in any case."""
_MOST_CALLS = 256
_SEEN_ONCE, _IRREGULAR = "seen once", "irregular"
"""What the cache holds for a key that has no replay: not yet, and never."""


def cached(operator: Callable[_P, DeviceArray]) -> Callable[_P, DeviceArray]:
    """For calls whose arrays are all in buffers. Others are recorded, and can fuse."""

    @wraps(operator)
    def call(*args: _P.args, **options: _P.kwargs) -> DeviceArray:
        context, out, values = session.active, options.get("out"), (*args, *options.values())
        if type(context) is not Context or context.watchers:  # A profile, or a shared buffer.
            return operator(*args, **options)
        key = [operator, tuning.current, is_deterministic.get(), *options]
        if not (nodes := _describe(context, values, out, key)):
            return operator(*args, **options)
        calls, signature = context.programs.calls, (*key, *map(nodes.index, nodes))
        found = calls.get(signature)
        if found is None:
            if len(calls) >= _MOST_CALLS:
                calls.clear()
            calls[signature] = _SEEN_ONCE
        if found is None or found is _IRREGULAR:
            del nodes  # A node that is referred to is not written to in place.
            return operator(*args, **options)
        is_hit = found is not _SEEN_ONCE and found.fits(nodes)
        if context.tape and not (is_hit and out is None and _can_overtake(context, nodes)):
            del nodes
            context.flush()
            return call(*args, **options)
        if is_hit:
            return found.run(context, nodes, out)  # type: ignore[no-any-return]
        result, replay = _capture(context, partial(operator, *args, **options), nodes, values, out)
        calls[signature] = replay or _IRREGULAR
        return result

    return call


def _describe(
    context: Context, values: Iterable[Any], out: Any, key: list[Any]
) -> list[Node] | None:
    """Adds the arguments to `key`, and gives the arrays' nodes. None if one does not qualify."""
    nodes: list[Node] = []
    node: Node | None
    for value in values:
        if type(value) is not DeviceArray:
            if type(value) not in _OPTIONS:
                return None
            key += type(value), value
            continue
        if type(view := value._source) is View:
            node = view.memory.node
            if not view.is_original:
                key.append((view.dtype, view.shape, view.strides, view.offset, view.writeable))
        elif not (node := value._node) or value is out:
            return None
        if node.home is not context or (node.facts and not _INERT_FACTS.issuperset(node.facts)):
            return None
        if not (buffer := node.buffer):
            if not (node.kind.op in _STORING and context.tape):
                return None
        elif buffer.doubt and context.doubts.remain(buffer):
            key.append("doubtful")
        key += node.dtype, node.shape
        nodes.append(node)
    return nodes


def _can_overtake(context: Context, nodes: list[Node]) -> bool:
    """Whether a call on `nodes` may run before the pending work. Failures keep their order."""
    return not context.owed and all(node.buffer for node in nodes)


class _Replay:
    """The one program that a call ran. Arrays are known by their places among the arguments."""

    def __init__(
        self, run: Run, inputs: list[int], ranges: list[Any], learnt: list[Any], result: Node
    ) -> None:
        self._compiled, self._inputs, self._words = run[0], inputs, list(run[2])
        steps = self._compiled.program.steps
        self._steps = len(steps)
        self._sites = {step.site.number for step in steps if isinstance(step.site, PerCall)}
        self._ranges = [(k, *found) for k, found in enumerate(ranges) if found]
        """Those that were known, and may have spared a check."""
        self._learnt = [(k, found) for k, found in enumerate(learnt) if found]
        """The facts that the call left, such as that an index array has been scattered by."""
        ((_, slot, self._kind),) = self._compiled.results
        self._may_fail = slot in self._compiled.doubtful
        self._shape, self._bounds = result.shape, result.bounds

    def fits(self, nodes: list[Node]) -> bool:
        for k, low, high in self._ranges:
            if not (found := nodes[k].bounds) or found[0] < low or found[1] > high:
                return False
        return True

    def run(self, context: Context, nodes: list[Any], out: Any) -> DeviceArray:
        """It empties `nodes`, so that it shows whether anything else needs the old `out`."""
        backend, compiled = context.backend, self._compiled
        handles = [nodes[k].buffer.handle for k in self._inputs]
        doubt = self._may_fail and context.doubts.inherited([node.buffer for node in nodes])
        for k, learnt in self._learnt:
            nodes[k].facts = (nodes[k].facts or {}) | learnt
        for number in self._sites:
            self._words[number] = context.sites.here()
        nodes.clear()

        result = Node(self._kind, self._shape, (), self._shape, context)
        result.bounds = self._bounds
        if out is None:
            buffer, out = Buffer(backend, backend.new_handle()), DeviceArray(result)
            handles.append(buffer.handle)
        else:
            memory = out._source.memory
            buffer, old, memory.node = memory.node.buffer, ref(memory.node), result
            if still_needed := old():
                context.move_to_copy(still_needed)
        result.buffer = buffer
        if doubt:
            buffer.doubt = doubt
        backend.run(compiled.handle, handles, self._words, self._steps)
        backend.send_if_due(compiled.is_large)
        return out  # type: ignore[no-any-return]


def _capture(
    context: Context,
    call: Callable[[], DeviceArray],
    nodes: list[Node],
    values: Iterable[Any],
    out: Any,
) -> tuple[DeviceArray, _Replay | None]:
    """Makes the call. It has a replay if it was one program, of its arrays, with one result."""
    handles = [node.buffer and node.buffer.handle for node in nodes]
    ranges = [node.bounds if node.bounds != limits_of(node.dtype) else None for node in nodes]
    nodes.clear()
    result, run = context.capture(call)
    if not run:
        return result, None
    (compiled, used, _), node = run, _node_under(result)
    inputs, slots = used[: compiled.program.inputs], list(compiled.program.results.values())
    stored = [inputs[slot] for slot in slots if slot < len(inputs)] + used[len(inputs) :]
    stores_only_result = stored == [node.buffer and node.buffer.handle]
    changes_only_out = compiled.overwritten == ([] if out is None else slots)
    if not (stores_only_result and changes_only_out and set(inputs) <= set(handles)):
        return result, None
    facts = [_node_under(x).facts or {} for x in values if type(x) is DeviceArray]
    learnt = [{key: known[key] for key in known.keys() - _INERT_FACTS} for known in facts]
    return result, _Replay(run, list(map(handles.index, inputs)), ranges, learnt, node)


def _node_under(array: DeviceArray) -> Node:
    return array._node or array._source.memory.node
