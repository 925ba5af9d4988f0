"""Plasma.

Two beams of electrons cross, and their own field curls them up. Across is place, up is speed.
"""

import pyweb_scatter as ps
import pyweb_scatter.numpy as np

SIDE = 1024  # There are SIDE**2 electrons.
COUNT, CELLS, DT = SIDE**2, 256, 0.06
rng = np.random.default_rng(0)
beam = (np.arange(COUNT) % 2 * 2 - 1).astype(np.float32)
fresh = beam + 0.12 * rng.standard_normal(COUNT, np.float32)
x, v = rng.random(COUNT, np.float32), fresh.copy()
x += 0.02 * np.sin(18.85 * x)  # A ripple, to set it off.

view = {"extent": (0, 1, -2.6, 2.6), "shape": (SIDE, SIDE)}
canvas = ps.points((x, v), beam, cmap=["#ff6a2b", "#29b6ff"], **view)
turn = 0
while await canvas.frame():
    # Particle in cell: count the charge, and sum it up to the field.
    cell = (x * CELLS).astype(np.int32) % CELLS
    count = np.bincount(cell, minlength=CELLS).astype(np.float32)
    charge = (count * (CELLS / COUNT) - 1) * (32 / CELLS)
    field = np.cumsum(charge) - charge / 2
    v += DT * (field - field.mean())[cell]
    if canvas.pointer:  # It stirs the electrons near it.
        dx, dv = 6 * (x - canvas.pointer[0]), v - canvas.pointer[1]
        stir = 0.3 * np.exp(-4 * (dx * dx + dv * dv))
        x, v = x + stir * dv / 6, v - stir * dx
    x = (x + v * (DT / 32)) % 1

    turn = (turn + 1) % 1024  # A few are put back into their beam.
    v[turn::1024] = fresh[turn::1024]
    canvas.draw((x, v))
