"""Arrays as text and HTML."""

import numpy as np

from .. import js_bridge
from ..dtypes import Shape
from ..errors import WebGPUError
from ..markup import code, table
from ..runtime import reading, views
from ..runtime.session import Session
from ..runtime.values import Operand
from .base import Base


class Display(Base):
    __slots__ = ()

    def __repr__(self) -> str:
        """It reads nothing."""
        state = "" if self._operand else ", released"
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype}{state})"

    def __str__(self) -> str:
        """The values as NumPy prints them, where Python can wait for them."""
        return self._values() or repr(self)

    def __format__(self, spec: str) -> str:
        if not spec:
            return str(self)
        return format(self._stand_in() if self.shape else self._wait("formatting"), spec)

    def _repr_html_(self) -> str:
        home = self._operand and self._operand.storage.session
        values = self._values()
        rows = [
            ("shape", self.shape),
            ("dtype", self.dtype),
            ("bytes", f"{self.nbytes:,}"),
            (
                "device",
                home.connection.facts["adapter"] if isinstance(home, Session) else "released",
            ),
            *([] if values else [("values", "await array.numpy()")]),
        ]
        return (code(values) if values else "") + table(("DeviceArray", ""), rows)

    def _values(self) -> str:
        x = self._operand
        if not (x and isinstance(x.storage.session, Session) and js_bridge.can_block()):
            return ""
        options = np.get_printoptions()
        edge = options["edgeitems"]
        is_long = self.size > options["threshold"]
        cut = [k for k, extent in enumerate(self.shape) if is_long and extent > 2 * edge]
        try:
            shown = js_bridge.block_on(reading.read(_ends(x, cut, edge), quiet=True))
        except (IndexError, ValueError, MemoryError, WebGPUError) as error:
            return f"{self!r}, which raises {type(error).__name__} when read: {error}"
        if not cut:
            return str(shown)
        shown = shown.reshape([2 * edge if k in cut else n for k, n in enumerate(self.shape)])
        for axis in cut:  # NumPy writes "..." only where there is something to leave out.
            shown = np.insert(shown, edge, 0, axis)
        return np.array2string(shown, threshold=0)


def _ends(x: Operand, axes: list[int], edge: int) -> Operand:
    """A view of the first and the last `edge` elements on each of `axes`."""
    shape: Shape = ()
    strides: Shape = ()
    for axis, (extent, stride) in enumerate(zip(x.form.shape, x.form.strides, strict=True)):
        shape += (2, edge) if axis in axes else (extent,)
        strides += ((extent - edge) * stride, stride) if axis in axes else (stride,)
    return views.restride(x, shape, strides)
