"""The project's speed targets, judged from a report."""

from collections.abc import Callable, Iterable, Iterator
from statistics import geometric_mean
from typing import Any, NamedTuple

from .npbench import ARRAY_SIZES
from .standings import fastest_peer
from .workloads import GROUPS, GROWTH

_PROGRAMS, _EVERYDAY, _ORDINARY, _LARGE, _SPREADS = (
    [workload.name for workload in GROUPS[group]]
    for group in ("programs", "everyday", "ordinary", "large", "spreads")
)
_NPBENCH = [f"npbench_{name}" for name in ARRAY_SIZES]
_FLOAT64_PRODUCTS = ("npbench_gemm", "npbench_atax", "npbench_gemver")
_ADDS = [name for name in _LARGE if name.startswith("add")]
_ROWS = [name for name in _LARGE if "rows" in name or "embed" in name]
_SINGLE_CALLS = {*_LARGE, *_ORDINARY, *(w.name for w in GROUPS["others"] if w.op != "PageRank")}
_MOVES = ("gather_embed", "put_rows_unique", "put_rows_dup", "gather_batched")


class Verdict(NamedTuple):
    what: str
    value: float
    bound: str
    met: bool


def judge(report: dict[str, Any]) -> Iterator[Verdict]:
    """One verdict for each target whose workloads were all timed, and right on our side."""
    rows = {
        row["name"]: row for row in report["workloads"] if row["results"]["ours"]["status"] == "ok"
    }

    def time(name: str, who: str = "ours", measure: str = "resident_ms") -> float:
        return float(rows[name]["results"][who][measure])

    def against_peers(names: Iterable[str]) -> dict[str, float]:
        ratios = {}
        for name in names:
            if peer := fastest_peer(rows[name], "resident_ms"):
                wrong = rows[name]["results"][peer]["status"] == "wrong"
                label = f"{name}, where {peer} is wrong" if wrong else name
                ratios[label] = time(name) / time(name, peer)
        return ratios

    def against_torch(names: list[str]) -> dict[str, float]:
        return {name: time(name) / time(name, "torch") for name in names}

    def against_cupy(names: Iterable[str]) -> dict[str, float]:
        return {name: time(name) / time(name, "cupy") for name in names}

    def microseconds(what: str) -> float:
        return 1000 * float(report["overheads"][f"{what}_ms"])

    def first_runs() -> dict[str, float]:
        return {n: time(n, measure="first_ms") for n in _PROGRAMS if rows[n]["new_page"]}

    def growth(measure: str) -> dict[str, float]:
        return {n: time(f"{n}/x10", measure=measure) / time(n, measure=measure) for n in _PROGRAMS}

    def against_numpy(measure: str) -> dict[str, float]:
        return {n: time(n, "numpy", "round_trip_ms") / time(n, "ours", measure) for n in _PROGRAMS}

    def first_run_wins() -> float | dict[str, float]:
        if not all(rows[name]["new_page"] for name in _PROGRAMS):
            return {}
        return sum(speed_up > 1 for speed_up in against_numpy("first_ms").values())

    def mean(ratios: dict[str, float]) -> float:
        return geometric_mean(ratios.values())

    def faster(name: str, who: str, measure: str = "resident_ms") -> float:
        return time(name, who, measure) / time(name, "ours", measure)

    def at(name: str, scale: float) -> float:
        return time(name if scale == 1 else f"{name}/x{scale:g}")

    targets: list[tuple[str, str, Callable[[], float | dict[str, float]]]] = [
        (
            "programs, NumPy to NumPy: mean speed-up",
            ">= 100",
            lambda: mean(against_numpy("round_trip_ms")),
        ),
        ("the same, for each", ">= 20", lambda: against_numpy("round_trip_ms")),
        ("programs: time / PyTorch's, mean", "<= 1", lambda: mean(against_torch(_PROGRAMS))),
        ("the same, for each", "<= 3", lambda: against_torch(_PROGRAMS)),
        ("programs: time / CuPy's, mean", "<= 0.6", lambda: mean(against_cupy(_PROGRAMS))),
        ("a program's first run, ms", "<= 250", first_runs),
        ("programs whose first run on a new page beats NumPy", ">= 9", first_run_wins),
        ("programs at ten times the size: time / time", "<= 12", lambda: growth("resident_ms")),
        ("the same, for memory", "<= 12", lambda: growth("memory_bytes")),
        ("NPBench: time / CuPy's, mean", "<= 0.8", lambda: mean(against_cupy(_NPBENCH))),
        (
            "the same, for each but the float64 products",
            "<= 3",
            lambda: against_cupy(name for name in _NPBENCH if name not in _FLOAT64_PRODUCTS),
        ),
        ("everyday: time / CuPy's, mean", "<= 1", lambda: mean(against_cupy(_EVERYDAY))),
        ("matmul_f32, ms", "<= 6", lambda: time("matmul_f32")),
        ("matmul_f64, ms", "<= 4", lambda: time("matmul_f64")),
        ("sort_f32, ms", "<= 1", lambda: time("sort_f32")),
        ("fft2_c64: time / CuPy's", "<= 3", lambda: 1 / faster("fft2_c64", "cupy")),
        ("normals: time / CuPy's", "<= 3", lambda: against_cupy(("normals_f32", "normals_f64"))),
        (
            "gather_points at ten times the size: time / time",
            "<= 12",
            lambda: at("gather_points", 10) / at("gather_points", 1),
        ),
        ("ordinary: time / PyTorch's, mean", "<= 1", lambda: mean(against_torch(_ORDINARY))),
        ("the same, for each", "<= 3.5", lambda: against_torch(_ORDINARY)),
        ("large: time / PyTorch's, mean", "<= 0.65", lambda: mean(against_torch(_LARGE))),
        ("add_points at ten times the size, ms", "<= 1.5", lambda: at("add_points", 10)),
        ("put_points_dup at ten times the size, ms", "<= 1.5", lambda: at("put_points_dup", 10)),
        (
            "add_points: deterministic time / default",
            "<= 2.5",
            lambda: faster("add_points", "ours-deterministic"),
        ),
        (
            "time / that with uniform indices",
            "<= 2",
            lambda: {name: time(name) / time(name.split("/")[0]) for name in _SPREADS},
        ),
        ("add_points and its wait, ms", "<= 1.6", lambda: time("add_points", measure="waited_ms")),
        (
            "small read / bare mapAsync",
            "<= 1.25",
            lambda: report["overheads"]["small_read_ms"] / report["overheads"]["bare_map_ms"],
        ),
        ("an operator, microseconds", "<= 4", lambda: microseconds("operator")),
        ("an operator in place, microseconds", "<= 6", lambda: microseconds("operator_in_place")),
        ("a slice, microseconds", "<= 3", lambda: microseconds("slice")),
        ("a stencil's step, microseconds", "<= 40", lambda: microseconds("stencil_step")),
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
        (
            "deterministic time / PyTorch's, mean of five",
            "<= 0.5",
            lambda: mean(
                {n: time(n, "ours-deterministic") / time(n, "torch-deterministic") for n in _ADDS}
            ),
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
                name: time(name, measure="first_ms") for name in rows if name in _SINGLE_CALLS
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
