"""Slime.

A slime mould: each agent leaves a trail, and follows the others'. The pointer scares them.
"""

import pyweb_scatter as ps
import pyweb_scatter.numpy as np

SIDE = 1024  # There are SIDE**2 agents.
start = np.asarray(np.random.default_rng(0).random((3, SIDE**2), np.float32))
x, y, heading = SIDE * start[0], SIDE * start[1], 6.283 * start[2]
trail = np.zeros((SIDE, SIDE), np.float32)


def cell(x, y):
    return y.astype(np.int32) % SIDE, x.astype(np.int32) % SIDE


def smell(angle, reach=SIDE / 40):
    return trail[cell(x + reach * np.cos(angle), y + reach * np.sin(angle))]


canvas = ps.imshow(trail, cmap="magma", vmin=0.8, vmax=7)
turn = 0
while await canvas.frame():
    heading += 0.25 * np.sign(smell(heading + 0.5) - smell(heading - 0.5))
    if canvas.pointer:  # The agents near it flee.
        dx, dy = x - canvas.pointer[0], y - canvas.pointer[1]
        fear = 0.3 * np.exp(-(dx * dx + dy * dy) / (SIDE / 14) ** 2)
        x, y = x + fear * dx, y + fear * dy
    x = (x + SIDE / 300 * np.cos(heading)) % SIDE
    y = (y + SIDE / 300 * np.sin(heading)) % SIDE
    turn = (turn + 1) % 128  # A few start afresh.
    x[turn::128], y[turn::128] = SIDE * start[:2, turn::128]

    np.add.at(trail, cell(x, y), 1)
    trail *= 0.8
    canvas.draw(np.sqrt(trail))
