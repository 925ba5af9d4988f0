"""Graph.

A tree lays itself out: its edges pull, and crowded nodes push. The pointer pushes too.
"""

import pyweb_scatter as ps
import pyweb_scatter.numpy as np

SIDE = 1024  # There are SIDE**2 nodes: a few hubs, and their leaves.
COUNT, GRID, HUBS = SIDE**2, 96, 500
rng, node = np.random.default_rng(3), np.arange(COUNT)
parent = np.where(node < HUBS, node / 2, HUBS) * rng.random(COUNT) ** 0.4
parent = parent.astype(np.int32)
stiff = np.where(node < HUBS, COUNT / HUBS, 1).astype(np.float32)[:, None]
rest = 0.022 * rng.standard_normal((COUNT, 2), np.float32)
at, speed, family = np.zeros_like(rest), np.zeros_like(rest), node
for _ in range(9):  # A node starts near its ancestors, in their colour.
    at += rest[family]
    family = np.where(family < 16, family, parent[family])
line = np.arange(GRID, dtype=np.float32) / 9
blur = np.exp(-((line[:, None] - line) ** 2))
slope = (line[:, None] - line) * blur / COUNT
left, right = np.stack([slope, blur]), np.stack([blur, slope.T])
edge = np.where(node % 2, node, node // 2 % HUBS)  # A dot is on an edge.
other, along = parent[edge], rng.random((COUNT, 1), np.float32)

colors = ["#29b6ff", "#b69dff", "#ff5c8a", "#ffc857", "#5fd99a"]
view = {"extent": (-1, 1, -1, 1), "shape": (SIDE, SIDE), "vmin": 3, "vmax": 15}
canvas = ps.points(at, family[edge], cmap=colors, **view)
while await canvas.frame():
    pull = (at[parent] + rest - at) * stiff
    np.subtract.at(pull, parent, pull.copy())
    i, j = ((at + 1) * (GRID / 2)).astype(np.int32).clip(0, GRID - 1).T
    crowd = np.zeros((GRID, GRID), np.float32)
    np.add.at(crowd, (i, j), 1)
    push = (left @ crowd @ right)[:, i, j].T
    if canvas.pointer:
        away = at - np.array(canvas.pointer, np.float32)
        push += away * np.exp(-20 * (away * away).sum(1, keepdims=True))
    speed = 0.93 * speed + 0.015 * pull / stiff + 0.045 * push - 0.00025 * at
    at = at + speed
    canvas.draw(at[edge] * along + at[other] * (1 - along))
