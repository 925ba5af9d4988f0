"""NumPy's `fft`: discrete Fourier transforms of any length, on the GPU."""

from ..namespaces import namespace

__getattr__, __dir__ = namespace(__name__)
