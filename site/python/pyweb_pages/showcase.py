"""The front page's showcase: the chaos game, played with gathers and binned with bincount."""

from statistics import median
from time import perf_counter
from typing import Any

import js
import numpy as np
from numpy.typing import NDArray

import pyweb_scatter as ps
import pyweb_scatter.numpy as gpu

_MAPS = 3
_TURN = 0.004
"""Radians a frame."""
_SETTLING_FRAMES = 8


def _play(np: Any, maps: Any, at: Any, shuffle: Any) -> tuple[Any, Any]:
    """The two lines that the page shows."""
    at = maps[at[shuffle], [0, 1, 2]].ravel()
    return at, np.bincount(at, minlength=len(maps))


class _Game:
    def __init__(self, side: int, points: int) -> None:
        rng = np.random.default_rng(0)
        self.side = side
        self.angle = 0.0
        line = np.linspace(-1, 1, side, dtype=np.float32)
        plane = (line + 1j * line[:, None]).ravel()
        swirl = plane * np.exp(1.3j * abs(plane) ** 2)
        self.shapes = np.stack([0.62 * plane, 0.58 * swirl, 0.6 * np.sin(plane)], axis=1)
        self.order = rng.permutation(points).astype(np.int32).reshape(-1, _MAPS)
        self.shuffle = ps.asarray(self.order)
        self.at = ps.asarray(rng.integers(0, side * side, points, np.int32))
        self.image = ps.zeros(side * side, np.int32)
        self.paint: Any = None

    def maps(self) -> NDArray[Any]:
        """For each pixel, where each map sends it."""
        self.angle += _TURN
        k = np.arange(_MAPS)
        turns = np.exp(1j * (0.6 + self.angle * (1.5 * k - 1) + k)).astype(np.complex64)
        corners = (0.42 * np.exp(2j * np.pi * (k / _MAPS - 0.25))).astype(np.complex64)
        scale = self.side / 2
        moved = self.shapes * (turns * scale) + (corners + 1 + 1j) * scale
        pixels = moved.view(np.float32).astype(np.int32).clip(0, self.side - 1)
        return np.asarray(pixels[:, 1::2] * self.side + pixels[:, ::2])

    async def step(self, maps: NDArray[Any]) -> float:
        start = perf_counter()
        self.at, self.image[:] = _play(gpu, gpu.asarray(maps), self.at, self.shuffle)
        await ps.synchronize()
        elapsed = perf_counter() - start
        await self.paint()
        return 1000 * elapsed


_game: _Game


async def start(canvas: Any) -> dict[str, Any]:
    """Lets the points settle, then plays one frame in NumPy too."""
    global _game
    software = ps.info()["is_software"]
    points = _MAPS * (100_000 if software else 1_400_000)
    _game = game = _Game(canvas.width, points)
    module = await js.importScript("front/paint.js")
    brightest = 30 * points / game.image.size
    game.paint = module.painter(ps.gpu_device(), canvas, game.image.gpu_buffer, brightest, software)
    maps = game.maps()
    times = [await game.step(maps) for _ in range(_SETTLING_FRAMES)]

    at = await game.at.numpy()
    await game.step(maps)
    began = perf_counter()
    _, image = _play(np, maps, at, game.order)
    return {
        "numpy_ms": 1000 * (perf_counter() - began),
        "gpu_ms": median(times),
        "points": points,
        "agrees": np.array_equal(image, await game.image.numpy()),
    }


async def frame() -> float:
    return await _game.step(_game.maps())
