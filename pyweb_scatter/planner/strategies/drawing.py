"""The plans that draw from NumPy's PCG64 stream, and the tables that their kernels read.

Where each word of the stream gives one number, `draw` is all. Where some are rejected, `mark`
first finds the words that give one, and a running sum of their counts gives each its place.
"""

from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..builder import Builder, ceil_div
from ..expression import Expression
from ..formula import formula, type_of

_MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645
_BUSY_LANES = 1 << 17
"""Entering the stream costs about eight steps, so past this many lanes each takes more steps."""
_LEAD = 24
"""Under one in 10^18 of the normal's attempts takes more words than this."""
_LOGARITHM = {
    32: (0.6931381, 9.058001e-6, 0.6666666, 0.40000972, 0.28498787, 0.24279079),
    64: (
        0.6931471803691238, 1.9082149292705877e-10, 0.6666666666666735, 0.3999999999940942,
        0.2857142874366239, 0.22222198432149784, 0.1818357216161805, 0.15313837699209373,
        0.14798198605116586,
    ),
}  # fmt: skip
"""The C library's log(2) in two parts, and its series for the logarithm."""


class Draw(NamedTuple):
    distribution: Literal["uniform", "integers", "normal"]
    bits: int
    """The width of the words that it takes: 1, 8, 16, 32 or 64."""
    size: int
    marked_words: int = 0
    """If it rejects: a multiple of 32 words that is sure to hold `size` numbers."""

    @property
    def tables(self) -> dict[str, NDArray[np.uint32]]:
        """The buffers that its kernels need beside `stream`. Each is made once."""
        own = {"ziggurat": _ziggurat(self.bits)} if self.distribution == "normal" else {}
        return {"jumps": _jumps()} | own


def mark(build: Builder, task: Draw, *parameters: Expression) -> str:
    """The results are the marks and their counts: a uint32 of each for 32 words."""
    words = task.marked_words
    span = 32 * min(ceil_div(words, 32 * _BUSY_LANES), 16)
    build.dispatch(
        "random/mark",
        ceil_div(words, span),
        reads=dict.fromkeys(["stream", *task.tables], "vec4u"),
        writes={"out": "u32", "out1": "u32"},
        uniforms={"words": words, "span": span, "lead": _LEAD * (task.distribution == "normal")},
        judges=True,
        **_context(task, parameters),
    )
    return "mark"


def draw(build: Builder, task: Draw, *parameters: Expression) -> str:
    """The results are the numbers, of at least 32 bits, and the stream after them."""
    step_words, marked = 64 // task.bits, task.marked_words > 0
    steps = ceil_div(task.marked_words or task.size + step_words, step_words)
    turns = min(ceil_div(steps, _BUSY_LANES), 64)
    reads = dict.fromkeys(["stream", *task.tables], "vec4u")
    build.dispatch(
        "random/draw",
        ceil_div(steps, turns),
        reads=reads | ({"marks": "u32", "totals": "u32"} if marked else {}),
        writes={"out": type_of(task.bits // 8), "out1": "vec4u"},
        uniforms={"count": task.size, "steps": steps, "turns": turns},
        judges=False,
        marked=marked,
        **_context(task, parameters),
    )
    return "draw"


def _context(task: Draw, parameters: tuple[Expression, ...]) -> dict[str, Any]:
    """Only integers have parameters, which are uint64 scalars."""
    names = ("highest", "threshold")
    formulas = [formula(name, x, (1,)) for name, x in zip(names, parameters, strict=False)]
    return {"distribution": task.distribution, "bits": task.bits, "formulas": formulas}


def as_quads(*numbers: int) -> NDArray[np.uint32]:
    """128-bit integers as kernels read them."""
    return np.frombuffer(b"".join(n.to_bytes(16, "little") for n in numbers), np.uint32)


@cache
def _jumps() -> NDArray[np.uint32]:
    """For k = digit * 16^place, by place and digit: M^k, and 1 + M + ... + M^(k - 1)."""
    entries = []
    for steps in (digit << 4 * place for place in range(8) for digit in range(16)):
        power = pow(_MULTIPLIER, steps, (_MULTIPLIER - 1) << 128)
        entries += [power % 2**128, (power - 1) // (_MULTIPLIER - 1)]
    return as_quads(*entries)


@cache
def _ziggurat(bits: int) -> NDArray[np.uint32]:
    """The table of random/normal, and then the constants of random/tail."""
    ends = _layer_ends()
    dtype, magnitudes = np.dtype(f"float{bits}"), 2.0 ** (52 if bits == 64 else 23)
    cores = np.rint(np.roll(ends, 1) / ends * magnitudes)
    densities = np.exp(-0.5 * ends * ends)
    cores[1], densities[0] = 0, 1  # The top layer is all wedge, and reaches up to the peak.
    fields = [
        (0, cores.astype(np.uint64)),
        (2, (ends / magnitudes).astype(dtype)),
        (4, densities),
        (6, densities.astype(np.float32)),
        (7, (ends / magnitudes).astype(np.float32)),
    ]
    layers = np.zeros((len(ends), 8), np.uint32)
    for start, values in fields:
        words = values.view(np.uint32).reshape(len(ends), -1)
        layers[:, start : start + words.shape[1]] = words
    constants = np.zeros((12, 128 // bits), dtype)
    constants[: 2 + len(_LOGARITHM[bits]), 0] = ends[-1], 1 / ends[-1], *_LOGARITHM[bits]
    return np.append(layers, constants.view(np.uint32))


@cache
def _layer_ends() -> NDArray[np.float64]:
    """NumPy's own, to the last bit: it is fed words that pick each layer with a magnitude of 1."""
    source = np.random.SFC64(0)  # Its next word is the sum of some words of its state.
    generator, state, ends = np.random.Generator(source), source.state, np.empty(256)
    for layer in range(256):
        state["state"]["state"][:] = (1 << 9 | layer, 0, 0, 0)
        source.state = state
        ends[layer] = generator.standard_normal() * 2.0**52
    return ends
