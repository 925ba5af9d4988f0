"""Fluid.

Hot fluid rises from the floor, and cold fluid sinks from the ceiling. The pointer is a flame.
"""

import pyweb_scatter as ps
import pyweb_scatter.numpy as np

SIDE = 1024  # There are SIDE**2 cells.
x = np.arange(SIDE, dtype=np.float32)
y, k = x[:, None], np.arange(1, 97, dtype=np.float32)
waves = np.sin(y * k * (np.pi / (SIDE - 1)))
ease = 0.4 / (k**2 + k[:, None] ** 2)
heat = 0.6 * np.tanh(40 * y / SIDE - 20 + np.sin(24 * (x / SIDE) ** 1.5))
spin, walls = np.zeros_like(heat), np.trunc(2.06 * y / (SIDE - 1) - 1.03)


def slope(a, axis):
    return np.roll(a, -1, axis) - np.roll(a, 1, axis)


def carry(a, i, j):  # Reads the layers of `a` between their cells.
    up, left = i.astype(np.int32), j.astype(np.int32)
    down, right, i, j = up + 1, left + 1, i % 1, j % 1
    upper = a[:, up, left] * (1 - j) + a[:, up, right] * j
    lower = a[:, down, left] * (1 - j) + a[:, down, right] * j
    return upper + i * (lower - upper)


colors = ["#d8f6ff", "#1e88e5", "#05030f", "#e8402a", "#ffe9a0"]
canvas = ps.imshow(heat, cmap=colors, vmin=-1, vmax=1)
while await canvas.frame():
    stream = waves @ (waves.T @ spin @ waves * ease) @ waves.T
    i = np.clip(y - slope(stream, 1), 0, SIDE - 2)
    j = np.clip(x + slope(stream, 0), 0, SIDE - 2)
    spin = 0.998 * spin + SIDE / 2e4 * slope(heat, 1)
    spin, heat = carry(np.stack([spin, heat]), i, j)
    heat = np.where(walls, walls, heat)
    if canvas.pointer:
        dx, dy = x - canvas.pointer[0], y - canvas.pointer[1]
        heat = np.where(dx * dx + dy * dy < (SIDE / 30) ** 2, 1, heat)
    canvas.draw(heat)
