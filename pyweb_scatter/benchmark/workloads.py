"""The workloads. Their inputs are seeded, so the browser and the desktop make the same ones."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import starmap
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import npbench, operations, programs
from .captions import caption
from .timing import BATCH_SECONDS

Array: TypeAlias = NDArray[Any]
Inputs: TypeAlias = dict[str, Any]
"""Arrays, and for a program its other arguments too."""

PRESETS = {"full": 1.0, "quick": 1 / 16, "tiny": 1 / 128}
SPREADS = ("sorted", "zipf", "equal")
DESKTOP_GROUPS = ("scaling", "npbench", "npbench_loops")
PAGERANK_STEPS = 50
DAMPING = 0.85


@dataclass(frozen=True)
class Workload:
    name: str
    op: str
    """An ONNX operator, "Edges", "PageRank", "Program" or "Operation"."""
    maker: Callable[[np.random.Generator, float, str], Inputs]
    attrs: dict[str, Any] = field(default_factory=dict)
    spread: str = "uniform"
    scale: float = 1
    in_place: bool = False
    group: str = ""
    program: Any = None
    """Of a "Program" or an "Operation": a function of the array module and the inputs."""
    tolerance: float = 0
    """The error allowed in a sample, where its dtype's is too little."""

    @property
    def study(self) -> bool:
        """Whether it is a variation of another workload, on which no rival is timed."""
        return "/" in self.name

    @property
    def also_deterministic(self) -> bool:
        """Whether deterministic mode is timed too."""
        return self.attrs.get("reduction") == "add" and self.group in ("large", "others")

    @property
    def sampled(self) -> bool:
        """Whether it is too large for NumPy under Pyodide, so that the desktop checks a sample."""
        return self.group in DESKTOP_GROUPS and self.name not in npbench.CHAOTIC

    def make(self) -> Inputs:
        return self.maker(np.random.default_rng(2026), self.scale, self.spread)


def arrays(inputs: Inputs) -> dict[str, Array]:
    return {name: x for name, x in inputs.items() if isinstance(x, np.ndarray)}


def fingerprint(inputs: Inputs) -> int:
    """It ignores a float64's last bits, in which two builds of NumPy can differ."""
    samples = (x.ravel()[:: x.size // 4096 + 1] for x in arrays(inputs).values())
    rounded = (x.astype(np.float32) if x.dtype == np.float64 else x for x in samples)
    return zlib.crc32(b"".join(sample.tobytes() for sample in rounded))


def _values(rng: np.random.Generator, shape: tuple[int, ...], dtype: str = "float32") -> Array:
    if dtype == "int8":
        return rng.integers(-128, 128, shape, np.int8)
    if dtype == "int64":
        return rng.integers(-(2**40), 2**40, shape, np.int64)
    values = rng.random(shape, np.float64 if dtype == "float64" else np.float32)
    values -= 0.5
    return values.astype(dtype, copy=False)


def _positions(rng: np.random.Generator, count: int, size: int, spread: str) -> Array:
    if spread == "unique":
        return np.argsort(rng.random(size), kind="stable")[:count].astype(np.int32)
    if spread == "equal":
        return np.full(count, size // 3, np.int32)
    u = rng.random(count)
    # Zipf's law with exponent 1 gives a uniform logarithm.
    places = {"skew": lambda: size * u * u * np.sqrt(u), "zipf": lambda: (size + 1.0) ** u - 1}
    positions: Array = places.get(spread, lambda: size * u)().astype(np.int32)
    return np.sort(positions) if spread == "sorted" else positions


def _scaled(n: int, scale: float) -> int:
    return max(round(n * scale), 1)


def _rows(
    name: str,
    reduction: str,
    size: tuple[int, int, int],
    spread: str = "uniform",
    dtype: str = "float32",
) -> Workload:
    """`size` is the rows of `data`, their width, and the number of indices."""

    def make(rng: np.random.Generator, scale: float, spread: str) -> Inputs:
        slots = size[0] if size[0] <= 1024 else _scaled(size[0], scale)
        tail, count = (size[1],) * (size[1] > 1), _scaled(size[2], scale)
        inputs = {
            "data": _values(rng, (slots, *tail), dtype),
            "indices": _positions(rng, count, slots, spread)[:, None],
        }
        if reduction != "gather":
            inputs["updates"] = _values(rng, (count, *tail), dtype)
        return inputs

    if reduction == "gather":
        return Workload(name, "GatherND", make, spread=spread)
    return Workload(name, "ScatterND", make, {"reduction": reduction}, spread)


def _elements(rng: np.random.Generator, scale: float, spread: str, scatter: bool) -> Inputs:
    side = _scaled(4096, scale**0.5)
    indices = _positions(rng, side * side, side, spread).reshape(side, side)
    inputs = {"data": _values(rng, indices.shape), "indices": indices}
    return inputs | {"updates": _values(rng, indices.shape)} if scatter else inputs


def _batches(rng: np.random.Generator, scale: float, spread: str) -> Inputs:
    batch = _scaled(64, scale)
    indices = _positions(rng, batch * 2048, 4096, spread).reshape(batch, 2048, 1)
    return {"data": _values(rng, (batch, 4096, 128)), "indices": indices}


def _cache(rng: np.random.Generator, scale: float, spread: str) -> Inputs:
    length = _scaled(2048, scale)
    return {
        "past_cache": _values(rng, (4, 32, length, 128)),
        "update": _values(rng, (4, 32, 1, 128)),
        "write_indices": _positions(rng, 4, length, spread),
    }


def _graph(
    rng: np.random.Generator, scale: float, spread: str, width: int = 0, weighted: bool = False
) -> Inputs:
    """Both degrees follow a power law, with the hubs anywhere among the nodes."""
    nodes, edges = _scaled(2**18, scale), _scaled(2**22, scale)
    inputs = {
        end: _positions(rng, nodes, nodes, "unique")[_positions(rng, edges, nodes, spread)]
        for end in ("sources", "targets")
    }
    inputs["x"] = _values(rng, (nodes, width)) if width else np.full(nodes, 1 / nodes, np.float32)
    return inputs | {"weights": _values(rng, (edges,))} if weighted else inputs


def _program(program: Callable[..., Any]) -> Workload:
    def make(rng: np.random.Generator, scale: float, spread: str) -> Inputs:
        return programs.make(program.__name__, scale)  # type: ignore[no-any-return,no-untyped-call]

    return Workload(f"program_{program.__name__}", "Program", make, program=program)


def _operation(name: str, operation: operations.Operation) -> Workload:
    """Its long axes shrink together, so that the first input's size follows the scale."""
    dtype, long_axes = np.dtype(operation.dtype), sum(n >= 1024 for n in operation.shapes[0])

    def make(rng: np.random.Generator, scale: float, spread: str) -> Inputs:
        inputs: Inputs = {}
        for key, full in zip("ab", operation.shapes, strict=False):
            shape = [_scaled(n, scale ** (1 / long_axes)) if n >= 1024 else n for n in full]
            shape[-1] *= 2 if dtype.kind == "c" else 1
            inputs[key] = rng.random(shape, np.finfo(dtype).dtype).view(dtype)
            if dtype.kind == "c":  # A mean would dwarf every other frequency.
                inputs[key] -= 0.5 + 0.5j
        return inputs

    return Workload(name, "Operation", make, program=operation.function)


def _from_npbench(name: str, source: npbench.Source) -> Workload:
    return Workload(
        f"npbench_{name}",
        "Program",
        lambda rng, scale, spread: npbench.make_inputs(name, source, full_size=scale == 1),
        group="npbench" if name in npbench.ARRAY_SIZES else "npbench_loops",
        program=npbench.program(source),
        tolerance=source.get("norm_error", 0),
    )


PROGRAMS = tuple(map(_program, programs.PROGRAMS))  # type: ignore[arg-type]
LARGE = (
    _rows("gather_embed", "gather", (50257, 768, 32768)),
    _rows("gather_points", "gather", (2**24, 1, 2**22)),
    _rows("put_rows_unique", "none", (2**18, 128, 2**17), "unique"),
    _rows("put_rows_dup", "none", (2**18, 128, 2**17)),
    _rows("put_points_dup", "none", (2**22, 1, 2**22)),
    _rows("add_rows_uniform", "add", (2**16, 64, 2**19)),
    _rows("add_rows_skew", "add", (2**16, 64, 2**19), "skew"),
    _rows("add_points", "add", (2**22, 1, 2**22)),
    _rows("add_hist256", "add", (256, 1, 2**20)),
    _rows("add_scalar", "add", (1, 1, 2**14)),
)
ORDINARY = (
    _rows("add_triples", "add", (2**20, 3, 2**22)),
    _rows("mean_points", "mean", (2**20, 1, 2**22)),
    _rows("add_table_f64", "add", (2**20, 1, 2**22), dtype="float64"),
    _rows("add_hist_f64", "add", (1000, 1, 2**22), dtype="float64"),
    _rows("add_hist_int64", "add", (1000, 1, 2**22), dtype="int64"),
    _rows("max_hist_f64", "max", (1000, 1, 2**22), dtype="float64"),
    _rows("mean_hist", "mean", (1000, 1, 2**22)),
)
_OTHERS = (
    _rows("put_tiny", "none", (2048, 64, 1)),
    _rows("add_scalar_4m", "add", (1, 1, 2**22)),
    _rows("add_hot_slot", "add", (2**17, 1, 2**21), "equal"),
    _rows("add_hist1024", "add", (1024, 1, 2**20)),
    _rows("add_rows_f16", "add", (4096, 768, 512), dtype="float16"),
    _rows("max_points_f16", "max", (2**14, 1, 2**18), dtype="float16"),
    _rows("add_hist_int8", "add", (1024, 1, 2**18), dtype="int8"),
    _rows("add_rows_f16_770", "add", (4096, 770, 512), dtype="float16"),
    _rows("add_rows_f64", "add", (2**16, 64, 2**19), dtype="float64"),
    *(
        Workload(f"{name}_axis{axis}", op, partial(_elements, scatter=scatter), {"axis": axis})
        for name, op, scatter in (
            ("scatter_elements", "ScatterElements", True),
            ("gather_elements", "GatherElements", False),
        )
        for axis in (0, 1)
    ),
    Workload("gather_batched", "GatherND", _batches, {"batch_dims": 1}),
    Workload("kv_cache_step", "TensorScatter", _cache, in_place=True),
    Workload("edges_reduce", "Edges", partial(_graph, width=64), spread="skew"),
    Workload("edges_weighted", "Edges", partial(_graph, width=64, weighted=True), spread="skew"),
    Workload("pagerank", "PageRank", _graph, spread="skew"),
)

GROWTH = {
    "gather_points": 1.0,
    "put_points_dup": 1.0,
    "add_points": 1.0,
    "gather_embed": 0.3,
    "put_rows_dup": 0.3,
    "add_rows_uniform": 0.3,
}
"""Each is timed at this scale and ten times it. Rows start lower, to fit Python's 4 GiB."""


_GROWN = [workload for workload in LARGE if workload.name in GROWTH]


def _spreads() -> Iterator[Workload]:
    for base in (*_GROWN, *ORDINARY):
        for spread in SPREADS:
            yield replace(base, name=f"{base.name}/{spread}", spread=spread)


def _sizes() -> Iterator[Workload]:
    for base in _GROWN:
        for scale in (GROWTH[base.name], 10 * GROWTH[base.name]):
            if scale != 1:
                yield replace(base, name=f"{base.name}/x{scale:g}", scale=scale)
    for name, slots in (("in_place", 2048), ("in_place_x100", 204800)):
        yield replace(_rows(f"put_tiny/{name}", "none", (slots, 64, 1)), in_place=True)


GROUPS = {
    "programs": PROGRAMS,
    "everyday": tuple(starmap(_operation, operations.EVERYDAY.items())),
    "science": tuple(starmap(_operation, operations.SCIENCE.items())),
    "large": LARGE,
    "ordinary": ORDINARY,
    "others": _OTHERS,
    "spreads": tuple(_spreads()),
    "sizes": tuple(_sizes()),
    "scaling": tuple(replace(each, name=f"{each.name}/x10", scale=10) for each in PROGRAMS),
}
WORKLOADS = {
    workload.name: replace(workload, group=group)
    for group, members in GROUPS.items()
    for workload in members
}


@dataclass(frozen=True)
class Settings:
    """What a run was asked for. Its fields go to a browser as JSON."""

    preset: str
    with_peers: bool = True
    """Whether the browser's peers are timed."""
    with_numpy: bool = True
    with_numpy_calls: bool = True
    """Without it, NumPy is timed on the programs only."""
    hurried: bool = False
    """Shorter batches, fewer round trips, and other work on the CPU meanwhile."""
    npbench: "dict[str, npbench.Source]" = field(default_factory=dict)

    def batch_seconds(self, workload: Workload | None = None) -> float:
        """The programs vary most from run to run, so they are never cut short."""
        is_cut = self.hurried and not (workload and workload.group == "programs")
        return min(BATCH_SECONDS[self.preset], BATCH_SECONDS["quick" if is_cut else "full"])

    def workloads(self) -> dict[str, Workload]:
        """All of them, at the preset's size."""
        every = (*WORKLOADS.values(), *starmap(_from_npbench, self.npbench.items()))
        return {w.name: replace(w, scale=w.scale * PRESETS[self.preset]) for w in every}

    def select(self, patterns: list[str]) -> list[Workload]:
        """Those that `patterns` match, in that order. Without any, only "full" has the studies."""
        every = list(self.workloads().values())
        if not patterns:
            usual = (each for each in every if each.group != "scaling")  # It needs much memory.
            return [each for each in usual if self.preset == "full" or not each.study]
        found = (each for pattern in patterns for each in _matches(pattern.lower(), every))
        return list({each.name: each for each in found}.values())


def _matches(pattern: str, every: list[Workload]) -> list[Workload]:
    """A pattern is a group, or else part of a name, or else part of a title."""
    return (
        [each for each in every if pattern == each.group]
        or [each for each in every if pattern in each.name]
        or [each for each in every if pattern in caption(each.name)["title"].lower()]
    )
