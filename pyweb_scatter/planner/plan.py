"""Plans: the plain, immutable data that strategies make and the bridge runs."""

from dataclasses import dataclass
from typing import NamedTuple

MAX_INPUTS = 5
"""The most arrays that a plan reads. js_bridge/faults.js has the same number."""


class Limits(NamedTuple):
    """What plans must fit. The defaults are those that every WebGPU device has."""

    buffer_bytes: int = 128 << 20
    grid_width: int = 65535


@dataclass(frozen=True, eq=False)
class Kernel:
    """A compute shader. Binding 0 is its uniforms; `writable` describes the rest."""

    name: str
    wgsl: str
    writable: tuple[bool, ...]


class Pass(NamedTuple):
    kernel: Kernel
    buffers: tuple[str, ...]
    """For each storage binding: "out", "faults", or the name of an input or of scratch."""
    grid: tuple[int, int]
    uniforms: dict[str, int]


class Plan(NamedTuple):
    strategy: str
    inputs: tuple[str, ...]
    out_bytes: int
    scratch: dict[str, int]
    """Bytes by name. Scratch holds arbitrary bits when a plan starts."""
    passes: tuple[Pass, ...]
    overwrites: bool = True
    """Whether the result is independent of what "out" held before."""
