"""The benchmark's programs, as PyTorch's users write them: eager, with int64 indices.

On CUDA, dividing by a Python number multiplies by its reciprocal, which moves some points to
another bin. Where a quotient becomes an index, the divisor is a tensor, to get NumPy's result.
"""

from math import inf

import torch
from torch import Tensor


def kmeans(x: Tensor, centres: Tensor, steps: int) -> Tensor:
    for _ in range(steps):
        label = torch.cdist(x, centres).argmin(1)
        total = torch.zeros_like(centres).index_add_(0, label, x)
        count = torch.bincount(label, minlength=len(centres))
        centres = total / count.clamp(min=1)[:, None]
    return centres


def groupby(value: Tensor, group: Tensor, groups: int) -> tuple[Tensor, Tensor, Tensor]:
    count, wide = torch.bincount(group, minlength=groups), value.double()
    mean = torch.bincount(group, wide, groups) / count
    variance = torch.bincount(group, (wide - mean[group]) ** 2, groups) / count
    top = value.new_full((groups,), -inf).scatter_reduce_(0, group, value, "amax")
    rows = torch.arange(len(value), device=value.device).where(value == top[group], len(value))
    row = group.new_full((groups,), len(value)).scatter_reduce_(0, group, rows, "amin")
    return mean, variance, row


def attention(
    sources: Tensor, targets: Tensor, x: Tensor, w: Tensor, left: Tensor, right: Tensor
) -> Tensor:
    h = (x @ w).view(len(x), *left.shape)
    score = (h * left).sum(-1)[sources] + (h * right).sum(-1)[targets]
    score = torch.nn.functional.leaky_relu(score, 0.2)
    top = x.new_full((len(x), len(left)), -inf)
    top.scatter_reduce_(0, targets[:, None].expand_as(score), score, "amax")
    weight = (score - top[targets]).exp()
    total = torch.zeros_like(top).index_add_(0, targets, weight)
    messages = (weight / total[targets])[..., None] * h[sources]
    return torch.zeros_like(h).index_add_(0, targets, messages)


def components(sources: Tensor, targets: Tensor, nodes: int) -> Tensor:
    label = torch.arange(nodes, dtype=torch.int32, device=sources.device)
    while True:
        new = label.scatter_reduce(0, targets, label[sources], "amin")
        new.scatter_reduce_(0, sources, label[targets], "amin")
        if torch.equal(new, label):
            return label
        label = new


def pagerank(sources: Tensor, targets: Tensor, nodes: int, steps: int) -> Tensor:
    degree = torch.bincount(sources, minlength=nodes)
    rank = torch.full((nodes,), 1 / nodes, dtype=torch.float64, device=sources.device)
    for _ in range(steps):
        dangling = torch.where(degree == 0, rank, 0).sum() / nodes
        share = rank / degree.clamp(min=1)
        received = torch.zeros_like(rank).index_add_(0, targets, share[sources])
        rank = 0.85 * (received + dangling) + 0.15 / nodes
    return rank


def zoom(x: Tensor, y: Tensor, radii: list[float], side: int) -> Tensor:
    images = []
    for radius in radii:
        width = x.new_full((), 2 * radius)
        i = ((x + radius) / width * side).floor().int()
        j = ((y + radius) / width * side).floor().int()
        inside = (i >= 0) & (i < side) & (j >= 0) & (j < side)
        counts = torch.bincount((j * side + i)[inside], minlength=side * side)
        images.append(counts.view(side, side))
    return torch.stack(images)


def particles(x: Tensor, v: Tensor, cells: int, steps: int) -> Tensor:
    for _ in range(steps):
        edge = x.floor()
        w = x - edge
        i = edge.long() % cells
        j = (i + 1) % cells
        density = x.new_zeros(cells).index_add_(0, i, 1 - w).index_add_(0, j, w)
        field = (density.roll(1) - density.roll(-1)) * (cells / len(x))
        v = v + 0.1 * (field[i] * (1 - w) + field[j] * w)
        x = (x + 0.1 * v) % cells
    return v


def voxels(points: Tensor, size: float) -> Tensor:
    cell = ((points - points.amin(0)) / points.new_full((), size)).floor().int()
    key = (cell[:, 0] * 1024 + cell[:, 1]) * 1024 + cell[:, 2]
    keys, inverse, count = torch.unique(key, return_inverse=True, return_counts=True)
    return points.new_zeros(len(keys), 3).index_add_(0, inverse, points) / count[:, None]


def conjugate_gradient(
    rows: Tensor, columns: Tensor, values: Tensor, b: Tensor, steps: int
) -> Tensor:
    x, r, p, norm = torch.zeros_like(b), b, b, b @ b
    for _ in range(steps):
        q = torch.zeros_like(b).index_add_(0, rows, values * p[columns])
        alpha = norm / (p @ q)
        x, r = x + alpha * p, r - alpha * q
        norm, previous = r @ r, norm
        p = r + norm / previous * p
    return x


def embeddings(table: Tensor, first: Tensor, second: Tensor, labels: Tensor) -> Tensor:
    table = table.clone()
    for i, j, label in zip(first, second, labels, strict=True):
        u, v = table[i], table[j]
        step = 0.1 * (label - torch.sigmoid((u * v).sum(1)))
        table.index_add_(0, i, step[:, None] * v)
        table.index_add_(0, j, step[:, None] * u)
    return table
