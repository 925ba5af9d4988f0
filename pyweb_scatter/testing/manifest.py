"""Names the kernels by content, so that a benchmark result says what it measured."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from .. import tuning
from ..edges import Edges
from ..explanation import explain, placeholder
from ..ops import gather, scatter_nd
from ..planner.library import SHADERS
from ..planner.render import SUFFIX
from ..planner.strategies.scatter import STRATEGIES
from ..primitives import asarray
from ..version import __version__


def manifest() -> dict[str, Any]:
    """`strategies` has the templates of each one's passes; `templates` adds what they include."""
    templates = _checksums()
    strategies: dict[str, dict[str, str]] = {}
    for plan in _sample_plans():
        names = (step.kernel.name + SUFFIX for step in plan.passes)
        strategies.setdefault(plan.strategy, {}).update({name: templates[name] for name in names})
    return {
        "version": __version__,
        "digest": digest(),
        "strategies": strategies,
        "templates": templates,
    }


def digest() -> str:
    """Changes with any shader."""
    return _sha256(json.dumps(_checksums()))


def _checksums() -> dict[str, str]:
    """Of the templates, and of the plain WGSL that they call."""
    return {
        path.relative_to(SHADERS).as_posix(): _sha256(path.read_text(encoding="utf-8"))
        for path in sorted(SHADERS.rglob("*.wgsl*"), key=lambda path: path.as_posix())
    }


def _sample_plans() -> Iterator[Any]:
    single = np.dtype(np.float32)
    data, updates = placeholder((8,), single), placeholder((1024,), single)
    indices = placeholder((1024,), np.dtype(np.int32))
    calls = [
        lambda: gather(data, indices),
        lambda: gather(data, indices, out=updates),
        lambda: scatter_nd(data, indices.reshape(-1, 1), updates, out=data),
        lambda: asarray(data, np.float16).copy(),
        lambda: Edges(indices, indices, updates, (8, 8)).reduce(data),
        lambda: updates.sum(),
        lambda: updates.cumsum(),
        lambda: updates.reshape(32, 32) @ updates.reshape(32, 32),
        lambda: updates.argsort(),
    ]
    for call in calls:
        yield from explain(call).plans
    for strategy in STRATEGIES:
        with tuning.override(strategy=strategy):
            for out in (None, data):
                tuples = indices.reshape(-1, 1)
                yield from explain(
                    scatter_nd, data, tuples, updates, reduction="add", out=out
                ).plans


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
