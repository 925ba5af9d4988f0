"""`pyweb_scatter.numpy` and `DeviceArray` against the browser's own NumPy."""
