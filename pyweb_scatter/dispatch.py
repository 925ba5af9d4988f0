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
        if type(context) is not Context or context.watchers:
            return operator(*args, **options)
        key = [operator, tuning.current, is_deterministic.get(), *options]
        if not (nodes := _describe(context, values, out, key)):
            return operator(*args, **options)
        calls, signature = context.programs.calls, tuple(key)
        found = calls.get(signature)
        if found is None or found is _IRREGULAR:
            if len(calls) >= _MOST_CALLS:
                calls.clear()
            calls[signature] = found or _SEEN_ONCE
            del nodes  # A node that is referred to is not written to in place.
            return operator(*args, **options)
        is_hit = found is not _SEEN_ONCE and found.fits(nodes)
        if context.tape and (context.owed or out is not None or not is_hit):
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
    for value in values:
        if (kind := type(value)) is not DeviceArray:
            if kind not in _OPTIONS:
                return None
            key += kind, value
            continue
        if (node := value._node) and value is not out:
            layout = None
        elif type(view := value._source) is View:
            node = view.memory.node
            layout = view.dtype, view.shape, view.strides, view.offset, view.writeable, value is out
        else:
            return None
        buffer = node.buffer
        is_stored = not buffer.is_shared if buffer else node.kind.op in _STORING and context.tape
        if not is_stored or node.home is not context:
            return None
        if node.facts and not _INERT_FACTS.issuperset(node.facts):
            return None
        nodes.append(node)
        is_doubtful = bool(buffer and buffer.doubt and context.doubts.remain(buffer))
        key += node.dtype, node.shape, layout, nodes.index(node), is_doubtful
    return nodes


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
        ((_, self._slot, self._kind),) = self._compiled.results
        self._shape, self._bounds = result.shape, result.bounds

    def fits(self, nodes: list[Node]) -> bool:
        for node in nodes:
            if not node.buffer:
                return False
        for k, low, high in self._ranges:
            if not (found := nodes[k].bounds) or found[0] < low or found[1] > high:
                return False
        return True

    def run(self, context: Context, nodes: list[Node], out: Any) -> DeviceArray:
        """It empties `nodes`, so that it shows whether anything else needs the old `out`."""
        backend, compiled, words = context.backend, self._compiled, self._words
        buffers: list[Any] = [nodes[k].buffer for k in self._inputs]
        doubt = context.doubts.inherited(buffers) if self._slot in compiled.doubtful else None
        for k, learnt in self._learnt:
            nodes[k].facts = (nodes[k].facts or {}) | learnt
        for number in self._sites:
            words[number] = context.sites.here()
        nodes.clear()

        if out is None:
            buffers.append(Buffer(backend, backend.new_handle()))
        result = Node(self._kind, self._shape, (), self._shape, context)
        result.buffer, result.bounds = buffers[self._slot], self._bounds
        if out is not None:
            memory = out._source.memory
            old, memory.node = ref(memory.node), result
            if still_needed := old():
                context.move_to_copy(still_needed)
        result.buffer.doubt = doubt or result.buffer.doubt
        backend.run(compiled.handle, [buffer.handle for buffer in buffers], words, self._steps)
        backend.send_if_due(compiled.is_large)
        return DeviceArray(result) if out is None else out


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
    stores_only_result = [used[slot] for slot in slots] == [node.buffer and node.buffer.handle]
    changes_only_out = compiled.overwritten == ([] if out is None else slots)
    if not (stores_only_result and changes_only_out and set(inputs) <= set(handles)):
        return result, None
    facts = [_node_under(x).facts or {} for x in values if type(x) is DeviceArray]
    learnt = [{key: known[key] for key in known.keys() - _INERT_FACTS} for known in facts]
    return result, _Replay(run, list(map(handles.index, inputs)), ranges, learnt, node)


def _node_under(array: DeviceArray) -> Node:
    return array._node or array._source.memory.node
