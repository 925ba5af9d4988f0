"""The report that a run builds up: a row for each workload, and what follows from the rows."""

from itertools import groupby
from typing import Any, TypeAlias

from . import standings, targets
from .workloads import WORKLOADS

Report: TypeAlias = dict[str, Any]
Row: TypeAlias = dict[str, Any]


def parts_left(report: Report) -> list[list[str]]:
    """The workloads still to time, by the page that they share: a program has one to itself."""

    def page(name: str) -> str:
        return name if WORKLOADS[name].op == "Program" else WORKLOADS[name].group

    done = {row["name"] for row in report["workloads"]}
    left = (name for name in report["planned"] if name not in done)
    return [list(names) for _, names in groupby(left, page)]


def tally(report: Report) -> None:
    """Brings all that follows from the rows up to date."""
    rows = report["workloads"]
    rows.sort(key=lambda row: report["planned"].index(row["name"]))
    for row in rows:
        row["versus"] = {measure: standings.versus(row, measure) for measure in standings.MEASURES}
    report["summary"] = {m: standings.summary(rows, m) for m in standings.MEASURES}
    report["targets"] = [verdict._asdict() for verdict in targets.judge(report)]
