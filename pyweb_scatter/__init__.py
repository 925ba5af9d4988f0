"""Scatter and gather for NumPy arrays on the browser's GPU."""

from importlib import import_module
from typing import TYPE_CHECKING

from .array import DeviceArray
from .device import info
from .errors import (
    DeviceLostError,
    HostFallbackWarning,
    WaitingWarning,
    WebGPUError,
    WebGPUUnavailableError,
)
from .numpy import methods as _methods  # noqa: F401 - adds them to DeviceArray
from .primitives import asarray
from .primitives.scattering import deterministic
from .runtime import warm_up as _warm_up
from .runtime.reading import forbid_reads, synchronize
from .runtime.session import gpu_device, init
from .version import __version__ as __version__

if TYPE_CHECKING:
    from . import reference
    from .creation import from_gpu_buffer, full, zeros
    from .display import Canvas, callback, imshow, points
    from .edges import Edges
    from .explanation import Explanation, explain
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
    from .profiler import Line, Profile, profile
    from .segments import bincount, segment_reduce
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
    "creation": "from_gpu_buffer full zeros",
    "display": "Canvas callback imshow points",
    "edges": "Edges",
    "explanation": "Explanation explain",
    "onnx_names": "run_op",
    "ops": "gather gather_elements gather_nd scatter scatter_elements scatter_nd tensor_scatter",
    "profiler": "Line Profile profile",
    "segments": "bincount segment_reduce",
    "testing.adapter": "self_test",
}
"""A browser compiles each module as it imports it, and a NumPy program needs none of these."""
_LOADED_BY_INIT = "ufuncs reductions ranges elementwise indexing histograms products"
_warm_up.modules += [f"{__name__}.numpy.{name}" for name in _LOADED_BY_INIT.split()]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "reference":
            return import_module(".reference", __name__)
        for module, names in _LOADED_ON_USE.items():
            if name in names.split():
                globals()[name] = getattr(import_module(f".{module}", __name__), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
