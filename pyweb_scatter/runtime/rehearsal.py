"""A stand-in for the device, on which calls are checked and planned but not run."""

from ..planner.plan import Limits, Plan
from . import session

NO_BUFFER = -1
"""The handle of every array in a rehearsal."""


class Rehearsal:
    def __init__(self) -> None:
        self.limits = session.active.limits if session.active else Limits()
        self.plans: list[Plan] = []


active: Rehearsal | None = None


def current() -> session.Session | Rehearsal:
    """Where calls go now."""
    return active or session.active or session.current()
