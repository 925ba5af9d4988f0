"""NumPy on the GPU: `import pyweb_scatter.numpy as np`.

Every name of NumPy is here, and is loaded on first use. `homes.py` says which run on the GPU, and
docs/numpy.md which calls wait for it and where results differ.
"""

from .namespaces import namespace

__getattr__, __dir__ = namespace(__name__)
