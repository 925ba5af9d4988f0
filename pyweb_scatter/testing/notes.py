"""Tells a fixture file's notes from its mistakes.

Unknown keys are notes. But a misspelt or misplaced optional field would silently change what a case
checks, so a key counts as a field if both its name and the type of its value say so.
"""

from collections.abc import Mapping
from difflib import SequenceMatcher
from typing import Any

_SYNONYMS = {"attributes": "attrs", "atol": "tolerance", "rtol": "reltolerance"}
_ALIKE = 0.75
"""Enough for two swapped letters in a name of four."""

Fields = Mapping[str, type | tuple[type, ...]]
NUMBER = (int, float)


def misspelt(parent: Mapping[str, Any], fields: Fields) -> str | None:
    """Says which key of `parent` stands for one of the `fields` that it lacks."""
    absent = [field for field in fields if field not in parent]
    for key, value in parent.items():
        if key in fields:
            continue
        fitting = [field for field in absent if _is_a(value, fields[field])]
        likeness = {field: _likeness(key, field, isinstance(value, str)) for field in fitting}
        if max(likeness.values(), default=0) >= _ALIKE:
            meant = max(likeness, key=likeness.__getitem__)
            return f"{key!r:.60} is not a field; did you mean {meant!r}?"
    return None


def misplaced(parent: Mapping[str, Any], fields: Fields, place: str) -> str | None:
    """Says which key of `parent` is one of the `fields` of `place`."""
    for field, kind in fields.items():
        if _is_a(parent.get(field), kind):
            return f"{field} is misplaced; it belongs in {place}"
    return None


def _is_a(value: Any, kind: type | tuple[type, ...]) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def _likeness(key: str, field: str, holds_text: bool) -> float:
    key, field = key.strip().lower(), field.lower()
    if _SYNONYMS.get(key, key) == field:
        return 1
    # Text under a similar name may well be a note, and "_data" or "//data" is commented out.
    if holds_text or not key[:1].isalpha() or len(key) > 2 * len(field):
        return 0
    return SequenceMatcher(None, key, field).ratio()
