from pathlib import Path

import pytest
import rainfall

WEEK = Path(__file__).parent / "data" / "week.csv"


def test_regions():
    """With no marker, a test runs on the desktop as usual."""
    assert rainfall.regions()["B1"] == "hills"


@pytest.mark.webgpu
async def test_a_week():
    assert await rainfall.totals(WEEK) == {"coast": 4, "hills": 15.25, "plain": 0}


@pytest.mark.webgpu
async def test_other_gauges(tmp_path, monkeypatch):
    monkeypatch.setattr(rainfall, "regions", lambda: {"X": "north", "Y": "south"})
    readings = tmp_path / "day.csv"
    readings.write_text("gauge,mm\nY,3\nY,4\n")
    assert await rainfall.totals(readings) == {"north": 0, "south": 7}
