"""Python loads its templates and modules while it waits for a device."""

import asyncio

import pytest

from pyweb_scatter.runtime import warm_up


@pytest.fixture
def events(monkeypatch):
    events = []
    monkeypatch.setattr(warm_up, "_steps", lambda: map(events.append, range(20)))
    return events


def test_loading_goes_on_beside_the_work_and_to_its_end(events):
    async def work():
        await asyncio.sleep(0)
        events.append("connected")
        return "device"

    assert asyncio.run(warm_up.during(work())) == "device"
    assert 0 < events.index("connected") < 5
    assert events[-1] == 19


def test_an_error_does_not_wait_for_the_rest(events):
    async def work():
        raise RuntimeError("no adapter")

    with pytest.raises(RuntimeError, match="no adapter"):
        asyncio.run(warm_up.during(work()))
    assert len(events) < 5
