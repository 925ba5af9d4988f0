"""The project's speed targets, judged from a report."""

from collections.abc import Callable, Iterable, Iterator
from math import inf
from statistics import geometric_mean
from typing import Any, NamedTuple

from .workloads import GROWTH, LARGE, SPREADS

PEERS = ("ort-jsep", "ort-webgpu", "tfjs")

_LARGE = [workload.name for workload in LARGE]
_ADDS = [name for name in _LARGE if name.startswith("add")]
_ROWS = [name for name in _LARGE if "rows" in name or "embed" in name]
_MOVES = ("gather_embed", "put_rows_unique", "put_rows_dup", "gather_batched")


class Verdict(NamedTuple):
    what: str
    value: float
    bound: str
    met: bool


def judge(report: dict[str, Any]) -> Iterator[Verdict]:
    """One verdict for each target whose workloads were all timed."""
    rows = {row["name"]: row for row in report["workloads"]}

    def time(name: str, who: str = "ours", measure: str = "resident_ms") -> float:
        return float(rows[name]["results"][who][measure])

    def peer(name: str) -> float:
        results = rows[name]["results"]
        return min(float(results.get(who, {}).get("resident_ms", inf)) for who in PEERS)

    def against_peers(names: Iterable[str]) -> dict[str, float]:
        return {name: time(name) / peer(name) for name in names if peer(name) < inf}

    def mean(names: list[str], ours: str, theirs: str) -> float:
        return geometric_mean(time(name, ours) / time(name, theirs) for name in names)

    def faster(name: str, who: str, measure: str = "resident_ms") -> float:
        return time(name, who, measure) / time(name, "ours", measure)

    def at(name: str, scale: float) -> float:
        return time(name if scale == 1 else f"{name}/x{scale:g}")

    targets: list[tuple[str, str, Callable[[], float | dict[str, float]]]] = [
        ("time / fastest peer's", "<= 1.1", lambda: against_peers(rows)),
        ("the same, on float32 rows", "<= 0.5", lambda: against_peers(_ROWS)),
        (
            "speed-up over that peer under contention",
            ">= 40",
            lambda: {
                name: 1 / ratio
                for name, ratio in against_peers(
                    ("add_rows_skew", "add_hist256", "add_scalar")
                ).items()
            },
        ),
        ("time / PyTorch's, mean of ten", "<= 1", lambda: mean(_LARGE, "ours", "torch")),
        (
            "deterministic time / PyTorch's, mean of five",
            "<= 0.5",
            lambda: mean(_ADDS, "ours-deterministic", "torch-deterministic"),
        ),
        (
            "share of the copy's bandwidth",
            ">= 0.75",
            lambda: {
                name: rows[name]["least_bytes"] / time(name) / 1e6 / report["rates"]["copy"]
                for name in _MOVES
            },
        ),
        (
            "time / that with uniform indices",
            "<= 3",
            lambda: {f"{n}/{s}": time(f"{n}/{s}") / time(n) for n in GROWTH for s in SPREADS},
        ),
        (
            "small call, microseconds",
            "<= 40",
            lambda: {name: 1000 * time(name) for name in rows if name.startswith("put_tiny")},
        ),
        ("upload, GB/s", ">= 2.3", lambda: report["rates"]["upload"]),
        ("read-back, GB/s", ">= 2.3", lambda: report["rates"]["read_back"]),
        (
            "add_rows_uniform, NumPy to NumPy: speed-up",
            ">= 8",
            lambda: faster("add_rows_uniform", "numpy", "round_trip_ms"),
        ),
        (
            "first call, ms",
            "<= 150",
            lambda: {
                name: time(name, measure="first_ms")
                for name, row in rows.items()
                if "first_ms" in row["results"]["ours"]
            },
        ),
        (
            "time at ten times the size / time",
            "<= 12",
            lambda: {name: at(name, 10 * x) / at(name, x) for name, x in GROWTH.items()},
        ),
        ("edges: speed-up over two calls", ">= 2", lambda: faster("edges_reduce", "ours-unfused")),
        ("edges: speed-up over PyTorch's two", ">= 2", lambda: faster("edges_reduce", "torch")),
        (
            "edges: time / PyTorch's CSR product",
            "<= 1.5",
            lambda: {n: 1 / faster(n, "torch-csr") for n in ("edges_reduce", "edges_weighted")},
        ),
        (
            "pagerank, NumPy to NumPy: speed-up",
            ">= 30",
            lambda: faster("pagerank", "numpy", "round_trip_ms"),
        ),
    ]
    for what, bound, measure in targets:
        try:
            value = measure()
        except KeyError:
            continue
        ceiling, limit = bound.startswith("<"), float(bound[3:])
        if isinstance(value, dict):
            if not value:
                continue
            worst = (max if ceiling else min)(value, key=value.__getitem__)
            what, value = f"{what} (worst: {worst})", value[worst]
        yield Verdict(what, value, bound, value <= limit if ceiling else value >= limit)
