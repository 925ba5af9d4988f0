"""Scatter and gather for NumPy arrays on the browser's GPU."""

from importlib import import_module
from typing import TYPE_CHECKING

from . import reference
from .array import DeviceArray
from .creation import from_gpu_buffer, full, zeros
from .device import info
from .edges import Edges
from .errors import (
    DeviceLostError,
    HostFallbackWarning,
    WaitingWarning,
    WebGPUError,
    WebGPUUnavailableError,
)
from .explanation import Explanation, explain
from .numpy import methods as _methods  # noqa: F401 - adds them to DeviceArray
from .onnx_names import run_op
from .ops import (
    gather,
    gather_elements,
    gather_nd,
    scatter,
    scatter_elements,
    scatter_nd,
    tensor_scatter,
)
from .primitives import asarray
from .primitives.scattering import deterministic
from .runtime.reading import forbid_reads, synchronize
from .runtime.session import gpu_device, init
from .segments import bincount, segment_reduce
from .version import __version__ as __version__

if TYPE_CHECKING:
    from .display import Canvas, callback, imshow, points
    from .profiler import Line, Profile, profile
    from .testing.adapter import self_test

__all__ = [
    "Canvas",
    "DeviceArray",
    "DeviceLostError",
    "Edges",
    "Explanation",
    "HostFallbackWarning",
    "Line",
    "Profile",
    "WaitingWarning",
    "WebGPUError",
    "WebGPUUnavailableError",
    "asarray",
    "bincount",
    "callback",
    "deterministic",
    "explain",
    "forbid_reads",
    "from_gpu_buffer",
    "full",
    "gather",
    "gather_elements",
    "gather_nd",
    "gpu_device",
    "imshow",
    "info",
    "init",
    "points",
    "profile",
    "reference",
    "run_op",
    "scatter",
    "scatter_elements",
    "scatter_nd",
    "segment_reduce",
    "self_test",
    "synchronize",
    "tensor_scatter",
    "zeros",
]

_LOADED_ON_USE = {
    ".display": ("Canvas", "callback", "imshow", "points"),
    ".profiler": ("Line", "Profile", "profile"),
    ".testing.adapter": ("self_test",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _LOADED_ON_USE.items():
            if name in names:
                return getattr(import_module(module, __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
