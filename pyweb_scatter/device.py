"""Facts about the device in use."""

from copy import deepcopy
from typing import Any

from .markup import folded_code, table
from .runtime import session


class Info(dict[str, Any]):
    """A dict that a notebook shows with the useful entries first."""

    def _repr_html_(self) -> str:
        rows = [
            (name, f"{value:,}" if type(value) is int else value)
            for name, value in self.items()
            if name not in ("features", "limits")
        ]
        limits = "\n".join(f"{name}: {value:,}" for name, value in self["limits"].items())
        return (
            table(("pyweb_scatter.info()", ""), rows)
            + folded_code("features", "\n".join(self["features"]))
            + folded_code("limits", limits)
        )


def info() -> dict[str, Any]:
    """Describes the device, the memory in use and the reads so far. docs/api.md lists the keys."""
    context = session.current()
    connection = session.connection_of(context)
    if not connection.was_lost:
        context.flush()
    usage, facts = connection.usage(), deepcopy(connection.facts)
    usage["live_bytes"] -= connection.kept_bytes
    details = {name: facts.pop(name) for name in ("features", "limits")}
    return Info(
        facts | usage | {"kept_bytes": connection.kept_bytes, "reads": context.reads} | details
    )
