"""Programs beyond the benchmark's, as NumPy users write them. `rng` is always real NumPy's."""

from numpy import float32, int32


def decoding(np, rng):
    """Greedy decoding with a cache of keys and values."""
    table, wq, wk, wv = (
        np.asarray(rng.standard_normal(shape, float32) / 4) for shape in [(50, 16)] + [(16, 16)] * 3
    )
    keys, values = np.zeros((3, 8, 16), float32), np.zeros((3, 8, 16), float32)
    tokens = np.zeros((3, 9), int32)
    tokens[:, 0] = [1, 2, 3]
    for t in range(8):
        x = table[tokens[:, t]]
        keys[:, t], values[:, t] = x @ wk, x @ wv
        scores = (keys[:, : t + 1] @ (x @ wq)[:, :, None])[..., 0] / np.sqrt(float32(16))
        weights = np.exp(scores - scores.max(-1, keepdims=True))
        weights /= weights.sum(-1, keepdims=True)
        mixed = (weights[..., None] * values[:, : t + 1]).sum(1)
        tokens[:, t + 1] = np.argmax(np.tanh(mixed) @ table.T, axis=-1)
    return tokens, keys


def breadth_first(np, rng):
    sources, targets = np.asarray(rng.integers(0, 300, (2, 900)))
    depth = np.full(300, -1)
    depth[0], level = 0, 0
    while (frontier := depth == level).any():
        reached = np.unique(targets[frontier[sources]])
        level += 1
        depth[reached[depth[reached] < 0]] = level
    return depth


def shortest_paths(np, rng):
    sources, targets = np.asarray(rng.integers(0, 200, (2, 900)))
    lengths, distance = np.asarray(rng.random(900)), np.full(200, np.inf)
    distance[0] = 0
    for _ in range(12):
        np.minimum.at(distance, targets, distance[sources] + lengths)
    return np.where(np.isfinite(distance), distance, -1)


def heat_map(np, rng):
    x, y = np.asarray(rng.standard_normal((2, 5000)))
    counts, x_edges, _ = np.histogram2d(x, y, bins=(12, 9), range=[[-2, 2], [-3, 3]])
    by_hand = np.zeros((12, 9), int)
    rows = np.clip(np.searchsorted(x_edges, x) - 1, 0, 11)
    np.add.at(by_hand, (rows, np.clip((y + 3) // (6 / 9), 0, 8).astype(int)), 1)
    return np.log(counts + 1), by_hand


def csr_product(np, rng):
    rows, columns = np.asarray(rng.integers(0, 100, (2, 700)))
    values, x = np.asarray(rng.random(700)), np.asarray(rng.random((100, 3)))
    order = np.argsort(rows, kind="stable")
    starts = np.concatenate([[0], np.cumsum(np.bincount(rows, minlength=100))])
    row_of = np.repeat(np.arange(100), starts[1:] - starts[:-1])
    product = np.zeros_like(x)
    np.add.at(product, row_of, values[order, None] * x[columns[order]])
    return starts, product


def nearest_neighbours(np, rng):
    points, queries = np.asarray(rng.random((200, 4))), np.asarray(rng.random((30, 4)))
    labels = np.asarray(rng.integers(0, 5, 200))
    distance = (queries**2).sum(1)[:, None] - 2 * queries @ points.T + (points**2).sum(1)
    nearest = np.argsort(distance, axis=1)[:, :7]
    votes = (labels[nearest][..., None] == np.arange(5)).sum(1)
    return votes.argmax(1), np.take_along_axis(distance, nearest, 1)


def softmax_regression(np, rng):
    x, labels = np.asarray(rng.standard_normal((120, 6))), np.asarray(rng.integers(0, 4, 120))
    one_hot, w = np.zeros((120, 4)), np.zeros((6, 4))
    one_hot[np.arange(120), labels] = 1
    x = (x - x.mean(0)) / x.std(0)
    for _ in range(5):
        p = np.exp(x @ w)
        p /= p.sum(axis=1, keepdims=True)
        w -= 0.5 * x.T @ (p - one_hot) / len(x)
    confusion = np.bincount(4 * labels + p.argmax(1), minlength=16).reshape(4, 4)
    return w, -np.log(p[np.arange(120), labels]).mean(), confusion


def stencils(np, rng):
    heat, alive = np.asarray(rng.random((20, 30))), np.asarray(rng.random((20, 30)) < 0.4)
    for _ in range(5):
        heat[1:-1, 1:-1] = (heat[:-2, 1:-1] + heat[2:, 1:-1] + heat[1:-1, :-2] + heat[1:-1, 2:]) / 4
        heat[:, 0] = heat[:, 1]
        around = sum(np.roll(alive, (i, j), (0, 1)) for i in (-1, 0, 1) for j in (-1, 0, 1)) - alive
        alive = (around == 3) | (alive & (around == 2))
    return heat, alive


def label_encoding(np, rng):
    codes, price = np.asarray(rng.integers(0, 40, 500) ** 3), np.asarray(rng.random(500))
    names, first, label, count = np.unique(codes, True, True, True)
    rank = np.empty_like(first)
    rank[np.argsort(first)] = np.arange(len(names))
    mean = np.bincount(label, weights=price) / count
    price[count[label] < 10] = 0
    return rank[label], mean[label] - price, names[count.argmax()]


def equalising(np, rng):
    image = np.asarray((255 * rng.random((40, 50, 3)) ** 2).astype("uint8"))
    grey = (image @ np.array([77, 150, 29]) >> 8).astype(np.uint8)
    cumulative = np.bincount(grey.ravel(), minlength=256).cumsum()
    return np.rint(255 * cumulative / cumulative[-1]).astype(np.uint8)[grey]


def bilinear_sampling(np, rng):
    image = np.asarray(rng.random((16, 16, 3), float32))
    y, x = np.arange(20)[:, None] * 0.7, np.arange(24)[None] * 0.6
    i, j = y.astype(int), x.astype(int)
    v, u = (y - i)[..., None], (x - j)[..., None]
    top = image[i, j] * (1 - u) + image[i, j + 1] * u
    return top * (1 - v) + (image[i + 1, j] * (1 - u) + image[i + 1, j + 1] * u) * v


def escape_times(np, rng):
    a, b = np.asarray(rng.uniform(-2, 1, (2, 400)))
    x, y, count = np.zeros(400), np.zeros(400), np.zeros(400, int32)
    for _ in range(12):
        inside = x * x + y * y < 4
        x[inside], y[inside] = (x * x - y * y + a)[inside], (2 * x * y + b)[inside]
        count[inside] += 1
    return count


def pointer_jumping(np, rng):
    parent = np.asarray((rng.random(500) * range(500)).astype(int32))
    depth = (parent != np.arange(500)).astype(int32)
    while np.any(parent != parent[parent]):
        depth, parent = depth + depth[parent], parent[parent]
    return depth


def segment_softmax(np, rng):
    ids, score = np.asarray(rng.integers(0, 30, 400)), np.asarray(rng.standard_normal(400, float32))
    top = np.full(32, -np.inf, float32)
    np.maximum.at(top, ids, score)
    weight = np.exp(score - top[ids])
    total, count = np.bincount(ids, weight, minlength=32), np.bincount(ids, minlength=32)
    mean = np.divide(total, count, out=np.zeros(32), where=count > 0)
    return weight / total.astype(float32)[ids], mean.astype(float32)


def assembly(np, rng):
    """A stiffness matrix and vertex normals from triangles."""
    points, faces = np.asarray(rng.random((40, 3))), np.asarray(rng.integers(0, 40, (90, 3)))
    sides = points[np.roll(faces, 1, axis=1)] - points[faces]
    u, v = sides[:, 0], sides[:, 1]
    normal = u[:, [1, 2, 0]] * v[:, [2, 0, 1]] - u[:, [2, 0, 1]] * v[:, [1, 2, 0]]
    matrix, normals = np.zeros((40, 40)), np.zeros_like(points)
    np.add.at(matrix, (faces[:, :, None], faces[:, None, :]), sides @ sides.transpose(0, 2, 1))
    np.add.at(normals, faces, normal[:, None])
    fixed = points[:, 0] < 0.2
    matrix[fixed, :] = 0
    matrix[:, fixed] = 0
    matrix[fixed, fixed] = 1
    return matrix, normals / np.sqrt((normals**2).sum(1, keepdims=True) + 1e-9)


def top_p_sampling(np, rng):
    logits = np.asarray(3 * rng.standard_normal((6, 300)))
    order = np.argsort(-logits, axis=-1)
    p = np.exp(np.take_along_axis(logits, order, -1) - logits.max(-1)[:, None])
    p /= p.sum(-1)[:, None]
    p[np.cumsum(p, -1) - p > 0.9] = 0
    kept = np.zeros_like(p)
    np.put_along_axis(kept, order, p, axis=-1)
    drawn = (kept.cumsum(1) < rng.random((6, 1)) * kept.sum(1, keepdims=True)).sum(1)
    return drawn, order[:, :5], np.count_nonzero(kept, axis=1)


def depth_buffer(np, rng):
    points, colours = np.asarray(rng.random((2, 900, 3), float32))
    x, y = (points[:, :2] * 12).astype(int32).T
    depth, image = np.full((12, 12), np.inf, float32), np.zeros((12, 12, 3), np.uint8)
    np.minimum.at(depth, (y, x), points[:, 2])
    seen = points[:, 2] == depth[y, x]
    image[y[seen], x[seen]] = colours[seen] * 255
    return image[::-1]


def random_walks(np, rng):
    sources, targets = np.asarray(rng.integers(0, 50, (2, 600)))
    neighbours, degree = targets[sources.argsort(kind="stable")], np.bincount(sources)
    starts = np.zeros(len(degree) + 1, int)
    np.cumsum(degree, out=starts[1:])
    walks = [np.arange(50)]
    for _ in range(4):
        here = walks[-1]
        walks.append(neighbours[starts[here] + (rng.random(50) * degree[here]).astype(int)])
    return np.stack(walks, axis=1)


def viterbi(np, rng):
    moves, emissions = np.log(rng.random((5, 5))), np.log(rng.random((5, 8)))
    seen, back = np.asarray(rng.integers(0, 8, 12)), np.empty((12, 5), int)
    score = emissions[:, seen[0]]
    for t in range(1, 12):
        options = score[:, None] + moves
        back[t], score = options.argmax(0), options.max(0) + emissions[:, seen[t]]
    path = [score.argmax()]
    for t in range(11, 0, -1):
        path.append(back[t, path[-1]])
    return np.array(path[::-1])


def with_numpys_own_functions(np, rng):
    """Names that are not on the GPU take our arrays, and their results mix back in."""
    x = np.sort(rng.standard_normal(200))
    runs = np.digitize(x, np.linspace(x.min(), x.max(), 6))
    starts = np.flatnonzero(np.r_[True, np.diff(runs) != 0])
    sums = np.add.reduceat(x, starts) + np.zeros(len(starts))
    one_hot = np.eye(7)[runs] * np.log1p(abs(x))[:, None] - x.mean()
    return sums, one_hot, (x - np.median(x)) / np.linalg.norm(x), x @ np.column_stack([x, runs])


PROGRAMS = [
    segment_softmax,
    assembly,
    top_p_sampling,
    depth_buffer,
    random_walks,
    viterbi,
    with_numpys_own_functions,
    decoding,
    breadth_first,
    shortest_paths,
    heat_map,
    csr_product,
    nearest_neighbours,
    softmax_regression,
    stencils,
    label_encoding,
    equalising,
    bilinear_sampling,
    escape_times,
    pointer_jumping,
]
