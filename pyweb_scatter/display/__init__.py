"""Pictures straight from the GPU. docs/pictures.md is the guide.

`colors` and `dots` turn arrays into pixels, with ordinary `pyweb_scatter.numpy` code that fuses
into the work before it. A `Canvas` keeps those pixels, and its `Outlet` shows them.
"""

from .callbacks import callback
from .canvas import Canvas, imshow, points

__all__ = ["Canvas", "callback", "imshow", "points"]
