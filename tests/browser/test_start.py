"""What Python and the device start with."""

import asyncio
import sys
from importlib.util import source_hash
from pathlib import Path

import pytest

import pyweb_scatter as ps

pytestmark = pytest.mark.webgpu


async def test_optional_features_are_taken_where_the_adapter_has_them():
    from js import navigator

    adapter = await navigator.gpu.requestAdapter(powerPreference="high-performance")
    for name in ("subgroups", "timestamp-query"):
        assert (name in ps.info()["features"]) == adapter.features.has(name)


def test_libraries_come_with_bytecode():
    assert asyncio.__file__.endswith(".pyc")
    for name in ("numpy", "jinja2", "pytest"):
        spec = sys.modules[name].__spec__
        # Python's own caches hold a date here.
        assert Path(spec.cached).read_bytes()[8:16] == source_hash(Path(spec.origin).read_bytes())
