"""NumPy's `linalg`. Norms, products and small matrices stay on the GPU; the rest is borrowed."""

from ..namespaces import namespace

__getattr__, __dir__ = namespace(__name__)
