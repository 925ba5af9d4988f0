"""Ten indexing-heavy programs, written as NumPy users write them.

Each takes the array module as `np`, so one text runs on NumPy and on `pyweb_scatter.numpy`.
`make(name, scale)` gives seeded NumPy inputs; scale 1 is the benchmark's size.
"""

# The programs are a fixed yardstick, so no tool restyles them.
# mypy: ignore-errors
# ruff: noqa: E501, B905, RUF005
# fmt: off

import numpy
from numpy import float32, int32


def kmeans(np, x, centres, steps):
    for _ in range(steps):
        label = ((x[:, None] - centres[None]) ** 2).sum(-1).argmin(1)
        total = np.zeros_like(centres)
        np.add.at(total, label, x)
        count = np.bincount(label, minlength=len(centres))
        centres = total / np.maximum(count, 1)[:, None].astype(float32)
    return centres


def groupby(np, value, group, groups):
    """Each group's mean, variance and the row of its first maximum."""
    count = np.bincount(group, minlength=groups)
    mean = np.bincount(group, value, groups) / count
    variance = np.bincount(group, (value - mean[group]) ** 2, groups) / count
    top = np.full(groups, -np.inf, float32)
    np.maximum.at(top, group, value)
    row = np.full(groups, len(value))
    np.minimum.at(row, group, np.where(value == top[group], np.arange(len(value)), len(value)))
    return mean, variance, row


def attention(np, sources, targets, x, w, left, right):
    """One graph attention layer."""
    h = (x @ w).reshape(len(x), *left.shape)
    score = (h * left).sum(-1)[sources] + (h * right).sum(-1)[targets]
    score = np.maximum(score, 0.2 * score)
    top = np.full((len(x), len(left)), -np.inf, float32)
    np.maximum.at(top, targets, score)
    weight = np.exp(score - top[targets])
    total = np.zeros_like(top)
    np.add.at(total, targets, weight)
    out = np.zeros_like(h)
    np.add.at(out, targets, (weight / total[targets])[..., None] * h[sources])
    return out


def components(np, sources, targets, nodes):
    label = np.arange(nodes, dtype=int32)
    while True:
        new = label.copy()
        np.minimum.at(new, targets, label[sources])
        np.minimum.at(new, sources, label[targets])
        if (new == label).all():
            return label
        label = new


def pagerank(np, sources, targets, nodes, steps):
    degree = np.bincount(sources, minlength=nodes)
    rank = np.full(nodes, 1 / nodes)
    for _ in range(steps):
        dangling = np.where(degree == 0, rank, 0).sum() / nodes
        share = rank / np.maximum(degree, 1)
        rank = 0.85 * (np.bincount(targets, share[sources], nodes) + dangling) + 0.15 / nodes
    return rank


def zoom(np, x, y, radii, side):
    """A density image for each view. Points outside the view are dropped."""
    images = []
    for radius in radii:
        i = np.floor((x + radius) / (2 * radius) * side).astype(int32)
        j = np.floor((y + radius) / (2 * radius) * side).astype(int32)
        inside = (i >= 0) & (i < side) & (j >= 0) & (j < side)
        counts = np.bincount((j * side + i)[inside], minlength=side * side)
        images.append(counts.reshape(side, side))
    return np.stack(images)


def particles(np, x, v, cells, steps):
    """Periodic cloud-in-cell: deposit, differentiate, gather, push."""
    for _ in range(steps):
        edge = np.floor(x)
        w = x - edge
        i = edge.astype(int32) % cells
        j = (i + 1) % cells
        density = np.zeros(cells, float32)
        np.add.at(density, i, 1 - w)
        np.add.at(density, j, w)
        field = (np.roll(density, 1) - np.roll(density, -1)) * (cells / len(x))
        v = v + 0.1 * (field[i] * (1 - w) + field[j] * w)
        x = (x + 0.1 * v) % cells
    return v


def voxels(np, points, size):
    cell = np.floor((points - points.min(0)) / size).astype(int32)
    keys, inverse = np.unique((cell[:, 0] * 1024 + cell[:, 1]) * 1024 + cell[:, 2], return_inverse=True)
    total = np.zeros((len(keys), 3), float32)
    np.add.at(total, inverse, points)
    return total / np.bincount(inverse, minlength=len(keys))[:, None].astype(float32)


def conjugate_gradient(np, rows, columns, values, b, steps):
    """Solves a finite-element system given as triplets with duplicates."""
    x, r, p, norm = np.zeros_like(b), b, b, b @ b
    for _ in range(steps):
        q = np.bincount(rows, values * p[columns], len(b))
        alpha = norm / (p @ q)
        x, r = x + alpha * p, r - alpha * q
        norm, previous = r @ r, norm
        p = r + norm / previous * p
    return x


def embeddings(np, table, first, second, labels):
    """Gradient steps on a logistic loss over pairs of rows."""
    table = table.copy()
    for i, j, label in zip(first, second, labels):
        u, v = table[i], table[j]
        step = 0.1 * (label - 1 / (1 + np.exp(-(u * v).sum(1))))
        np.add.at(table, i, step[:, None] * v)
        np.add.at(table, j, step[:, None] * u)
    return table


PROGRAMS = [kmeans, groupby, attention, components, pagerank, zoom, particles, voxels, conjugate_gradient, embeddings]


def make(name, scale=1.0):
    rng = numpy.random.default_rng(2026)

    def size(power):
        return max(int(2**power * scale), 8)

    def normal(*shape):
        return rng.standard_normal(shape, float32)

    def ids(top, *shape, skew=1):
        return (top * rng.random(shape) ** skew).astype(int32)

    def graph(nodes, edges):
        return {"sources": ids(nodes, edges), "targets": ids(nodes, edges, skew=2.5)}

    match name:
        case "kmeans":
            means = 8 * normal(32, 8)
            return {"x": means[ids(32, size(18))] + normal(size(18), 8), "centres": means + normal(32, 8), "steps": 10}
        case "groupby":
            return {"value": 100 + normal(size(23)), "group": ids(size(10), size(23)), "groups": size(10)}
        case "attention":
            weights = {"w": normal(64, 64) / 8, "left": normal(4, 16) / 4, "right": normal(4, 16) / 4}
            return graph(size(16), size(20)) | {"x": normal(size(16), 64)} | weights
        case "components":
            return graph(size(20), size(22)) | {"nodes": size(20)}
        case "pagerank":
            return graph(size(18), size(22)) | {"nodes": size(18), "steps": 30}
        case "zoom":
            radii = [4 * 0.8**k for k in range(10)]
            return {"x": normal(size(23)), "y": normal(size(23)), "radii": radii, "side": int(size(18) ** 0.5)}
        case "particles":
            return {"x": rng.random(size(22), float32) * size(12), "v": normal(size(22)), "cells": size(12), "steps": 10}
        case "voxels":
            return {"points": normal(size(22), 3), "size": 0.07}
        case "conjugate_gradient":
            m = int(size(18) ** 0.5)
            corners = (numpy.arange(m)[:, None] * (m + 1) + numpy.arange(m)).reshape(-1, 1) + [0, 1, m + 2, m + 1]
            element = numpy.array([numpy.roll([4, -1, -2, -1], k) for k in range(4)]) / 6 + numpy.eye(4) / 40
            return {
                "rows": corners.repeat(4, 1).ravel().astype(int32),
                "columns": numpy.tile(corners, 4).ravel().astype(int32),
                "values": (rng.uniform(0.5, 2, (m * m, 1, 1)) * element).ravel(),
                "b": rng.standard_normal((m + 1) ** 2),
                "steps": 30,
            }
        case "embeddings":
            pairs = {end: ids(size(17), 10, size(16)) for end in ("first", "second")}
            return {"table": normal(size(17), 64) / 8, "labels": ids(2, 10, size(16)).astype(float32)} | pairs
    raise KeyError(name)
