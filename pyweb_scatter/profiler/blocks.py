"""`with ps.profile() as p:`"""

import json
from typing import Self

from ..js_bridge import block_on, can_block
from ..runtime import session
from . import report
from .lines import Line
from .recording import Record, Recorder


class Profile:
    """What each line in a `with` block cost. It prints as a table."""

    def __init__(self) -> None:
        self._record = Record()
        self._recorder: Recorder | None = None
        self._has_timestamps = True

    def __enter__(self) -> Self:
        if self._recorder:
            raise RuntimeError("this profile is being recorded; expected a new `profile()`")
        context = session.current()
        connection = session.connection_of(context)
        self._has_timestamps = connection.has_timestamps
        meter = connection.meter
        recorder = meter if isinstance(meter, Recorder) else Recorder(context)
        recorder.open(self._record)
        self._recorder = recorder
        return self

    def __exit__(self, error: object, *_: object) -> None:
        recorder, self._recorder = self._recorder, None
        assert recorder
        recorder.close(self._record)
        if can_block() and not error:
            block_on(self.finish())

    async def finish(self) -> None:
        """Waits for the GPU's times. Where Python can wait, the end of the block has done so."""
        lines, laps = self._record.lines, self._record.laps
        while laps:
            places, times = laps.pop()
            for place, ms in zip(places, json.loads(await times), strict=True):
                lines[place].add("gpu_ms", ms)
        if self._has_timestamps:
            for line in lines.values():
                line.add("gpu_ms", 0)

    @property
    def lines(self) -> list[Line]:
        """Every line that ran, by file and number."""
        return [line for _, line in sorted(self._record.lines.items())]

    def __repr__(self) -> str:
        return report.text(self.lines, self._note())

    def _repr_html_(self) -> str:
        return report.html(self.lines, self._note())

    def _note(self) -> str:
        if not self._has_timestamps:
            return "This device has no timestamp queries, so the GPU's times are missing."
        if self._recorder or self._record.laps:
            return "The GPU's times are missing until `await profile.finish()`, after the block."
        return ""


def profile() -> Profile:
    """Measures a `with` block, line by line.

    It counts kernels, the GPU's time, Python's time, waits, bytes up and down, compilations and
    calls that fell back to NumPy.

        with ps.profile() as p:
            total = float((x * x).sum())
        print(p)
    """
    return Profile()
