"""Follows the line of the user's that Python is on. Libraries run at their full speed meanwhile."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import numpy

from ..planner.library import SHADERS
from .lines import Place

_TOOL = 4
"""An id of `sys.monitoring` that is not set aside, so cProfile and coverage still work."""
_STANDARD, _INSTALLED = Path(os.__file__).parent, Path(numpy.__file__).parents[1]
_FOLDERS = Path(__file__).parents[1], SHADERS, _STANDARD, _INSTALLED
_LIBRARIES = (*(f"{folder}/" for folder in _FOLDERS), "<frozen ", "<string>")
"""Where all that is installed lies, and the names of code that Python generates."""


def users_place(frame: FrameType | None) -> Place | None:
    """The innermost line, from `frame` outwards, that is not a library's."""
    while frame and frame.f_code.co_filename.startswith(_LIBRARIES):
        frame = frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno) if frame else None


def follow(moved: Callable[[Place | None], None]) -> Callable[[], None]:
    """Tells `moved` each new line, or None when there is none, until the result is called."""
    monitoring: Any = vars(sys)["monitoring"]  # Python 3.12 has it, and so has every Pyodide.

    def on_line(code: CodeType, line: int) -> object:
        if code.co_filename.startswith(_LIBRARIES):
            return monitoring.DISABLE
        moved((code.co_filename, line))
        return None

    def on_resume(code: CodeType, _offset: int) -> object:
        return on_line(code, sys._getframe(1).f_lineno)

    def on_leave(code: CodeType, *_: object) -> object:
        if code.co_filename.startswith(_LIBRARIES):
            return monitoring.DISABLE
        moved(users_place(sys._getframe(1).f_back))
        return None

    def on_unwind(code: CodeType, *_: object) -> None:
        """This event cannot be disabled."""
        if not code.co_filename.startswith(_LIBRARIES):
            moved(users_place(sys._getframe(1).f_back))

    events = monitoring.events
    callbacks = {
        events.LINE: on_line,
        events.PY_RESUME: on_resume,
        events.PY_RETURN: on_leave,
        events.PY_YIELD: on_leave,
        events.PY_UNWIND: on_unwind,
    }
    monitoring.use_tool_id(_TOOL, "pyweb_scatter.profile")
    for event, callback in callbacks.items():
        monitoring.register_callback(_TOOL, event, callback)
    monitoring.set_events(_TOOL, sum(callbacks))

    def stop() -> None:
        monitoring.set_events(_TOOL, 0)
        for event in callbacks:
            monitoring.register_callback(_TOOL, event, None)
        monitoring.free_tool_id(_TOOL)

    return stop
