"""The plans behind `Edges`: the steps of the sorted strategy, with their results kept."""

from ..builder import Address, Builder
from .merge import Scatter
from .sorting import find_offsets, list_entries, reduce_runs, sort


def resolve_sources(build: Builder, address: Address) -> str:
    list_entries(build, address, "out")
    return "resolve_sources"


def sort_targets(build: Builder, address: Address) -> str:
    sort(build, address, "out", paired=True)
    return "sort_targets"


def follow(build: Builder, unit: int, links: bool) -> str:
    reads = {"entries": "vec2u", "values": "Unit"}
    build.fill("sort/follow", build.out_bytes // unit, unit, 2, {}, reads=reads, links=links)
    return "follow"


def offsets(build: Builder, edges: int, targets: int) -> str:
    find_offsets(build, edges, targets, "out")
    return "offsets"


def reduce(build: Builder, job: Scatter) -> str:
    build.begin(None)
    if build.out_bytes:
        reduce_runs(build, job, sparse=False)
    return "edges"
