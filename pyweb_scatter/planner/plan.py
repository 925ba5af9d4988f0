"""Plans: the plain, immutable data that strategies make and the bridge runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias


class Limits(NamedTuple):
    """What plans must fit. The defaults are those that every WebGPU device has."""

    buffer_bytes: int = 128 << 20
    grid_width: int = 65535
    bindings: int = 8
    """The storage buffers that one kernel may bind, "faults" among them."""
    workgroup_bytes: int = 16384
    workgroup_size: int = 256
    subgroups: int = 0
    """The lanes of a subgroup, or 0 if the device has none or their size varies."""


class PerCall(NamedTuple):
    """A uniform that changes with each call: the `number`-th 32-bit word given with the call."""

    number: int


@dataclass(frozen=True, eq=False)
class Kernel:
    """A compute shader. Binding 0 is its uniforms; `writable` describes the rest."""

    name: str
    wgsl: str
    writable: tuple[bool, ...]


Watch: TypeAlias = Literal["", "report", "guard", "both"]
"""Whether a pass may "report" a bad index, or has a "guard" against a call that has failed.
With "both", it looks at all the indices before it writes, and is its plan's last."""


class Pass(NamedTuple):
    kernel: Kernel
    buffers: tuple[str, ...]
    """For each storage binding: "faults", or the name of an output, an input or scratch."""
    grid: tuple[int, int]
    uniforms: dict[str, int | PerCall]
    watch: Watch = ""


class Plan(NamedTuple):
    strategy: str
    outputs: dict[str, int]
    """Bytes by name: "out", "out1" and so on. An output of no bytes carries only a failure."""
    scratch: dict[str, int]
    """Bytes by name. Scratch holds arbitrary bits when a plan starts."""
    passes: tuple[Pass, ...]
    work: int = 0
    """For a plan that computes far more than it moves: the bytes that would take as long."""

    def mapped(self, change: Callable[[Any], Any]) -> "Plan":
        """With `change(n)` for each of its sizes, grid extents and uniforms, and its work."""

        def each(values: dict[str, Any]) -> dict[str, Any]:
            return {name: change(value) for name, value in values.items()}

        passes = tuple(
            x._replace(grid=(change(x.grid[0]), change(x.grid[1])), uniforms=each(x.uniforms))
            for x in self.passes
        )
        return Plan(
            self.strategy, each(self.outputs), each(self.scratch), passes, change(self.work)
        )
