"""Arrays on the GPU.

DeviceArray is built up in layers, one to a file, and each layer uses only those before it:
base, display, interop, shapes, operators, reductions, indexing, ordering, products.
"""

from .products import Products


class DeviceArray(Products):
    """An array on the GPU, with NumPy's indexing, operators and methods.

    It comes from `asarray`, `zeros`, `full` or any operation, and is freed when its last
    reference goes, or by `release()`. `await array.numpy()` brings its values back.
    """

    __slots__ = ()
