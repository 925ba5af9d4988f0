"""Sums rain gauges' readings by region."""

import csv
from importlib.resources import files
from pathlib import Path

import numpy as np
import toolz

import pyweb_scatter as ps


def regions() -> dict[str, str]:
    """The region of each gauge."""
    rows = csv.DictReader(files(__name__).joinpath("gauges.csv").read_text("utf-8").splitlines())
    return {row["gauge"]: row["region"] for row in rows}


async def totals(readings: Path) -> dict[str, float]:
    """Each region's millimetres, from a CSV file with the columns `gauge` and `mm`."""
    rows = list(csv.DictReader(readings.read_text("utf-8-sig").splitlines()))
    region_of = regions()
    names = list(toolz.unique(region_of.values()))
    ids = np.array([names.index(region_of[row["gauge"]]) for row in rows], np.int32)
    millimetres = np.array([row["mm"] for row in rows], np.float32)
    sums = await ps.segment_reduce(millimetres, ids, len(names)).numpy()
    return dict(zip(names, sums.tolist(), strict=True))
