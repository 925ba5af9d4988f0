"""The report that a run builds up: a row for each workload, and what follows from the rows."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, TypeAlias

from . import standings, targets
from .workloads import Workload

Report: TypeAlias = dict[str, Any]
Row: TypeAlias = dict[str, Any]

_PAGE_SHARERS = 4


def parts(workloads: Iterable[Workload]) -> Iterator[list[str]]:
    """Their names, by the page that they share. A program has one to itself."""
    for _, run in groupby(workloads, lambda w: w.name if w.op == "Program" else w.group):
        names = [workload.name for workload in run]
        yield from (names[at : at + _PAGE_SHARERS] for at in range(0, len(names), _PAGE_SHARERS))


def failure(error: Exception) -> dict[str, Any]:
    """A contender's result, when it raised. Of a traceback, the last line is kept."""
    last_line = str(error).strip().rpartition("\n")[2]
    return {"status": "failed", "note": f"{type(error).__name__}: {last_line}"[:300]}


def tally(report: Report) -> None:
    """Brings all that follows from the rows up to date."""
    rows = report["workloads"]
    rows.sort(key=lambda row: report["planned"].index(row["name"]))
    for row in rows:
        row["versus"] = {measure: standings.versus(row, measure) for measure in standings.MEASURES}
    report["summary"] = {m: standings.summary(rows, m) for m in standings.MEASURES}
    report["targets"] = [verdict._asdict() for verdict in targets.judge(report)]
