"""Fractal.

Ten million points are counted in their pixels, anew for each view. You can pan and zoom.
"""

import pyweb_scatter.numpy as np

SIDE = 512
LEVELS = 10  # Each makes five times the points: 9,765,625.

# A fractal: five shrunken and turned copies of itself.
a = np.asarray([0.56, 0.3, 0.3, 0.3, 0.3], np.float32)[:, None]
b = np.asarray([0.3, -0.22, -0.22, -0.22, -0.22], np.float32)[:, None]
dx = np.asarray([0, 0.6, 0, -0.6, 0], np.float32)[:, None]
dy = np.asarray([0, 0, 0.6, 0, -0.6], np.float32)[:, None]
x = y = np.zeros(1, np.float32)
for _ in range(LEVELS):
    x, y = (a * x - b * y + dx).ravel(), (b * x + a * y + dy).ravel()


def picture(left, top, width):
    i = np.floor((x - left) * (SIDE / width)).astype(np.int32)
    j = np.floor((y - top) * (SIDE / width)).astype(np.int32)
    inside = (i >= 0) & (i < SIDE) & (j >= 0) & (j < SIDE)
    pixel = np.where(inside, j * SIDE + i, SIDE * SIDE)
    counts = np.bincount(pixel, minlength=SIDE * SIDE + 1)
    return counts[:-1].reshape(SIDE, SIDE)
