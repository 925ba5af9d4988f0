"""A profile as a table, in text and in HTML."""

import re
from collections.abc import Sequence
from html import escape
from pathlib import PurePath

from .lines import Line

_COLUMNS = {
    "kernels": "kernels",
    "gpu_ms": "GPU ms",
    "python_ms": "Python ms",
    "waits": "waits",
    "wait_ms": "wait ms",
    "bytes_up": "up",
    "bytes_down": "down",
    "compilations": "compiled",
    "fallbacks": "on CPU",
}
_HEADER = ["line", *_COLUMNS.values(), "source"]
_LEAST_SHARE = 0.01
"""A line that only ran Python, and for less of the whole time than this, is left out."""


def text(lines: Sequence[Line], note: str) -> str:
    rows = [_HEADER, *(cells for cells, _ in _rows(lines))]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    widths[-1] = 0
    table = ("  ".join(map(str.rjust, row, widths)).rstrip() for row in rows)
    return "\n".join([*table, note]).rstrip()


def html(lines: Sequence[Line], note: str) -> str:
    """A bar behind each line's source shows its share of the time. The source comes second."""

    def row(tag: str, cells: list[str], share: float) -> str:
        place, *figures, source = map(escape, cells)
        bar = f"linear-gradient(90deg, #f59e0b55 {share:.1%}, transparent 0)"
        style = f"text-align: left; min-width: 20em; max-width: 40em; background: {bar}"
        style += "; font-family: monospace" * (tag == "td")
        rest = "".join(f"<{tag}>{figure.replace(' ', '&nbsp;')}</{tag}>" for figure in figures)
        return f'<tr><{tag}>{place}</{tag}><{tag} style="{style}">{source}</{tag}>{rest}</tr>'

    body = "".join(row("td", cells, share) for cells, share in _rows(lines))
    return (
        '<div style="overflow-x: auto"><table style="text-align: right; table-layout: auto">'
        f"<thead>{row('th', _HEADER, 0)}</thead><tbody>{body}</tbody></table></div>"
    ) + (f"<p>{escape(note)}</p>" if note else "")


def _rows(lines: Sequence[Line]) -> list[tuple[list[str], float]]:
    """The cells of each line worth showing and of the total, and its share of the time."""
    total = Line("", 0, "")
    for line in lines:
        for column in _COLUMNS:
            total.add(column, getattr(line, column) or 0)
    whole = _ms(total) or 1
    shown = [line for line in lines if _used_gpu(line) or _ms(line) >= _LEAST_SHARE * whole]
    has_files = len({line.filename for line in shown}) > 1
    rows = [(_cells(_place(line, has_files), line), _ms(line) / whole) for line in shown]
    return [*rows, (_cells("total", total), 0)]


def _ms(line: Line) -> float:
    return (line.gpu_ms or 0) + line.python_ms + line.wait_ms


def _used_gpu(line: Line) -> bool:
    return any(getattr(line, column) for column in _COLUMNS if column != "python_ms")


def _place(line: Line, with_file: bool) -> str:
    name = re.sub(r"<ipython-input-(\d+)-.*", r"[\1]", PurePath(line.filename).name)
    return f"{name}:{line.line}" if with_file else str(line.line)


def _cells(place: str, line: Line) -> list[str]:
    return [place, *(_figure(name, getattr(line, name)) for name in _COLUMNS), line.source]


def _figure(column: str, value: float | None) -> str:
    if not value:
        return ""
    if column.endswith("_ms"):
        return f"{value:,.1f}"
    if not column.startswith("bytes_"):
        return f"{value:,}"
    thousands = min((len(str(int(value))) - 1) // 3, 3)
    return f"{round(value / 1000**thousands, 1):g} {('B', 'kB', 'MB', 'GB')[thousands]}"
