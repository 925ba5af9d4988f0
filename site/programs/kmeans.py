"""K-means.

Half a million points find the nearest of 24 centres, and the centres move to their middle.
"""

import pyweb_scatter.numpy as np

COUNT, K, SIDE = 500_000, 24, 512

rng = np.random.default_rng(3)
blobs = rng.uniform(60, SIDE - 60, (40, 2))
cloud = rng.normal(blobs[rng.integers(0, 40, COUNT)], 16)
points = np.asarray(cloud.clip(0, SIDE - 1), np.int32)
colours = np.asarray(rng.integers(1, 24, (K, 3)), np.int32)


def picture():
    centres = points[:K] // 8 + SIDE // 2  # A poor start, to watch.
    for _ in range(60):
        distance = ((points[:, None] - centres) ** 2).sum(-1)
        label = distance.argmin(1)
        total = np.zeros_like(centres)
        np.add.at(total, label, points)
        count = np.bincount(label, minlength=K)[:, None]
        centres = np.where(count, total // np.maximum(count, 1), centres)

        image = np.zeros((SIDE, SIDE, 3), np.int32)
        np.add.at(image, (points[:, 1], points[:, 0]), colours[label])
        yield 15 * np.sqrt(image.astype(np.float32))
