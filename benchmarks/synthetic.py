"""Seeded tables with known groups, and tables without any."""

import numpy as np
import pandas as pd


def blobs(n, p, k, seed, spread=4.0):
    """Round clusters of equal size, for timing."""
    rng = np.random.default_rng(seed)
    return rng.normal(scale=spread, size=(k, p))[rng.integers(k, size=n)] + rng.normal(size=(n, p))


def _centres(rng, k, p, distance):
    """Random centres, scaled so that the closest two are `distance` apart."""
    best = max((rng.uniform(size=(k, p)) for _ in range(30)), key=_closest)
    return best * distance / _closest(best)


def _closest(points):
    return np.linalg.norm(points[:, None] - points, axis=2)[np.triu_indices(len(points), 1)].min()


def _mixture(rng, p, distance, *, sizes=50.0, scales=1.0, stretch=1.0, heavy=False):
    k, n = rng.integers(2, 8), rng.integers(200, 1200)
    shares = 0.04 + rng.dirichlet(np.full(k, sizes)) * (1 - 0.04 * k)
    labels = rng.choice(k, n, p=shares)
    points = rng.standard_t(4, (n, p)) * 0.8 if heavy else rng.normal(size=(n, p))
    for cluster in range(k):
        axes = stretch ** np.linspace(-1, 0.5, p) * scales ** rng.uniform(-1, 0.3)
        points[labels == cluster] = (
            points[labels == cluster] * axes @ np.linalg.qr(rng.normal(size=(p, p)))[0]
        )
    return points + _centres(rng, k, p, distance)[labels], labels + 1


def _curves(rng, kind, widths=(0.6, 1.2)):
    k, n = (2 if kind == "moons" else rng.integers(2, 4)), rng.integers(400, 1200)
    labels, t = rng.integers(k, size=n), rng.uniform(size=n)
    if kind == "rings":
        z, width = (labels + 0.5) * np.exp(2j * np.pi * t), 0.09
    elif kind == "moons":
        z, width = np.exp(1j * np.pi * t) * (1 - 2 * labels) + labels * (1 + 0.5j), 0.06
    elif kind == "spirals":
        z, width = (0.3 + t) * np.exp(2j * np.pi * (t + labels / k)), 0.02
    else:
        z, width = (6 * t + 1j * labels) * np.exp(1j * rng.uniform(0.4, 1.2)), 0.11
    return np.c_[z.real, z.imag] + rng.normal(scale=width * rng.uniform(*widths), size=(n, 2)), labels + 1


def _with_noise_rows(rng):
    points, labels = _mixture(rng, rng.integers(2, 5), 8)
    count = round(rng.uniform(0.03, 0.2) * len(points))
    noise = rng.uniform(points.min(axis=0) - 3, points.max(axis=0) + 3, (count, points.shape[1]))
    return np.r_[points, noise], np.r_[labels, np.zeros(count, int)]


def _with_noise_columns(rng):
    points, labels = _mixture(rng, rng.integers(3, 6), 7)
    return np.c_[points, rng.normal(size=(len(points), rng.integers(1, 5)))], labels


def _any_curves(rng, widths=(0.6, 1.2)):
    return _curves(rng, rng.choice(["rings", "moons", "spirals", "bars"]), widths)


def _curves_in_noise(rng):
    points, labels = _any_curves(rng)
    count = round(rng.uniform(0.02, 0.08) * len(points))
    noise = rng.uniform(1.2 * points.min(axis=0), 1.2 * points.max(axis=0), (count, 2))
    return np.r_[points, noise], np.r_[labels, np.zeros(count, int)]


def _mixed_shapes(rng):
    """Boxes, discs, arcs and clouds of unequal sizes, each in a cell of a grid."""
    parts = []
    for cell in rng.permutation(6)[: rng.integers(3, 7)]:
        t, u = rng.uniform(size=(2, rng.integers(60, 300)))
        z = [
            (2 * t - 1) + 1j * (2 * u - 1) * rng.uniform(0.2, 1),
            np.sqrt(u) * np.exp(2j * np.pi * t) * rng.uniform(0.4, 1),
            (0.85 + 0.15 * u) * np.exp(2j * np.pi * t * rng.uniform(0.5, 1)),
            0.25 * np.sqrt(-2 * np.log(u)) * np.exp(2j * np.pi * t),
        ][rng.integers(4)]
        parts.append(np.c_[z.real + 2.4 * (cell % 3), z.imag + 2.4 * (cell // 3)])
    return np.vstack(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts]) + 1


def _with_unrelated(rng, choices):
    """One or two columns of a few values, which have gaps but nothing to do with the groups."""
    points, labels = _mixture(rng, rng.integers(2, 6), 6)
    extra = {f"extra{j}": rng.choice(choices(), len(points)) for j in range(rng.integers(1, 3))}
    return pd.DataFrame(points).assign(**extra), labels


def _survey(rng):
    """Ratings from 1 to 5, and yes/no answers, that all depend on the group."""
    points, labels = _mixture(rng, rng.integers(6, 14), 5)
    ratings = np.clip(np.round(3 + 1.3 * (points - points.mean(axis=0)) / points.std(axis=0)), 1, 5)
    return np.where(rng.uniform(size=points.shape[1]) < 0.3, ratings > 3, ratings), labels


def _with_a_minority(rng):
    k, p = rng.integers(2, 7), rng.integers(2, 21)
    labels = np.r_[rng.integers(k, size=1470), np.full(30, k)]
    return rng.normal(size=(1500, p)) + _centres(rng, k + 1, p, 10)[labels], labels + 1


GROUPED = {
    "apart": lambda rng: _mixture(rng, rng.integers(2, 6), 7),
    "touching": lambda rng: _mixture(rng, rng.integers(2, 6), 4),
    "sizes": lambda rng: _mixture(rng, rng.integers(2, 8), 6, sizes=0.7),
    "densities": lambda rng: _mixture(rng, rng.integers(2, 5), 5.5, scales=4),
    "stretched": lambda rng: _mixture(rng, rng.integers(2, 7), 6, stretch=3),
    "heavy tails": lambda rng: _mixture(rng, rng.integers(2, 8), 6, heavy=True),
    "many columns": lambda rng: _mixture(rng, rng.integers(15, 60), 6, sizes=5),
    "noise rows": _with_noise_rows,
    "noise columns": _with_noise_columns,
} | {kind: lambda rng, kind=kind: _curves(rng, kind) for kind in ("rings", "moons", "spirals", "bars")}
GROUPED |= {
    "minority": _with_a_minority,
    "close curves": lambda rng: _any_curves(rng, (1.2, 1.7)),
    "curves in noise": _curves_in_noise,
    "mixed shapes": _mixed_shapes,
    "unrelated counts": lambda rng: _with_unrelated(rng, lambda: rng.integers(3, 6)),
    "unrelated categories": lambda rng: _with_unrelated(rng, lambda: list("abcd")[: rng.integers(2, 5)]),
    "survey": _survey,
}


def grouped(kind, seed):
    """A table with a `label` column, in which 0 is noise."""
    points, labels = GROUPED[kind](np.random.default_rng([seed, list(GROUPED).index(kind)]))
    return pd.DataFrame(points).add_prefix("x").assign(label=labels)


def _correlated(rng, n, p):
    shared = rng.uniform(0.2, 0.8)
    return np.sqrt(shared) * rng.normal(size=(n, 1)) + np.sqrt(1 - shared) * rng.normal(size=(n, p))


def _blob_with_categories(rng, n, p):
    numbers = pd.DataFrame(rng.normal(size=(n, rng.integers(1, p))))
    levels = (list("abcde")[: rng.integers(2, 6)] for _ in range(p - numbers.shape[1]))
    return numbers.assign(**{f"c{j}": rng.choice(names, n) for j, names in enumerate(levels)})


def _repeated_rows(rng, n, p):
    """Each row 2 to 12 times on average, evenly or not; measurements, whole numbers or many ratings."""
    times = rng.integers(2, 13)
    rows = _correlated(rng, max(30, n // times), p + 8)
    rows = [rows[:, :p].round(2), (50 + 12 * rows[:, :p]).round(), _ratings(rows)][rng.integers(3)]
    return rows.repeat(rng.choice([np.full(len(rows), times), rng.geometric(1 / times, len(rows))]), axis=0)


def _repeated_entities(rng, n, p):
    """A panel with no ID: 40 or more entities, each measured 2 to 15 times with a little noise or drift."""
    times = rng.integers(2, 16)
    entities = _correlated(rng, max(40, n // times), p)
    counts = rng.choice([np.full(len(entities), times), rng.integers(1, 2 * times, len(entities))])
    change = rng.normal(size=(counts.sum(), p))
    if rng.uniform() < 0.5:
        years = np.concatenate([np.linspace(-1.5, 1.5, count) for count in counts])
        change = 0.3 * change + years[:, None] * rng.normal(size=entities.shape).repeat(counts, axis=0)
    rows = entities.repeat(counts, axis=0) + change * 10 ** rng.uniform(-2, -1)
    return np.exp(rows) if rng.uniform() < 0.3 else rows


def _ratios(rng, n, p):
    """Shares of up to 24 trials, whose number is the same for most rows or for few."""
    most, columns = rng.integers(4, 25), rng.integers(1, p + 1)
    full = rng.uniform(size=(n, 1)) < rng.choice([0, 0.6, 0.9])
    trials = np.where(full, most, rng.integers(rng.integers(1, most), most + 1, (n, 1)))
    table = _correlated(rng, n, p)
    chances = 1 / (1 + np.exp(rng.uniform(-2, 2) - rng.uniform(0.2, 1.2) * table[:, :columns]))
    table[:, :columns] = rng.binomial(trials, chances) / trials
    return table


def _floors_and_ceilings(rng, n, p):
    table = np.clip(_correlated(rng, n, p), rng.uniform(-2.5, -0.3, p), rng.uniform(0.3, 2.5, p))
    return np.round(table * rng.choice([4, 10, 1000]))


def _outliers(rng, n, p):
    table, count = rng.normal(size=(n, p)), rng.integers(1, 4 + n // 100)
    table[:count] *= rng.uniform(4, 15, (count, 1))
    return table


def _ratings(values):
    return np.clip(np.round(3.3 + 1.2 * values), 1, 5)


STRUCTURELESS = {
    "uniform": lambda rng, n, p: rng.uniform(size=(n, p)),
    "Gaussian": lambda rng, n, p: rng.normal(size=(n, p)),
    "correlated Gaussian": _correlated,
    "correlated log-normal": lambda rng, n, p: np.exp(_correlated(rng, n, p)),
    "rounded": lambda rng, n, p: np.round(_correlated(rng, n, p) * rng.uniform(1, 4)),
    "1-5 ratings": lambda rng, n, p: _ratings(_correlated(rng, n, p)),
    "zero-inflated": lambda rng, n, p: (
        rng.lognormal(3, rng.uniform(0.2, 1), (n, p)) * (rng.uniform(size=(n, p)) > rng.uniform(0.2, 0.7))
    ),
    "blob with categories": _blob_with_categories,
    "repeated rows": _repeated_rows,
    "repeated entities": _repeated_entities,
    "ratios of small counts": _ratios,
    "floors and ceilings": _floors_and_ceilings,
    "independent yes/no items": lambda rng, n, p: rng.uniform(size=(n, 3 * p)) < rng.uniform(0.1, 0.9, 3 * p),
    "yes/no items on a continuum": lambda rng, n, p: _correlated(rng, n, 3 * p) > rng.uniform(-1, 1, 3 * p),
    "heavy tails": lambda rng, n, p: _correlated(rng, n, p) / np.sqrt(rng.chisquare(3, (n, 1))),
    "a few outliers": _outliers,
    "many-level categories": lambda rng, n, p: np.char.add(
        "c", rng.integers(rng.integers(8, 41), size=(n, rng.integers(2, 6 * p))).astype(str)
    ),
}


def structureless(kind, seed):
    """200 to 2,000 rows and 2 to 10 columns, or three times as many yes/no items."""
    rng = np.random.default_rng([seed, list(STRUCTURELESS).index(kind)])
    n, p = round(200 * 10 ** rng.uniform()), rng.integers(2, 11)
    return pd.DataFrame(STRUCTURELESS[kind](rng, n, p)).add_prefix("x")
