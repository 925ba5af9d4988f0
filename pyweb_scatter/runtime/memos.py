"""What has been found out about an array's values, kept until they change."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from . import reading
from .rehearsal import current
from .values import Operand

_T = TypeVar("_T")

_MOST_MEMOS = 4
"""As many are kept with one storage."""


def remembered(find: Callable[..., _T], x: Operand, *details: Hashable) -> _T:
    """`find(x, *details)`, or what that gave before. The answer should hold no large buffer."""
    storage, known = x.storage, x.storage.memos
    # A failure that has been raised is over, and a call that repeats it must fail anew.
    key = find, details, x.form, x.offset, current(), reading.failures_raised
    answer: _T | None = known.get(key)
    if answer is None:
        answer = find(x, *details)
        # While `find` waits, another task may write to the storage, which replaces its memos.
        if storage.memos is known and not storage.shared:
            storage.memos = dict([*known.items(), (key, answer)][-_MOST_MEMOS:])
    return answer
