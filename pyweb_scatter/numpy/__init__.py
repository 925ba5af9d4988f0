"""NumPy on the GPU: `import pyweb_scatter.numpy as np`.

The functions listed here give NumPy's results as DeviceArrays. Any other name is NumPy's own.
docs/numpy.md says which calls wait for the GPU, and where results differ.
"""

from typing import Any

import numpy as _numpy

from . import counting, creation, elementwise, methods, selecting, shapes

_ON_THE_GPU = {
    name: getattr(module, name)
    for module in (counting, creation, elementwise, methods, selecting, shapes)
    for name in module.__all__
}
globals().update(_ON_THE_GPU)
__all__ = sorted({*_numpy.__all__, *_ON_THE_GPU})


def __getattr__(name: str) -> Any:
    return getattr(_numpy, name)


def __dir__() -> list[str]:
    return __all__
