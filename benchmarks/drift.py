"""How often drift is reported in 500 new rows: python benchmarks/drift.py [FIRST_SEED] [POPULATIONS].

A population has 2 to 6 segments of unequal size, and 4 to 12 columns: measurements, amounts, counts, ratings
and categories, a few with gaps. Its 1,000 to 5,000 training rows are clustered by k-means, Ward, a mixture or
the spectral method. Changes strike a random column, pair of columns of one kind, or cluster.
"""

import sys

import numpy as np
import pandas as pd

import clusterreport as cr
from clusterreport.assigning.drift import DriftMonitor

NEW_ROWS = 500
TRIALS = 10  # of each change, in each population
KINDS = ("measurement", "amount", "count", "rating", "category")
METHODS = ("kmeans", "ward", "gmm", "spectral")
UNIT_FACTORS = (1.609, 2.205, 2.54, 12, 100, 1000)


class Population:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng, self.k = rng, int(rng.integers(2, 7))
        self.shares = rng.dirichlet(np.full(self.k, 6))
        self.kinds = ["measurement", "measurement", *rng.choice(KINDS, rng.integers(2, 11))]
        self.means = rng.normal(0, 1.5, (self.k, len(self.kinds)))
        self.units = 10 ** rng.uniform(0, 2, len(self.kinds))
        self.gaps = rng.choice([0, 0, 0.05], len(self.kinds))

    def sample(self, n: int) -> pd.DataFrame:
        return self.rows_of(self.rng.choice(self.k, n, p=self.shares))

    def rows_of(self, segments: np.ndarray) -> pd.DataFrame:
        rng, n = self.rng, len(segments)
        latent = self.means[segments] + rng.normal(size=(n, len(self.kinds)))
        columns = {}
        for kind, x, unit, gaps in zip(self.kinds, latent.T, self.units, self.gaps, strict=True):
            values = {
                "measurement": ((8 + x) * unit).round(2),
                "amount": (np.exp(x / 2) * unit).round(2),
                "count": rng.poisson(np.exp(1 + x / 3)),
                "rating": np.clip(3 + x / 1.5, 1, 5).round(),
                "category": np.array(list("abcd"))[np.digitize(x, [-1, 0, 1])],
            }[kind]
            columns[f"{kind} {chr(97 + len(columns))}"] = pd.Series(values).mask(rng.random(n) < gaps)
        return pd.DataFrame(columns)


def trials(seed: int) -> list[dict]:
    rng = np.random.default_rng(seed)
    population, method = Population(rng), METHODS[seed % len(METHODS)]
    training = population.sample(int(rng.integers(1000, 5001)))
    study = cr.analyze(training, methods=method, k=population.k, sample=600, jobs=1)
    chosen = study[f"{method}-{population.k}"]
    used = [name for name in training if name in study.data.variables]
    pairs = [(a, b) for a in used for b in used if a < b and a.split()[0] == b.split()[0]]

    def tried(change: str, rows: pd.DataFrame, columns: tuple = (), share: float = np.nan) -> dict:
        monitor = DriftMonitor(study.analysis.summary, chosen.portable)
        monitor.add(rows, chosen.portable.assign(rows))
        drift = monitor.drift()
        named = bool(set(columns) & set(drift.moved_columns)) if columns else np.nan
        return {"change": change, "reported": drift.has_moved, "named": named, "share": share}

    found = []
    for _ in range(TRIALS):
        found += [tried("fresh sample", population.sample(NEW_ROWS)) for _ in range(2)]
        rows, name = population.sample(NEW_ROWS), rng.choice([n for n in used if n.startswith(KINDS[:2])])
        factor = rng.choice(UNIT_FACTORS) ** rng.choice([-1, 1])
        found.append(tried("changed unit", rows.assign(**{name: rows[name] * factor}), (name,)))
        a, b = pairs[rng.integers(len(pairs))]
        found.append(tried("swapped columns", rows.rename(columns={a: b, b: a}), (a, b)))
        rows, cluster = population.sample(3 * NEW_ROWS), rng.integers(chosen.k) + 1
        inside = (chosen.portable.assign(rows)["cluster"] == cluster).fillna(False).to_numpy(bool)
        halved = rows[~inside | (rng.random(len(rows)) < 0.5)][:NEW_ROWS]
        found.append(tried("halved segment", halved, share=chosen.sizes[cluster] / chosen.sizes.sum()))
    return found


def main(first: int = 2000, populations: int = 40) -> None:
    results = pd.DataFrame([trial for seed in range(first, first + populations) for trial in trials(seed)])
    results = results.astype({"named": float})
    print(results.groupby("change")[["reported", "named"]].agg(["mean", "count"]).round(3))
    sizes = pd.cut(results["share"], [0, 0.1, 0.15, 0.2, 0.3, 1])
    print(results.groupby(sizes)["reported"].agg(["mean", "count"]).round(3))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
