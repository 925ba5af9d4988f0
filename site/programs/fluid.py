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
spin = np.zeros_like(heat)


def slope(a, axis):
    return np.roll(a, -1, axis) - np.roll(a, 1, axis)


def carry(a, i, j):  # Reads `a` between its cells.
    at = i.astype(np.int32) * SIDE + j.astype(np.int32)
    a, down, right = a.ravel(), i - np.floor(i), j - np.floor(j)
    upper = a[at] + right * (a[at + 1] - a[at])
    lower = a[at + SIDE] + right * (a[at + SIDE + 1] - a[at + SIDE])
    return upper + down * (lower - upper)


colors = ["#d8f6ff", "#1e88e5", "#05030f", "#e8402a", "#ffe9a0"]
canvas = ps.imshow(heat, cmap=colors, vmin=-1, vmax=1)
while await canvas.frame():
    stream = waves @ (waves.T @ spin @ waves * ease) @ waves.T
    i = np.clip(y - slope(stream, 1), 0, SIDE - 1.01)
    j = np.clip(x + slope(stream, 0), 0, SIDE - 1.01)
    spin = carry(0.998 * spin + SIDE / 2e4 * slope(heat, 1), i, j)
    heat = carry(heat, i, j)
    heat[: SIDE // 64], heat[-SIDE // 64 :] = -1, 1
    if canvas.pointer:
        dx, dy = x - canvas.pointer[0], y - canvas.pointer[1]
        heat = np.where(dx * dx + dy * dy < (SIDE / 30) ** 2, 1, heat)
    canvas.draw(heat)
