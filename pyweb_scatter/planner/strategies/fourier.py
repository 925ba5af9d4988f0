"""The plan of a fast Fourier transform along some axes of a complex array."""

from functools import lru_cache
from itertools import count
from math import lcm, prod
from typing import NamedTuple

import numpy as np

from ...dtypes import DType, Shape
from ..builder import Builder, ceil_div, power_of_two_within
from ..expression import Expression
from ..formula import formula, type_of
from ..render import WORKGROUP

_PRIMES = [n for n in range(2, 128) if all(n % k for k in range(2, n))]
"""The radices. Past these, a stage's plain sums cost more than Bluestein's three transforms."""
_MOST_LANES = 512
_RUN_BYTES = 32
"""A pass with a stride takes enough lines at once to touch this many neighbouring bytes."""


class Transform(NamedTuple):
    axes: Shape
    inverse: bool
    scale: float
    """A factor for the result."""


class _Pass(NamedTuple):
    """It joins `length` transforms of `done` elements into one, `remaining` times in each line."""

    done: int
    length: int
    remaining: int
    inner: int
    """How far apart the elements of the axis are."""
    coarse: int
    """The order of the roots of unity that the stages of all the axis's passes need."""


@lru_cache(256)
def prime_factors(n: int) -> Shape:
    """The largest first. There are none if one is too large for `transform`."""
    factors = []
    for prime in reversed(_PRIMES):
        while n % prime == 0:
            factors.append(prime)
            n //= prime
    return tuple(factors) if n == 1 else ()


def transform(build: Builder, task: Transform, source: Expression) -> str:
    """The length of each axis must have `prime_factors`."""
    # Only the axes before those, which count the lines, may stay symbols.
    shape = [n if k < min(task.axes) else int(n) for k, n in enumerate(source.form.shape)]
    dtype = source.form.dtype
    passes = [
        step
        for axis in task.axes
        for step in _passes(shape[axis], prod(shape[axis + 1 :]), dtype, _most_lanes(build, dtype))
    ]
    if len(passes) > 1:
        build.scratch("spare", source.form.nbytes)
    tables: set[str] = set()
    for number, step in enumerate(passes):
        length = step.done * step.length * step.remaining
        table = f"roots_{length}_{step.coarse}"
        if table not in tables:
            tables.add(table)
            _make_roots(build, table, length, step.coarse, dtype)
        later = len(passes) - 1 - number
        written, read = ("spare", "out") if later % 2 else ("out", "spare")
        buffers = {"roots": table, "source": read, "out": written}
        own_task = task._replace(scale=1.0) if later else task
        _add_pass(build, own_task, step, source, buffers, fused=not number)
    return "stockham"


def _items(dtype: DType) -> int:
    """A lane holds 64 bytes."""
    return 64 // dtype.itemsize


def _most_lanes(build: Builder, dtype: DType) -> int:
    lane_bytes = 64 + 4 * (dtype == np.complex128)
    lanes = min(build.limits.workgroup_bytes // lane_bytes, build.limits.workgroup_size)
    return min(power_of_two_within(lanes), _MOST_LANES)


def _passes(length: int, inner: int, dtype: DType, lanes: int) -> list[_Pass]:
    """As few as fit a tile, and of about equal lengths."""
    tile = lanes * _items(dtype)
    longest = tile if inner == 1 and length <= tile else tile * dtype.itemsize // _RUN_BYTES
    for number in count(1):
        lengths = [1] * number
        for prime in prime_factors(length):
            lengths[lengths.index(min(lengths))] *= prime
        if max(lengths) <= longest:
            break
    return [
        _Pass(prod(lengths[:k]), own, prod(lengths[k + 1 :]), inner, lcm(*lengths))
        for k, own in enumerate(lengths)
    ]


def _make_roots(build: Builder, name: str, length: int, coarse: int, dtype: DType) -> None:
    fine = length // coarse
    build.scratch(name, (coarse + fine) * dtype.itemsize)
    build.dispatch(
        "fourier/roots",
        2 * (coarse + fine),
        writes={"roots": type_of(dtype.itemsize // 2)},
        buffers={"roots": name},
        uniforms={"length": length, "coarse": coarse, "fine": fine},
        fixed=dtype == np.complex128,
    )


def _add_pass(
    build: Builder,
    task: Transform,
    step: _Pass,
    source: Expression,
    buffers: dict[str, str],
    fused: bool,
) -> None:
    dtype, (done, length, remaining, inner, coarse) = source.form.dtype, step
    fixed, items, lines = dtype == np.complex128, _items(dtype), source.form.size // length
    read_stride, write_stride = done * remaining * inner, done * inner
    wanted = length * (1 if read_stride == 1 else _RUN_BYTES // dtype.itemsize)
    lanes = min(
        max(2 * power_of_two_within(wanted - 1) // items, WORKGROUP), _most_lanes(build, dtype)
    )
    tile_lines = min(power_of_two_within(lanes * items // length), lanes)
    twos = (length & -length).bit_length() - 1
    scale = np.array([task.scale], np.finfo(dtype).dtype).view(np.uint32).tolist()
    uniforms = {
        "length": length,
        "lines": lines,
        "line_bits": tile_lines.bit_length() - 1,
        "read_stride": read_stride,
        "write_stride": write_stride,
        "inner": inner,
        "remaining": remaining,
        "coarse": coarse,
        "fine": done * length * remaining // coarse,
        "inverse": int(task.inverse),
        "bits": 63 - int(length * 2**0.5).bit_length(),
    } | {f"scale{k}": word for k, word in enumerate(scale)}
    stored = type_of(dtype.itemsize)
    build.dispatch(
        "fourier/pass",
        ceil_div(lines, tile_lines) * lanes,
        reads={"roots": "Value"} | ({} if fused else {"source": stored}),
        writes={"out": stored},
        buffers=buffers,
        uniforms=uniforms,
        formulas=[formula("element", source)] if fused else [],
        workgroup=lanes,
        fixed=fixed,
        fused=fused,
        continues=done > 1,
        reads_rows=read_stride == 1,
        writes_rows=write_stride == 1,
        items=items,
        first_radix=1 << twos % (items.bit_length() - 1),
        odd=length >> twos > 1,
    )
