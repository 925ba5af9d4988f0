"""Particles.

A million particles leave trails and follow them, as slime mould does.
"""

import pyweb_scatter.numpy as np

COUNT, SIDE = 1_000_000, 512
FINE = 256  # Positions count in 1/256 of a pixel.

angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
dx = np.rint(FINE * np.cos(angles)).astype(np.int32)
dy = np.roll(dx, 4)
start = np.random.default_rng(0).integers(0, SIDE * FINE, (3, COUNT))


def pixel(x, y):
    return y // FINE % SIDE * SIDE + x // FINE % SIDE


def picture():
    x, y, heading = np.asarray(start, np.int32)
    trail = np.zeros(SIDE * SIDE, np.int32)
    while True:
        left, right = (heading - 1) % 16, (heading + 1) % 16
        on_left = trail[pixel(x + 14 * dx[left], y + 14 * dy[left])]
        on_right = trail[pixel(x + 14 * dx[right], y + 14 * dy[right])]
        heading = np.where(on_left > on_right, left, right)
        x, y = x + 2 * dx[heading], y + 2 * dy[heading]
        trail = trail * 3 // 4
        np.add.at(trail, pixel(x, y), 1)
        yield trail.reshape(SIDE, SIDE)
