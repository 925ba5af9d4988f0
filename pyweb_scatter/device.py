"""Facts about the device in use."""

from typing import Any

from .markup import folded_code, table
from .runtime import reading, session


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
    facts = session.info()
    details = {name: facts.pop(name) for name in ("features", "limits")}
    return Info(facts | {"reads": reading.reads} | details)
