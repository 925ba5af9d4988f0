"""HTML for notebook reprs."""

from collections.abc import Iterable
from html import escape


def table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    def line(tag: str, cells: Iterable[object]) -> str:
        parts = (f'<{tag} style="text-align:left">{escape(str(cell))}</{tag}>' for cell in cells)
        return f"<tr>{''.join(parts)}</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"


def code(text: str) -> str:
    return f"<pre>{escape(text)}</pre>"


def folded_code(summary: str, text: str) -> str:
    return f"<details><summary>{escape(summary)}</summary>{code(text)}</details>"
