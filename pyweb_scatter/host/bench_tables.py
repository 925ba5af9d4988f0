"""The benchmark's report, as Markdown."""

from typing import Any

from ..benchmark.reports import Report, Row

_MEASURES = {
    "resident_ms": "Inputs and result on the GPU, ms a call",
    "round_trip_ms": "From host arrays to a host array, ms a call",
    "unwarmed_ms": "The same, before the GPU is warmed up",
    "waited_ms": "One call and its wait, ms",
    "first_ms": "First call, ms",
}


def render(report: Report) -> str:
    """The report as Markdown."""
    parts = [f"{report['adapter']}, preset {report['preset']}, kernels {report['kernels'][:12]}"]
    if report["partial"]:
        parts.append("This report is partial: its run did not finish.")
    if report["hurried"]:
        parts.append("This run was hurried: batches were short, and the CPU had other work.")
    if report["is_software"]:
        parts.append("This is a software adapter: its times say nothing about a GPU.")
    for measure, title in _MEASURES.items():
        rows = {
            row["name"]: row["results"]
            for row in report["workloads"]
            if any(measure in result for result in row["results"].values())
        }
        timed = (who for results in rows.values() for who in results if measure in results[who])
        columns = list(dict.fromkeys(timed))
        cells = [
            [name, *(_cell(results.get(who), measure) for who in columns)]
            for name, results in rows.items()
        ]
        if measure == "resident_ms":
            columns += ["our Python", "our kernels"]
            for line, results in zip(cells, rows.values(), strict=True):
                line += _readings(results["ours"])
        parts += [title, _table([["workload", *columns], *cells])] if cells else []
    rates, overheads = report["rates"].items(), report["overheads"].items()
    parts.append(", ".join(f"{name} {rate:.4g} GB/s" for name, rate in rates))
    parts.append(", ".join(f"{name} {time:.3g}" for name, time in overheads))
    if "failure" in report:
        parts.append(f"The rates and fixed costs: {report['failure']}")
    parts += [note for row in report["workloads"] for note in _problems(row)]
    verdicts = [
        [
            target["what"],
            _number(target["value"]),
            target["bound"],
            "yes" if target["met"] else "no",
        ]
        for target in report["targets"]
    ]
    return "\n\n".join([*parts, _table([["target", "measured", "bound", "met"], *verdicts])])


def _problems(row: Row) -> list[str]:
    """What failed or is wrong, but for the peers' scatters, which let duplicates race."""
    return [
        f"{row['name']}, {who}: {result['note']}"
        for who, result in row["results"].items()
        if result["status"] == "failed" or ("note" in result and who.startswith(("ours", "cupy")))
    ]


def _readings(ours: dict[str, Any]) -> list[str]:
    if "python_ms" not in ours:
        return ["", ""]
    return [f"{ours['python_ms'] / ours['resident_ms']:.0%}", f"{ours['kernels']:.0f}"]


def _number(value: float) -> str:
    return f"{value:.3g}" if value < 100 else f"{value:.0f}"


def _cell(result: dict[str, Any] | None, measure: str) -> str:
    if result is None:
        return ""
    time = _number(result[measure]) if measure in result else ""
    return time if result["status"] == "ok" else f"{time} {result['status']}".strip()


def _table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
