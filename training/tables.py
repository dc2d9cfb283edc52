"""Seeded tables with known groups that look like real ones: lumpy, skewed, coarse and partly irrelevant."""

import numpy as np
import pandas as pd


def log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _labels(rng, most=40):
    """Mostly a few groups, of even or very uneven size."""
    k = int(rng.choice([2, 3, 4, 5, 6, 7, 8, 10, 0], p=[0.22, 0.2, 0.13, 0.1, 0.09, 0.07, 0.05, 0.06, 0.08]))
    k = min(k or round(log_uniform(rng, 11, 40)), most)
    n = round(np.clip(log_uniform(rng, 80, 1500), 25 * k, 1500))
    shares = rng.dirichlet(np.full(k, rng.choice([1.5, 4, 100])))
    return np.r_[np.arange(k).repeat(8), rng.choice(k, n - 8 * k, p=shares)], k


def _centres(rng, k, q, distance):
    """Often in families, or along a line. `distance` is the usual one to the nearest other centre."""
    centres = rng.normal(size=(k, q)) * np.arange(1, q + 1) ** -rng.uniform(0, 0.8)
    if k > 2 and rng.uniform() < 0.5:
        families = rng.normal(size=(rng.integers(2, k // 2 + 2), q))
        centres += rng.uniform(0.7, 2.5) * families[rng.integers(len(families), size=k)]
    for _ in range(30):  # push apart those that nearly coincide
        offsets = centres[:, None] - centres
        gaps = np.linalg.norm(offsets, axis=2) + np.diag(np.full(k, np.inf))
        usual = np.median(gaps.min(axis=1))
        centres += (offsets * np.maximum(0.75 * usual / gaps - 1, 0)[:, :, None]).sum(axis=1) / 3
    return centres * distance / usual


def _cloud(rng, n, q, style):
    """One group with a spread of about 1, bent, skewed and lumpy as far as `style` says."""
    points = rng.normal(size=(n, q))
    if style["skew"]:
        skews = style["skew"] * rng.uniform(0.1, 1, q)
        points = np.expm1(skews * points) / skews / np.exp(skews**2 / 2)
    points /= np.sqrt(rng.chisquare(style["freedom"], (n, 1)) / style["freedom"])
    points *= np.exp(style["stretch"] * rng.normal(size=q))
    if style["lumps"] and rng.uniform() < 0.7:
        lumps = rng.normal(size=(rng.integers(2, 7), q)) * style["lumps"] / np.sqrt(2 * q)
        chosen = lumps[rng.choice(len(lumps), n, p=rng.dirichlet(np.full(len(lumps), 2)))]
        points = 0.85 * points + chosen - chosen.mean(axis=0)
    if style["bend"]:
        along = rng.uniform(-1.7, 1.7, (n, rng.integers(1, 3)))
        waves = np.sin(along @ rng.normal(size=(along.shape[1], q)) * 0.9 + rng.uniform(0, 6.3, q))
        points = 0.7 * points + style["bend"] * (waves - waves.mean(axis=0)) * min(1, (4 / q) ** 0.35)
    return points @ np.linalg.qr(rng.normal(size=(q, q)))[0] * np.exp(style["sizes"] * rng.normal())


def _sometimes(rng, chance, low, high):
    return rng.uniform(low, high) if rng.uniform() < chance else 0.0


def _latent_groups(rng, q, most=40):
    labels, k = _labels(rng, most)
    distance = log_uniform(rng, 3.2, 9) * (0.85 if k == 2 else 1) * (1 + q / 60)
    style = {
        "skew": _sometimes(rng, 0.4, 0.1, 0.6),
        "freedom": rng.choice([5, 10, 30, 1000]),
        "stretch": rng.uniform(0, 0.5),
        "sizes": rng.uniform(0, 0.4),
        "lumps": _sometimes(rng, 0.35, 0.3, 0.7) * distance,
        "bend": _sometimes(rng, 0.3, 1, 3),
    }
    points = _centres(rng, k, q, distance)[labels]
    for group in range(k):
        points[labels == group] += _cloud(rng, (labels == group).sum(), q, style)
    return points, labels


def _observed(rng, points, labels, p):
    """Columns that mix the latent ones, with noise, and often a shared factor such as size."""
    n, q = points.shape
    if p == q and rng.uniform() < 0.5:
        loadings = np.linalg.qr(rng.normal(size=(q, q)))[0]
    else:
        loadings = rng.normal(size=(q, p)) * (rng.uniform(size=(q, p)) < rng.choice([0.3, 1]))
        loadings[np.arange(p) % q, np.arange(p)] += rng.choice([0.5, 2])
        loadings /= np.linalg.norm(loadings, axis=0)
    columns = points @ loadings + rng.normal(size=(n, p)) * log_uniform(rng, 0.1, 0.6 * np.sqrt(p / q))
    if p > 2 and rng.uniform() < 0.3:
        size = rng.normal(size=n) + rng.uniform(0, 0.8) * rng.normal(size=labels.max() + 1)[labels]
        columns += np.outer(size, rng.uniform(0.6, 1, p)) * columns.std() * log_uniform(rng, 0.5, 5)
    return columns


def _in_batches(rng, columns, labels):
    """Sometimes rows come in small batches that are much alike, such as several measures of one specimen."""
    if rng.uniform() < 0.15:
        pull, size, share = rng.uniform(0.4, 0.9), rng.uniform(3, 25), rng.uniform(0.2, 1)
        for group in range(labels.max() + 1):
            rows = np.flatnonzero(labels == group)
            if len(rows) > 6 * size:
                moved = rows[: round(share * len(rows))]
                heads = rng.choice(rows[-round(len(moved) / size + 1) :], len(moved))
                columns[moved] += pull * (columns[heads] - columns[moved])
    return columns


def _as_recorded(rng, columns):
    """Long tails, rounding, heaps of zeros, and other units."""
    skewed, coarse, floored = (_sometimes(rng, chance, 0.1, 1) for chance in (0.35, 0.2, 0.12))
    own_units, recorded = rng.uniform() < 0.6, []
    for column in columns.T:
        spread = column.std()
        column = (column - column.mean()) / spread
        if rng.uniform() < skewed:
            column = np.exp(np.clip(column * rng.uniform(0.2, 1.2), -4, 4))
            column /= column.std()
        if rng.uniform() < floored:
            column = np.maximum(column - np.quantile(column, rng.uniform(0.2, 0.8)), 0)
        if rng.uniform() < coarse:
            column = np.round(column * (steps := rng.uniform(0.8, 3))) / steps
        recorded.append(column * (log_uniform(rng, 0.01, 100) if own_units else spread))
    return pd.DataFrame(np.array(recorded).T).add_prefix("x")


def _categories(rng, labels, count, tie):
    """Items whose levels' odds depend on the group, the more so the higher `tie` is."""
    items, most = {}, rng.choice([2, 2, 4, 6])
    trait = rng.normal(size=(len(labels), 1)) * _sometimes(rng, 0.4, 0.3, 1)
    for item in range(count):
        levels = rng.integers(2, most + 1)
        odds = rng.normal(size=levels) * 0.5 + trait * rng.normal(size=levels)
        odds = odds + tie * rng.uniform(0.2, 1.5) * rng.normal(size=(labels.max() + 1, levels))[labels]
        items[f"c{item}"] = np.array(list("abcdef"))[(odds + rng.gumbel(size=odds.shape)).argmax(axis=1)]
    return pd.DataFrame(items, range(len(labels)))


def measurements(rng):
    p = round(log_uniform(rng, 2, 40))
    points, labels = _latent_groups(rng, int(np.clip(round(p ** rng.uniform(0.5, 1.2)), 2, p)))
    columns = _observed(rng, points, labels, p)
    irrelevant = rng.normal(size=(len(labels), round(_sometimes(rng, 0.2, 0.1, 1) * p)))
    return _as_recorded(rng, _in_batches(rng, np.c_[columns, irrelevant], labels)), labels


def wide(rng):
    points, labels = _latent_groups(rng, rng.integers(5, 30))
    return _as_recorded(
        rng, _in_batches(rng, _observed(rng, points, labels, round(log_uniform(rng, 40, 200))), labels)
    ), labels


def families(rng):
    """Many distinct groups in a few families that lie still farther apart, such as topics or genera."""
    k, p = round(log_uniform(rng, 8, 45)), round(log_uniform(rng, 6, 150))
    labels = rng.choice(k, round(min(1600, k * rng.uniform(25, 70))), p=rng.dirichlet(np.full(k, 20)))
    homes = rng.normal(size=(rng.integers(2, k // 3 + 1), p)) * rng.uniform(0.6, 2.5)
    centres = homes[np.arange(k) % len(homes)] + rng.normal(size=(k, p))
    points = centres[labels] * log_uniform(rng, 6, 20) / np.sqrt(2 * p) + rng.normal(size=(len(labels), p))
    return pd.DataFrame(points).add_prefix("x"), labels


def plain_clouds(rng):
    """Round Gaussians, as a textbook has them, perhaps among irrelevant columns."""
    (labels, k), q = _labels(rng), round(log_uniform(rng, 2, 20))
    points = _centres(rng, k, q, log_uniform(rng, 3.5, 10))[labels] + rng.normal(size=(len(labels), q))
    irrelevant = rng.normal(size=(len(labels), round(_sometimes(rng, 0.3, 1, 30))))
    return pd.DataFrame(np.c_[points, irrelevant]).add_prefix("x"), labels


def side_by_side(rng):
    """Long groups that lie next to each other, such as species that overlap in size but not in shape."""
    (labels, k), q = _labels(rng, most=6), rng.integers(1, 6)
    across = _centres(rng, k, q, log_uniform(rng, 3.5, 9))[labels] + rng.normal(size=(len(labels), q))
    along = rng.normal(size=len(labels)) * across.std() * log_uniform(rng, 1.5, 12)
    columns = np.c_[across, along] @ np.linalg.qr(rng.normal(size=(q + 1, q + 1)))[0]
    return pd.DataFrame(columns).add_prefix("x"), labels


def mixed(rng):
    """Measurements beside categories and counts, which may follow the groups, cut across them, or neither."""
    p = rng.integers(2, 10)
    points, labels = _latent_groups(rng, rng.integers(2, p + 1), most=8)
    extra = _categories(rng, labels, rng.integers(1, 4), rng.choice([0, 1, 2.5]))
    if rng.uniform() < 0.5:
        extra["side"] = rng.choice(["left", "right"], len(labels))
        direction = rng.normal(size=points.shape[1]) / np.sqrt(points.shape[1])
        points = points + np.outer(extra["side"] == "left", direction) * rng.uniform(0, 3.5)
    if rng.uniform() < 0.4:  # places, some of which have only one group
        odds = rng.dirichlet(np.full(rng.integers(2, 5), 0.3), labels.max() + 1)[labels]
        extra["site"] = np.array(list("nesw"))[
            (odds.cumsum(axis=1)[:, :-1] < rng.uniform(size=(len(odds), 1))).sum(1)
        ]
    if rng.uniform() < 0.4:
        extra["count"] = rng.integers(rng.integers(3, 7), size=len(labels))
    return _as_recorded(rng, _observed(rng, points, labels, p)).join(extra), labels


def crossed(rng):
    """Groups that a recorded factor, such as sex, cuts across. What a column says is no discovery."""
    p = rng.integers(3, 10)
    points, labels = _latent_groups(rng, rng.integers(2, p + 1), most=6)
    extra = _categories(rng, labels, rng.integers(3), rng.choice([0, 1.5, 4]))
    for name in ["first", "second"][: rng.choice([1, 1, 2])]:
        levels = rng.integers(rng.choice([2, 2, 3]), size=len(labels))
        shifts = rng.normal(size=(3, points.shape[1]))
        points = points + (shifts * rng.uniform(1, 4) / np.linalg.norm(shifts[0] - shifts[1]))[levels]
        extra[name] = np.array(list("abc"))[levels]
    return _as_recorded(rng, _observed(rng, points, labels, p)).join(extra), labels


def classes(rng):
    labels, _ = _labels(rng, most=8)
    count = round(log_uniform(rng, 6, 60))
    return _categories(rng, labels, count, rng.uniform(1, 2.5) * (15 / count) ** 0.4), labels


def ratings(rng):
    p = rng.integers(5, 30)
    points, labels = _latent_groups(rng, rng.integers(2, min(p, 8)), most=7)
    columns, top = _observed(rng, points, labels, p), rng.choice([3, 5, 5, 7, 10])
    scores = (columns - columns.mean(axis=0)) / columns.std(axis=0) + rng.normal(size=p) * 0.5
    return pd.DataFrame(np.clip(np.round(top * (0.55 + 0.28 * scores)), 1, top)).add_prefix("x"), labels


def counts(rng):
    """Words or purchases: mostly zeros, with a mix for each group and a total for each row."""
    (labels, k), p = _labels(rng, most=12), round(log_uniform(rng, 15, 200))
    mixes = rng.dirichlet(np.full(p, log_uniform(rng, 0.03, 0.3)), k) + rng.dirichlet(
        np.ones(p)
    ) * rng.uniform(0.2, 2)
    totals = log_uniform(rng, 4, 40) * rng.lognormal(0, rng.uniform(0.1, 0.7), (len(labels), 1))
    bursts = rng.gamma(shape := log_uniform(rng, 0.5, 10), 1 / shape, (len(labels), p))
    return pd.DataFrame(rng.poisson(mixes[labels] * totals * bursts)).add_prefix("x"), labels


def frequencies(rng):
    """Amounts that are mostly zero and otherwise long-tailed, with habits that cut across a few groups."""
    (labels, k), p = _labels(rng, most=4), round(log_uniform(rng, 10, 70))
    habits = rng.normal(size=(len(labels), q := rng.integers(2, 10))) @ rng.normal(size=(q, p)) / np.sqrt(q)
    levels = (
        rng.normal(size=(k, p))[labels] * rng.uniform(0.5, 1.2) * (20 / p) ** 0.3
        + rng.uniform(0.3, 1) * habits
    )
    levels = _in_batches(rng, levels + rng.normal(size=levels.shape), labels)
    thresholds = np.array([np.quantile(column, rng.uniform(0.3, 0.92)) for column in levels.T])
    amounts = np.expm1(np.maximum(levels - thresholds, 0) * rng.uniform(0.4, 1))
    return pd.DataFrame(amounts.round(2)).add_prefix("x"), labels


def documents(rng):
    """Short texts as counts of hundreds of words, nearly all of them rare."""
    (labels, k), p = _labels(rng, most=10), round(log_uniform(rng, 150, 500))
    frequencies = np.arange(1, p + 1) ** -rng.uniform(1, 1.4)
    topics = rng.permuted(np.tile(frequencies / frequencies.sum(), (4 * k + 1, 1)), axis=1)
    themes = k + 3 * labels + rng.integers(3, size=len(labels))
    mixes = rng.uniform(0.2, 0.8) * topics[-1] + topics[labels] + rng.uniform(0, 0.7) * topics[themes]
    lengths = log_uniform(rng, 3, 12) * rng.lognormal(0, 0.5, (len(labels), 1))
    return pd.DataFrame(rng.poisson(mixes * lengths)).add_prefix("x"), labels
