"""One program from each of ten fields, written with no thought of what runs on the GPU."""


def portfolio_risk(np):
    """Finance: correlated price paths, value at risk and drawdowns."""
    rng = np.random.default_rng(7)
    history = rng.normal(0.0005, 0.01, (120, 4)) @ (np.eye(4) + 0.3 * np.tri(4, k=-1))
    factor = np.linalg.cholesky(np.cov(history, rowvar=False))
    shocks = rng.standard_normal((200, 20, 4)) @ factor.T + history.mean(axis=0)
    prices = 100 * np.cumprod(1 + shocks, axis=1)
    wealth = np.average(prices, axis=2, weights=[4, 3, 2, 1])
    returns = np.diff(np.log(wealth), axis=1).sum(axis=1)
    value_at_risk = np.percentile(returns, 5)
    shortfall = returns[returns <= value_at_risk].mean()
    drawdown = 1 - wealth / np.maximum.accumulate(wealth, axis=1)
    return value_at_risk, shortfall, np.median(drawdown.max(axis=1)), np.corrcoef(history.T)


def pitch_tracking(np):
    """Audio: a short-time spectrum, its peaks and mel bands."""
    rate, width = 4000, 128
    t = np.arange(1500) / rate
    signal = np.sin(2 * np.pi * (300 + 900 * t) * t) + 0.2 * np.sign(np.cos(2 * np.pi * 51 * t))
    signal = np.append(signal[0], signal[1:] - 0.95 * signal[:-1])
    padded = np.pad(signal, width // 2, mode="reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, width)[:: width // 2]
    power = np.abs(np.fft.rfft(frames * np.hanning(width))) ** 2
    frequencies = np.fft.rfftfreq(width, 1 / rate)
    corners = 700 * (10 ** (np.linspace(0, 1500, 8) / 2595) - 1)
    bank = np.stack([np.interp(frequencies, corners[i : i + 3], [0, 1, 0]) for i in range(6)])
    pitch = frequencies[power.argmax(axis=1)]
    return np.convolve(pitch, np.ones(3) / 3, mode="same"), 10 * np.log10(power @ bank.T + 1e-10)


def association_study(np):
    """Genetics: allele frequencies, kinship, haplotypes and the strongest markers."""
    rng = np.random.default_rng(3)
    genotypes = (rng.random((2, 60, 40)) < rng.uniform(0.1, 0.5, 40)).sum(0, np.int8)
    trait = genotypes[:, [4, 17]] @ np.array([0.8, -0.6]) + rng.normal(size=60)
    frequency = genotypes.mean(axis=0) / 2
    common = np.flatnonzero(np.minimum(frequency, 1 - frequency) > 0.15)
    z = (genotypes - 2 * frequency)[:, common]
    z /= z.std(axis=0, ddof=1)
    kinship = np.einsum("im,jm->ij", z, z) / len(common)
    effect = z.T.dot(trait - trait.mean()) / 59
    strongest = np.sort(common[np.argpartition(-np.abs(effect), 5)[:5]])
    haplotypes, counts = np.unique(genotypes[:, :3], axis=0, return_counts=True)
    missed = np.setdiff1d([4, 17, 30], strongest)
    return np.trace(kinship), strongest, haplotypes, counts, np.isin(common, strongest), missed


def temperature_anomalies(np):
    """Climate: a gridded record with gaps, its seasons, trend and extremes."""
    rng = np.random.default_rng(11)
    latitude, months = np.linspace(-75, 75, 6), np.arange(48)
    seasons = np.sin(2 * np.pi * months / 12)[:, None, None] * latitude[:, None] / 8
    record = 15 + seasons + 0.02 * months[:, None, None] + rng.normal(0, 1, (48, 6, 8))
    record[rng.random(record.shape) < 0.05] = np.nan
    normal = np.nanmean(record.reshape(4, 12, 6, 8), axis=0)
    anomaly = record - np.tile(normal, (4, 1, 1))
    series = np.average(np.nanmean(anomaly, axis=2), axis=1, weights=np.cos(np.deg2rad(latitude)))
    centred = months - months.mean()
    trend = np.dot(centred, series) / np.dot(centred, centred)
    hot = np.count_nonzero(anomaly > np.nanpercentile(anomaly, 90, axis=0), axis=(1, 2))
    slope = np.gradient(np.nanmedian(record, axis=(0, 2)), latitude)
    return trend, hot, slope, np.nanstd(anomaly, axis=0), np.nanargmax(anomaly)


def star_photometry(np):
    """Astronomy: align exposures, reject cosmic rays, and measure a radial profile."""
    rng = np.random.default_rng(5)
    y, x = np.mgrid[:24, :24]
    offsets = [(0, 0), (2, -1), (-3, 1), (1, 3), (-1, -2)]
    frames = np.array(
        [90 * np.exp(-((y - 12 - dy) ** 2 + (x - 11 - dx) ** 2) / 6) for dy, dx in offsets]
    )
    frames += rng.normal(10, 1, frames.shape)
    aligned = []
    for frame in frames:
        row, column = np.unravel_index(np.argmax(frame), frame.shape)
        aligned.append(np.roll(frame, (12 - row, 12 - column), axis=(0, 1)))
    cube = np.stack(aligned)
    cube[rng.random(cube.shape) < 0.01] += 500
    centre = np.median(cube, axis=0)
    spread = 1.4826 * np.median(np.abs(cube - centre), axis=0)
    image = np.nanmean(np.where(np.abs(cube - centre) > 5 * spread, np.nan, cube), axis=0)
    ring = np.hypot(y - 12, x - 12).astype(int).ravel()
    profile = np.bincount(ring, image.ravel()) / np.bincount(ring)
    return profile, np.histogram(image, bins=16)[0], np.ptp(image)


def quantum_circuit(np):
    """Quantum computing: a state vector through gates, and what is measured."""
    qubits = 4
    hadamard = np.array([[1, 1], [1, -1]]) / np.sqrt(2)
    pauli_z = np.diag([1.0, -1.0])
    controlled_not = np.eye(4)[[0, 1, 3, 2]].reshape(2, 2, 2, 2)
    state = np.zeros((2,) * qubits, dtype=complex)
    state[(0,) * qubits] = 1
    for q in range(qubits):
        gate = np.diag(np.exp([0, 1j * np.pi / (q + 2)])) @ hadamard
        state = np.moveaxis(np.tensordot(gate, state, axes=(1, q)), 0, q)
    for q in range(qubits - 1):
        state = np.tensordot(controlled_not, state, axes=([2, 3], [q, q + 1]))
        state = np.moveaxis(state, [0, 1], [q, q + 1])
    vector = state.reshape(-1)
    observable = np.kron(np.kron(hadamard, pauli_z), np.eye(4))
    density = np.outer(vector, vector.conj()).reshape(4, 4, 4, 4)
    reduced = np.trace(density, axis1=1, axis2=3)
    purity = np.einsum("ij,ji", reduced, reduced).real
    return np.vdot(vector, observable @ vector).real, purity, np.angle(vector[1:] / vector[0] + 2)


def epidemic(np):
    """Epidemiology: an ensemble of age-structured outbreaks, with intervals."""
    rng = np.random.default_rng(2)
    people = np.array([2e4, 5e4, 3e4])
    contacts = np.array([[9.0, 4, 1], [2, 7, 2], [1, 3, 3]])
    beta = rng.lognormal(np.log(0.04), 0.2, 50)
    infected = np.full((50, 3), 10.0)
    susceptible, cases = people - infected, []
    for day in range(12):
        force = np.einsum("r,ab,rb->ra", beta, contacts, infected / people)
        new = susceptible * -np.expm1(-force * (0.5 if day > 7 else 1))
        susceptible, infected = susceptible - new, 0.8 * infected + new
        cases.append(new.sum(axis=-1))
    cases = np.column_stack(cases)
    band = np.quantile(cases, [0.05, 0.5, 0.95], axis=0)
    severity = np.digitize(np.trapezoid(cases, axis=1), [500, 1000, 2000])
    return np.round(band, 1), np.bincount(severity, minlength=4), cases.argmax(axis=1)


def molecular_dynamics(np):
    """Chemistry: a Lennard-Jones fluid in a periodic box, and its pair distribution."""
    rng = np.random.default_rng(9)
    box, dt = 3.6, 0.004
    side = np.linspace(0, box, 3, endpoint=False)
    positions = np.stack(np.meshgrid(side, side, side, indexing="ij"), axis=-1).reshape(-1, 3)
    positions = positions + rng.uniform(-0.05, 0.05, positions.shape)
    velocities = rng.normal(size=positions.shape)
    velocities -= velocities.mean(axis=0)
    for _ in range(5):
        apart = positions[:, np.newaxis] - positions
        apart -= box * np.rint(apart / box)
        r = np.linalg.norm(apart, axis=-1)
        np.fill_diagonal(r, np.inf)
        velocities += dt * np.einsum("ij,ijk->ik", 48 * r**-14 - 24 * r**-8, apart)
        positions = np.mod(positions + dt * velocities, box)
    pairs, edges = np.histogram(r[np.triu_indices(27, k=1)], bins=10, range=(0, box / 2))
    shells = 4 / 3 * np.pi * np.diff(edges**3)
    spin = np.cross(positions, velocities).sum(axis=0)
    return pairs / shells, spin, velocities.T @ velocities / 27


def particle_filter(np):
    """Robotics: localise by ranges to landmarks, with systematic resampling."""
    rng = np.random.default_rng(4)
    landmarks, truth, count = np.array([[0.0, 5], [6, 1], [-4, -3]]), np.array([1.0, 1]), 300
    particles = np.hstack([rng.uniform(-2, 4, (count, 2)), rng.uniform(-0.3, 0.3, (count, 1))])
    track = np.empty((0, 2))
    for _ in range(4):
        truth += [0.5, 0]
        heading = particles[:, 2]
        particles[:, :2] += 0.5 * np.c_[np.cos(heading), np.sin(heading)]
        particles += rng.normal(0, 0.05, particles.shape)
        ranges = np.linalg.norm(particles[:, None, :2] - landmarks, axis=2)
        misfit = ranges - np.sqrt(np.square(landmarks - truth).sum(1))
        weights = np.prod(np.exp(-0.5 * misfit**2), axis=1) + 1e-12
        weights /= np.sum(weights)
        track = np.vstack([track, np.average(particles[:, :2], weights=weights, axis=0)])
        chosen = np.searchsorted(np.cumsum(weights), (np.arange(count) + rng.random()) / count)
        particles = particles[chosen]
    heading = np.arctan2(np.sin(particles[:, 2]).mean(), np.cos(particles[:, 2]).mean())
    return track, heading, np.linalg.inv(np.cov(particles[:, :2].T))


def document_search(np):
    """Information retrieval: TF-IDF, cosine ranking and average precision."""
    rng = np.random.default_rng(6)
    words = np.array([first + last for first in ("ash", "elm", "fir", "oak") for last in "esy"])
    text = words[np.minimum(rng.geometric(0.25, 400) - 1, 11)]
    document = np.sort(rng.integers(0, 25, 400))
    vocabulary, term = np.unique(text, return_inverse=True)
    counts = np.zeros((25, len(vocabulary)))
    np.add.at(counts, (document, term), 1)
    weights = np.log1p(counts) * np.log(26 / (1 + np.count_nonzero(counts, axis=0)))
    weights /= np.linalg.norm(weights, axis=1, keepdims=True).clip(min=1e-9)
    query = np.isin(vocabulary, ["firs", "oaky", "elms"]).astype(float)
    scores = np.inner(weights, query).round(4)
    ranking = np.lexsort((np.arange(25), -scores))
    relevant = np.isin(ranking, np.arange(0, 25, 3))
    precision = np.cumsum(relevant) / np.arange(1, 26)
    return ranking, precision[relevant].mean(), np.intersect1d(ranking[:10], np.arange(12))


PROGRAMS = [
    portfolio_risk,
    pitch_tracking,
    association_study,
    temperature_anomalies,
    star_photometry,
    quantum_circuit,
    epidemic,
    molecular_dynamics,
    particle_filter,
    document_search,
]
