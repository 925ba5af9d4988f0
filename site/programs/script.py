"""Your script.

Replace this with any NumPy script. It runs on NumPy, then on your GPU, and the two are compared.
"""

import numpy as np

import pyweb_scatter as ps

# The Mandelbrot set: how long does each point take to escape?
SIDE, STEPS = 512, 60
line = np.arange(SIDE, dtype=np.float32) * (2.6 / SIDE)
cx, cy = line - 2.05, line[:, None] - 1.3
x = y = np.zeros((SIDE, SIDE), np.float32)
count = np.zeros((SIDE, SIDE), np.int32)
for _ in range(STEPS):
    alive = x * x + y * y < 4
    x, y = np.where(alive, x * x - y * y + cx, 2), alive * (2 * x * y + cy)
    count += alive

ps.imshow(count % STEPS, cmap="magma", vmax=30)
print("Points that never escape:", (count == STEPS).sum())
