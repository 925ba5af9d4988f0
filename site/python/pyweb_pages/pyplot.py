"""The little of `matplotlib.pyplot` that shows an array. The site has no matplotlib."""

import sys
from types import ModuleType
from typing import Any

import numpy as np

import pyweb_scatter as ps

_DECORATIONS = """
    axis close colorbar figure grid legend show suptitle tight_layout title xlabel xticks ylabel
    yticks
"""


class _Pyplot(ModuleType):
    """It stands for figures and axes too."""

    def imshow(self, x: Any, cmap: Any = None, **options: Any) -> None:
        known = {name: options[name] for name in options.keys() & {"vmin", "vmax", "origin"}}
        ps.imshow(x, cmap, **known)

    matshow = imshow

    def scatter(self, x: Any, y: Any, s: Any = None, c: Any = None, **options: Any) -> None:
        ps.points((x, y), None if isinstance(c, str) else c, cmap=options.get("cmap"))

    def subplots(self, nrows: int = 1, ncols: int = 1, **_: Any) -> tuple[Any, Any]:
        return self, np.full((nrows, ncols), self, object).squeeze()[()]

    def subplot(self, *_: Any, **__: Any) -> Any:
        return self

    def __getattr__(self, name: str) -> Any:
        if name.removeprefix("set_") in _DECORATIONS.split():
            return self.subplot
        raise AttributeError(
            f"this site has no matplotlib, so no {name!r}; only imshow and scatter draw here"
        )


def install() -> None:
    """Lets `import matplotlib.pyplot` find it."""
    package = sys.modules["matplotlib"] = ModuleType("matplotlib")
    vars(package)["pyplot"] = sys.modules["matplotlib.pyplot"] = _Pyplot("matplotlib.pyplot")
