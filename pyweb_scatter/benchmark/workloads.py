"""The workloads. Their inputs are seeded, so the browser and the desktop make the same ones."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import programs
from .captions import caption

Array: TypeAlias = NDArray[Any]
Inputs: TypeAlias = dict[str, Any]
"""Arrays, and for a program its other arguments too."""

PRESETS = {"full": 1.0, "quick": 1 / 16, "tiny": 1 / 128}
SPREADS = ("sorted", "zipf", "equal")
PAGERANK_STEPS = 50
DAMPING = 0.85


@dataclass(frozen=True)
class Workload:
    name: str
    op: str
    """An ONNX operator, "Edges", "PageRank" or "Program"."""
    maker: Callable[[np.random.Generator, float, str], Inputs]
    attrs: dict[str, Any] = field(default_factory=dict)
    spread: str = "uniform"
    scale: float = 1
    in_place: bool = False
    group: str = ""

    @property
    def study(self) -> bool:
        """Whether it is a variation of another workload, on which only this package is timed."""
        return "/" in self.name

    @property
    def also_deterministic(self) -> bool:
        """Whether deterministic mode is timed too."""
        return self.attrs.get("reduction") == "add" and self.group in ("large", "others")

    @property
    def program(self) -> Any:
        return getattr(programs, self.name.removeprefix("program_"))

    def make(self) -> Inputs:
        return self.maker(np.random.default_rng(2026), self.scale, self.spread)


def arrays(inputs: Inputs) -> dict[str, Array]:
    return {name: x for name, x in inputs.items() if isinstance(x, np.ndarray)}


def fingerprint(inputs: Inputs) -> int:
    samples = (x.ravel()[:: x.size // 4096 + 1] for x in arrays(inputs).values())
    return zlib.crc32(b"".join(sample.tobytes() for sample in samples))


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


def _program(name: str) -> Workload:
    make: Any = programs.make
    return Workload(f"program_{name}", "Program", lambda rng, scale, spread: make(name, scale))


PROGRAMS = tuple(_program(program.__name__) for program in programs.PROGRAMS)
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
    "large": LARGE,
    "ordinary": ORDINARY,
    "others": _OTHERS,
    "spreads": tuple(_spreads()),
    "sizes": tuple(_sizes()),
}
WORKLOADS = {
    workload.name: replace(workload, group=group)
    for group, members in GROUPS.items()
    for workload in members
}


def sized(name: str, preset: str) -> Workload:
    return replace(WORKLOADS[name], scale=WORKLOADS[name].scale * PRESETS[preset])


def select(preset: str, patterns: list[str]) -> list[Workload]:
    """Those that any of `patterns` matches. Without any, only "full" has the studies."""
    if patterns:
        names = {name for pattern in patterns for name in _matches(pattern.lower())}
    else:
        names = {name for name, each in WORKLOADS.items() if preset == "full" or not each.study}
    return [sized(name, preset) for name in WORKLOADS if name in names]


def _matches(pattern: str) -> list[str]:
    """A pattern is a group, or part of a name, or else part of a title."""
    named = [name for name, each in WORKLOADS.items() if pattern in name or pattern == each.group]
    return named or [name for name in WORKLOADS if pattern in caption(name)["title"].lower()]
