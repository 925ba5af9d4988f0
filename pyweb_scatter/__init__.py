"""Scatter and gather for NumPy arrays on the browser's GPU."""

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
    from .testing.adapter import self_test

__all__ = [
    "Canvas",
    "DeviceArray",
    "DeviceLostError",
    "Edges",
    "Explanation",
    "HostFallbackWarning",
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

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Imports the pictures and `self_test` on first use, which many programs never come to."""
        if name in ("Canvas", "callback", "imshow", "points"):
            from . import display

            return getattr(display, name)
        if name != "self_test":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .testing.adapter import self_test

        return self_test
