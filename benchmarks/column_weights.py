"""How often column weights bring out the grouping that they favour: python -m benchmarks.column_weights"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

import clusterreport as cr

SEEDS = range(200, 220)  # none of which had a part in setting the prior
ROWS = 240
FOUND = 0.9  # in ARI


def grouped(rng: np.random.Generator, k: int, columns: int, prefix: str) -> tuple[pd.DataFrame, np.ndarray]:
    """Round groups, of which the nearest two are 5 to 9 standard deviations apart."""
    centres = rng.normal(size=(k, columns))
    while pdist(centres).min() < pdist(centres).max() / 2:
        centres = rng.normal(size=(k, columns))
    groups = rng.integers(k, size=ROWS)
    points = centres[groups] * rng.uniform(5, 9) / pdist(centres).min() + rng.normal(size=(ROWS, columns))
    return pd.DataFrame(points).add_prefix(prefix), groups


def cases(seed: int) -> Iterator[tuple[str, pd.DataFrame, str, np.ndarray]]:
    rng = np.random.default_rng(seed)
    (a, meant), (b, _) = (grouped(rng, rng.integers(2, 4), rng.integers(2, 5), prefix) for prefix in "ab")
    for weight in (1, 2, 3, 5):
        yield "Two crossed groupings", a.join(b), f"a*={weight}", meant
    table, groups = grouped(rng, rng.integers(3, 6), rng.integers(4, 8), "x")
    yield "One grouping", table, "x0=3,x1=0.5", groups
    yield "One grouping and noise", table.assign(noise=rng.normal(size=ROWS)), "noise=3", groups


if __name__ == "__main__":
    results = [
        (kind, weights, adjusted_rand_score(groups, cr.analyze(table, column_weights=weights).chosen.labels))
        for seed in SEEDS
        for kind, table, weights, groups in cases(seed)
    ]
    aris = pd.DataFrame(results, columns=["table", "weights", "ari"]).groupby(["table", "weights"])["ari"]
    print(aris.agg(mean="mean", found=lambda each: (each > FOUND).sum()).round(2))
