"""NumPy's `random`. A seed gives NumPy's own numbers in NumPy's order, as arrays on the GPU."""

from ..namespaces import namespace

__getattr__, __dir__ = namespace(__name__)
